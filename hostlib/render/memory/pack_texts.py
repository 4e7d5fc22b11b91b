"""The texts of a pack's items, from the state or store that they were chosen from."""

from collections.abc import Iterator, Sequence

from hostlib.ids import pack_memory_id
from hostlib.memory import WrittenMemory
from hostlib.render.memory.bodies import Bodies, quoted
from hostlib.render.memory.facts import slot_name
from hostlib.render.terminal import Style
from hostlib.render.text import visible


class ItemTexts:
    """Memories are looked up by the ids that a pack has for them."""

    def __init__(
        self, memories: Sequence[WrittenMemory], language: str | None, style: Style
    ) -> None:
        self._memories = {pack_memory_id(memory.id): memory for memory in memories}
        self._language, self._style = language, style

    def successors(self, old_ids: Sequence[str], new_ids: Sequence[str]) -> dict[str, str]:
        """Map each old id to the first new id that superseded it, directly or through others."""
        # The answer is stored for each memory on the way, so a long history is walked once.
        ends: dict[str | None, str | None] = {None: None}
        ends |= {each: each for each in new_ids if each in self._memories}  # Not if deleted.
        for start in old_ids:
            way, at = [], self._next(start)
            while at not in ends:
                ends[at] = None  # A state written by hand may lead in a circle.
                way.append(at)
                at = self._next(at)
            ends |= dict.fromkeys([start, *way], ends[at])
        return {old: new for old in old_ids if (new := ends[old])}

    def lines(self, item_id: str) -> Iterator[str]:
        """Yield an item's text and, if it has since been superseded, what its successor changed."""
        if not (memory := self._memories.get(item_id)):
            yield "  Its text is not there: it was deleted, or is kept elsewhere."
            return
        yield _about(memory)
        yield from quoted(memory.content)
        if successor := self._memories.get(self._next(item_id) or ""):
            yield visible(f"  It has since been superseded by {successor.id}:")
            yield from self._diff(memory, successor)
        elif memory.superseded_by:
            yield "  It has since been superseded by a memory that was deleted."

    def replacement_lines(self, old_id: str, new_id: str) -> Iterator[str]:
        old, new = self._memories[old_id], self._memories[new_id]
        yield _about(new) + visible(f", supersedes {old.id}")
        yield from self._diff(old, new)

    def _diff(self, old: WrittenMemory, new: WrittenMemory) -> Iterator[str]:
        bodies = Bodies.compared(old.content, new.content, self._language)
        return bodies.lines(self._style, is_fact=True)

    def _next(self, item_id: str | None) -> str | None:
        memory = self._memories.get(item_id or "")
        return pack_memory_id(memory.superseded_by) if memory and memory.superseded_by else None


def _about(memory: WrittenMemory) -> str:
    return visible(f"  {slot_name(memory)}  {memory.id}")
