"""A memory's id as a pack spells it. A UUID and a ULID are both 128 bits."""

import re
from typing import Final
from uuid import UUID

from ulid import ULID

UUID_PATTERN: Final = "[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}"


def pack_memory_id(memory_id: str) -> str:
    """`mem_` and a ULID for a UUID. Any other id is left as it is."""
    bare = memory_id.removeprefix("mem_")
    return f"mem_{ULID.from_uuid(UUID(bare))}" if re.fullmatch(UUID_PATTERN, bare) else memory_id
