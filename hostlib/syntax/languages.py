"""Finding a language's profile by name, file name or shebang."""

import os
import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, Final, NamedTuple

from hostlib.errors import Fallback, HostlibError
from hostlib.syntax.profile import Profile
from hostlib.syntax.rules import CommonRules

#: Directories of the user's own profiles, separated as in PATH. They come before ours.
GRAMMARS_VARIABLE: Final = "HOSTLIB_GRAMMARS"

# Paths are strings here: importing pathlib would slow the start of every command.
_PACKAGE: Final = os.path.dirname(os.path.dirname(__file__))
# A wheel holds the profiles inside the package; a checkout keeps them beside it.
_PLACES: Final = [os.path.join(top, "grammars") for top in (_PACKAGE, os.path.dirname(_PACKAGE))]
_BUILT_IN: Final = next(filter(os.path.isdir, _PLACES), _PLACES[0])
#: Names and file patterns of the pack's grammars that have no profile.
_UNPROFILED: Final = "_unprofiled"
#: The rules that all profiles share.
_COMMON: Final = "_common"
_CONVENTIONS: Final = "_conventions"
_IDENTITY: Final = ("aliases", "extensions", "filenames", "interpreters")
_SHEBANG: Final = re.compile(
    rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+|\S+=\S*[ \t]+)*)?([A-Za-z]+)"
)


class Language(NamedTuple):
    """A language that hostlib can be asked for."""

    name: str
    aliases: tuple[str, ...]
    extensions: tuple[str, ...]
    filenames: tuple[str, ...]
    has_profile: bool


class _Catalogue:
    """The profiles in some directories. Parsing TOML is slow, so each is parsed on demand."""

    def __init__(self, directories: list[str]) -> None:
        self._paths: dict[str, str] = {}
        for directory in directories:
            if not os.path.isdir(directory):
                raise HostlibError(
                    "invalid_parameter",
                    f"{GRAMMARS_VARIABLE} names '{directory}': no such directory",
                )
            for name, suffix in map(os.path.splitext, sorted(os.listdir(directory))):
                if suffix == ".toml":
                    self._paths.setdefault(name.lower(), os.path.join(directory, name + suffix))
        self._unprofiled_path = self._paths.pop(_UNPROFILED)
        del self._paths[_COMMON], self._paths[_CONVENTIONS]
        self.profile = cache(self._profile)
        self.find = lru_cache(maxsize=1024)(self._find)

    def _find(self, key: str, value: str) -> str | None:
        """The language whose list `key` holds `value`, which is in lower case."""
        if key == "aliases" and value in self._paths:
            return value
        for name, table in self._tables(mentioning=value):
            if value in map(str.lower, table.get(key, ())) or (key, value) == ("aliases", name):
                return name
        return None

    def _tables(self, mentioning: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
        needle = mentioning.lower()
        for name, path in self._paths.items():
            text = _searchable(path)
            if not needle or f'"{needle}"' in text:
                yield name, _parse(path)
        if needle in _searchable(self._unprofiled_path):
            for name, patterns in _parse(self._unprofiled_path).items():
                extensions = [each for each in patterns if each.startswith(".")]
                yield name, {"extensions": extensions, "filenames": patterns}

    def _profile(self, name: str) -> Profile:
        conventions = _built_in(_CONVENTIONS)
        if name not in self._paths:
            return Profile(name, {}, conventions)
        try:
            return Profile(name, self._inherit(name, ()), conventions)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise _bad_profile(self._paths[name], error) from None

    def _inherit(self, name: str, heirs: tuple[str, ...]) -> dict[str, Any]:
        """A profile's table, laid over that of the one which it extends."""
        if name not in self._paths or name in heirs:
            raise ValueError(f"cannot extend '{name}'")
        path = self._paths[name]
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
            if key not in (*_IDENTITY, "parser", "reported_as"):
                own = table.get(key, value)
                if key == "comments":
                    own = {name: value.get(name, {}) | each for name, each in own.items()}
                table[key] = {**value, **own} if isinstance(value, dict) else own
        return {**table, "extends": base.get("extends", table["extends"])}

    def languages(self) -> list[Language]:
        tables: dict[str, dict[str, Any]] = {}
        for name, table in self._tables():
            tables[name] = table | tables.get(name, {})
        return sorted(
            Language(
                name,
                tuple(table.get("aliases", ())),
                tuple(table.get("extensions", ())),
                tuple(
                    n for n in table.get("filenames", ()) if n not in table.get("extensions", ())
                ),
                self.profile(name).layout != "unknown",
            )
            for name, table in tables.items()
        )


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode().removeprefix("\ufeff")
    except (OSError, ValueError) as error:
        raise _bad_profile(path, error) from None


@cache
def _searchable(path: str) -> str:
    return _read(path).lower().replace("'", '"')


@cache
def _parse(path: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(_read(path))
    except tomllib.TOMLDecodeError as error:
        raise _bad_profile(path, error) from None
    for key in _IDENTITY:
        names = table.get(key, [])
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise _bad_profile(path, ValueError(f"'{key}' must be a list of strings"))
    return table


def _bad_profile(path: str, error: Exception) -> HostlibError:
    cause = f"{error} is missing" if isinstance(error, KeyError) else error
    return HostlibError("invalid_parameter", f"bad grammar profile '{path}': {cause}")


@cache
def _catalogue_for(variable: str) -> _Catalogue:
    return _Catalogue([*filter(None, variable.split(os.pathsep)), _BUILT_IN])


def _catalogue() -> _Catalogue:
    return _catalogue_for(os.environ.get(GRAMMARS_VARIABLE, ""))


@cache
def common_rules() -> CommonRules:
    return CommonRules(_built_in(_COMMON))


def _built_in(name: str) -> dict[str, Any]:
    return _parse(os.path.join(_BUILT_IN, f"{name}.toml"))


def all_languages() -> list[Language]:
    return _catalogue().languages()


def canonical_name(language: str | None) -> str | None:
    """A caller's name for a language as we spell it; None if it is blank."""
    name = (language or "").strip().lower()
    return (_catalogue().find("aliases", name) or name) if name else None


def is_known(language: str | None) -> bool:
    return bool(_catalogue().find("aliases", name)) if (name := canonical_name(language)) else False


def profile_called(word: str) -> Profile | None:
    """The profile for what a fence or a `lang` says: a name, an alias or an extension."""
    catalogue, word = _catalogue(), word.lower()
    name = catalogue.find("aliases", word) or catalogue.find("extensions", f".{word}")
    return catalogue.profile(name) if name else None


def detect(path: str, text: bytes) -> str | None:
    """The language of a file, by its name, its extension or its shebang."""
    find = _catalogue().find
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    _, dot, extension = name.rpartition(".")
    found = (name and find("filenames", name)) or (dot and find("extensions", dot + extension))
    if not found and (shebang := _SHEBANG.match(text)):
        found = find("interpreters", shebang[1].decode().lower())
    return found or None


def resolve(language: str | None, *sides: tuple[str, bytes]) -> Profile:
    """The profile for a given name, or else for the (path, text) of each side."""
    catalogue = _catalogue()
    if name := canonical_name(language):
        if not is_known(name):
            raise Fallback(
                "unsupported_language", f"no grammar is named '{name}'; see `hostlib languages`"
            )
        return catalogue.profile(name)
    found = list(dict.fromkeys(filter(None, (detect(*side) for side in sides))))
    if not found:
        raise Fallback(
            "unsupported_language", "neither file name nor shebang names a grammar; pass `language`"
        )
    if len(found) > 1:
        raise Fallback("language_mismatch", f"{found[0]} and {found[1]}; pass `language` to choose")
    return catalogue.profile(found[0])
