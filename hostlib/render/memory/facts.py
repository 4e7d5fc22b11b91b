"""The readable views of a write, and of a list of memories."""

from collections.abc import Iterator, Sequence

from hostlib.memory import AppliedWrite, Memory, MemoryDiff, WrittenMemory
from hostlib.render.memory.bodies import Bodies, counts, quoted, title
from hostlib.render.terminal import Style
from hostlib.render.text import count, visible


def write_lines(write: AppliedWrite, language: str | None, style: Style) -> Iterator[str]:
    response, memory = write.response, write.response.memory
    ids = [memory.id] if memory else response.deleted_memory_ids
    is_restated = memory and memory.id in response.previous_memory_ids
    outcome = (
        "corroborated"
        if memory and is_restated and memory.corroboration_count > 1 and not write.diffs
        else response.outcome
    )
    yield title(style, outcome, *ids, f"(store version {response.memory_version})")
    if response.noop_reason:
        yield f"  reason: {response.noop_reason!r}"
    if memory:
        yield f"  {_slot_and_trust(memory)}"
        if not (write.diffs or write.dropped_edit):
            yield f"  {memory.content!r}"
    if write.notice:
        yield f"  {write.notice}"
    if write.dropped_edit:
        yield from _diff("not kept", write.dropped_edit, language, style._replace(formatting=True))
    relation = "contests" if response.outcome == "contested" else "replaces"
    for diff in write.diffs:
        is_pair = diff.old_memory_id and diff.new_memory_id
        subject = f"{relation} {diff.old_memory_id}" if is_pair else "text"
        yield from _diff(subject, diff, language, style)


def _diff(subject: str, diff: MemoryDiff, language: str | None, style: Style) -> Iterator[str]:
    yield from ("", title(style, subject, counts(diff.added_chars, diff.removed_chars)))
    yield from Bodies.compared(diff.before, diff.after, language).lines(style, is_fact=True)


def _slot_and_trust(memory: Memory) -> str:
    facts = [visible(slot_name(memory)), *_trust(memory, memory.corroboration_count)]
    if memory.requires_confirmation:
        facts.append("confirm before acting on it")
    return ", ".join(facts)


def _trust(memory: Memory | WrittenMemory, speakers: int) -> list[str]:
    notes = {
        memory.epistemic_source: True,
        f"confidence {memory.confidence:g}": True,
        f"{speakers} speakers": speakers > 1,
        "looks like a prompt injection": memory.injection_suspect,
    }
    return [note for note, applies in notes.items() if applies]


def slot_name(memory: Memory | WrittenMemory) -> str:
    return f"{memory.entity_key}/{memory.attribute_key}" if memory.entity_key else "no slot"


def listing_lines(memories: Sequence[WrittenMemory], style: Style) -> Iterator[str]:
    users = len({memory.user_id for memory in memories})
    total = "1 memory" if len(memories) == 1 else f"{len(memories):,} memories"
    yield title(style, f"{total} of {count(users, 'user')}" if memories else "No memories")
    for memory in sorted(memories, key=lambda each: (each.user_id or "", slot_name(each))):
        notes = _trust(memory, len(memory.speakers))
        if memory.contested:
            notes.append("contested")
        yield ""
        yield title(style, memory.user_id or "(no user)", slot_name(memory), memory.id)
        yield "  " + ", ".join([_period(memory), *notes])
        yield from quoted(memory.content)


def _period(memory: WrittenMemory) -> str:
    start, end = (
        time and time.isoformat(timespec="seconds") for time in (memory.start, memory.end)
    )
    start = start or "an unknown time"
    return f"from {start} until {end}" if end else f"since {start}"
