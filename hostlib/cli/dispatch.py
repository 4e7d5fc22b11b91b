"""Choosing the command, and turning whatever goes wrong into one line and exit status 2."""

import argparse
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any, Final, NoReturn

from hostlib import __version__, signals
from hostlib.cli.output import complain, fill_closed_streams, write
from hostlib.errors import HostlibError, InternalError
from hostlib.process import become_command

#: Each is a module of this package with `configure(parser)` and `run(args) -> status`.
#: Only the one that is asked for is imported.
COMMANDS: Final = {
    "diff": "compare two files or directories",
    "review": "review a change in a git repository",
    "show": "show one commit, or what was done by hand in a merge",
    "pager": "be git's pager, or show any patch on standard input",
    "git-diff": "be git's external diff",
    "mcp": "serve the methods as MCP tools, on standard input and output",
    "lsp": "serve diffs of open buffers to an editor",
    "call": "answer a wire request read from standard input",
    "languages": "list the languages",
    "history": "show the versions of a memory",
    "memories": "list what is or was believed",
    "evolve": "apply writes to a memory store, and show what they did",
    "pack": "seal, verify or compare context packs",
}

_ERROR_STATUS: Final = 2
# These run for days, so their garbage must not pile up.
_SERVERS: Final = frozenset({"lsp", "mcp"})


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # argparse makes a formatter for each argument. With no width, that imports shutil.
        super().__init__(formatter_class=partial(argparse.HelpFormatter, width=80), **options)

    def format_help(self) -> str:
        self.formatter_class = argparse.HelpFormatter
        return super().format_help()

    def _print_message(self, message: str, file: object = None) -> None:
        write(message)  # argparse would pass over a failure to print the help.

    def error(self, message: str) -> NoReturn:
        raise HostlibError("invalid_parameter", f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Nothing is left to flush or to clear up when it returns."""
    try:
        if argv is None:  # This is the program, and not a call from someone else's.
            argv = sys.argv[1:]
            fill_closed_streams()
            signals.raise_on_signals()
            if _SERVERS.isdisjoint(argv[:1]):
                become_command()
        return _run_or_complain(list(argv))
    except signals.STOPS as stop:
        if hasattr(stop, "__notes__"):
            _complain_of(stop, "interrupted")
        return signals.end_by(stop)
    finally:
        signals.stop_catching()


def _run_or_complain(argv: list[str]) -> int:
    try:
        return _run(argv)
    except HostlibError as error:
        from hostlib.cli.wording import with_flags

        error.builtin = ""  # The user typed a command, and knows no method of harn's.
        _complain_of(error, with_flags(error.message.removeprefix("hostlib: "), argv))
    except OSError as error:
        _complain_of(error, str(error))
    except Exception as error:
        if isinstance(error.__cause__, signals.STOPS):  # An import may wrap it in its own error.
            raise error.__cause__ from None
        if os.environ.get("HOSTLIB_DEBUG"):
            raise
        advice = "set HOSTLIB_DEBUG=1 for a traceback"
        _complain_of(error, f"{InternalError.of(error).cause} ({advice})")
    return _ERROR_STATUS


def _complain_of(error: BaseException, cause: str) -> None:
    complain("hostlib: " + "; ".join([cause, *getattr(error, "__notes__", ())]))


def _run(argv: list[str]) -> int:
    if not argv or argv[0] not in COMMANDS:
        _top_parser().parse_args(argv)
    name = argv[0]
    command = import_module(f"hostlib.cli.{name.replace('-', '_')}")
    parser = _Parser(prog=f"hostlib {name}", description=command.__doc__, allow_abbrev=False)
    command.configure(parser)
    parse = getattr(command, "parse", argparse.ArgumentParser.parse_args)
    status: int = command.run(parse(parser, argv[1:]))
    return status


def _top_parser() -> _Parser:
    parser = _Parser(prog="hostlib", description="Syntax-aware diffs.")
    parser.add_argument("--version", action="version", version=f"hostlib {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
