"""Seal a context pack's ledger, verify it, or say why two packs differ."""

import argparse
import json
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hostlib.cli.arguments import add_body_language, add_state_or_store, add_tenant
from hostlib.cli.display import add_display_options, show, style_of
from hostlib.cli.output import complain, reporting_if_lost, write, write_json
from hostlib.errors import HostlibError, naming
from hostlib.files import parse_json, path_label, read_argument
from hostlib.pack import PackDiff, PackFile, PackItem, pack_diff, pack_seal, pack_verify
from hostlib.pack.canonical import parse_keeping_faults
from hostlib.pack.verify import Trusted, verify
from hostlib.saving import replace_file
from hostlib.scope import real_path


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    summary = "make a pack file from a draft"
    seal = actions.add_parser("seal", help=summary, description=summary, allow_abbrev=False)
    seal.add_argument(
        "draft", nargs="?", default="-", metavar="DRAFT", help="a JSON file (default: stdin)"
    )
    seal.add_argument(
        "-o", "--output", metavar="FILE", help="save the pack, and describe it (default: print it)"
    )
    seal.add_argument("--json", action="store_true", help="print the pack, even with --output")
    seal.add_argument("--no-redact", action="store_true", help="keep personal data as it is")
    summary = "verify two pack files, and compare them"
    diff = actions.add_parser("diff", help=summary, description=summary, allow_abbrev=False)
    diff.add_argument("a", metavar="A", help="the old pack")
    diff.add_argument("b", metavar="B", help="the new pack")
    diff.add_argument(
        "--json", action="store_true", help="print the diff as JSON (ee.pack.diff.v2)"
    )
    diff.add_argument(
        "--exit-code", action="store_true", help="exit with 1 if they differ, or one is untrusted"
    )
    texts = diff.add_argument_group("where the readable diff finds each item's text")
    add_state_or_store(texts.add_mutually_exclusive_group())
    add_tenant(diff)
    add_body_language(diff)
    add_display_options(diff)
    summary = "say whether pack files can be trusted, and exit with 1 if one cannot"
    check = actions.add_parser("verify", help=summary, description=summary, allow_abbrev=False)
    check.add_argument("packs", nargs="+", metavar="PACK", help="a pack file, or - for stdin")
    check.add_argument("--json", action="store_true", help="print each record, as `diff` shows it")


def run(args: argparse.Namespace) -> int:
    return {"seal": _seal, "diff": _diff, "verify": _verify}[args.action](args)


def _seal(args: argparse.Namespace) -> int:
    draft = parse_json(read_argument(args.draft, "the draft"), "the draft")
    pack = pack_seal(draft, redact=not args.no_redact)
    if args.output is None:
        write_json(pack.to_dict())
    else:
        from hostlib.render.memory.pack import render_sealed

        _save(pack, args.output, args.draft)
        with reporting_if_lost(f"'{path_label(args.output)}' was saved"):
            if args.json:
                write_json(pack.to_dict())
            else:
                write(render_sealed(pack))
    if pack.redacted:
        from hostlib.render.memory.pack import redaction_notice

        complain(redaction_notice(pack))
    return 0


def _diff(args: argparse.Namespace) -> int:
    a, b = _read_pack(args.a, "pack A"), _read_pack(args.b, "pack B")
    report = pack_diff(a, b)
    if args.json:
        write_json(report.to_dict())
    else:
        show(_readable(args, report, b), args)
    return 1 if args.exit_code and report.data.diff.likely_causes != ["no_change"] else 0


def _readable(args: argparse.Namespace, report: PackDiff, new_pack: Any) -> Iterator[str]:
    from hostlib.render.memory.pack import pack_diff_lines

    style, diff = style_of(args), report.data.diff
    # The ids in an untrusted pack must not choose what is shown from the store.
    if (args.state is None and args.store is None) or not diff.summary.replayable:
        return pack_diff_lines(report, style)
    from hostlib.memory import list_memories
    from hostlib.render.memory.pack_texts import ItemTexts

    memories = list_memories(
        state=args.state, store=args.store, tenant_id=args.tenant_id, superseded=True
    )
    trusted = verify(new_pack, "pack B")
    assert isinstance(trusted, Trusted)
    items = sorted(
        map(PackItem.model_validate, trusted.ledger["items"]), key=lambda each: each.rank
    )
    differing = {each.memory_id for each in diff.added} | {each.memory_id for each in diff.changed}
    kept = [item for item in items if item.memory_id not in differing]
    return pack_diff_lines(report, style, ItemTexts(memories, args.language, style), kept)


def _verify(args: argparse.Namespace) -> int:
    from hostlib.render.memory.pack import pack_text
    from hostlib.render.text import visible

    is_trusted = True
    for path in args.packs:
        pack, name = _read_pack(path, "pack"), path_label(path)
        with naming(f"'{name}'"):
            record = pack_verify(pack)
        is_trusted &= record.record_metadata_verified
        if args.json:
            write_json(record.to_dict())
        else:
            verified = "verified " if record.record_metadata_verified else ""
            write(f"{visible(name)}: {verified}{pack_text(record)}\n")
    return 0 if is_trusted else 1


def _read_pack(path: str, name: str) -> Any:
    """Parse a pack file. An error says where the file is broken, and quotes none of it."""
    try:
        return parse_keeping_faults(read_argument(path, name))
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON at line {error.lineno}, column {error.colno}"
    except UnicodeDecodeError:
        cause = "is neither UTF-8 nor UTF-16"
    except RecursionError:
        cause = "is nested too deeply"
    raise HostlibError("invalid_parameter", f"{name} '{path_label(path)}' {cause}")


def _save(pack: PackFile, path: str, draft: str) -> None:
    name = f"'{path_label(path)}'"
    # The draft has the only copy of the texts that sealing hashes.
    if os.path.exists(path) and os.path.exists(draft) and os.path.samefile(path, draft):
        raise HostlibError("invalid_parameter", f"{name} is the draft: choose another output")
    data = json.dumps(pack.to_dict(), indent=2).encode() + b"\n"
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # A pipe or a device cannot be replaced.
        else:
            file = Path(real_path(path))
            beside = file.with_name(f".hostlib-{secrets.token_hex(8)}.tmp")
            replace_file(file, data, draft=beside, new_mode=0o666)
    except OSError as error:
        raise HostlibError("backend_error", f"cannot write {name}: {error.strerror}") from None
