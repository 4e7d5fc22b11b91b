"""Serve reviews, diffs and memory tools over MCP, on standard input and output."""

import argparse
import os
from pathlib import Path

from hostlib.errors import HostlibError, require_extra
from hostlib.files import path_label
from hostlib.scope import Root, real_path
from hostlib.servers.budget import MAX_CHARS
from hostlib.sources.git.repository import Repository


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--root",
        metavar="DIR",
        help="read nothing outside this directory; / is no limit "
        "(default: the repository that it starts in, or else the directory)",
    )
    parser.add_argument(
        "--tools",
        choices=("code", "memory", "all"),
        default="all",
        help="serve only the tools for code, or for memories and packs (default: all)",
    )
    parser.add_argument(
        "--max-chars",
        type=int,
        default=MAX_CHARS,
        metavar="N",
        help="the longest reply, unless a call asks for more; 0 is no limit (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    require_extra("mcp", "mcp")
    if args.max_chars < 0:
        raise HostlibError("invalid_parameter", "--max-chars must be 0 or more")
    if args.root is not None and not os.path.isdir(args.root):
        cause = f"--root '{path_label(args.root)}' is not a directory"
        raise HostlibError("invalid_parameter", cause)
    root = _confine(args.root)
    from hostlib.servers.mcp import serve

    serve(root, args.tools, args.max_chars)
    return 0


def _confine(named: str | None) -> Root | None:
    """Choose the directory outside which the server reads nothing, or None for `--root /`.

    If the working directory is outside it, this also changes to it.
    """
    folder = Path(real_path(named or "."))
    if named and folder == Path(real_path(os.sep)):
        return None
    try:
        repository = Repository(folder)
    except HostlibError:
        repository = None
    # Some people keep their home directory in git, which does not make all of it one project.
    if not named and repository and not _holds_home(repository.top):
        folder = repository.top
    if not named and _holds_home(folder):
        raise HostlibError(
            "missing_parameter",
            f"started in '{path_label(folder)}', which holds all of your files: name the project "
            "with --root DIR, or allow every path with --root /",
        )
    if not Path(real_path(".")).is_relative_to(folder):
        os.chdir(folder)  # Otherwise every relative path would be refused.
    if not repository or repository.top != folder:
        return Root(str(folder))
    if (folder / ".git").exists():
        _refuse_bare_repositories()
    return Root(str(folder), real_path(repository.common_folder))


def _holds_home(folder: Path) -> bool:
    home = Path(real_path(os.path.expanduser("~")))
    return folder == folder.parent or home.is_relative_to(folder)


def _refuse_bare_repositories() -> None:
    """Tell git not to discover bare repositories.

    A stranger can commit one inside the project, with settings that name any directory or command.
    """
    settings = os.environ.get("GIT_CONFIG_PARAMETERS", "")
    os.environ["GIT_CONFIG_PARAMETERS"] = f"{settings} 'safe.bareRepository=explicit'".lstrip()
