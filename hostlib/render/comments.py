"""Chooses the inline comments of a review: one for each thing that a line diff hides."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Final

from hostlib.diff.align.lines import LineAlignment
from hostlib.lazy import regex
from hostlib.lockfiles import LockWarning
from hostlib.records import replace
from hostlib.render.findings import FileFinding, Finding, is_prose, on_after_side, quoted
from hostlib.render.hidden_edits import hidden_edits
from hostlib.render.importance import meaningful_reasons, new_error_line, rank_of
from hostlib.render.loose_ends import loose_end_entries
from hostlib.render.markdown import code, escaped_sentence, fenced
from hostlib.render.text import count, visible
from hostlib.review.results.hunks import ForgeDiff
from hostlib.review.results.review import FileReview, Review
from hostlib.syntax.source import Source, to_bytes
from hostlib.syntax.spacing import has_same_characters

#: The kinds of comment, the most important first.
_KINDS: Final = (
    "loose_end",
    "invisible",
    "lock_file",
    "syntax",
    "indentation",
    "edit_in_move",
    "odd_one_out",
    "whitespace",
)

# Bidirectional overrides and isolates make code read in another order than it runs.
_DECEPTIVE: Final = "\u202a-\u202e\u2066-\u2069"
_INVISIBLE: Final = (
    "\x01-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u2028\u2029"
    "\u2060-\u2064\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e01ef"
)
_ODD_SPACES: Final = "\xa0\u2000-\u200a\u202f\u205f"
# Emoji and many scripts need invisible characters, so those count only between ASCII ones.
_IN_PROSE, _IN_CODE = (
    regex(f"[{_DECEPTIVE}]+|(?<![^\t -~])[{chars}]+(?![^\t -~])")
    for chars in (_INVISIBLE, _INVISIBLE + _ODD_SPACES)
)
# A character is not new if the old text had it with this many equal neighbours on each side.
_NEIGHBOUR_CHARS: Final = 3
_MAX_LOCK_COMMENTS: Final = 5
_MAX_COMMENT_CHARS: Final = 60_000
_MAX_PLACES: Final = 5
# The forge shows an edit to a directive, such as `# noqa`, as plainly as any other.
_DIRECTIVE_EDIT: Final = "changed or moved"


def comments(review: Review, diff: ForgeDiff, *, has_left_side: bool) -> list[FileFinding]:
    """Return the comments, the most important first. A line gets one, plus any warnings.

    Without `has_left_side`, comments about old lines are put on the after side.
    """
    if review.since:  # The forge's diff is of the whole pull request, and not of these sides.
        diff = ForgeDiff(replace(review, since=None, git_patch=None), None)
    found = [(file, finding) for file in review.files for finding in _warnings(file)]
    found += hidden_edits(review, diff)
    found += _loose_ends(review, diff)
    found.sort(key=lambda each: (_KINDS.index(each[1].kind), rank_of(each[0])))
    by_line: dict[object, FileFinding] = {}
    for file, finding in found:
        if not (finding.side or has_left_side) and (view := review.view(file, as_cells=True)):
            [finding] = on_after_side([finding], view)
        # A warning's text is in its key, so that no other comment on the line replaces it.
        warning = finding.sentence if finding.kind in ("loose_end", "lock_file") else ""
        key = file.path, finding.side, finding.rows, warning
        by_line.setdefault(key, (file, finding))
    return list(_without_repeats(by_line.values()))


def _without_repeats(found: Iterable[FileFinding]) -> Iterator[FileFinding]:
    """Merge the comments that quote the same lines. The first names the places of the others."""
    alike = defaultdict(list)
    for file, finding in found:
        quote = finding.sentence.partition("```diff")[2]
        alike[quote or (file.path, finding)].append((file, finding))
    for (file, finding), *others in alike.values():
        places = ", ".join(
            f"{code(visible(each.path))} line {own.rows.stop}" for each, own in others[:_MAX_PLACES]
        )
        rest = f", and {len(others) - _MAX_PLACES:,} more" if others[_MAX_PLACES:] else ""
        also = f"\n\nThe same is in {places}{rest}." if others else ""
        yield file, finding._replace(sentence=finding.sentence + also)


def _loose_ends(review: Review, diff: ForgeDiff) -> Iterator[FileFinding]:
    """Comment on each loose end, or on its cause if the loose end is outside the forge's diff."""
    files = {path: file for file in review.files for path in (file.old_path, file.path) if path}
    for entry in loose_end_entries(review.loose_ends):
        first, cause = entry.ends[0], entry.ends[0].cause
        sentence = f"Loose end: {escaped_sentence(entry.message)}: {code(visible(entry.places()))}"
        file, rows = files.get(first.path), range(first.line - 1, first.line)
        if file and diff.of(file, 1).hunk_at(rows):
            yield file, _at("loose_end", sentence, rows.start)
        elif file := files.get(cause.path):
            side = 1 if cause.side == "after" else 0
            yield file, _at("loose_end", sentence, cause.line - 1, side)


def _warnings(file: FileReview) -> Iterator[Finding]:
    yield from _lock_warnings(file.lock_warnings)
    if not file.alignment or file.status == "deleted":
        return
    lines = file.alignment
    if not isinstance(lines, LineAlignment):
        lines = LineAlignment(*lines.sources)
    yield from _invisible_characters(_IN_PROSE if is_prose(file) else _IN_CODE, lines)
    if line := new_error_line(file):
        yield _at("syntax", "A new syntax error: the file no longer parses here.", line - 1)
    if is_prose(file):
        return
    for reason in meaningful_reasons(file):
        if _DIRECTIVE_EDIT not in reason:
            yield from _whitespace_that_counts(reason, lines)


def _invisible_characters(pattern: re.Pattern[str], lines: LineAlignment) -> Iterator[Finding]:
    def found_in(source: Source) -> Iterator[tuple[int, str, str]]:
        for row, line in enumerate(source.lines):
            if line.isascii() and line.isprintable():  # The search is far slower than this.
                continue
            for found in pattern.finditer(line.removesuffix("\r")):
                start = max(found.start() - _NEIGHBOUR_CHARS, 0)
                yield row, found[0], line[start : found.end() + _NEIGHBOUR_CHARS]

    olds, news = (list(found_in(source)) for source in lines.sources)
    added = Counter(text for *_, text in news) - Counter(text for *_, text in olds)
    changed = {row for _, rows in lines.differing_rows() for row in rows} if added else set()
    if places := [(row, chars) for row, chars, text in news if text in added and row in changed]:
        row, chars = min(places, key=lambda place: not re.match(f"[{_DECEPTIVE}]", place[1]))
        name = f"U+{ord(chars[0]):04X} {unicodedata.name(chars[0], '')}".strip()
        sentence = f"This line adds a character that cannot be seen: {name}."
        if others := len({row for row, _ in places}) - 1:
            sentence += f" The file has {count(others, 'more such line')}."
        line = lines.sources[1].line(row)
        spelled = pattern.sub(lambda found: "".join(f"<U+{ord(c):04X}>" for c in found[0]), line)
        shown = quoted([line], [spelled])[1:]
        yield _at("invisible", f"{sentence}\n\n{fenced(shown, 'diff')}", row)


def _lock_warnings(warnings: Sequence[LockWarning]) -> Iterator[Finding]:
    """Put the first few warnings on their own lines, and list the rest in the last comment."""
    by_line = defaultdict(list)
    for number, warning in enumerate(warnings):
        line = warnings[min(number, _MAX_LOCK_COMMENTS - 1)].line
        by_line[line].append(f"\n- {code(visible(warning.text))}")
    for line, items in by_line.items():
        # GitHub refuses a whole review if one comment is too long.
        kept = sum(size <= _MAX_COMMENT_CHARS for size in accumulate(map(len, items)))
        rest = f"\n- And {count(len(items) - kept, 'more warning')}." if items[kept:] else ""
        yield _at(
            "lock_file", f"This lock file needs reading:\n{''.join(items[:kept])}{rest}", line - 1
        )


def _whitespace_that_counts(reason: str, lines: LineAlignment) -> Iterator[Finding]:
    sentence = (
        f"This looks like formatting, but may change what the file does: {code(visible(reason))}."
    )
    if not (place := re.search(r"\(line (\d+)\)", reason)):  # Such as a script's line ends.
        yield _at("whitespace", sentence, 0)
        return
    (old, new), row = lines.sources, int(place[1]) - 1
    for gone, added in lines.differing_rows():
        if added.start - 1 <= row <= added.stop:
            olds, news = old.lines[gone.start : gone.stop], new.lines[added.start : added.stop]
            # Among other edits, the lines are read anyway.
            if has_same_characters(to_bytes("".join(olds)), to_bytes("".join(news))):
                text = f"{sentence}\n\n{fenced(quoted(olds, news), 'diff')}"
                yield _at("whitespace", text, row if row in added or not added else added.start)
                return


def _at(kind: str, text: str, row: int, side: int = 1) -> Finding:
    return Finding(kind, text, side, range(row, row + 1))
