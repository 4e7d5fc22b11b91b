"""Spending a number of characters on the parts of the text that matter most."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from typing import Final

from hostlib.render.importance import abridged, share_out
from hostlib.render.llm.sections import TextHunk
from hostlib.render.text import count

_MAX_RANGES: Final = 4
# Enough for the line that says what was cut from a part.
_CUT_NOTE_CHARS: Final = 100


def size_of(lines: Sequence[str]) -> int:
    return sum(map(len, lines)) + len(lines)


class TextPart:
    """A file, or a list in the summary, of which some lines are shown."""

    def __init__(self, name: str, title: str | None, hunks: Sequence[TextHunk], rank: int) -> None:
        self.name, self.rank = name, rank
        self._title, self._whole_hunks, self._hunks = [title] if title else [], hunks, hunks
        self.is_whole = True
        #: How many lines of each hunk are shown. None if the whole part is left out.
        self._shown: list[int] | None = [len(hunk.lines) for hunk in hunks]
        self.signs = {sign for hunk in hunks for sign in hunk.signs}
        self.size = size_of(self.lines())

    @property
    def is_shown(self) -> bool:
        return self._shown is not None

    def cut_to(self, room: int) -> int:
        """Cut the part to at most `room` characters, and return its new size."""
        self.is_whole, self._hunks = self.size <= room, self._whole_hunks
        self._shown = shown = [len(hunk.lines) for hunk in self._hunks]
        if self.is_whole:
            return self.size
        self._hunks = [hunk._replace(lines=list(map(abridged, hunk.lines))) for hunk in self._hunks]
        if (size := size_of(self.lines())) <= room:
            return size

        def take(index: int, share: int) -> int:
            hunk = self._hunks[index]
            start = size_of([_heading(hunk)])
            sizes = accumulate((len(line) + 1 for line in hunk.lines), initial=start)
            fitting = list(takewhile(lambda size: size <= share, sizes))[1:]
            shown[index] = len(fitting)
            return fitting[-1] if fitting else 0

        claims = [(0, size_of([_heading(hunk), *hunk.lines])) for hunk in self._hunks]
        share_out(claims, room - size_of(self._title) - _CUT_NOTE_CHARS, take)
        if not any(shown):
            self._shown = None
        return size_of(self.lines())

    def lines(self) -> list[str]:
        if self._shown is None:
            return []
        lines, heading = list(self._title), ""
        for hunk, shown in zip(self._hunks, self._shown, strict=True):
            if shown and hunk.heading != heading:
                lines.append(_heading(hunk))
                heading = hunk.heading
            lines += hunk.lines[:shown]
        return [*lines, *self._cut_note(self._shown)]

    def _cut_note(self, shown: list[int]) -> Iterator[str]:
        pairs = list(zip(self._hunks, shown, strict=True))
        if missing := sum(len(hunk.lines) - kept for hunk, kept in pairs):
            rests = [rest for hunk, kept in pairs if (rest := hunk.numbers[kept:])]
            ranges = [f"{min(rest)}-{max(rest)}" for rest in rests[:_MAX_RANGES]]
            if len(rests) > _MAX_RANGES:
                ranges.append("…")
            where = f", in {', '.join(ranges)}" if ranges else ""
            yield f"! Left out: {count(missing, 'more line')}{where}"[: _CUT_NOTE_CHARS - 1]


def _heading(hunk: TextHunk) -> str:
    return f"@@ {hunk.heading}".rstrip()
