"""Serve reviews, diffs and memory tools over MCP, on standard input and output."""

import argparse
import os

from hostlib.errors import HostlibError, require_extra
from hostlib.scope import real_path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--root", metavar="DIR", help="refuse to read outside this directory")
    parser.add_argument(
        "--tools",
        choices=("code", "memory", "all"),
        default="all",
        help="serve only the tools for code, or for memories and packs (default: all)",
    )


def run(args: argparse.Namespace) -> int:
    require_extra("mcp", "mcp")
    from hostlib.servers.mcp import serve

    root = None if args.root is None else real_path(args.root)
    if root and not os.path.isdir(args.root):
        raise HostlibError("invalid_parameter", f"--root '{args.root}' is not a directory")
    # Otherwise every relative path would be refused.
    if root and os.path.commonpath([root, real_path(".")]) != root:
        os.chdir(root)
    serve(root, args.tools)
    return 0
