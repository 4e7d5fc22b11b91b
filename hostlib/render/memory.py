"""The readable views of a memory's history and of a write."""

from collections.abc import Iterator
from typing import Final

from hostlib.diff.result import StructuralDiff
from hostlib.memory import AppliedWrite, History, HistoryCount, HistoryVersion, Memory
from hostlib.memory.bodies.comparing import diff_documents
from hostlib.memory.bodies.counting import count_characters
from hostlib.memory.history.reading import HistoryResponse
from hostlib.memory.history.versions import EPOCH
from hostlib.render.terminal import Style, view_lines
from hostlib.render.text import count, visible
from hostlib.view import AlignedView

_DESCRIBING_FIELDS: Final = ("name", "type", "description", "metadata")
_BOLD: Final = "1"


def history_lines(reply: HistoryResponse, style: Style) -> Iterator[str]:
    if isinstance(reply, HistoryCount):
        yield str(reply.count)
    elif isinstance(reply, History):
        yield from _history(reply, style)
    else:
        yield f"Not even an empty history fits in {reply.max_output_bytes} bytes."


def write_lines(write: AppliedWrite, style: Style, *, is_saved: bool) -> Iterator[str]:
    response = write.response
    ids = [response.memory.id] if response.memory else response.deleted_memory_ids
    is_corroboration = response.outcome == "updated" and ids[0] in response.previous_memory_ids
    outcome = "corroborated" if is_corroboration else response.outcome
    yield _title(style, outcome, *ids, f"(store version {response.memory_version})")
    if response.noop_reason:
        yield f"  reason: {response.noop_reason!r}"
    if response.memory:
        yield f"  {_standing(response.memory)}"
        if not write.diffs:
            yield f"  {response.memory.content!r}"
    relation = "contests" if response.outcome == "contested" else "replaces"
    for diff in write.diffs:
        is_pair = diff.old_memory_id and diff.new_memory_id
        subject = f"{relation} {diff.old_memory_id}" if is_pair else "text"
        yield from ("", _title(style, subject, _counts(diff.added_chars, diff.removed_chars)))
        yield from _bodies(diff.before, diff.after, diff_documents(diff.before, diff.after), style)
    if not is_saved:
        yield from ("", "Nothing was saved.")


def _standing(memory: Memory) -> str:
    slot = f"{memory.entity_key}/{memory.attribute_key}" if memory.entity_key else "no slot"
    facts = [visible(slot), memory.epistemic_source, f"confidence {memory.confidence:g}"]
    notes = {
        f"{memory.corroboration_count} speakers": memory.corroboration_count > 1,
        "looks like a prompt injection": memory.injection_suspect,
        "confirm before acting on it": memory.requires_confirmation,
    }
    return ", ".join(facts + [note for note, applies in notes.items() if applies])


def _history(history: History, style: Style) -> Iterator[str]:
    surface, shown = history.agent_surface, len(history.versions)
    total = surface.input_count if surface else shown
    is_cut = bool(surface and surface.content_truncated)
    notes = {
        count(total, "version"): True,
        f"the oldest {shown} shown": shown < total,
        "deleted": history.deleted,
        "text cut short": is_cut,
    }
    about = ", ".join(note for note, applies in notes.items() if applies)
    yield _title(style, f"{history.namespace}/{history.name}: {about}")
    previous = None
    for version in history.versions:
        yield from _version(version, previous, style, is_cut=is_cut)
        previous = version


def _version(
    version: HistoryVersion, previous: HistoryVersion | None, style: Style, *, is_cut: bool
) -> list[str]:
    author = f" by {version.changed_by}" if version.changed_by else ""
    title = [f"Version {version.version}", version.action + author, _time(version)]
    counts = version.changes and (version.changes.added_chars, version.changes.removed_chars)
    before, after = previous.body if previous else "", version.body
    if after is None:
        body = []
    elif is_cut or before is None:
        body = [f"  body: {after!r}"]  # A diff of it would report edits that nobody made.
    else:
        diff = diff_documents(before, after)
        counts = counts or count_characters(before, after, diff.changes)
        body = list(_bodies(before, after, diff, style))
    if counts:
        title.append(_counts(*counts))
    return ["", _title(style, *title), *_described(version, previous), *body]


def _time(version: HistoryVersion) -> str:
    """The response spells a time that it cannot show, such as one in milliseconds, as 1970."""
    if version.created_at and version.created_at_iso == EPOCH.isoformat():
        return f"(time {version.created_at} is out of range)"
    return version.created_at_iso


def _described(version: HistoryVersion, previous: HistoryVersion | None) -> Iterator[str]:
    for field in _DESCRIBING_FIELDS:
        value = getattr(version, field)
        if previous is None and value:
            yield f"  {field}: {value!r}"
        elif previous and (old := getattr(previous, field)) != value:
            yield f"  {field}: {old!r} -> {value!r}"


def _bodies(before: str, after: str, diff: StructuralDiff, style: Style) -> Iterator[str]:
    if diff.identical or diff.formatting_only:
        yield "  The text is the same." if diff.identical else "  Only the layout changed."
    elif diff.reason:
        yield f"  More than layout: {visible(diff.reason)}."
    elif diff.fallback_reason:
        yield f"  Compared by line: {diff.fallback_reason}"
    if not (before and after):
        style = style._replace(layout="inline")  # Half of the screen would be empty.
    yield from view_lines(AlignedView(before, after, diff), style)


def _counts(added: int, removed: int) -> str:
    return f"+{added} -{removed} characters"


def _title(style: Style, *parts: str) -> str:
    return style.paint(visible("  ".join(parts)), _BOLD)
