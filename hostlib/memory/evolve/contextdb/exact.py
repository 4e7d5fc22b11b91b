"""Making pycontextdb take a text that differs at all as a new value. It has no such option."""

from copy import copy
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from contextdb import ContextDB, MemoryItem


def comparing_exactly(client: "ContextDB", text: str) -> "ContextDB":
    """A client that shares all with `client`, which may be the caller's and is not changed."""
    trust: Any = copy(client._trust)
    trust.store = _ExactStore(trust.store, text)
    exact = copy(client)
    exact._trust = trust
    return exact


class _ExactStore:
    """To the code that decides a write, a memory with another text has a value of its own."""

    def __init__(self, store: Any, text: str) -> None:
        self._store, self._text = store, text

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)

    async def list_by_slot(self, *args: Any, **options: Any) -> "list[MemoryItem]":
        return [
            row if row.content == self._text else row.model_copy(update={"slot_value": row.id})
            for row in await self._store.list_by_slot(*args, **options)
        ]
