"""Choosing the command, and turning whatever goes wrong into one line and exit status 2."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any, Final, NoReturn

from hostlib import __version__, signals
from hostlib.cli.output import complain, fill_closed_streams, write
from hostlib.errors import HostlibError, InternalError
from hostlib.process import become_command

#: Each command is a module of this package with `configure(parser)` and `run(args) -> status`, and
#: perhaps its own `parse(parser, argv)`. Only the one that is asked for is imported.
COMMANDS: Final = {
    "diff": "compare two files or directories",
    "review": "review a change in a git repository",
    "show": "show one commit, or what was done by hand in a merge",
    "pager": "be git's pager, or show any patch on standard input",
    "git-diff": "be git's external diff",
    "mcp": "serve the methods as MCP tools, on standard input and output",
    "lsp": "serve diffs of open buffers to an editor",
    "call": "call a method with JSON from standard input, and print JSON",
    "languages": "list the languages",
    "history": "show the versions of a memory",
    "memories": "list the memories in a store, now or at an earlier time",
    "evolve": "apply writes to a memory store, and show what they did",
    "pack": "seal, verify or compare context packs",
}

_ERROR_STATUS: Final = 2
# Servers run for days, so they keep Python's own garbage collection.
_SERVERS: Final = frozenset({"lsp", "mcp"})
# The places where an error message names a parameter. Elsewhere a word may be the user's own text.
_PARAMETER: Final = r"""(?x)
    ^ (?: \w+ (?= \ must\  | :\  ) | `\w+` )
  | (?<= ^invalid\ ) parameter\ '\w+ (?: \.\d+ )? '
  | ^ (?: invalid\ request:\ )? '\w+' (?= \ must\ be\  | \ cannot\ be\ given\ with\  )
  | (?<= \ cannot\ be\ given\ with\ ) '\w+' (?: \ or\ '\w+' )?
"""


class _CommandParser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # argparse makes a formatter for each argument. With no width, that imports shutil.
        super().__init__(formatter_class=partial(argparse.HelpFormatter, width=80), **options)

    def format_help(self) -> str:
        self.formatter_class = argparse.HelpFormatter
        return super().format_help()

    def _print_message(self, message: str, file: object = None) -> None:
        write(message)  # argparse would ignore a failure to print the help.

    def error(self, message: str) -> NoReturn:
        raise HostlibError("invalid_parameter", f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Nothing is left to flush or to clear up when it returns."""
    try:
        if argv is None:  # hostlib is the program, and so may change the whole process.
            argv = sys.argv[1:]
            fill_closed_streams()
            signals.raise_on_signals()
            if _SERVERS.isdisjoint(argv[:1]):
                become_command()
        return _run_or_complain(list(argv))
    except signals.STOPS as stop:
        if hasattr(stop, "__notes__"):
            _print_error(stop, "interrupted")
        return signals.end_by(stop)
    finally:
        signals.stop_catching()


def _run_or_complain(argv: list[str]) -> int:
    try:
        return _run(argv)
    except HostlibError as error:
        error.builtin = ""  # Name no library method in the message: the user typed a command.
        _print_error(error, _with_flag_names(error.message.removeprefix("hostlib: "), argv))
    except OSError as error:
        _print_error(error, str(error))
    except Exception as error:
        if isinstance(error.__cause__, signals.STOPS):  # An import may wrap it in its own error.
            raise error.__cause__ from None
        if os.environ.get("HOSTLIB_DEBUG"):
            raise
        advice = "set HOSTLIB_DEBUG=1 for a traceback"
        _print_error(error, f"{InternalError.of(error).cause} ({advice})")
    return _ERROR_STATUS


def _print_error(error: BaseException, cause: str) -> None:
    complain("hostlib: " + "; ".join([cause, *getattr(error, "__notes__", ())]))


def _with_flag_names(cause: str, argv: list[str]) -> str:
    """Reword an error for the command line: `--max-nodes`, where the library says `max_nodes`.

    Only a flag that was given is named, since the same word may be a key of the JSON input.
    """
    given = {word.partition("=")[0] for word in argv}

    def as_flag(found: re.Match[str]) -> str:
        names = re.findall(r"'(\w+)", found[0]) or [found[0].strip("`")]
        flags = ("--" + name.removesuffix("_id").replace("_", "-") for name in names)
        return next((flag for flag in flags if flag in given), found[0])

    return re.sub(_PARAMETER, as_flag, cause)


def _run(argv: list[str]) -> int:
    if not argv or argv[0] not in COMMANDS:
        _top_parser().parse_args(argv)
    name = argv[0]
    command = import_module(f"hostlib.cli.{name.replace('-', '_')}")
    parser = _CommandParser(prog=f"hostlib {name}", description=command.__doc__, allow_abbrev=False)
    command.configure(parser)
    parse = getattr(command, "parse", argparse.ArgumentParser.parse_args)
    status: int = command.run(parse(parser, argv[1:]))
    return status


def _top_parser() -> _CommandParser:
    parser = _CommandParser(prog="hostlib", description="Syntax-aware diffs.")
    parser.add_argument("--version", action="version", version=f"hostlib {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
