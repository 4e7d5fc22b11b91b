"""Putting placeholders such as `[EMAIL]` in the place of personal data."""

import re
import unicodedata
from functools import lru_cache
from typing import Final, NamedTuple

# These scripts put no space between an address or a number and the words around it.
_UNSPACED_SCRIPTS: Final = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH", "BOPOMOFO", "HANGUL"),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"),
)
_GAP: Final = r"[-.\s]"
_MAILBOX: Final = r"(?:\b[-+%.\w]+|字{1,64})"
_DOMAIN: Final = r"(?:[-.0-9A-Za-z]+\.[A-Za-z]{2,}\b|[-.\w字]+\.(?:[A-Za-z]{2,}\b|字{2,}))"
# Each is matched against `_stand_in`s. The first kind to claim a stretch of text keeps it.
_PERSONAL: Final = {
    kind: re.compile(pattern, re.ASCII)
    for kind, pattern in {
        "EMAIL": f"{_MAILBOX}@{_DOMAIN}",
        "SSN": r"\b\d{3}-\d\d-\d{4}\b",
        "CREDIT_CARD": r"\b(?:(?:\d{4}[-\s]){3}\d{3,4}|\d{4}[-\s]\d{6}[-\s]\d{5}|\d{13,16})\b",
        "PHONE": rf"\b(?:\+?1{_GAP}?)?\(?\d{{3}}\)?{_GAP}\d{{3}}{_GAP}\d{{4}}\b",
    }.items()
}

# pycontextdb can be told to redact names and addresses too.
_PLACEHOLDER: Final = re.compile(r"\[(?:EMAIL|SSN|CREDIT_CARD|PHONE|NAME|ADDRESS)\]")


class Redacted(NamedTuple):
    text: str
    #: What was taken out, in order, such as `("EMAIL", "PHONE")`.
    kinds: tuple[str, ...]


def has_placeholder(text: str) -> bool:
    return _PLACEHOLDER.search(text) is not None


def redact(text: str) -> Redacted:
    """The text with `[EMAIL]` and the like in place of personal data."""
    found: list[tuple[int, int, str]] = []
    claimed = bytearray(len(text))
    plain = text if text.isascii() else "".join(map(_stand_in, text))
    for kind, pattern in _PERSONAL.items():
        for start, end in (match.span() for match in pattern.finditer(plain)):
            if not any(claimed[start:end]):
                claimed[start:end] = b"\1" * (end - start)
                found.append((start, end, kind))
    parts, at = [], 0
    for start, end, kind in sorted(found):
        parts.append(f"{text[at:start]}[{kind}]")
        at = end
    return Redacted("".join(parts) + text[at:], tuple(kind for *_, kind in sorted(found)))


@lru_cache(maxsize=1 << 14)
def _stand_in(character: str) -> str:
    """An ASCII character of the same kind, or `字` for a letter of a script with no spaces."""
    if character.isascii():
        return character
    if character.isspace():
        return " "
    if character.isdecimal():
        return str(int(character))
    if character in "＠－":
        return unicodedata.normalize("NFKC", character)
    if unicodedata.category(character)[0] not in "LM":
        return "?"
    return "字" if unicodedata.name(character, "CJK").startswith(_UNSPACED_SCRIPTS) else "a"
