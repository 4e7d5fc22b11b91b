"""The readable view of a memory's history."""

from collections.abc import Iterator
from typing import Final

from hostlib.memory import History, HistoryCount, HistoryVersion
from hostlib.memory.history.reading import HistoryResponse
from hostlib.memory.history.versions import EPOCH
from hostlib.render.memory.bodies import Bodies, counts, title
from hostlib.render.terminal import Style
from hostlib.render.text import count, visible

_DESCRIBING_FIELDS: Final = ("name", "type", "description", "metadata")


def history_lines(
    reply: HistoryResponse, language: str | None, style: Style, *, is_comparison: bool
) -> Iterator[str]:
    if isinstance(reply, HistoryCount):
        yield str(reply.count)
    elif isinstance(reply, History):
        yield from _history(reply, language, style, is_comparison)
    else:
        yield f"Not even an empty history fits in {reply.max_output_bytes} bytes."


def _history(
    history: History, language: str | None, style: Style, is_comparison: bool
) -> Iterator[str]:
    surface, versions = history.agent_surface, history.versions
    total = surface.input_count if surface else len(versions)
    is_cut = bool(surface and surface.content_truncated)
    numbers = [version.version for version in versions]
    shown = f"the oldest {len(versions)} shown"
    if is_comparison and len(versions) == 2:
        shown = f"from {numbers[0]} to {numbers[1]}"
    elif history.preceding and versions:
        shown = f"shown from {numbers[0]}"
    notes = {
        count(total, "version"): True,
        shown: is_comparison or len(versions) < total,
        "deleted": history.deleted,
        "text cut short": is_cut,
        "the body in use has changes that are in no version": history.live_body is not None,
    }
    about = ", ".join(note for note, applies in notes.items() if applies)
    yield title(style, f"{history.namespace}/{history.name}: {about}")
    previous = history.preceding
    for version in versions:
        if is_comparison and previous is None:
            yield from ("", title(style, *_heading(version)))
        else:
            yield from _version(version, previous, language, style, is_cut=is_cut)
        previous = version
    # Under `live`, the last version that was listed is the body in use.
    last_body = previous.body if previous else ""
    if history.live_body and surface is None and last_body not in (None, history.live_body):
        bodies = Bodies.compared(last_body or "", history.live_body, language)
        yield from ("", title(style, "In use, and in no version", bodies.counts()))
        yield from bodies.lines(style)


def _version(
    version: HistoryVersion,
    previous: HistoryVersion | None,
    language: str | None,
    style: Style,
    *,
    is_cut: bool,
) -> list[str]:
    is_fact = version.type == "fact" and "memory_id" in version.metadata
    if is_fact and version.change_reason == "delete":
        erased = visible(f"  {version.metadata['memory_id']} was erased, with its text.")
        return ["", title(style, *_heading(version)), erased]
    counted = version.changes and counts(version.changes.added_chars, version.changes.removed_chars)
    before, after = previous.body if previous else "", version.body
    if after is None:
        body = []
    elif is_cut or before is None:
        body = [f"  body: {after!r}"]  # A diff of it would report edits that nobody made.
    else:
        bodies = Bodies.compared(before, after, language)
        counted, body = counted or bodies.counts(), list(bodies.lines(style, is_fact=is_fact))
    heading = _heading(version)
    if counted:
        heading.append(counted)
    about = [_fact_status(version)] if is_fact else _changed_fields(version, previous)
    return ["", title(style, *heading), *about, *body]


def _heading(version: HistoryVersion) -> list[str]:
    author = f" by {version.changed_by}" if version.changed_by else ""
    return [f"Version {version.version}", version.action + author, _time(version)]


def _fact_status(version: HistoryVersion) -> str:
    """Describe a version of a fact that `evolve` wrote. Each is a memory with its own id."""
    known = version.metadata
    notes = {
        f"{known['memory_id']}, {known.get('source')}, confidence {known.get('confidence')}": True,
        "looks like a prompt injection": known.get("injection_suspect"),
        "current": known.get("valid_until") is None,
    }
    return visible("  " + ", ".join(note for note, applies in notes.items() if applies))


def _time(version: HistoryVersion) -> str:
    """Return a version's time. The response has 1970 for one that is unknown or out of range."""
    if not version.created_at:
        return "(time unknown)"
    if version.created_at_iso == EPOCH.isoformat():
        return f"(time {version.created_at} is out of range)"
    return version.created_at_iso


def _changed_fields(version: HistoryVersion, previous: HistoryVersion | None) -> Iterator[str]:
    for field in _DESCRIBING_FIELDS:
        value = getattr(version, field)
        if previous is None and value:
            yield f"  {field}: {value!r}"
        elif previous and (old := getattr(previous, field)) != value:
            yield f"  {field}: {old!r} -> {value!r}"
