"""A state while it is being written to, indexed so that one write costs the same at any size."""

from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime

from hostlib.memory.evolve.slots import MemorySlot
from hostlib.memory.evolve.state import Deletion, EvolveState, WrittenMemory, empty_state, migrated

Memories = tuple[WrittenMemory, ...]


def _now() -> datetime:
    return datetime.now(UTC)


class Facts:
    """The memories being edited. Lookups see one tenant's, or else those that have no tenant."""

    def __init__(
        self,
        state: EvolveState | None,
        tenant_id: str | None,
        clock: Callable[[], datetime] = _now,
    ) -> None:
        #: The state before any write. It is never changed.
        self.first = migrated(state or empty_state())
        self.tenant_id, self.clock = tenant_id, clock
        self.version = self.first.memory_version
        self._deletions = list(self.first.deletions)
        self._memories = {memory.id: memory for memory in self.first.memories}
        self._current: defaultdict[tuple[str | None, MemorySlot | None], dict[str, WrittenMemory]]
        self._current = defaultdict(dict)
        for memory in self.first.memories:
            self._index(memory)

    def get(self, user_id: str, memory_id: str) -> WrittenMemory | None:
        memory = self._memories.get(memory_id)
        is_theirs = memory and (memory.user_id, memory.tenant_id) == (user_id, self.tenant_id)
        return memory if is_theirs else None

    def current(self, user_id: str, slot: MemorySlot | None) -> Memories:
        return tuple(self._current[user_id, slot].values()) if slot else ()

    def put(self, memory: WrittenMemory) -> bool:
        """Add a memory, or replace the one with its id. Returns False if that changes nothing."""
        if (old := self._memories.get(memory.id)) == memory:
            return False
        if old:
            self._current[old.user_id, old.slot].pop(old.id, None)
        self._memories[memory.id] = memory
        self._index(memory)
        self.version += 1
        return True

    def erase(self, memory: WrittenMemory, speaker: str) -> None:
        stored = self._memories.pop(memory.id)
        self._current[stored.user_id, stored.slot].pop(stored.id, None)
        kept = {name: value for name, value in memory if name in Deletion.model_fields}
        now = self.clock().isoformat()
        self._deletions.append(Deletion(**kept, deleted_at=now, deleted_by=speaker))
        self.version += 1

    def state(self) -> EvolveState:
        return EvolveState(
            schema=self.first.format,
            memory_version=self.version,
            memories=list(self._memories.values()),
            deletions=self._deletions,
        )

    def _index(self, memory: WrittenMemory) -> None:
        if memory.is_current and memory.tenant_id == self.tenant_id:
            self._current[memory.user_id, memory.slot][memory.id] = memory
