"""Merging the text of one file, and choosing what to compare a conflict's resolution with."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Final

from hostlib.diff.sequence import matching_blocks
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.sources.git.scratch import Scratch
from hostlib.syntax.source import UTF_8, Source

_MARKER_LIKE: Final = regex(rb"(?m)^[<=>]+")
_LINE: Final = regex(rb"[^\n]*\n|[^\n]+")
# git's default length for conflict markers. They are made longer if a line of the text starts with
# such a run.
_MARKER_CHARS: Final = 7


class KeptSides(NamedTuple):
    """Which sides of a conflict its resolution kept whole."""

    ours: bool
    theirs: bool


class _SavedForm(NamedTuple):
    """A file's encoding and line ends.

    They are merged apart from the text. A change to either touches every line, and so would
    conflict with any other edit.
    """

    codec: str | None = None
    is_crlf: bool = False

    def applied_to(self, text: bytes) -> bytes:
        text = re.sub(rb"\r?\n", b"\r\n", text) if self.is_crlf else text
        return text.decode(errors="replace").encode(self.codec) if self.codec else text


def _normalized(data: bytes) -> tuple[bytes, _SavedForm]:
    """Return the text in UTF-8 with LF, and its form. If that would lose bytes, return `data`."""
    encoding = Source(data).encoding
    codec = None if encoding == UTF_8 else encoding
    text = data.decode(codec, errors="replace").encode() if codec else data
    form = _SavedForm(codec, 0 < text.count(b"\r\n") == text.count(b"\n"))
    text = text.replace(b"\r\n", b"\n") if form.is_crlf else text
    return (text, form) if form.applied_to(text) == data else (data, _SavedForm())


class MergedText(NamedTuple):
    #: The merged text, with markers around each conflict.
    marked: bytes
    #: The lines before, between and after the conflicts.
    agreed: list[list[bytes]]
    #: For each conflict, our lines and theirs.
    conflicts: list[tuple[list[bytes], list[bytes]]]
    form: _SavedForm

    def before(self, resolved: bytes) -> tuple[bytes, list[KeptSides]]:
        """Return a text to compare the resolved file with, and the sides kept at each conflict.

        The text has no markers. At each conflict it has the lines that the resolution dropped, so a
        diff shows them as removed. If both sides were kept it has only theirs, so ours show as
        added.
        """
        lines = _without_line_ends(_LINE.findall(_normalized(resolved)[0]))
        survivors = zip(
            self._surviving_line_counts(0, lines),
            self._surviving_line_counts(1, lines),
            strict=True,
        )
        text, outcomes = list(self.agreed[0]), []
        for sides, counts, rest in zip(self.conflicts, survivors, self.agreed[1:], strict=True):
            kept = _kept_sides(sides, counts)
            outcomes.append(kept)
            ours, theirs = sides
            if not kept.ours:
                text += ours
            if not kept.theirs or all(kept):
                text += theirs
            text += rest
        return self.form.applied_to(b"".join(text)), outcomes

    def _surviving_line_counts(self, side: int, resolved: list[bytes]) -> Iterator[int]:
        """Yield for each conflict how many lines of our side (0) or theirs (1) are still there."""
        lines, places = list(self.agreed[0]), []
        for sides, rest in zip(self.conflicts, self.agreed[1:], strict=True):
            places.append(range(len(lines), len(lines) + len(sides[side])))
            lines += sides[side] + rest
        lines = _without_line_ends(lines)
        blocks = matching_blocks(lines, resolved)
        aligned = {row for start, _, size in blocks for row in range(start, start + size)}
        # A dropped side can be aligned with equal lines beside the conflict. So a line counts as
        # kept only if the resolution has more copies of it than the agreed text does.
        spare = Counter(resolved) - Counter(_without_line_ends(chain(*self.agreed)))
        for place in places:
            survivors = Counter(lines[row] for row in place if row in aligned) & spare
            spare.subtract(survivors)
            yield survivors.total()


def _without_line_ends(lines: Iterable[bytes]) -> list[bytes]:
    """Strip the line ends, since git adds one to a conflict's last line if the file has none."""
    return [line.rstrip(b"\r\n") for line in lines]


def _kept_sides(sides: tuple[list[bytes], list[bytes]], survivors: tuple[int, int]) -> KeptSides:
    ours, theirs = sides
    # One side deleted the lines. It counts as kept unless most of them are back.
    if not (ours and theirs):
        are_back = 2 * sum(survivors) > len(ours + theirs)
        return KeptSides(ours=bool(ours) == are_back, theirs=bool(theirs) == are_back)
    kept = KeptSides(ours=survivors[0] == len(ours), theirs=survivors[1] == len(theirs))
    if all(kept):  # If one side's lines are all in the other, only the larger side was kept.
        our_lines, their_lines = Counter(ours), Counter(theirs)
        return KeptSides(ours=not our_lines < their_lines, theirs=not their_lines < our_lines)
    return kept


def merge_text(scratch: Scratch, versions: Sequence[bytes]) -> MergedText | None:
    """Merge the ancestor's text, ours and theirs. Return None if one of them is binary."""
    texts, forms = zip(*map(_normalized, versions), strict=True)
    # Mixed line ends cannot be normalized, so all three texts are merged as they are.
    if any(b"\r\n" in text for text in texts):
        texts, forms = tuple(versions), (_SavedForm(),) * 3
    old, ours, theirs = forms
    form = _SavedForm(
        codec=theirs.codec if ours.codec == old.codec else ours.codec,
        is_crlf=theirs.is_crlf if ours.is_crlf == old.is_crlf else ours.is_crlf,
    )
    taken = {len(run) for text in texts for run in _MARKER_LIKE.findall(text)}
    size = next(size for size in count(_MARKER_CHARS) if size not in taken)
    if (marked := scratch.merge_file(texts, f"--marker-size={size}")) is None:
        return None
    pieces = re.split(rb"(?m)^[<=>]{%d}(?![<=>]).*\n" % size, marked)
    lines = [_LINE.findall(piece) for piece in pieces]
    conflicts = list(zip(lines[1::3], lines[2::3], strict=True))
    return MergedText(form.applied_to(marked), agreed=lines[::3], conflicts=conflicts, form=form)
