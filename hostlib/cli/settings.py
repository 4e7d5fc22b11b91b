"""The `hostlib.*` settings in git's configuration. They change only what is displayed."""

import argparse
import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from hostlib.cli.display import LAYOUTS
from hostlib.errors import HostlibError
from hostlib.files import path_label
from hostlib.records import NamedTuple
from hostlib.render.text import visible
from hostlib.review.results.ignoring import checked_choice
from hostlib.sources.entry import Entry
from hostlib.sources.patterns import PathPatterns
from hostlib.syntax.choosing import checked_mapping

_DISPLAY_FORMATS: Final = ("terminal", "html", "markdown", "llm")


class _Setting(NamedTuple):
    #: The file that has the setting, or "" for `git -c`.
    file: str
    key: str
    value: str


class Settings:
    def __init__(self, folder: str) -> None:
        self._folder, self._settings = folder, _read(folder)
        self._complaints: dict[str, bool] = {}

    def applied(
        self, args: argparse.Namespace, entries: Sequence[Entry], base: str | None = None
    ) -> argparse.Namespace:
        """Return a copy of the arguments, with the settings filled in where no flag was given."""
        values: dict[str, list[str]] = {key: [] for key in _PARSERS}
        for setting in self._not_from_the_change(entries, base):
            try:
                if setting.key not in _PARSERS:
                    raise HostlibError(
                        "invalid_parameter", f"the settings are {', '.join(_PARSERS)}"
                    )
                values[setting.key] += _PARSERS[setting.key](setting.value)
            except HostlibError as error:
                self._complain(f"hostlib.{setting.key} is not used: {error.cause}")
        shown = argparse.Namespace(**vars(args))
        shown.exclude = args.exclude or values["exclude"]
        if args.only is None and args.ignore is None:
            shown.ignore = values["ignore"]
        shown.map = [*args.map, *values["map"]]
        shown.layout = args.layout or next(reversed(values["layout"]), None)
        return shown

    def take_complaints(self) -> list[str]:
        """Return the warnings that have not been returned before."""
        new = [text for text, is_given in self._complaints.items() if not is_given]
        self._complaints = dict.fromkeys(self._complaints, True)
        return new

    def _complain(self, text: str) -> None:
        self._complaints.setdefault(visible(f"hostlib: {text}"), False)

    def _not_from_the_change(self, entries: Sequence[Entry], base: str | None) -> list[_Setting]:
        """Return the settings, without those from the work tree if the change may have edited any.

        A team shares settings by including a tracked file. A change could edit that to hide itself.
        """
        if not self._settings:
            return []
        from hostlib.sources.git.repository import repository_at

        if not (repository := repository_at(self._folder)):
            return self._settings
        top, git_folder = repository.top.resolve(), repository.common_folder.resolve()
        names = {Path(version.path).name for entry in entries for version in entry.versions}
        inside, has_edit = set(), False
        for file in {setting.file for setting in self._settings if setting.file}:
            for path in {(top / file).resolve(), Path(os.path.normpath(top / file))}:
                if path.is_relative_to(top) and not path.is_relative_to(git_folder):
                    inside.add(file)
                    compare = ("diff", "--quiet", "--no-ext-diff", "--no-textconv", base or "HEAD")
                    differs = repository.attempt(*compare, "--", f":(literal){path}").returncode
                    has_edit |= path.name in names or bool(differs)
        if not has_edit:
            return self._settings
        files = ", ".join(sorted(path_label(Path(file).name) for file in inside))
        self._complain(f"the settings in {files} are not used, since they may be the change's own")
        return [setting for setting in self._settings if setting.file not in inside]


def takes_settings(args: argparse.Namespace) -> bool:
    """True if the output is for reading. Output that programs parse never depends on settings."""
    return args.format in _DISPLAY_FORMATS and args.listing != "--name-only" and not args.check


def _read(folder: str) -> list[_Setting]:
    command = ["git", "config", "-z", "--show-origin", "--get-regexp", r"^hostlib\."]
    output = b""
    with suppress(OSError):  # Two files can be compared without git.
        output = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
        ).stdout
    fields = os.fsdecode(output).split("\0")
    settings = []
    for origin, row in zip(fields[::2], fields[1::2], strict=False):
        kind, _, file = origin.partition(":")
        key, _, value = row.removeprefix("hostlib.").partition("\n")
        settings.append(_Setting(file if kind == "file" else "", key, value))
    return settings


def _pattern(value: str) -> list[str]:
    PathPatterns.of_caller([value])
    return [value]


def _kinds(value: str) -> list[str]:
    kinds = value.replace(",", " ").split()
    if any(kind.startswith("G") for kind in checked_choice(kinds).ignored):
        raise HostlibError("invalid_parameter", "a group's number is that of one review")
    return kinds


def _layout(value: str) -> list[str]:
    if value not in LAYOUTS:
        raise HostlibError("invalid_parameter", f"it must be one of {', '.join(LAYOUTS)}")
    return [value]


#: For each key, a function that parses a value into items, or raises `HostlibError`.
_PARSERS: Final[Mapping[str, Callable[[str], list[str]]]] = {
    "exclude": _pattern,
    "ignore": _kinds,
    "map": lambda value: [checked_mapping(value, "hostlib.map")],
    "layout": _layout,
}
