"""Review a change in a git repository: the work tree, the index, two revisions, A...B or A^!.

Paths limit the review. As in git, one that is gone, or is a revision's name too, goes after `--`.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

from hostlib.cli.arguments import add_diff_options
from hostlib.cli.pathspecs import ADVICE, revisions_and_paths
from hostlib.cli.reporting import (
    FORGE_FORMATS,
    ProgressLine,
    add_report_options,
    add_textconv_option,
    check_report_options,
    report,
    review_options,
)
from hostlib.errors import HostlibError
from hostlib.files import path_label, read_argument
from hostlib.review.from_git import review_change
from hostlib.review.results.review import Review
from hostlib.review.runner import Runner
from hostlib.scope import real_path
from hostlib.sources.git.change import GitChange, Selection, read_change
from hostlib.sources.git.repository import Repository, repository_at
from hostlib.sources.patterns import PathPatterns


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] [BASE [HEAD]] [--] [PATH ...]"
    parser.add_argument(
        "words",
        nargs="*",
        metavar="BASE HEAD",
        help="a revision or a range (default: HEAD), then a revision (default: the work tree)",
    )
    parser.set_defaults(revision_names=["base", "head"], base=None, head=None)
    parser.add_argument("--staged", "--cached", action="store_true", help="compare with the index")
    parser.add_argument(
        "--untracked", action="store_true", help="take in files that git does not track"
    )
    parser.add_argument(
        "--since",
        metavar="OLD_HEAD",
        help="show only the author's edits since this earlier head, even after a rebase",
    )
    parser.add_argument(
        "--from-patch",
        metavar="FILE",
        help="review a patch, or - for standard input; BASE is then the commit that it applies to",
    )
    add_repository_options(parser)


def add_repository_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-C", "--repo", default=".", metavar="DIR", help="a directory of the repository"
    )
    add_textconv_option(parser)
    add_report_options(parser)
    add_diff_options(parser)


def parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """Parse the arguments, open the repository, and tell the revisions from the paths.

    The revisions are stored under the names in the command's `revision_names`.
    """
    cut = argv.index("--") if "--" in argv else len(argv)
    args = parser.parse_intermixed_args(argv[:cut])
    needs_repository = getattr(args, "from_patch", None) is None
    args.repository = Repository(args.repo) if needs_repository else repository_at(args.repo)
    args.folder = _own_folder(args)
    if "--" in argv or not args.repository:
        revisions, args.paths = args.words, argv[cut + 1 :]
    else:
        revisions, args.paths = revisions_and_paths(args.repository, args.repo, args.words)
    if extra := revisions[len(args.revision_names) :]:
        parser.error(f"'{path_label(extra[0])}' is one revision too many: {ADVICE}")
    vars(args).update(zip(args.revision_names, revisions, strict=False))
    return args


def run(args: argparse.Namespace) -> int:
    selection = Selection(
        base=args.base,
        head=args.head,
        staged=args.staged,
        untracked=args.untracked,
        paths=args.paths,
        since=args.since,
        with_patch=args.format in FORGE_FORMATS,
    )
    if args.from_patch is None:
        return report_change(args, lambda: read_change(args.repository, selection))
    from hostlib.sources.patch.change import read_patch

    return report_change(
        args,
        lambda: read_patch(read_argument(args.from_patch, "the patch"), args.repository, selection),
    )


def _own_folder(args: argparse.Namespace) -> str:
    """For rdjsonl, return the working directory relative to the repository's top. Else ""."""
    if args.format != "rdjsonl" or not args.repository:
        return ""
    here, top = Path(real_path(".")), args.repository.top
    return here.relative_to(top).as_posix() if top in here.parents else ""


def report_change(
    args: argparse.Namespace,
    read: Callable[[], GitChange],
    heading: Callable[[Review], Iterable[str]] = lambda _: (),
) -> int:
    check_report_options(args)
    review_options(args)  # A bad option is refused before anything is read.
    try:
        change = read()
    except HostlibError as error:
        if error.cause in (f"unknown revision '{path_label(word)}'" for word in args.words):
            error.cause += f": {ADVICE}"
        raise

    def review_with(args: argparse.Namespace) -> Review:
        return review_change(
            args.repository,
            change,
            PathPatterns.of_caller(args.exclude),
            review_options(args),
            Runner(args.jobs, progress=ProgressLine()),
            generated=args.generated,
            textconv=args.textconv and args.format in ("terminal", "html"),
            with_commits=args.format == "html",
        )

    return report(args, review_with, change.entries, change.base, heading)
