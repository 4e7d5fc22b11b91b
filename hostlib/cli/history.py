"""Show the versions of a memory, and what each one changed."""

import argparse
from typing import Any

from hostlib.cli.display import add_display_options, show, style_of
from hostlib.cli.output import write, write_json
from hostlib.errors import HostlibError, raised_by
from hostlib.files import parse_json, read_file
from hostlib.memory.history.reading import memory_history
from hostlib.memory.history.shaping import Shaping, compact_json


def configure(parser: argparse.ArgumentParser) -> None:
    name = parser.add_mutually_exclusive_group(required=True)
    name.add_argument("name", nargs="?", metavar="NAME", help="the memory's current name")
    name.add_argument("--name", dest="named", metavar="NAME", help="the same, as an option")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--db", metavar="FILE", help="a sqlite-graphrag database; it is only read")
    source.add_argument(
        "--versions", metavar="FILE", help="a JSON list of versions, or an earlier history"
    )
    parser.add_argument("--namespace", help="(default: global)")
    parser.add_argument(
        "--diff", action="store_true", help="add to the JSON the characters added and removed"
    )
    parser.add_argument(
        "--no-body", action="store_true", help="leave out the bodies and their diffs"
    )
    parser.add_argument("--tz", metavar="ZONE", help="an IANA time zone (default: UTC)")
    parser.add_argument("--json", action="store_true", help="print a HistoryResponse")
    shaping = parser.add_argument_group("shaping (in this order; 0 turns a number off)")
    number: dict[str, Any] = {"type": int, "default": 0, "metavar": "N"}
    shaping.add_argument("--max-items", **number, help="keep the oldest N versions")
    shaping.add_argument("--count-only", action="store_true", help="print only how many there are")
    shaping.add_argument("--truncate-content", **number, help="cut every string to N characters")
    shaping.add_argument(
        "--max-output-bytes", **number, help="drop the newest versions until the JSON fits"
    )
    add_display_options(parser)


def run(args: argparse.Namespace) -> int:
    options = {name: getattr(args, name) for name in ("db", "no_body", "tz", *Shaping.model_fields)}
    if args.versions is not None:
        with raised_by("memory.history"):
            options |= _given_history(args.versions, is_diffed=args.diff or not args.json)
    if args.namespace is not None:
        options["namespace"] = args.namespace
    # The readable view counts as it draws, but for that it needs the whole bodies.
    needs_counts = not args.json and bool(args.no_body or args.truncate_content)
    reply = memory_history(args.name or args.named, diff=args.diff or needs_counts, **options)
    if not args.json:
        from hostlib.render.memory import history_lines

        show(history_lines(reply, style_of(args)), args)
    elif args.max_output_bytes:
        write(compact_json(reply.to_dict()) + "\n")  # The form that was measured.
    else:
        write_json(reply.to_dict())
    return 0


def _given_history(path: str, *, is_diffed: bool) -> dict[str, Any]:
    given = parse_json(read_file(path, "the versions"), "the versions file")
    if not isinstance(given, dict):
        return {"versions": given}
    surface = given.get("agent_surface")
    if is_diffed and isinstance(surface, dict) and surface.get("content_truncated"):
        raise HostlibError("invalid_parameter", "the bodies in that history were cut short")
    return {key: given[key] for key in ("versions", "namespace", "deleted") if key in given}
