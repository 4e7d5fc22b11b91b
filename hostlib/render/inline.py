"""The order in which one column shows the lines of two sides.

A stanza is some rows that are shown as their old lines, then their new ones. An edited line is a
stanza of its own, and a block that was rewritten stays whole:

    - limit = 1           - rows = load()
    + limit = 2           - show(rows)
    - port = 80           + with lock:
    + port = 81           +     serve()
"""

import re
from collections.abc import Iterable, Iterator
from typing import Final

from hostlib.diff.align.edited_lines import alike_lines
from hostlib.view import Line, Row

_WORD: Final = re.compile(r"\w+")


def stanzas(rows: Iterable[Row], *, formatting: bool = False) -> Iterator[list[Row]]:
    """With `formatting`, a row that differs only in layout counts as changed."""
    stanza: list[Row] = []
    is_block = False
    for row in rows:
        is_plain = row.kind == "same" or (row.kind == "layout" and not formatting)
        leads = is_plain or _is_edit_of_one_line(row)
        if leads or (not is_block and not _continues(row)):
            if stanza:
                yield stanza
            stanza, is_block = [], not leads
        stanza.append(row)
        if is_plain:
            yield stanza
            stanza, is_block = [], True
    if stanza:
        yield stanza


def shows_old_line(row: Row, *, formatting: bool = False) -> bool:
    """A line that only gained something need not be shown twice."""
    return bool(row.before and (row.before.marks or (formatting and row.kind == "layout")))


def sign(row: Row, side: int) -> str:
    """A space for context, which is a line that both sides have, whitespace aside.

    `-` and `+` are for an edited line, and `<` and `>` for one that only moved. `~` is for one that
    differs but has no mark: it was wrapped anew, or a group explains it.
    """
    line, other = (row.after, row.before) if side else (row.before, row.after)
    assert line
    if kinds := {mark.kind for mark in line.marks}:
        return "-+"[side] if kinds - {"move"} else "<>"[side]
    if not line.text.strip() or (
        other and not other.marks and has_same_words(line.text, other.text)
    ):
        return " "
    return "-+"[side] if other and other.marks else "~"


def has_same_words(old: str, new: str) -> bool:
    return old == new or "".join(old.split()) == "".join(new.split())


def _is_edit_of_one_line(row: Row) -> bool:
    """The lines begin with one word, or are alike. Stray words that both have are not enough."""
    if not (row.before and row.after):
        return False
    old, new = (_WORD.search(line.text) for line in (row.before, row.after))
    if old and new and old[0] == new[0] and _keeps_a_word(row.before):
        return True
    return bool(alike_lines([row.before.text], [row.after.text]))


def _continues(row: Row) -> bool:
    """True for a piece of the line above, which was split or joined."""
    line = row.before or row.after
    return line is not None and not (row.before and row.after) and _keeps_a_word(line)


def _keeps_a_word(line: Line) -> bool:
    marked = (line.text[mark.start : mark.end] for mark in line.marks if not mark.kept)
    return sum(map(str.isalnum, line.text)) > sum(map(str.isalnum, "".join(marked)))
