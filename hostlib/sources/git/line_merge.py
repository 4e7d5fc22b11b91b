"""Merging the text of one file, and choosing what to compare a conflict's resolution with."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Final

from hostlib.diff.sequence import matching_blocks
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.sources.git.scratch import Scratch

_MARKER_LIKE: Final = regex(rb"(?m)^[<=>]+")
_LINE: Final = regex(rb"[^\n]*\n|[^\n]+")
_CODECS: Final = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# git's own size. Another is used where the text has such lines of its own.
_MARKER_CHARS: Final = 7

Lines = list[bytes]
#: Which of the two sides a resolution kept whole.
Kept = tuple[bool, bool]


class _Form(NamedTuple):
    """How a file is saved. By line, a change of form would conflict with every other edit."""

    codec: str | None = None
    is_crlf: bool = False

    def applied_to(self, text: bytes) -> bytes:
        text = re.sub(rb"\r?\n", b"\r\n", text) if self.is_crlf else text
        return text.decode(errors="replace").encode(self.codec) if self.codec else text


def _plain(data: bytes) -> tuple[bytes, _Form]:
    """The text without UTF-16 and CRLF, where its form gives back the very same bytes."""
    codec = _CODECS.get(data[:2])
    text = data.decode(codec, errors="replace").encode() if codec else data
    form = _Form(codec, 0 < text.count(b"\r\n") == text.count(b"\n"))
    text = text.replace(b"\r\n", b"\n") if form.is_crlf else text
    return (text, form) if form.applied_to(text) == data else (data, _Form())


class MergedText(NamedTuple):
    #: As git leaves it, with markers around each conflict.
    marked: bytes
    #: The lines before, between and after the conflicts.
    agreed: list[Lines]
    #: Our lines and theirs.
    conflicts: list[tuple[Lines, Lines]]
    form: _Form

    def before(self, resolved: bytes) -> tuple[bytes, list[Kept]]:
        """A text without markers that holds, at each conflict, what `resolved` did not keep."""
        lines = _bare(_LINE.findall(_plain(resolved)[0]))
        survivors = zip(self._survivors(0, lines), self._survivors(1, lines), strict=True)
        text, outcomes = list(self.agreed[0]), []
        for sides, counts, rest in zip(self.conflicts, survivors, self.agreed[1:], strict=True):
            kept = _kept(sides, counts)
            outcomes.append(kept)
            # Both were kept: ours shows as added. Else what was not kept shows as taken out.
            shown = (False, True) if all(kept) else (not kept[0], not kept[1])
            text += [*sides[0] * shown[0], *sides[1] * shown[1], *rest]
        return self.form.applied_to(b"".join(text)), outcomes

    def _survivors(self, side: int, resolved: Lines) -> Iterator[int]:
        """For each conflict, how many of one side's lines are still there."""
        lines, places = list(self.agreed[0]), []
        for sides, rest in zip(self.conflicts, self.agreed[1:], strict=True):
            places.append(range(len(lines), len(lines) + len(sides[side])))
            lines += sides[side] + rest
        lines = _bare(lines)
        blocks = matching_blocks(lines, resolved)
        aligned = {row for start, _, size in blocks for row in range(start, start + size)}
        # A dropped side can be aligned with equal lines beside the conflict. So a line counts as
        # kept only if the resolution has more copies of it than the agreed text does.
        spare = Counter(resolved) - Counter(_bare(chain(*self.agreed)))
        for place in places:
            survivors = Counter(lines[row] for row in place if row in aligned) & spare
            spare.subtract(survivors)
            yield survivors.total()


def _bare(lines: Iterable[bytes]) -> Lines:
    """git ends the last line of a conflict, even if the file does not."""
    return [line.rstrip(b"\r\n") for line in lines]


def _kept(sides: tuple[Lines, Lines], survivors: tuple[int, int]) -> Kept:
    ours, theirs = sides
    if not (ours and theirs):  # One side deleted the lines. Did most of them come back?
        are_back = 2 * sum(survivors) > len(ours + theirs)
        return bool(ours) == are_back, bool(theirs) == are_back
    kept = survivors[0] == len(ours), survivors[1] == len(theirs)
    if all(kept):  # A side that is a part of the other was not kept beside it.
        return not Counter(ours) < Counter(theirs), not Counter(theirs) < Counter(ours)
    return kept


def merge_text(scratch: Scratch, versions: Sequence[bytes]) -> MergedText | None:
    """`versions` are the ancestor's, ours and theirs. None if one of them is binary."""
    texts, forms = zip(*map(_plain, versions), strict=True)
    if any(b"\r\n" in text for text in texts):  # Mixed line ends match only the raw lines.
        texts, forms = tuple(versions), (_Form(),) * 3
    form = _Form(*(b if a == old else a for old, a, b in zip(*forms, strict=True)))
    taken = {len(run) for text in texts for run in _MARKER_LIKE.findall(text)}
    size = next(size for size in count(_MARKER_CHARS) if size not in taken)
    if (marked := scratch.merge_file(texts, f"--marker-size={size}")) is None:
        return None
    pieces = re.split(rb"(?m)^[<=>]{%d}(?![<=>]).*\n" % size, marked)
    lines = [_LINE.findall(piece) for piece in pieces]
    conflicts = list(zip(lines[1::3], lines[2::3], strict=True))
    return MergedText(form.applied_to(marked), lines[::3], conflicts, form)
