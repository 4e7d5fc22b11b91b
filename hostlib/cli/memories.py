"""List the memories that are current, or were at some time. The state or store is only read."""

import argparse

from hostlib.cli.arguments import add_state_or_store, add_tenant
from hostlib.cli.display import add_display_options, show, style_of
from hostlib.cli.output import write_json
from hostlib.memory import list_memories


def configure(parser: argparse.ArgumentParser) -> None:
    add_state_or_store(parser.add_mutually_exclusive_group(required=True))
    add_tenant(parser)
    parser.add_argument("--user", metavar="ID", help="list only this user's memories")
    parser.add_argument(
        "--as-of", metavar="TIME", help="list what was current then: ISO 8601, by default in UTC"
    )
    parser.add_argument("--superseded", action="store_true", help="list replaced memories too")
    parser.add_argument("--json", action="store_true", help="print {memories}")
    add_display_options(parser)


def run(args: argparse.Namespace) -> int:
    memories = list_memories(
        state=args.state,
        store=args.store,
        tenant_id=args.tenant_id,
        user_id=args.user,
        as_of=args.as_of,
        superseded=args.superseded,
    )
    if args.json:
        write_json({"memories": [memory.to_dict() for memory in memories]})
    else:
        from hostlib.render.memory.facts import listing_lines

        show(listing_lines(memories, style_of(args)), args)
    return 0
