"""The "plain copy" of a text: a simplified version that the patterns search in its place.

It has the text's length, so offsets carry over. It is ASCII but for three characters: `字` stands
for a letter of a script that puts no spaces between words, `é` for any other letter, and `█` for
what has been redacted.
"""

import re
import unicodedata
from functools import lru_cache
from string import ascii_letters
from typing import Final

from hostlib.lazy import regex

_UNSPACED_SCRIPT: Final = regex(
    "CJK|IDEOGRAPHIC|HIRAGANA|KATAKANA|HALFWIDTH|BOPOMOFO|HANGUL|THAI|LAO|KHMER|MYANMAR|TIBETAN"
)
# How many characters beside a number or an address are searched for words that say what it is.
CONTEXT_CHARS: Final = 60
_SENTENCE_END: Final = regex(r"(?<=\w{4})[.!?]\s|。|\n\s*\n")


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII | re.VERBOSE)


def any_case(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII | re.VERBOSE | re.IGNORECASE)


def plain_copy(text: str) -> str:
    plain = text if text.isascii() else "".join(map(_stand_in, text))
    # Logs quote JSON and URLs, in which a line break and an `@` are escaped.
    return plain.replace("\\n", "\n\n").replace("%40", "__@")


@lru_cache(maxsize=1 << 14)
def _stand_in(character: str) -> str:
    if character.isascii():
        return character
    if character.isspace():
        return " "
    if character.isdecimal():
        return str(int(character))
    if "！" <= character <= "～":
        return unicodedata.normalize("NFKC", character)
    if character in "‐‑‒–−":
        return "-"
    if unicodedata.category(character)[0] not in "LM":
        return "'" if character == "’" else "?"
    return "字" if _UNSPACED_SCRIPT.match(unicodedata.name(character, "CJK")) else "é"


def lead_in(text: str, plain: str, start: int) -> str:
    """The words of the sentence just before `start`, back to the last placeholder at most."""
    reach = max(start - CONTEXT_CHARS, 0)
    words = text[max(reach, plain.rfind("█", reach, start) + 1) : start]
    if len(words) == CONTEXT_CHARS:
        words = words.lstrip(ascii_letters)  # Drop a cut word, or "hotel" could read as "tel".
    return _SENTENCE_END.split(words)[-1]
