"""A state while it is being written to, indexed so that one write costs the same at any size."""

from collections import defaultdict

from hostlib.memory.evolve.slots import Slot
from hostlib.memory.evolve.state import EvolveState, StoredMemory, empty_state, migrated


class Facts:
    def __init__(self, state: EvolveState | None) -> None:
        #: As it was before any write. It is never changed.
        self.first = migrated(state or empty_state())
        self.version = self.first.memory_version
        self.has_changed = False
        self._memories = {memory.id: memory for memory in self.first.memories}
        self._current: defaultdict[tuple[str | None, Slot | None], dict[str, StoredMemory]]
        self._current = defaultdict(dict)
        for memory in self.first.memories:
            self._index(memory)

    def get(self, user_id: str, memory_id: str) -> StoredMemory | None:
        memory = self._memories.get(memory_id)
        return memory if memory and memory.user_id == user_id else None

    def current(self, user_id: str, slot: Slot | None) -> tuple[StoredMemory, ...]:
        return tuple(self._current[user_id, slot].values()) if slot else ()

    def put(self, memory: StoredMemory) -> None:
        """Add a memory, or put it in the place of the one with its id."""
        if old := self._memories.get(memory.id):
            self._current[old.user_id, old.slot].pop(old.id, None)
        self._memories[memory.id] = memory
        self._index(memory)
        self.has_changed = True

    def erase(self, memory: StoredMemory) -> None:
        self._current[memory.user_id, memory.slot].pop(memory.id, None)
        del self._memories[memory.id]
        self.has_changed = True

    def state(self) -> EvolveState:
        memories = list(self._memories.values())
        return self.first.model_copy(update={"memory_version": self.version, "memories": memories})

    def _index(self, memory: StoredMemory) -> None:
        if memory.is_current:
            self._current[memory.user_id, memory.slot][memory.id] = memory
