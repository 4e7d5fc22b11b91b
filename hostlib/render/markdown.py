"""A review as one Markdown comment."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, takewhile
from textwrap import indent
from typing import Final

from hostlib.render.kinds import in_words
from hostlib.render.overview import example_lines
from hostlib.render.summary import explanation, extent, left_out, shown_groups, summary_parts
from hostlib.render.terminal import Style, view_lines
from hostlib.render.text import FileFact, count, edit_count, facts, totals, visible
from hostlib.review.results.review import FileReview, Group, Review

#: By this a bot finds its earlier comment, to update it.
MARKER: Final = "<!-- hostlib-review -->"
#: A forge takes 65,536 characters.
MAX_BYTES: Final = 60_000

_MAX_DIFF_LINES: Final = 200
_MAX_DIFF_CHARS: Final = 30_000
_NEEDS_NO_ESCAPE: Final = re.compile(r"[^`|@<>&\\\s]([^`|@<>&\\\t]*[^`|@<>&\\\s])?")
_PLAIN_WORDS: Final = re.compile(r"[A-Za-z0-9 ,'()]+")


def code(text: str) -> str:
    """Inert text as inline code, safe in a table cell: no tag, mention or link comes of it."""
    if _NEEDS_NO_ESCAPE.fullmatch(text):
        return f"`{text}`"
    return (
        "<code>" + re.sub(r"[!-/:-@\[-`{-~\t]", lambda char: f"&#{ord(char[0])};", text) + "</code>"
    )


def fenced(lines: list[str], language: str) -> str:
    body = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}"


def markdown(review: Review, context: int, *, expand: bool = False) -> str:
    return fitted(review, (_details(review, file, context, expand) for file in review.files))


def fitted(review: Review, details: Iterable[str]) -> str:
    """The summary, then as many of the details as fit. The totals always stand."""
    parts = [f"{MARKER}\n### Structural review\n\n{totals(review)}. {left_out(review)}".rstrip()]
    room, unfitted = MAX_BYTES - len(parts[0]), 0
    for part in (*_summary(review), *filter(None, details)):
        if (size := len(part.encode())) > room:
            unfitted += 1
        else:
            parts.append(part)
            room -= size
    if unfitted:
        parts.append(f"\n\n{count(unfitted, 'more item')} did not fit.")
    return "".join(parts) + "\n"


def _summary(review: Review) -> Iterator[str]:
    if groups := shown_groups(review):
        yield "\n"
    yield from map(_group, groups)
    if review.files:
        yield "\n\n| File | What happened |\n|---|---|"
    for file in review.files:
        told = list(map(_inert, facts(file)))
        told += filter(None, [explanation(review, file)])
        yield f"\n| {code(visible(file.path))} | {', '.join(told) or 'changed'} |"
    if review.cross_file_moves:
        yield "\n"
    for move in review.cross_file_moves:
        old, new = (
            f"{code(visible(span.path))} line {span.start_row + 1}"
            for span in (move.before, move.after)
        )
        state = edit_count(move.changes)
        name = code(visible(move.name)) if move.name else in_words(move.node_kind)
        yield f"\n- Moved {name} from {old} to {new}, {state}."


def _inert(fact: FileFact) -> str:
    needs_code = fact.quotes and not _PLAIN_WORDS.fullmatch(fact.text)
    return code(visible(fact.text)) if needs_code else fact.text


def summary_of(group: Group) -> str:
    return "".join(code(part) if is_code else part for part, is_code in summary_parts(group))


def _group(group: Group) -> str:
    text = f"\n- {summary_of(group)}" + (f" ({size})" if (size := extent(group)) else "")
    if example := group.example:
        lines = [f"{'-+'[side]} {visible(line.text)}" for side, line in example_lines(example)]
        text += f", as in {code(visible(example.path))} line {example.line}:\n"
        text += indent(fenced(lines, "diff"), "  ")
    return text


def _details(review: Review, file: FileReview, context: int, expand: bool) -> str:
    if (view := review.view(file, as_cells=True, folded=not expand)) is None:
        return ""
    hunks, row_count = view.hunks(context), _MAX_DIFF_LINES
    # Only what may fit is drawn. A row takes one line or more, so it can take a second try.
    while True:
        first = _first_rows(hunks, row_count)
        lines = list(view_lines(view, Style(context=context), file, first, _sign_and_number))
        excess = max(len(lines) / _MAX_DIFF_LINES, sum(map(len, lines)) / _MAX_DIFF_CHARS)
        if excess <= 1 or not row_count:
            break
        row_count = int(sum(map(len, first)) / excess)
    if more := sum(map(len, hunks)) - sum(map(len, first)):
        lines.append(f"@@ {count(more, 'more line')}")
    if not lines:
        return ""
    name = re.sub(r"[&<>@\"`|]", lambda char: f"&#{ord(char[0])};", visible(file.path))
    block = fenced(lines, "diff")
    return f"\n\n<details><summary><code>{name}</code></summary>\n\n{block}\n\n</details>"


def _first_rows(hunks: list[range], row_count: int) -> list[range]:
    starts = accumulate(map(len, hunks), initial=0)
    placed = takewhile(lambda each: each[1] < row_count, zip(hunks, starts, strict=False))
    return [hunk[: row_count - start] for hunk, start in placed]


def _sign_and_number(number: str, sign: str) -> str:
    """A forge colours a line by its first character, and has one colour for both ends of a move."""
    return f"{'!' if sign in '<>' else sign} {number} "
