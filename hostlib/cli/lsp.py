"""Serve diffs of an editor's open buffers over LSP, on standard input and output."""

import argparse

from hostlib.errors import require_extra


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted for clients that pass it")


def run(args: argparse.Namespace) -> int:
    require_extra("lsp", "pygls")
    from hostlib.servers.lsp import serve

    return serve()
