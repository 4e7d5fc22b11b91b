"""What a body is written in, when the caller does not say."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Final

from hostlib.diff.result import Span, StructuralDiff
from hostlib.diff.sequence import matching_blocks
from hostlib.syntax.spacing import margin_of

_YAML_KEY: Final = re.compile(r"""( *(?:- +)*)([\w.$/@<+-]+|"[^"]*"|'[^']*'):(?: +(.*))?""")
_YAML_MARKERS: Final = ("#", "---", "%YAML")
# `Reason: it is faster.` is valid YAML, but it was written as prose.
_LABEL: Final = re.compile(r"[^a-z_.]+[a-z]*")

_MARKDOWN_LINE: Final = re.compile(r"\s*(?:[-+*]\s|\d+[.)]\s|#+\s|[>|])")
_CODE_MARK: Final = re.compile(r"[{}=]|\w\(|^\s*[\w.-]+:(?:\s|$)|^\s*</?\w")
_INLINE_CODE: Final = re.compile(r"`[^`]*`")
_SENTENCE_END: Final = re.compile(r"""[.!?…。！？।؟]["'”’)*_]*$""")
# Wrapped prose fills its lines. An outline, a menu or a tree of files does not.
_PROSE_WORDS_A_LINE: Final = 6


def likely_language(before: str, after: str) -> str:
    """JSON or YAML if the bodies are plainly that, and otherwise Markdown."""
    bodies = [body for side in (before, after) if (body := side.lstrip("\ufeff").rstrip())]
    # One side is enough, so that the edit which broke some JSON is shown as an edit of JSON.
    if all(body.lstrip().startswith(("{", "[")) for body in bodies) and any(map(_is_json, bodies)):
        return "json"
    outlines = [_yaml_keys(body) for body in bodies]
    return "yaml" if all(outlines) and any(map(_is_data, outlines)) else "markdown"


def _is_json(body: str) -> bool:
    try:
        json.loads(body, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _yaml_keys(body: str) -> list[re.Match[str]]:
    """The lines with a key. There are none unless each other line has its place in YAML."""
    keys: list[re.Match[str]] = []
    has_heading = False
    for line in filter(None, map(str.rstrip, body.splitlines())):
        if key := _YAML_KEY.fullmatch(line):
            keys.append(key)
        elif line.startswith(_YAML_MARKERS):
            has_heading = True
        elif not (keys and line.startswith((" ", "- "))):
            return []
    # `# Status`, then `owner: ops`, is as likely a heading as a comment.
    return [] if has_heading and len(keys) == 1 else keys


def _is_data(keys: list[re.Match[str]]) -> bool:
    margins = {len(key[1]) for key in keys}
    if len(margins) > 1 and not all(key[3] for key in keys):
        return True  # Keys lie under a key.
    if all(_LABEL.fullmatch(key[2]) for key in keys):
        return False
    return len(keys) > 1 or " " not in (keys[0][3] or "")


def has_unseen_indent(before: str, after: str, as_markdown: StructuralDiff) -> bool:
    """Whether lines that are not prose were indented anew, where Markdown saw no change.

    To Markdown, code outside a fence is a paragraph, and a paragraph's margins mean nothing.
    """
    if as_markdown.mode == "line" or as_markdown.identical:
        return False
    old, new = before.split("\n"), after.split("\n")
    old_rows, new_rows = set(_rows_outside_prose(old)), set(_rows_outside_prose(new))
    if as_markdown.formatting_only:
        # Lines may have been joined or split as well, so they cannot be paired.
        return _indented(old, old_rows) != _indented(new, new_rows)
    old_marked = _rows(change.before for change in as_markdown.changes)
    new_marked = _rows(change.after for change in as_markdown.changes)
    blocks = matching_blocks([line.strip() for line in old], [line.strip() for line in new])
    return any(
        margin_of(old[i]) != margin_of(new[j])
        and (i in old_rows or j in new_rows)
        and not (i in old_marked or j in new_marked)
        for old_start, new_start, size in blocks
        for i, j in enumerate(range(new_start, new_start + size), old_start)
    )


def _rows(spans: Iterable[Span | None]) -> set[int]:
    return {row for span in spans if span for row in range(span.start_row, span.last_row + 1)}


def _rows_outside_prose(lines: list[str]) -> Iterator[int]:
    for is_text, group in groupby(range(len(lines)), lambda row: bool(lines[row].strip())):
        rows = list(group)
        if is_text and not _is_prose([lines[row] for row in rows]):
            # Markdown itself knows what the margin of a list item or a quote means.
            yield from (row for row in rows if not _MARKDOWN_LINE.match(lines[row]))


def _is_prose(lines: list[str]) -> bool:
    if any(_CODE_MARK.search(_INLINE_CODE.sub("", line)) for line in lines):
        return False
    is_full = sum(len(line.split()) for line in lines) >= _PROSE_WORDS_A_LINE * len(lines)
    return is_full or bool(_SENTENCE_END.search(lines[-1].rstrip()))


def _indented(lines: list[str], rows: set[int]) -> list[tuple[str, str]]:
    margins = ((margin_of(lines[row]), lines[row].split()[0]) for row in sorted(rows))
    return [(margin, word) for margin, word in margins if margin]
