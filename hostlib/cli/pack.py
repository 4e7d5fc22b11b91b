"""Seal a context pack's ledger, or say why two packs differ."""

import argparse
import json
import os
from pathlib import Path
from typing import Any

from hostlib.cli.display import add_display_options, show, style_of
from hostlib.cli.output import write, write_json
from hostlib.errors import HostlibError, raised_by
from hostlib.files import parse_json, path_label, read_argument
from hostlib.pack import PackFile, pack_diff, pack_seal
from hostlib.pack.canonical import parse_keeping_faults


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
    summary = "verify two pack files, and compare them"
    diff = actions.add_parser("diff", help=summary, description=summary, allow_abbrev=False)
    diff.add_argument("a", metavar="A", help="the old pack")
    diff.add_argument("b", metavar="B", help="the new pack")
    diff.add_argument("--json", action="store_true", help="print ee.pack.diff.v2")
    diff.add_argument(
        "--exit-code", action="store_true", help="exit with 1 if they differ, or one is untrusted"
    )
    add_display_options(diff)


def run(args: argparse.Namespace) -> int:
    with raised_by(f"pack.{args.action}"):
        return _seal(args) if args.action == "seal" else _diff(args)


def _seal(args: argparse.Namespace) -> int:
    pack = pack_seal(parse_json(read_argument(args.draft, "the draft"), "the draft"))
    if args.output is not None:
        _save(pack, args.output, args.draft)
    if args.json or args.output is None:
        write_json(pack.to_dict())
    else:
        from hostlib.render.pack import render_sealed

        write(render_sealed(pack))
    return 0


def _diff(args: argparse.Namespace) -> int:
    report = pack_diff(_read_pack(args.a, "pack A"), _read_pack(args.b, "pack B"))
    if args.json:
        write_json(report.to_dict())
    else:
        from hostlib.render.pack import pack_diff_lines

        show(pack_diff_lines(report, style_of(args)), args)
    return int(args.exit_code and report.data.diff.likely_causes != ["no_change"])


def _read_pack(path: str, name: str) -> Any:
    """The errors say where the file breaks, and quote none of it."""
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
    try:
        Path(path).write_text(json.dumps(pack.to_dict(), indent=2) + "\n", "ascii")
    except OSError as error:
        raise HostlibError("backend_error", f"cannot write {name}: {error.strerror}") from None
