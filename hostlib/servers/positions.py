"""Places in a buffer, as LSP counts them."""

from bisect import bisect_left
from functools import cache
from typing import Any

from hostlib.view import Line

JsonObject = dict[str, Any]


class Positions:
    """Turns the view's rows and characters into LSP's lines and code units.

    `bom` is one that the editor counts, which the view does not.
    """

    def __init__(self, lines: list[str], encoding: str, bom: str = "") -> None:
        self._lines = lines
        self._codec, self._unit = {"utf-8": ("utf-8", 1), "utf-32": ("utf-32-le", 4)}.get(
            encoding, ("utf-16-le", 2)
        )
        self._bom = bom
        self._plain_length = cache(self._find_plain_length)
        # LSP also starts a line at a lone CR. `_lone_crs` lists a row once for each lone CR in it.
        joined = "\n".join([*lines, ""])
        has_lone = joined.count("\r") != joined.count("\r\n")
        self._lone_crs = [
            row
            for row, text in enumerate(lines if has_lone else ())
            for _ in range(text.removesuffix("\r").count("\r"))
        ]

    def at(self, row: int, column: int) -> JsonObject:
        if (length := self._plain_length(row)) is not None:
            line = row + bisect_left(self._lone_crs, row)
            return {"line": line, "character": min(column, length)}
        text = self._lines[row].removesuffix("\r")[:column] if row < len(self._lines) else ""
        *earlier, last = ((self._bom if row == 0 else "") + text).split("\r")
        line = row + bisect_left(self._lone_crs, row) + len(earlier)
        return {
            "line": line,
            "character": len(last.encode(self._codec, "surrogatepass")) // self._unit,
        }

    def _find_plain_length(self, row: int) -> int | None:
        """Return a line's length if its columns are already LSP's characters, else None.

        This spares encoding a minified line once for each of its thousands of marks.
        """
        text = self._lines[row].removesuffix("\r") if row < len(self._lines) else ""
        is_plain = text.isascii() and "\r" not in text and not (self._bom and row == 0)
        return len(text) if is_plain else None

    def range(self, start: tuple[int, int], end: tuple[int, int]) -> JsonObject:
        return {"start": self.at(*start), "end": self.at(*end)}

    def line(self, line: Line | None) -> JsonObject | None:
        if line is None:
            return None
        marks = [
            {
                "kind": mark.kind,
                "range": self.range((line.row, mark.start), (line.row, mark.end)),
                "change": mark.change,
                "emphasised": mark.emphasised,
            }
            for mark in line.marks
        ]
        return {"line": self.at(line.row, 0)["line"], "text": line.text, "marks": marks}
