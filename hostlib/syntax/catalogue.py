"""The profiles, built in and the user's own, and the index of their names."""

import os
import tomllib
from functools import cache
from typing import Any, Final

from hostlib.errors import HostlibError
from hostlib.syntax.index import Index
from hostlib.syntax.profile import Profile
from hostlib.syntax.rules import checking_patterns

#: Lists directories of the user's profiles, separated as in PATH. They override the built-in ones.
GRAMMARS_VARIABLE: Final = "HOSTLIB_GRAMMARS"

# Paths are strings here: importing pathlib would slow the start of every command.
_PACKAGE: Final = os.path.dirname(os.path.dirname(__file__))
# A wheel holds the profiles inside the package; a checkout keeps them beside it.
_CANDIDATE_FOLDERS: Final = [
    os.path.join(top, "grammars") for top in (_PACKAGE, os.path.dirname(_PACKAGE))
]
_BUILT_IN: Final = next(filter(os.path.isdir, _CANDIDATE_FOLDERS), _CANDIDATE_FOLDERS[0])
_NAME_KEYS: Final = ("aliases", "extensions", "filenames", "interpreters")


class Catalogue:
    """The built-in profiles and those in some directories. Each is parsed at its first use."""

    def __init__(self, directories: list[str]) -> None:
        own: dict[str, str] = {}
        for directory in directories:
            if not os.path.isdir(directory):
                raise HostlibError(
                    "invalid_parameter",
                    f"{GRAMMARS_VARIABLE} names '{directory}': no such directory",
                )
            own |= {k: path for k, path in _profiles_in(directory).items() if k not in own}
        self._built_in = _profiles_in(_BUILT_IN)
        self._paths = self._built_in | own
        self.profile = cache(self._profile)
        #: The user's profiles as they are written, with nothing inherited.
        self.own_tables = {name: _parse(path) for name, path in own.items()}
        self.index = Index(*(_read(f"{_BUILT_IN}/_{name}.txt") for name in ("index", "clues")))
        for name in self._paths:
            self.index.entries.setdefault(name, [])
        # A later claim wins, so the first goes last.
        for name, table in reversed(self.own_tables.items()):
            self.index.claim(name, *(table.get(key, []) for key in _NAME_KEYS))

    def _profile(self, name: str) -> Profile:
        conventions = shared_table("conventions")
        if name not in self._paths:
            return Profile(name, {}, conventions)
        try:
            if self._paths[name] == self._built_in.get(name):
                profile = Profile(name, self._inherit(name, ()), conventions)
                profile.is_probed = profile.layout != "unknown"
                return profile
            with checking_patterns():  # Report a user's mistake now, not in mid-review.
                profile = Profile(name, self._inherit(name, ()), conventions)
                profile.read_lazy_tables()
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise _bad_profile(self._paths[name], error) from None
        return profile

    def _inherit(self, name: str, heirs: tuple[str, ...]) -> dict[str, Any]:
        """A profile's table, merged over that of the profile which it extends.

        `heirs` are the profiles that led here by `extends`, and serve to refuse a cycle.
        """
        # A user's profile may extend the built-in one whose place it takes.
        extends_own_name = heirs[-1:] == (name,)
        path = (self._built_in if extends_own_name else self._paths).get(name)
        is_cycle = name in (heirs[:-1] if extends_own_name else heirs)
        if path is None or is_cycle:
            raise ValueError(f"cannot extend '{name}'")
        table = dict(_parse(path))
        if "library" in table.get("parser", ()):
            library = os.path.join(
                os.path.dirname(path), os.path.expanduser(table["parser"]["library"])
            )
            table["parser"] = {**table["parser"], "library": os.path.abspath(library)}
        if "extends" not in table:
            return table
        base = self._inherit(table["extends"], (*heirs, name))
        for key, value in base.items():
            if key not in (*_NAME_KEYS, "parser", "reported_as"):
                own = table.get(key, value)
                if key == "comments":
                    own = {name: value.get(name, {}) | each for name, each in own.items()}
                table[key] = {**value, **own} if isinstance(value, dict) else own
        return {**table, "extends": base.get("extends", table["extends"])}


def _profiles_in(directory: str) -> dict[str, str]:
    return {
        name.lower().removesuffix(".toml"): directory + os.sep + name
        for name in sorted(os.listdir(directory))
        if name.lower().endswith(".toml") and not name.startswith("_")
    }


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode().removeprefix("\ufeff")
    except (OSError, ValueError) as error:
        raise _bad_profile(path, error) from None


@cache
def _parse(path: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(_read(path))
    except tomllib.TOMLDecodeError as error:
        raise _bad_profile(path, error) from None
    for key in _NAME_KEYS:
        names = table.get(key, [])
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise _bad_profile(path, ValueError(f"'{key}' must be a list of strings"))
    return table


def _bad_profile(path: str, error: Exception) -> HostlibError:
    cause = f"{error} is missing" if isinstance(error, KeyError) else error
    return HostlibError("invalid_parameter", f"bad grammar profile '{path}': {cause}")


@cache
def _catalogue_for(variable: str) -> Catalogue:
    return Catalogue([*filter(None, variable.split(os.pathsep))])


def catalogue() -> Catalogue:
    return _catalogue_for(os.environ.get(GRAMMARS_VARIABLE, ""))


def shared_table(name: str) -> dict[str, Any]:
    """One of the built-in tables that all profiles share."""
    return _parse(os.path.join(_BUILT_IN, f"_{name}.toml"))
