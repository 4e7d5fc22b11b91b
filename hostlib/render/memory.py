"""The readable views of a memory's history and of a write.

Stored text is shown by `repr`, which escapes whatever a terminal would act on.
"""

from collections.abc import Iterator
from typing import Final

from hostlib.diff.result import Span, StructuralDiff
from hostlib.memory import AppliedWrite, History, HistoryCount, HistoryVersion, Memory
from hostlib.memory.bodies import diff_documents
from hostlib.memory.counting import count_characters
from hostlib.memory.history import HistoryResponse
from hostlib.memory.versions import EPOCH
from hostlib.syntax.source import to_bytes

_DESCRIBING_FIELDS: Final = ("name", "type", "description", "metadata")
_CONTEXT_BYTES: Final = 40


def render_history(reply: HistoryResponse) -> Iterator[str]:
    """A version at a time, so that a long history starts to print at once."""
    if isinstance(reply, HistoryCount):
        yield f"{reply.count}\n"
    elif isinstance(reply, History):
        yield from _history(reply)
    else:
        yield f"Not even an empty history fits in {reply.max_output_bytes} bytes.\n"


def render_write(write: AppliedWrite, *, is_saved: bool) -> str:
    response = write.response
    ids = [response.memory.id] if response.memory else response.deleted_memory_ids
    is_corroboration = response.outcome == "updated" and ids[0] in response.previous_memory_ids
    outcome = "corroborated" if is_corroboration else response.outcome
    text = f"{' '.join([outcome, *map(_bare, ids)])} (store version {response.memory_version})\n"
    if response.noop_reason:
        text += f"  reason: {response.noop_reason!r}\n"
    if response.memory:
        text += _memory(response.memory, with_content=not write.diffs)
    relation = "contests" if response.outcome == "contested" else "replaces"
    for diff in write.diffs:
        is_pair = diff.old_memory_id and diff.new_memory_id
        title = f"{relation} {_bare(diff.old_memory_id or '')}" if is_pair else "text"
        text += f"\n{title}  {_counts(diff.added_chars, diff.removed_chars)}\n"
        text += _bodies(diff.before, diff.after, diff_documents(diff.before, diff.after))
    return text if is_saved else text + "\nNothing was saved.\n"


def _memory(memory: Memory, *, with_content: bool) -> str:
    slot = f"{memory.entity_key}/{memory.attribute_key}" if memory.entity_key else "no slot"
    facts = [_bare(slot), memory.epistemic_source, f"confidence {memory.confidence:g}"]
    notes = {
        f"{memory.corroboration_count} speakers": memory.corroboration_count > 1,
        "looks like a prompt injection": memory.injection_suspect,
        "confirm before acting on it": memory.requires_confirmation,
    }
    facts += [note for note, applies in notes.items() if applies]
    return f"  {', '.join(facts)}\n" + (f"  {memory.content!r}\n" if with_content else "")


def _history(history: History) -> Iterator[str]:
    surface, shown = history.agent_surface, len(history.versions)
    total = surface.input_count if surface else shown
    is_cut = bool(surface and surface.content_truncated)
    notes = [f"{total} version{'s' * (total != 1)}"]
    notes += [f"the oldest {shown} shown"] * (shown < total)
    notes += ["deleted"] * history.deleted + ["text cut short"] * is_cut
    yield f"{_bare(history.namespace)}/{_bare(history.name)}: {', '.join(notes)}\n"
    previous = None
    for version in history.versions:
        yield _version(version, previous, is_cut=is_cut)
        previous = version


def _version(version: HistoryVersion, previous: HistoryVersion | None, *, is_cut: bool) -> str:
    author = f" by {_bare(version.changed_by)}" if version.changed_by else ""
    title = [f"Version {version.version}", _bare(version.action) + author, _time(version)]
    counts = version.changes and (version.changes.added_chars, version.changes.removed_chars)
    before, after = previous.body if previous else "", version.body
    if after is None:
        body = ""
    elif is_cut or before is None:
        body = f"  body: {after!r}\n"  # A diff of it would report edits that nobody made.
    else:
        diff = diff_documents(before, after)
        counts = counts or count_characters(before, after, diff.changes)
        body = _bodies(before, after, diff)
    if counts:
        title.append(_counts(*counts))
    return f"\n{'  '.join(title)}\n{''.join(_described(version, previous))}{body}"


def _time(version: HistoryVersion) -> str:
    """The response spells a time that it cannot show, such as one in milliseconds, as 1970."""
    is_out_of_range = version.created_at and version.created_at_iso == EPOCH.isoformat()
    return (
        f"(time {version.created_at} is out of range)"
        if is_out_of_range
        else version.created_at_iso
    )


def _described(version: HistoryVersion, previous: HistoryVersion | None) -> Iterator[str]:
    for field in _DESCRIBING_FIELDS:
        value = getattr(version, field)
        if previous is None and value:
            yield f"  {field}: {value!r}\n"
        elif previous and (old := getattr(previous, field)) != value:
            yield f"  {field}: {old!r} -> {value!r}\n"


def _counts(added: int, removed: int) -> str:
    return f"+{added} -{removed} characters"


def _bare(text: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _bodies(before: str, after: str, diff: StructuralDiff) -> str:
    if not diff.changed:
        return "  The text is the same.\n" if before == after else "  Only the layout changed.\n"
    if diff.line_diff:
        lines = [f"By line ({diff.fallback_reason}):", *diff.line_diff.diff.splitlines()]
    else:
        lines = list(_changed_lines(to_bytes(before), to_bytes(after), diff))
    return "".join(f"  {_bare(line)}\n" for line in lines)


def _changed_lines(before: bytes, after: bytes, diff: StructuralDiff) -> Iterator[str]:
    for change in diff.changes:
        if change.kind == "move" and change.before and change.after:
            first_line = (change.after_text or "").partition("\n")[0]
            origin = f"moved from line {change.before.start_row + 1}"
            yield f"{change.after.start_row + 1:>4} > {first_line} ({origin})"
            continue
        for sign, data, span in (("-", before, change.before), ("+", after, change.after)):
            if span and span.start_byte < span.end_byte:
                lines = _in_context(data, span).replace("\r\n", "\n").split("\n")
                for number, line in enumerate(lines, span.start_row + 1):
                    yield f"{number:>4} {sign} {line}".rstrip()


def _in_context(data: bytes, span: Span) -> str:
    """A span's text; if it is part of a line, in brackets, with a little of the line around it."""
    start, end = span.start_byte, span.end_byte
    text = data[start:end].decode(errors="replace")
    head = data[start - min(span.start_col, _CONTEXT_BYTES) : start].decode(errors="ignore")
    tail = data[end : end + _CONTEXT_BYTES].partition(b"\n")[0].decode(errors="ignore").rstrip()
    return f"{head}[{text}]{tail}" if head.strip() or tail else head + text
