"""Apply one write to a store of memories, and show what it did to their text.

The input is a request, or {request, speaker}. With neither --state nor --store it is
{state, request, speaker}, and the next state is only printed, by --json.
"""

import argparse
import warnings
from typing import Any

from hostlib.cli.display import add_display_options, show, style_of
from hostlib.cli.output import complain, write_json
from hostlib.errors import HostlibError, raised_by
from hostlib.files import parse_json, read_argument
from hostlib.memory.evolve.applying import EvolveParams, evolve
from hostlib.memory.evolve.contextdb.store import evolve_store
from hostlib.memory.evolve.locking import LOCK_SECONDS
from hostlib.memory.evolve.response import AppliedWrite
from hostlib.memory.evolve.screening import redact
from hostlib.memory.evolve.state_file import evolve_file
from hostlib.validation import validate


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", nargs="?", default="-", metavar="REQUEST", help="a JSON file (default: stdin)"
    )
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--state", metavar="FILE", help="hostlib's own JSON state file")
    place.add_argument(
        "--store", metavar="PATH_OR_URL", help="a pycontextdb store, on SQLite or PostgreSQL"
    )
    parser.add_argument("--speaker", help="who asserts it, if not the user")
    parser.add_argument("--create", action="store_true", help="start one if there is none")
    parser.add_argument("--dry-run", action="store_true", help="show the result, and save nothing")
    parser.add_argument(
        "--lock-seconds",
        type=float,
        default=LOCK_SECONDS,
        metavar="N",
        help="how long to wait for another writer (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print {response, diffs, state}")
    models = parser.add_argument_group("models of a --store (none is called unless it is named)")
    models.add_argument("--embedding-model", metavar="NAME", help="the store's own embedder")
    models.add_argument("--llm-model", metavar="NAME", help="finds entities in the memory's text")
    add_display_options(parser)


def run(args: argparse.Namespace) -> int:
    with raised_by("memory.evolve"), warnings.catch_warnings(record=True) as caught:
        result = _apply(args, _read_params(args))
    for warning in caught:  # A store's own, as when the text overrules the slot.
        complain(f"hostlib: warning: {redact(str(warning.message))}")
    if args.json:
        write_json(result.to_dict())
    else:
        from hostlib.render.memory import write_lines

        is_saved = not args.dry_run and bool(args.state or args.store)
        show(write_lines(result, style_of(args), is_saved=is_saved), args)
    return 0


def _read_params(args: argparse.Namespace) -> EvolveParams:
    name = "the request"
    data = read_argument(args.input, name)
    given: Any = parse_json(data, name)
    if not isinstance(given, dict) or not given.keys() & {"request", "state"}:
        if args.state is None and args.store is None:
            raise HostlibError("missing_parameter", "say where to write, with --state or --store")
        given = {"request": given}
    if args.speaker is not None:
        if given.get("speaker") not in (None, args.speaker):
            raise HostlibError("invalid_parameter", "--speaker and the input name two speakers")
        given["speaker"] = args.speaker
    return validate(EvolveParams, given)


def _apply(args: argparse.Namespace, params: EvolveParams) -> AppliedWrite:
    if args.store is None and (args.embedding_model or args.llm_model):
        raise HostlibError("invalid_parameter", "only a --store uses a model")
    if args.state is None and args.store is None:
        return evolve(params)
    if params.state is not None:
        raise HostlibError("invalid_parameter", "the input has a state: drop --state or --store")
    options = {name: getattr(args, name) for name in ("create", "dry_run", "lock_seconds")}
    if args.store is None:
        return evolve_file(args.state, params.request, params.speaker, **options)
    options |= {"embedding_model": args.embedding_model, "llm_model": args.llm_model}
    return evolve_store(args.store, params.request, params.speaker, **options)
