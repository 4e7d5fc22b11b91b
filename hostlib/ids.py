"""Ids as a pack spells them: a prefix and a ULID, which like a UUID is 128 bits."""

from typing import Final
from uuid import UUID

from blake3 import blake3
from ulid import ULID

from hostlib.lazy import regex

ULID_PATTERN: Final = "[0-7][0-9A-HJKMNP-TV-Z]{25}"
_ULID: Final = regex(ULID_PATTERN)
_UUID: Final = regex("[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}")


def prefixed_ulid(prefix: str, any_id: str) -> str:
    """Turn any id into `prefix` and a ULID.

    A ULID or a UUID, with or without the prefix, keeps its bits. Any other id is hashed.
    """
    bare = any_id.removeprefix(prefix)
    if _ULID.fullmatch(bare):
        return prefix + bare
    if _UUID.fullmatch(bare):
        return f"{prefix}{ULID.from_uuid(UUID(bare))}"
    digest = blake3(any_id.encode(errors="surrogatepass")).digest(length=16)
    return f"{prefix}{ULID.from_bytes(digest)}"


def pack_memory_id(any_id: str) -> str:
    return prefixed_ulid("mem_", any_id)
