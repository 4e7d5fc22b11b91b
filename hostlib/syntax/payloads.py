"""A notebook's long outputs, attachments and widget states, which are kept from the parser.

They can be a thousand times the size of the code. Like any masked text, they are still compared.
"""

import json
from collections.abc import Iterator
from typing import Final

from hostlib.lazy import regex
from hostlib.syntax.source import Range

#: A longer payload is a picture, a table or a log, which is not worth comparing word by word.
LONG_PAYLOAD_BYTES: Final = 4000

# A smaller notebook is quick to parse whole, which lets a reformat of its JSON be approved.
_LARGE_NOTEBOOK_BYTES: Final = 1 << 20
# Inside a string the closing quote would have a backslash, so this finds only real keys.
_KEY: Final = regex(rb'"(?:outputs|attachments|widgets)"\s*:\s*(?=[\[{])')
_BLANKED: Final = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def long_payloads(text: bytes) -> Iterator[Range]:
    """Yield the range between the brackets of each long payload, in a large notebook."""
    if len(text) < _LARGE_NOTEBOOK_BYTES:
        return
    # Latin-1 has one character for each byte, and so keeps the offsets.
    characters, decoder, end = text.decode("latin-1"), json.JSONDecoder(), 0
    while key := _KEY.search(text, end):
        try:
            end = decoder.raw_decode(characters, key.end())[1]
        except (ValueError, RecursionError):
            return  # The parser will say what is wrong.
        if end - key.end() > LONG_PAYLOAD_BYTES:
            yield key.end() + 1, end - 1


def without_payloads(text: bytes) -> bytes:
    seen = bytearray(text)
    for start, end in long_payloads(text):
        seen[start:end] = text[start:end].translate(_BLANKED)
    return bytes(seen)
