"""Finding a language's profile by one of its names."""

from functools import cache

from hostlib.errors import Fallback
from hostlib.records import NamedTuple
from hostlib.syntax.catalogue import GRAMMARS_VARIABLE, catalogue, shared_table
from hostlib.syntax.choosing import candidates
from hostlib.syntax.profile import Profile
from hostlib.syntax.rules import CommonRules

__all__ = [
    "GRAMMARS_VARIABLE",
    "Language",
    "all_languages",
    "canonical_name",
    "common_rules",
    "is_known",
    "profile_called",
    "resolve",
]


class Language(NamedTuple):
    """A language that hostlib can be asked for."""

    name: str
    aliases: tuple[str, ...]
    extensions: tuple[str, ...]
    #: Whole names, and patterns with a star.
    filenames: tuple[str, ...]
    has_profile: bool


@cache
def common_rules() -> CommonRules:
    return CommonRules(shared_table("common"))


def all_languages() -> list[Language]:
    return [_language(*each) for each in sorted(catalogue().index.entries.items())]


def _language(name: str, entries: list[str]) -> Language:
    entries = list(dict.fromkeys(entries))
    return Language(
        name=name,
        aliases=tuple(entry[1:] for entry in entries if entry.startswith("=")),
        extensions=tuple(entry[1:] for entry in entries if entry.startswith("*.")),
        filenames=tuple(
            entry.strip('"') for entry in entries if not entry.startswith(("=", "*.", "!"))
        ),
        has_profile=catalogue().profile(name).layout != "unknown",
    )


def canonical_name(language: str | None) -> str | None:
    """Resolve an alias, in any case. An unknown name is only lowered, and a blank one is None."""
    name = (language or "").strip().lower()
    return (catalogue().index.named(name) or name) if name else None


def is_known(language: str | None) -> bool:
    return canonical_name(language) in catalogue().index.entries


def profile_called(word: str) -> Profile | None:
    """The profile for what a fence or a `lang` says: a name, an alias or an extension."""
    name = catalogue().index.called(word)
    return catalogue().profile(name) if name else None


def resolve(language: str | None, *sides: tuple[str, bytes]) -> Profile:
    """The profile for a given name, or else for the (path, text) of each side."""
    name = canonical_name(language) or candidates(sides)[0]
    if not is_known(name):
        raise Fallback(
            "unsupported_language", f"no grammar is named '{name}'; see `hostlib languages`"
        )
    return catalogue().profile(name)
