"""Choosing the language of a diff from its paths and texts, as `docs/languages.md` describes."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Final

from hostlib.errors import Fallback, HostlibError
from hostlib.syntax.catalogue import catalogue
from hostlib.syntax.index import TEXT, Index

#: Holds a user's `PATTERN=LANGUAGE` mappings, separated by commas.
MAPPINGS_VARIABLE: Final = "HOSTLIB_MAP"
# Marks a clue as unsure. `cpp?` for a `.h` file means: C if both sides parse as C, and else C++.
_TENTATIVE: Final = "?"

# These are compiled when first used, since most files are known by their names.
_SHEBANG: Final = rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+|\S+=\S*[ \t]+)*)?([A-Za-z]+)"
_EMACS: Final = rb"(?i)-\*-[ \t]*(?:(?:.*;[ \t]*)?mode:[ \t]*)?([\w+#-]+?)[ \t]*(?:;.*)?-\*-"
_VIM: Final = rb"(?:^|\s)(?:vim?|ex):.*?\b(?:ft|filetype|syntax)=([\w+#-]+)"
# Where the two editors look: Emacs in the first lines, and Vim at both ends.
_EMACS_LINES: Final = 2
_VIM_LINES: Final = 5
_MODE_LINE_BYTES: Final = 300
# How much of a file is searched. It leaves room for a long licence before the code.
_SEARCHED_BYTES: Final = 1 << 15


def checked_mapping(mapping: str, origin: str) -> str:
    """Validate `PATTERN=LANGUAGE`, and return it with the language's canonical name.

    `origin` is the flag or variable that an error blames.
    """
    pattern, _, word = map(str.strip, mapping.lower().rpartition("="))
    if not pattern or not word:
        problem = "write PATTERN=LANGUAGE, as in '*.tpl=html'"
    elif language := TEXT if word == TEXT else catalogue().index.named(word):
        return f"{pattern}={language}"
    else:
        problem = f"no language is named '{word}'; see `hostlib languages`"
    raise HostlibError("invalid_parameter", f"{origin} has {mapping!r}: {problem}")


def mapped(path: str, mappings: Sequence[str]) -> str | None:
    """The language of the first checked mapping whose pattern fits the end of a path."""
    path = "/" + path.replace("\\", "/").lower()
    for mapping in mappings:
        pattern, _, language = mapping.rpartition("=")
        subject = path if "/" in pattern else path[path.rindex("/") :]
        if fnmatchcase(subject, "*/" + pattern.lstrip("/")):
            return language
    return None


class _LanguageEvidence:
    """What one side's name says, and what its text says where the name leaves that open."""

    def __init__(self, path: str, text: bytes, mappings: Sequence[str]) -> None:
        index = catalogue().index
        *_, directory, self.name = ["", *path.replace("\\", "/").split("/")]
        self.by_name, self.by_text = mapped(path, mappings), None
        if self.by_name:
            return
        self.by_name, extension = index.of_file(directory, self.name)
        if self.by_name == TEXT:
            self.by_name, self.by_text = None, _by_shebang(text, index)
        elif self.by_name:
            self.by_text = _by_syntax(text, extension, index)
        else:
            self.by_text = (
                _by_shebang(text, index)
                or _by_mode_line(text, index)
                or _by_syntax(text, extension, index)
                or _by_syntax(text, "*", index)
            )
            self.by_name = None if self.by_text else index.of_variant(self.name)

    @property
    def language(self) -> str | None:
        is_tentative = self.by_text and self.by_text.endswith(_TENTATIVE)
        return self.by_name if is_tentative else self.by_text or self.by_name


def detect(path: str, text: bytes, mappings: Sequence[str] = ()) -> str | None:
    """The language of one file, chosen without parsing it. None for plain or unknown text."""
    language = _LanguageEvidence(path, text, mappings).language
    return None if language == TEXT else language


def candidates(sides: Sequence[tuple[str, bytes]], mappings: Sequence[str] = ()) -> list[str]:
    """The language for the (path, text) of each side, then any to try if it cannot parse them."""
    files = [_LanguageEvidence(path, text, mappings) for path, text in reversed(sides)]
    by_name = {file.by_name for file in files}
    if len({file.name for file in files}) == 1 or (len(by_name) == 1 and None not in by_name):
        # Two versions of a file have one language. If their texts disagree, the later one decides.
        found = [file.language for file in files if file.by_text][:1]
    else:
        found = []
    found = found or [file.language for file in reversed(files)]
    language = _agreed(list(dict.fromkeys(filter(None, found))))
    tentative = (f.by_text for f in files if f.by_text and f.by_text.endswith(_TENTATIVE))
    return [language, *dict.fromkeys(name.removesuffix(_TENTATIVE) for name in tentative)]


def _agreed(found: list[str]) -> str:
    """The one language that serves both sides. Raises `Fallback` if there is none."""
    if not found or TEXT in found:
        raise Fallback(
            "unsupported_language", "neither file name nor shebang names a grammar; pass `language`"
        )
    if len(found) == 1:
        return found[0]
    # A dialect reads its base language too, as `jsonc` reads `json`.
    for dialect, base in (found, reversed(found)):
        if catalogue().profile(dialect).reported_as == base:
            return dialect
    raise Fallback("language_mismatch", f"{found[0]} and {found[1]}; pass `language` to choose")


def _by_shebang(text: bytes, index: Index) -> str | None:
    found = text.startswith(b"#!") and re.match(_SHEBANG, text[:_MODE_LINE_BYTES])
    return index.run_by(found[1].decode()) if found else None


def _by_mode_line(text: bytes, index: Index) -> str | None:
    first = text[:_SEARCHED_BYTES].splitlines()[:_VIM_LINES]
    last = text[-_SEARCHED_BYTES:].splitlines()[-_VIM_LINES:]
    for pattern, lines in ((_EMACS, first[:_EMACS_LINES]), (_VIM, first + last)):
        for line in lines:
            found = re.search(pattern, line[:_MODE_LINE_BYTES])
            if found and (language := index.called(found[1].decode())):
                return language
    return None


def _by_syntax(text: bytes, extension: str, index: Index) -> str | None:
    """The language of the first clue for an extension that is found in the text."""
    clues = index.clues.get(extension, ())
    start = b"\n" + text[:_SEARCHED_BYTES] if clues else b""
    return next((name for name, pattern in clues if re.search(pattern.encode(), start)), None)
