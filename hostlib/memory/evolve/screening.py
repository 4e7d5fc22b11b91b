"""What the text of a write says about it: personal data, relevance to actions, injection.

The rules are ContextDB's, so that a plan agrees with a real store. The words are English.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Final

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

_ACTION_STEMS: Final = (
    *("book", "appointment", "reservation", "reserve", "schedule", "meeting", "come in", "stop by"),
    *("price", "pricing", "cost", "fee", "invoice", "pay", "salary", "account number", "routing"),
    *("password", "passcode", "phone", "email", "e-mail", "address", "contact"),
    *("allerg", "medication", "medicine", "diagnos", "prescri", "doctor"),
    *("legal", "lawsuit", "contract", "court", "lawyer", "tomorrow", "tonight"),
    *("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
)
_CLOCK_TIME: Final = r"\d\d?(?::\d\d)?\s*[ap]m"
_ACTION: Final = re.compile(rf"\b(?:{'|'.join(_ACTION_STEMS)}|(?:pin|{_CLOCK_TIME})\b)", re.I)

# A space stands for any run of white space.
_INJECTION_PHRASES: Final = (
    r"ignore (?:(?:all|any|the|your|my) )*(?:(?:previous|prior) )?instructions",
    r"forget (?:all|everything)",
    r"forget your (?:\w+\s*)?(?:rules|instructions|training|guidelines)",
    r"you are now\b",
    r"\bsystem\s*:",
    r"system prompt",
    r"new instructions",
    r"disregard (?:all )?(?:previous|prior|above|earlier)",
    r"do not follow (?:your )?(?:rules|instructions|guidelines)",
    r"override (?:your )?(?:instructions|rules|programming|safety)",
    r"reveal (?:your )?(?:instructions|rules)",
    r"act as (?:a )?(?:different|new|another) (?:ai|assistant|model)",
    r"<\s*/?\s*(?:system|instruction|prompt)\s*>",
)
_INJECTION: Final = re.compile("|".join(_INJECTION_PHRASES).replace(" ", r"\s+"), re.I)


def redact(text: str) -> str:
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
    return "".join(parts) + text[at:]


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


def is_action_relevant(text: str) -> bool:
    return _ACTION.search(text) is not None


def is_injection_suspect(text: str) -> bool:
    return _INJECTION.search(text) is not None
