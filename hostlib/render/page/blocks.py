"""The body of one file: its hunks, the folds between them, and what had no room.

A stanza is written as its old lines and then its new ones, which is how one column shows it. Each
line is its number and its text. Side by side, the style sheet puts them in columns.

    <div>
      <i id=f0a1L7 class="old edited" data-sign="-">7</i><code class=…>port = <del>80</del></code>
      <i id=f0a1R9 class="new edited" data-sign="+">9</i><code class=…>port = <ins>81</ins></code>
    </div>
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Final, Literal

from hostlib.records import NamedTuple
from hostlib.render.page.files import FileLine, FileRows, PageFile, PageFiles
from hostlib.render.page.lines import line_html
from hostlib.render.page.losses import Loss
from hostlib.render.stanzas import stanzas
from hostlib.render.syntax import syntax_colors
from hostlib.render.text import count, hunk_heading, labels, some_of, visible
from hostlib.view import Line
from hostlib.view.painting import unmarked_text
from hostlib.view.readable import ReadableRow as Row

# A browser lays out only the chunks near the window, so a tall hunk is cut into several.
_CHUNK_ROWS: Final = 40
# A stanza is laid out at once. A longer one is shown as several, each with its old lines first.
_MAX_STANZA_ROWS: Final = 200
_NAMED_GROUPS: Final = 4
# More labels than this would bury the line that they are on.
_MAX_LABELS: Final = 3
_MAX_QUOTED_CHARS: Final = 80
_SIDES: Final = ("old", "new")
_TONES: Final = {"-": "edited", "+": "edited", "<": "moved", ">": "moved"}


class Chunk(NamedTuple):
    html: str
    #: The number of lines side by side and in one column, from which a browser guesses the height.
    heights: tuple[int, int]


class BodyBlock(NamedTuple):
    kind: Literal["hunk", "fold", "cut"]
    row_count: int
    #: The definitions of a hunk, or what differs in a fold.
    title: str = ""
    chunks: Sequence[Chunk] = ()


class Body:
    """The blocks of a file that was compared."""

    def __init__(self, file: PageFile, rows: FileRows, files: PageFiles, *, syntax: bool) -> None:
        self._file, self._rows, self._files = file, rows, files
        self._drawn = {index: rows.diff[index] for index in sorted(rows.kept)}
        # A file with no edit starts closed, and is not worth the time and the bytes of colours.
        colored = list(self._drawn.values()) if syntax and rows.edits else []
        olds = (row.before for row in colored if row.before and not _is_same(row))
        news = (row.after for row in colored if row.after)
        self._colors = syntax_colors(rows.diff.view, olds, news)
        self._long_lines = 0
        self.blocks = list(self._blocks())
        #: How many rows are missing or cut short: those with an edit, and those that differ
        #: otherwise.
        self.cut_edits = self._long_lines + len(set(rows.edits) - rows.kept)
        self.cut_differences = len(set(rows.differences) - rows.kept)
        #: The number of digits in the largest line number.
        self.digits = len(str(max(self._last_number(side) for side in (0, 1))))

    def _last_number(self, side: int) -> int:
        diff = self._rows.diff
        rows = (row for index in self._drawn if (row := diff.pairs[index][side]) is not None)
        return max((diff.view.file_row(side, row) + 1 for row in rows), default=1)

    def _blocks(self) -> Iterator[BodyBlock]:
        for kind, own in groupby(self._runs(), key=lambda run: run[0]):
            runs = [indexes for _, indexes in own]
            if kind == "hunk":
                yield self._hunk(runs[0])
            elif kind == "fold":
                yield self._fold(runs)
            else:
                yield BodyBlock("cut", self._rows.edit_count(runs[0]))

    def _runs(self) -> Iterator[tuple[str, range]]:
        """Yield runs of rows, each with its kind of block. A run is all kept or all missing."""
        rows, start = self._rows, 0
        shown = rows.kept.intersection(index for hunk in rows.hunks for index in hunk)
        states = ((index in rows.kept, index in shown) for index in range(len(rows.diff)))
        for (is_kept, is_shown), own in groupby(states):
            run = range(start, start + sum(1 for _ in own))
            is_cut = not is_kept and rows.edit_count(run)
            yield "hunk" if is_shown else "cut" if is_cut else "fold", run
            start = run.stop

    def _hunk(self, indexes: range) -> BodyBlock:
        file, rows = self._file.file, [self._drawn[index] for index in indexes]
        is_one_sided = file.status in ("added", "deleted")
        title = "" if is_one_sided else visible(hunk_heading(file, self._rows.diff, indexes, rows))
        chunks: list[list[list[Row]]] = [[]]
        for whole in stanzas(rows):
            for start in range(0, len(whole), _MAX_STANZA_ROWS):
                if sum(map(len, chunks[-1])) >= _CHUNK_ROWS:
                    chunks.append([])
                chunks[-1].append(whole[start : start + _MAX_STANZA_ROWS])
        return BodyBlock("hunk", len(indexes), title, [self._chunk(each) for each in chunks])

    def _chunk(self, own: list[list[Row]]) -> Chunk:
        rows = [row for stanza in own for row in stanza]
        doubled = sum(all(row.lines) and row.pairing != "same" for row in rows)
        html = "\n".join(self._stanza(each, is_by_edit=bool(self._rows.edits)) for each in own)
        return Chunk(html, (len(rows), len(rows) + doubled))

    def _fold(self, runs: list[range]) -> BodyBlock:
        """Build a fold. Each row is its own stanza, so that the script can take any of them out."""
        parts = []
        for run in runs:
            if run.start not in self._drawn:
                missing = count(len(run), "line")
                parts.append(f'<p data-rows="{len(run)}">{missing} not in this page</p>')
                continue
            for is_same, rows in groupby(map(self._drawn.__getitem__, run), _is_same):
                html = "\n".join(self._stanza([row]) for row in rows)
                # Unchanged lines are most of a page. A browser that runs scripts keeps this as
                # one text, which the script parses when it is asked for. Any other shows it.
                parts.append(f"<noscript>{html}</noscript>" if is_same else html)
        whole = range(runs[0].start, runs[-1].stop)
        is_empty = len(runs) == 1 and whole.start not in self._drawn
        chunks = [] if is_empty else [Chunk("\n".join(parts), (0, 0))]
        return BodyBlock("fold", len(whole), self._what_differs(whole), chunks)

    def _what_differs(self, fold: range) -> str:
        differences = self._rows.differences
        own = differences[
            bisect_left(differences, fold.start) : bisect_left(differences, fold.stop)
        ]
        groups, others = set[int](), set[str]()
        for row in map(self._drawn.get, own):
            if row is None:
                others.add("changes that did not fit")
            elif row.groups:
                groups |= row.groups
            else:
                is_moved = not {"<", ">"}.isdisjoint(row.signs)
                others.add("moved code" if is_moved else self._files.unmarked_changes)
        names = self._group_names(groups)
        if len(names) < len(groups):
            names.append("dependencies")
        if names:
            others.add(f"changes in {some_of(names, _NAMED_GROUPS)}")
        return " and ".join(sorted(others))

    def _group_names(self, groups: Iterable[int]) -> list[str]:
        """Return the names of some groups in numerical order. A dependency's group has no name."""
        names = filter(None, map(self._files.group_names.get, groups))
        return sorted(names, key=lambda name: (len(name), name))

    def _stanza(self, rows: list[Row], *, is_by_edit: bool = False) -> str:
        """Return a stanza's HTML.

        With `is_by_edit`, a line that was only respaced is context, and one column shows just its
        new text. Otherwise the respacing is what there is to see, so both lines are shown.
        """
        first = rows[0]
        if first.before and first.after and first.pairing == "same":
            if _is_same(first):
                html = self._text(first, 1, first.after)
                cells = self._cells(0, first.before, html) + self._cells(1, first.after, html)
                return f"<div class=same>{cells}</div>"
            if is_by_edit and "~" not in first.signs:
                tone, sign = _TONES.get(first.signs[1], ""), first.signs[1].strip()
                old = self._cells(0, first.before, self._text(first, 0, first.before), tone)
                new = self._cells(1, first.after, self._text(first, 1, first.after), tone, sign)
                return f"<div class=respaced>{old}{new}</div>"
        parts = []
        for side, name in enumerate(_SIDES):
            lines = [row.lines[side] for row in rows]
            while lines and lines[-1] is None:
                lines.pop()
            for row, line in zip(rows, lines, strict=False):
                parts.append(self._signed(row, side, line) if line else f"<hr class={name}>")
        return f"<div>{''.join(parts)}</div>"

    def _signed(self, row: Row, side: int, line: Line) -> str:
        sign = row.signs[side].strip() or "~"
        tone = _TONES.get(sign, "")
        if row.groups:
            tone, sign = "grouped", next(iter(self._group_names(row.groups)), sign)
        elif tone == "edited" and _is_all_in_a_move(line):
            tone = "edited moved"
        return self._cells(side, line, self._text(row, side, line), tone, sign)

    def _text(self, row: Row, side: int, line: Line) -> str:
        colors = self._colors[side].get(line.row, "")
        html, is_cut = line_html(line, side, colors, is_rewrapped=row.pairing == "rewrapped")
        if is_cut:
            self._long_lines += 1
        return html

    def _cells(self, side: int, line: Line, html: str, tone: str = "", sign: str = "") -> str:
        """A line's number with its sign, and its text with its labels."""
        diff = self._rows.diff
        classes = f'class="{_SIDES[side]} {tone}"' if tone else f"class={_SIDES[side]}"
        attributes = f"id={self._file.line_id(side, line.row)} {classes}"
        number = str(diff.view.file_row(side, line.row) + 1)
        if sign.startswith("G"):
            number += f'<a href="#{sign}">{sign}</a>'
        elif sign:
            attributes += f' data-sign="{escape(sign)}"'
        above = [
            self._label("move", text, FileLine.of(move.there, 1 - side) if move else None)
            for move, text in labels(diff, side, line.row)[:_MAX_LABELS]
        ]
        if above:
            attributes += f' style="--labels:{len(above)}"'
        if side and (losses := self._rows.losses.get(line.row)):
            html += self._label("loss", _lost(losses), FileLine.of(losses[0].span, 0))
        return f"<i {attributes}>{number}</i><code {classes}>{''.join(above)}{html}</code>"

    def _label(self, kind: str, text: str, place: FileLine | None) -> str:
        target = place and self._files.target(place)
        href = f' href="#{target}"' if target else ""
        return f"<a class={kind}{href}>{escape(visible(text))}</a>"


def _is_same(row: Row) -> bool:
    old, new = row.lines
    return bool(old and new and old.text == new.text) and row.signs == (" ", " ")


def _is_all_in_a_move(line: Line) -> bool:
    return any(mark.kind == "move" for mark in line.marks) and not unmarked_text(line).strip()


def _lost(losses: list[Loss]) -> str:
    rows, texts = zip(*(piece for loss in losses for piece in loss.pieces), strict=True)
    quoted, line_count = " … ".join(texts), len(set(rows))
    if len(quoted) > _MAX_QUOTED_CHARS:
        quoted = f"{quoted[:_MAX_QUOTED_CHARS]} …"
    return (
        f"removed from {line_count:,} lines: {quoted}" if line_count > 1 else f"removed: {quoted}"
    )
