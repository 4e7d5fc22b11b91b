"""Strict JSON, its RFC 8785 form, and the hashes that are taken of it."""

import json
import math
from typing import Any, Final

import rfc8785
from blake3 import blake3

MAX_BYTES: Final = 16 << 20
MAX_DEPTH: Final = 64
MAX_EXACT_INTEGER: Final = 2**53 - 1


class NotCanonicalError(ValueError):
    """A value has no canonical form, or is too large. The message never quotes the value."""


def hash_bytes(data: bytes) -> str:
    return f"blake3:{blake3(data).hexdigest()}"


def canonical(value: Any) -> bytes:
    """The RFC 8785 bytes of a value. Raises `NotCanonicalError` if it has none, or is too big."""
    _check_depth(value)
    try:
        data = rfc8785.dumps(value)
    except ValueError:
        raise NotCanonicalError(
            "it is not strict JSON: it holds NaN, a repeated key, half a surrogate pair, "
            "an integer of over 53 bits, or something that is not JSON at all"
        ) from None
    check_size(data)
    return data


def check_size(data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise NotCanonicalError(f"it is over {MAX_BYTES >> 20} MiB")


def from_canonical(data: bytes) -> Any:
    """Parse canonical bytes. A number that was hashed as `1.0` comes back as `1`."""

    def number(digits: str) -> int | float:
        # 1e20 is written out in full, and as an integer it would have no canonical form.
        return int(digits) if abs(int(digits)) <= MAX_EXACT_INTEGER else float(digits)

    return json.loads(data, parse_int=number)


def parse_keeping_faults(text: str | bytes) -> Any:
    """Parse JSON, turning a repeated key or a huge integer into NaN, which `canonical` refuses.

    A plain parser would hide a repeated key. A strict one would stop before the pack's id is known.
    """
    return json.loads(text, object_pairs_hook=_marking_repeats, parse_int=_bounded_integer)


def _marking_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    return found if len(found) == len(pairs) else {**found, "(a repeated key)": math.nan}


def _bounded_integer(digits: str) -> int | float:
    # Python refuses to convert thousands of digits, and far fewer are already too many.
    return int(digits) if len(digits) <= len(str(-MAX_EXACT_INTEGER)) else math.nan


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        # Containers are kept once each, by identity. Otherwise a list that holds itself twice would
        # double at every level.
        nested = {id(item): item for item in level if isinstance(item, dict | list | tuple)}
        if not nested:
            return
        level = [
            child
            for item in nested.values()
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise NotCanonicalError(f"it is over {MAX_DEPTH} levels deep")
