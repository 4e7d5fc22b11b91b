"""Show the versions of a memory, and what each one changed."""

import argparse
from typing import Any

from hostlib.cli.arguments import add_body_language, add_state_or_store, add_tenant
from hostlib.cli.display import add_display_options, show, style_of
from hostlib.cli.output import complain, write, write_json
from hostlib.errors import HostlibError
from hostlib.files import parse_json, path_label, read_file
from hostlib.memory.history.reading import History, memory_history
from hostlib.memory.history.shaping import Shaping, compact_json


def configure(parser: argparse.ArgumentParser) -> None:
    name = parser.add_mutually_exclusive_group(required=True)
    name.add_argument(
        "name",
        nargs="?",
        metavar="NAME",
        help="a memory's current name; in a state or store, ENTITY/ATTRIBUTE or an id",
    )
    name.add_argument("--name", dest="named", metavar="NAME", help="the same, as an option")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--db", metavar="FILE", help="a sqlite-graphrag database; it is only read")
    source.add_argument(
        "--versions", metavar="FILE", help="a JSON list of versions, or an earlier history"
    )
    add_state_or_store(source)
    parser.add_argument("--namespace", help="the namespace in a --db (default: global)")
    add_tenant(parser)
    parser.add_argument("--user", metavar="ID", help="whose fact it is, if several users have one")
    add_body_language(parser)
    parser.add_argument(
        "--live",
        action="store_true",
        help="also list the current body in a --db, if no version has it",
    )
    parser.add_argument(
        "--diff", action="store_true", help="add to the JSON the characters added and removed"
    )
    parser.add_argument(
        "--no-body", action="store_true", help="leave out the bodies and their diffs"
    )
    parser.add_argument("--tz", metavar="ZONE", help="an IANA time zone (default: UTC)")
    parser.add_argument("--json", action="store_true", help="print the history as JSON")
    shaping = parser.add_argument_group("shaping (in this order; 0 turns a number off)")
    number: dict[str, Any] = {"type": int, "default": 0, "metavar": "N"}
    shaping.add_argument(
        "--compare",
        type=int,
        nargs=2,
        metavar=("A", "B"),
        help="show what changed from version A to B",
    )
    shaping.add_argument("--last", **number, help="keep the newest N versions")
    shaping.add_argument("--max-items", **number, help="keep the oldest N versions")
    shaping.add_argument("--count-only", action="store_true", help="print only how many there are")
    shaping.add_argument("--truncate-content", **number, help="cut every string to N characters")
    shaping.add_argument(
        "--max-output-bytes", **number, help="drop the newest versions until the JSON fits"
    )
    add_display_options(parser)


def run(args: argparse.Namespace) -> int:
    sources = ("db", "state", "store", "tenant_id")
    choices = ("language", "no_body", "tz", "live", "last", "compare")
    options = {name: getattr(args, name) for name in (*sources, *choices, *Shaping.model_fields)}
    if args.versions is not None:
        is_diffed = args.diff or args.compare or not args.json
        options |= _given_history(args.versions, is_diffed=is_diffed)
    if args.namespace is not None:
        options["namespace"] = args.namespace
    # The readable view counts characters from the bodies that it draws. If those are left out or
    # cut, the counts must come with the reply.
    needs_counts = not args.json and bool(args.no_body or args.truncate_content)
    name = args.named if args.name is None else args.name
    if not name:
        raise HostlibError("invalid_parameter", "the name must not be empty")
    reply = memory_history(name, user_id=args.user, diff=args.diff or needs_counts, **options)
    if not args.json:
        from hostlib.render.memory.history import history_lines

        lines = history_lines(
            reply, args.language, style_of(args), is_comparison=bool(args.compare)
        )
        show(lines, args)
        return 0
    # The response's schema allows no extra field, so this warning goes to standard error.
    if isinstance(reply, History) and reply.live_body is not None and not args.live:
        complain("hostlib: warning: the live body is ahead of the last version; --live lists it")
    if args.max_output_bytes:
        write(compact_json(reply.to_dict()) + "\n")  # The limit was measured on this form.
    else:
        write_json(reply.to_dict())
    return 0


def _given_history(path: str, *, is_diffed: bool) -> dict[str, Any]:
    given = parse_json(read_file(path, "the versions"), "the versions file")
    if not isinstance(given, dict):
        return {"versions": given}
    if given.get("versions") is None:
        raise HostlibError("missing_parameter", f"'{path_label(path)}' has no list of versions")
    surface = given.get("agent_surface")
    if is_diffed and isinstance(surface, dict) and surface.get("content_truncated"):
        raise HostlibError("invalid_parameter", "the bodies in that history were cut short")
    return {key: given[key] for key in ("versions", "namespace", "deleted") if key in given}
