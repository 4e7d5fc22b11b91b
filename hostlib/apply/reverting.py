"""`revert_changes`: from a diff and some of its changes to the text without them."""

from collections.abc import Iterable
from typing import TypeVar

from hostlib.apply.checking import compared_again
from hostlib.apply.undoing import undone
from hostlib.diff.result import Change, StructuralDiff
from hostlib.errors import Fallback, HostlibError
from hostlib.structural import content_bytes, guarded
from hostlib.syntax.source import Source

AfterText = TypeVar("AfterText", str, bytes)


def revert_changes(
    before: str | bytes, after: AfterText, diff: StructuralDiff, changes: Iterable[Change]
) -> AfterText:
    """The after text with some of its diff's changes undone.

    A move goes back with the edits inside it, unless those are given too. Other code keeps its
    bytes, but for the margins and line breaks that the reverted changes had forced on it. Changes
    that cannot be undone without others are a `conflict`.
    """
    sides = content_bytes(before, "before"), content_bytes(after, "after")
    if not (chosen := _indexes(diff, changes)):
        return after
    try:
        data = guarded(_reverted, sides, diff, chosen, seconds=0)
        return data.decode(errors="surrogatepass") if isinstance(after, str) else data
    except UnicodeError as error:
        raise _unwritable(error) from None
    except Fallback as stop:
        raise HostlibError("backend_error", f"the texts cannot be parsed again: {stop}") from None


def _reverted(texts: tuple[bytes, bytes], diff: StructuralDiff, chosen: set[int]) -> bytes:
    """Compare the texts again, since a response has no trees, and undo the chosen edits."""
    old, new = map(Source, texts, diff.encodings)
    with compared_again(old, new, diff) as comparison:
        if comparison.diff.changes != diff.changes:
            raise HostlibError("invalid_parameter", "the diff is not of these two texts")
        try:
            return undone(comparison, chosen)
        except UnicodeError as error:  # Only our own errors can leave a worker.
            raise _unwritable(error) from None


def _unwritable(error: UnicodeError) -> HostlibError:
    cause = f"the result cannot be written in the after side's encoding: {error}"
    return HostlibError("invalid_parameter", cause)


def _indexes(diff: StructuralDiff, changes: Iterable[Change]) -> set[int]:
    if diff.mode == "line" and diff.changed:
        raise HostlibError(
            "invalid_parameter", f"a line diff has no changes to revert ({diff.fallback_reason})"
        )
    indexes = {change: index for index, change in enumerate(diff.changes)}
    try:
        return {indexes[change] for change in changes}
    except (KeyError, TypeError):
        raise HostlibError("invalid_parameter", "changes must be some of diff.changes") from None
