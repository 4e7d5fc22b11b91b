"""`revert_changes`: from a diff and some of its changes to the text without them."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Final, TypeVar

from hostlib.apply.gaps import gaps_among, with_old_wrapping
from hostlib.apply.margins import Indenter
from hostlib.apply.merging import merged
from hostlib.apply.outline import Outline
from hostlib.apply.pieces import CutSide
from hostlib.apply.writing import line_end_of, lines_of
from hostlib.diff import engine
from hostlib.diff.inputs import Side
from hostlib.diff.options import Options
from hostlib.diff.result import Change, StructuralDiff
from hostlib.errors import Fallback, HostlibError
from hostlib.process import NeedsWorker
from hostlib.structural import content_bytes
from hostlib.syntax.languages import resolve
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import Source
from hostlib.workers.pool import supervised

Text = TypeVar("Text", str, bytes)

_LINE_ENDS: Final = {"\n", "\r\n"}


def revert_changes(
    before: str | bytes, after: Text, diff: StructuralDiff, changes: Iterable[Change]
) -> Text:
    """The after text with some of its diff's changes undone.

    A move goes back with the edits inside it, unless those are given too. Other code keeps its
    bytes, but for the margins and line breaks that the reverted changes had forced on it.
    """
    sides = content_bytes(before, "before"), content_bytes(after, "after")
    reverted = _indexes(diff, changes)
    if not reverted:
        return after
    try:
        try:
            data = _reverted(sides, diff, reverted)
        except NeedsWorker:
            data = supervised(_reverted, sides, diff, reverted, seconds=0)
        return data.decode(errors="surrogatepass") if isinstance(after, str) else data
    except UnicodeError as error:
        raise _unwritable(error) from None
    except Fallback as stop:
        raise HostlibError("backend_error", f"the texts cannot be parsed again: {stop}") from None


def _reverted(sides: tuple[bytes, bytes], diff: StructuralDiff, indexes: set[int]) -> bytes:
    old, new = map(Source, sides, diff.encodings)
    try:
        return _Reverter(old, new, diff, indexes).best()
    except UnicodeError as error:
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


class _Reverter:
    def __init__(
        self, old: Source, new: Source, diff: StructuralDiff, reverted: Collection[int]
    ) -> None:
        self._old, self._new, self._diff, self._reverted = old, new, diff, reverted
        #: The result's BOM and encoding are this side's.
        self._saved_as = new
        #: What every line is to end in, if a change of line ends is reverted.
        self._line_end: str | None = None
        self._profile = _profile_of(diff, new)
        #: Without the changes to how the file is saved, which have one span and mean all of it.
        self._changes: dict[int, Change] = {}
        for index, change in enumerate(diff.changes):
            texts = change.after_text or "", change.before_text or ""
            if set(texts) == _LINE_ENDS and (line_end := line_end_of(old)):
                self._line_end = line_end if index in reverted else self._line_end
            elif set(texts) <= {"", "\ufeff"} and any(texts) and _is_at_start(change):
                self._saved_as = old if index in reverted else new
            else:
                self._changes[index] = change

    def best(self) -> bytes:
        """The first candidate that means the same as the last.

        The first keeps the most of the after text's layout, and the last is the surest to be right.
        """
        texts = [*self._candidates()]
        if len(self._reverted) == len(self._diff.changes):
            texts.append(self._old.data)
        *risky, sure = dict.fromkeys(texts)
        return next((text for text in risky if not self._differ(text, sure)), sure)

    def _candidates(self) -> Iterator[bytes]:
        old, new = (
            CutSide(each, self._changes, n) for n, each in enumerate((self._old, self._new))
        )
        indenter = Indenter(
            [Outline(side.text, side.source, self._profile) for side in (old, new)],
            [side.rows_with(self._reverted) for side in (old, new)],
        )
        pieces = merged(old, new, self._reverted)
        gaps = gaps_among(old, new, pieces)
        rewrapped = with_old_wrapping(old, new, gaps, pieces)
        for each in [gaps] if gaps == rewrapped else [gaps, rewrapped]:
            text = "\n".join(indenter.indented(lines_of(old, new, pieces, each)))
            text = re.sub(r"\r?\n", self._line_end, text) if self._line_end else text
            yield self._encoded(text, self._saved_as)

    def _encoded(self, text: str, like: Source) -> bytes:
        return like.data[: like.bom_bytes] + text.encode(like.encoding, "surrogateescape")

    def _differ(self, one: bytes, other: bytes) -> bool:
        options = Options(
            self._profile.name, on_parse_error="tolerate", encoding=self._saved_as.encoding
        )
        return engine.diff(
            Side(self._diff.path_b, one), Side(self._diff.path_b, other), options.checked()
        ).changed


def _profile_of(diff: StructuralDiff, after: Source) -> Profile:
    """A dialect answers under its language's name, as `jsonc` does, and only the path tells."""
    with suppress(Fallback):
        by_path = resolve(None, (diff.path_b, after.utf8))
        if by_path.reported_as == diff.language:
            return by_path
    return resolve(diff.language)


def _is_at_start(change: Change) -> bool:
    return not any(span.start_byte for span in (change.before, change.after) if span)
