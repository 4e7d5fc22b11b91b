"""Arguments that the commands for memories and packs share."""

import argparse


def add_places(group: argparse._MutuallyExclusiveGroup) -> None:
    group.add_argument("--state", metavar="FILE", help="hostlib's own JSON state file")
    group.add_argument(
        "--store", metavar="PATH_OR_URL", help="a pycontextdb store, on SQLite or PostgreSQL"
    )


def add_tenant(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tenant",
        dest="tenant_id",
        metavar="ID",
        help="only this tenant's memories (default: only those of no tenant)",
    )


def add_body_language(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--language", help="that of the bodies (default: JSON if they are that, else Markdown)"
    )
