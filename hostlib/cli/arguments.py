"""Arguments that several commands share."""

import argparse
from typing import TYPE_CHECKING

from hostlib import limits
from hostlib.cli.output import complain

if TYPE_CHECKING:
    from hostlib.diff.options import Options


def add_choice_options(parser: argparse.ArgumentParser) -> None:
    for flag, what in (("--ignore", "leave out"), ("--only", "leave out all but")):
        parser.add_argument(
            flag,
            action="extend",
            type=lambda names: names.replace(",", " ").split(),
            metavar="KINDS",
            help=f"{what} some of: formatting, comments, style, order, a group's kind or number",
        )
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave out the files that fit a pattern, as in .gitignore; may be repeated",
    )
    parser.add_argument(
        "-j",
        "--jobs",
        type=int,
        metavar="N",
        help="worker processes; 0: none (default: one for every 12 files, up to one a core)",
    )


def add_isolate_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--isolate", action="store_true", help="parse only in worker processes: for untrusted files"
    )


def worker_count(args: argparse.Namespace, *, default: int | None) -> int | None:
    """Return `--jobs` or the command's default, but never 0 under `--isolate`."""
    jobs = default if args.jobs is None else args.jobs
    return 1 if args.isolate and jobs == 0 else jobs


def add_diff_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("limits (past one, the diff is by line; 0 turns one off)")
    for name, kind, counts in (
        ("max_bytes", int, "the size of both sides together"),
        ("max_nodes", int, "the syntax nodes of each side"),
        ("max_graph_edges", int, "the node pairs that the matcher compares"),
        ("max_seconds", float, "the time of one structural attempt"),
    ):
        group.add_argument(
            "--" + name.replace("_", "-"),
            type=kind,
            default=getattr(limits, name.upper()),
            metavar="N",
            help=f"{counts} (default: %(default)s)",
        )
    parser.add_argument(
        "--language", help="a name from `hostlib languages` (default: by file name)"
    )
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="PATTERN=LANGUAGE",
        help="the language of the files that fit a pattern, such as '*.tpl=html'; may be repeated",
    )
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        help="the encoding of files with no BOM, such as windows-1252 (default: UTF-8)",
    )
    parser.add_argument(
        "--tolerate-errors",
        action=argparse.BooleanOptionalAction,
        help="compare files with syntax errors token by token, not by line "
        "(default: yes, except with `diff --format json`)",
    )


def diff_options(args: argparse.Namespace, *, tolerate: bool) -> "Options":
    """Return the checked options. `tolerate` is the command's default for `--tolerate-errors`."""
    # These load the parsers, which the pager does not wait for until it sees a patch.
    from hostlib.diff.options import Options
    from hostlib.syntax.choosing import checked_mapping
    from hostlib.syntax.index import TEXT
    from hostlib.syntax.languages import canonical_name, is_known

    # The contract of a diff makes an unknown language a reason for a line diff, and not an error.
    if canonical_name(args.language) not in (None, TEXT) and not is_known(args.language):
        complain(f"hostlib: no language is named '{args.language}'; see `hostlib languages`")
    tolerates = tolerate if args.tolerate_errors is None else args.tolerate_errors
    return Options(
        language=args.language,
        max_bytes=args.max_bytes,
        max_nodes=args.max_nodes,
        max_graph_edges=args.max_graph_edges,
        max_seconds=args.max_seconds,
        on_parse_error="tolerate" if tolerates else "fallback",
        encoding=args.encoding,
        mappings=tuple(checked_mapping(each, "--map") for each in args.map),
    ).checked()


def add_state_or_store(group: argparse._MutuallyExclusiveGroup) -> None:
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
        "--language",
        help="the language of the memories' text (default: JSON if it is JSON, else Markdown)",
    )
