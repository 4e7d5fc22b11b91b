"""The text of one line as HTML. Every piece of it is escaped here."""

from html import escape
from typing import Final

from hostlib.records import NamedTuple
from hostlib.render.syntax import colored_segments
from hostlib.render.text import count
from hostlib.view import Line, Mark
from hostlib.view.painting import is_wholly_edited

# A browser lays a line out all at once, so the end of a longer one is cut off.
MAX_LINE_CHARS: Final = 50_000
MAX_LINE_MARKS: Final = 2000


class LineHtml(NamedTuple):
    html: str
    is_cut: bool


def line_html(line: Line, side: int, colors: str = "", *, is_rewrapped: bool = False) -> LineHtml:
    """Return a line as HTML, cut short if it is very long.

    A line that is wholly new or gone gets no marks, since its sign says it all. Among rewrapped
    lines it does get them, because the unedited ones have a sign too.
    """
    is_plain = is_wholly_edited(line) and not is_rewrapped
    parts, chars, marks, chars_cut = [], 0, 0, 0
    for text, mark, pieces in colored_segments(line, colors):
        room = MAX_LINE_CHARS - chars if marks < MAX_LINE_MARKS else 0
        if len(text) > room:
            chars_cut += len(text) - room
            text, pieces = text[:room], [(text[:room], "")]
        chars += len(text)
        if mark is not None:
            marks += 1
        html = "".join(_token_html(*piece) for piece in pieces)
        if text:
            parts.append(_marked(html, mark, side) if mark and not is_plain else html)
    if chars_cut:
        parts.append(f"<small>{count(chars_cut, 'more character')} did not fit</small>")
    return LineHtml("".join(parts), chars_cut > 0)


def _token_html(text: str, kind: str) -> str:
    """Escape a token. Its class is one letter, since a page has tens of thousands of tokens."""
    html = escape(text, quote=False)
    return f"<b class={kind[0]}>{html}</b>" if kind else html


def _marked(html: str, mark: Mark, side: int) -> str:
    tag = "span" if mark.kind == "move" else ("del", "ins")[side]
    return f"<{tag}>{html}</{tag}>"
