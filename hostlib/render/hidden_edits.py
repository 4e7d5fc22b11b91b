"""Finds the real edits that a forge's line diff hides among lines that only look changed.

When a function moves and one number in it changes, the forge shows the whole function as removed
and added, and a reader misses the number. Re-indenting and repeated edits hide lines in the same
way.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import groupby, zip_longest
from math import ceil
from typing import Final

from hostlib.diff.result import Change
from hostlib.diff.sequence import gaps_between, matching_pairs
from hostlib.lazy import cached_property, regex
from hostlib.lockfiles import is_lock_file
from hostlib.records import NamedTuple
from hostlib.render.findings import FileFinding, Finding, excerpt, is_prose, quoted
from hostlib.render.markdown import code, fenced
from hostlib.render.text import visible
from hostlib.review.results.hunks import ForgeDiff
from hostlib.review.results.review import FileReview, Review
from hostlib.syntax.languages import resolve
from hostlib.syntax.source import to_bytes
from hostlib.syntax.spacing import margin_of
from hostlib.view import AlignedView

# Code that moved past no more unchanged lines than this is still shown beside its old lines.
_NEARBY_LINES: Final = 3
# An edit is hidden if there are this many unedited lines for each edited one. With fewer, the code
# is a rewrite, which is read in full. A moved definition needs the fewest, since a reader is
# likeliest to take it on trust. Code that stayed in place needs the most.
_RATIO_IN_MOVED_DEFINITION: Final = 2
_RATIO_IN_MOVED_CODE: Final = 4
_RATIO_IN_PLACE: Final = 8
# The ratio is multiplied by this if no mechanical line is next to the edit.
_APART_FACTOR: Final = 3
# More edits than this, or more lines in one edit, are no longer exceptions that a reader misses.
_MAX_EXCEPTIONS: Final = 3
_QUOTED_EDITS: Final = 10
_MECHANICAL: Final = ("rename", "repeat", "style", "dependency")
_WORD: Final = regex(r"\w+")

#: The before text and the after text of a change.
_ChangeTexts = tuple[str, str]


class _ForgeSide:
    """One version of a file, as the forge shows it. A notebook's rows are those of its cells."""

    def __init__(
        self, review: Review, file: FileReview, view: AlignedView, diff: ForgeDiff, side: int
    ) -> None:
        self.file, self.view, self.side, self.lines = file, view, side, view.lines(side)
        self.line_counts, language = Counter(self.lines), view.diff.language
        self.conventions = resolve(language).conventions if language and file.notes else None
        shown = {row for hunk in diff.of(file, side).hunks for row in hunk.changed[side]}
        #: The rows that the forge shows as removed, or as added.
        self.changed = [row for row in range(len(self.lines)) if view.file_row(side, row) in shown]
        #: By row: the edits that may change what the code does, and those that a group explains.
        self.edits: dict[int, set[_ChangeTexts]] = defaultdict(set)
        self.grouped: dict[int, set[_ChangeTexts]] = defaultdict(set)
        #: The rows that have a part of a move, or of an edit to a comment.
        self.harmless: set[int] = set()
        #: The first row of each insert, delete or move that is more than whitespace.
        self.starts: set[int] = set()
        if view.diff.mode == "line":  # It has no changes, so each marked line is an edit.
            own = set(self.changed) - file.grouped_rows[side]
            self.edits.update({row: set() for row in own if view.line(side, row).marks})
        for change, note in zip_longest(view.changes, file.notes):
            rows, texts = self.rows(change), _texts(view.as_shown(change) or change)
            group = review.groups[note.group] if note and note.group is not None else None
            if change.kind != "replace" and "".join(texts).strip():
                self.starts.update(rows[:1])
            for row in rows:
                if group and group.kind in _MECHANICAL:
                    self.grouped[row].add(texts)
                elif change.kind == "move" or (note and (note.aspect or note.moved_across_files)):
                    self.harmless.add(row)
                    if not note:  # A move between files. The edits inside it come next.
                        self.edits.pop(row, None)
                else:
                    self.edits[row].add(texts)

    def rows(self, change: Change) -> range:
        span = self.view.span_here(change, self.side)
        return range(span.start_row, min(span.last_row + 1, len(self.lines))) if span else range(0)

    def unchanged_above(self, row: int) -> int:
        """Count the unchanged lines above a row. An old line and its replacement get one count."""
        return row - bisect_left(self.changed, row)

    def margin(self, row: int) -> int:
        return len(margin_of(self.lines[row]))

    def is_code(self, row: int) -> bool:
        """False for a comment, and for a line with no word, such as `},`."""
        line = self.lines[row].strip()
        marker = self.conventions and self.conventions.line_end.match(to_bytes(line))
        # A marker with no space after it may be code, as in `#define` and `#[test]`.
        is_comment = marker and not re.match(r"[\w\[]", line[marker.end() :])
        return bool(_WORD.search(line)) and not is_comment

    def is_unedited(self, row: int) -> bool:
        """Whether a row has no edit to code. Imports are exempt, since a move drags some along."""
        if row not in self.edits or not self.is_code(row):
            return True
        line = to_bytes(self.lines[row].strip())
        return bool(self.conventions and self.conventions.import_statement.match(line))

    def non_blank(self, rows: Iterable[int | None]) -> list[int]:
        return [row for row in rows if row is not None and self.lines[row].strip()]

    @cached_property
    def joined_words(self) -> dict[int, str]:
        """The words of each run of changed lines as one string, keyed by `unchanged_above`."""
        runs = groupby(filter(self.is_code, self.changed), self.unchanged_above)
        return {
            place: "".join(word for row in rows for word in _WORD.findall(self.lines[row]))
            for place, rows in runs
        }

    @cached_property
    def parents(self) -> dict[int, int | None]:
        """For each line, the nearest line of code above it that is indented less."""
        parents: dict[int, int | None] = {}
        above: list[int] = []
        for row in self.non_blank(range(len(self.lines))):
            depth = bisect_left(above, self.margin(row), key=self.margin)
            parents[row] = above[depth - 1] if depth else None
            if self.is_code(row) and self.lines[row].lstrip()[0] not in ")]}":
                above[depth:] = [row]
        return parents

    def comment(self, kind: str, text: str, row: int) -> FileFinding:
        row = self.view.file_row(self.side, row)
        return self.file, Finding(kind, text, self.side, range(row, row + 1))


_ForgeSides = tuple[_ForgeSide, _ForgeSide]


class _LineEdit(NamedTuple):
    """Some old rows, and the new rows that replace them."""

    old: _ForgeSide
    new: _ForgeSide
    before: Sequence[int]
    after: Sequence[int]

    @property
    def size(self) -> int:
        """The size in lines. Deleted lines count for less, since they do not catch the eye."""
        before, after = len(self.before), len(self.after)
        return max(before, after) if after else ceil(before / _MAX_EXCEPTIONS)

    @property
    def is_rewrite(self) -> bool:
        """Whether some lines were replaced by a different number of lines."""
        return bool(self.before and self.after) and len(self.before) != len(self.after)

    def is_real(self) -> bool:
        """Whether code changed. It did not if only quotes came or went, as in a split string."""
        old, new, before, after = self
        if all(map(old.is_unedited, before)) and all(map(new.is_unedited, after)):
            return False
        place = new.unchanged_above(after[0]) if after else old.unchanged_above(before[0])
        has_quote = any(re.search("[\"'`]", "".join(texts)) for texts in self.changes())
        return not (has_quote and old.joined_words.get(place) == new.joined_words.get(place))

    def changes(self) -> set[_ChangeTexts]:
        sides = (self.old, self.before), (self.new, self.after)
        return {texts for side, rows in sides for row in rows for texts in side.edits.get(row, ())}

    def diff(self) -> list[str]:
        return quoted(
            [self.old.lines[i] for i in self.before], [self.new.lines[j] for j in self.after]
        )

    def text(self, sentence: str, known: Set[_ChangeTexts] = frozenset()) -> str:
        """Return the sentence and a quoted diff of the edit.

        A forge marks no words in a quoted diff, so a single replacement is also spelled out. The
        changes in `known` do not count towards that.
        """
        texts = list(self.changes() - known)
        if len(texts) == 1 and all(text.strip() and "\n" not in text for text in texts[0]):
            sentence += f" {excerpt(texts[0][0])} became {excerpt(texts[0][1])}."
        return f"{sentence}\n\n{fenced(self.diff(), 'diff')}"


class _PairedLines:
    """Some old and new lines, paired whatever their indentation."""

    def __init__(
        self, old: _ForgeSide, new: _ForgeSide, before: Iterable[int], after: Iterable[int]
    ) -> None:
        self.old, self.new = old, new
        olds, news = old.non_blank(before), new.non_blank(after)
        same = matching_pairs(
            [old.lines[i].strip() for i in olds], [new.lines[j].strip() for j in news]
        )
        self.pairs = [(olds[i], news[j]) for i, j in same]
        #: The unpaired lines before each pair, and after the last pair.
        self.gaps = [
            _LineEdit(old, new, olds[gone.start : gone.stop], news[come.start : come.stop])
            for gone, come in gaps_between(same, len(olds), len(news))
        ]
        #: The indexes of the pairs that have a word. A line diff pairs lines such as `}` by chance.
        self.pairs_with_words = [
            n for n, (_, j) in enumerate(self.pairs) if _WORD.search(new.lines[j])
        ]

    def places(self, pair: int) -> tuple[int, int]:
        return self.old.unchanged_above(self.pairs[pair][0]), self.new.unchanged_above(
            self.pairs[pair][1]
        )

    def is_far(self, pair: int) -> bool:
        before, after = self.places(pair)
        return self.old.file is not self.new.file or abs(before - after) > _NEARBY_LINES

    def shift(self, pair: int) -> int:
        return self.new.margin(self.pairs[pair][1]) - self.old.margin(self.pairs[pair][0])


def hidden_edits(review: Review, diff: ForgeDiff) -> Iterator[FileFinding]:
    """Yield a comment for each edit hidden by a move, by indentation or by mechanical changes."""
    files = [
        (_ForgeSide(review, file, view, diff, 0), _ForgeSide(review, file, view, diff, 1))
        for file in review.files
        if not (is_lock_file(file.path) or is_prose(file))
        and (view := review.view(file, as_cells=True)) is not None
    ]
    for block, is_definition in _moves(review, files):
        yield from _indentation_changes(block)
        if far := list(filter(block.is_far, block.pairs_with_words)):
            gaps = range(far[0] + 1, far[-1] + 1)
            # Unless a whole definition moved, edits at the ends only fit it into its new place.
            if is_definition and far == block.pairs_with_words:
                gaps = range(len(block.gaps))
            ratio = _RATIO_IN_MOVED_DEFINITION if is_definition else _RATIO_IN_MOVED_CODE
            yield from _edits_among(review, block, far, gaps, ratio)
    for old, new in files:
        if old.file.notes and old.changed and new.changed:
            whole = _PairedLines(old, new, range(len(old.lines)), range(len(new.lines)))
            yield from _indentation_changes(whole)
        # Git also shows as removed and added the lines that were only indented, and sometimes the
        # neighbour of a move.
        block = _PairedLines(old, new, old.changed, new.changed)
        for _, run in groupby(block.pairs_with_words, block.places):
            kept = list(run)
            # Where the shift changes, a line opens or closes a block, which is plain to see.
            inner = [
                n for n in range(kept[0] + 1, kept[-1] + 1) if block.shift(n - 1) == block.shift(n)
            ]
            ratio = _RATIO_IN_MOVED_CODE if block.is_far(kept[0]) else _RATIO_IN_PLACE
            yield from _edits_among(review, block, kept, inner, ratio)
    yield from _odd_ones_out(files)


def _moves(review: Review, files: list[_ForgeSides]) -> Iterator[tuple[_PairedLines, bool]]:
    """Yield the lines of each move, and whether they are a whole definition."""
    for old, new in files:
        for change, note in zip(old.view.diff.changes, old.file.notes, strict=True):
            if change.kind == "move" and change.after and len(rows := new.rows(change)) > 1:
                around = note.enclosing
                is_definition = around and around.span.start_byte >= change.after.start_byte
                yield _PairedLines(old, new, old.rows(change), rows), bool(is_definition)
    olds = {old.view.diff.path_a: old for old, _ in files}
    news = {new.view.diff.path_b: new for _, new in files}
    for move in review.cross_file_moves:
        if move.before.path in olds and move.after.path in news:
            old, new, whole = olds[move.before.path], news[move.after.path], move.as_change()
            yield _PairedLines(old, new, old.rows(whole), new.rows(whole)), bool(move.name)


def _edits_among(
    review: Review, block: _PairedLines, kept: list[int], gaps: Iterable[int], lines_per_edit: int
) -> Iterator[FileFinding]:
    """Yield comments on the edits in `gaps`, if the equal pairs in `kept` suffice to hide them."""
    old, new = block.old, block.new
    edits = {n: block.gaps[n] for n in gaps if block.gaps[n].is_real()}
    if not edits or len(kept) < lines_per_edit * sum(edit.size for edit in edits.values()):
        return
    # Lines that a file has many times, such as `return nil`, are no evidence of a move.
    if all(old.line_counts[old.lines[block.pairs[n][0]]] > 1 for n in kept):
        return
    if not block.is_far(kept[0]):
        cause = "The lines around this one only have new whitespace"
    elif old.file is not new.file:
        cause = f"This code moved here from {code(visible(old.view.diff.path_a))}"
    else:
        row = min([block.pairs[kept[0]][0], *next(iter(edits.values())).before])
        # With `since`, the old lines are those of no commit.
        origin = "" if review.since else f" from line {old.view.file_row(0, row) + 1}"
        cause = f"This code moved here{origin}"
    for n, edit in edits.items():
        # A deletion has no new line, so its comment goes on the line above the gap.
        row = min(edit.after, key=new.is_unedited, default=block.pairs[max(n - 1, 0)][1])
        sentence = f"{cause}, so the diff shows all as new and hides"
        if len(edits) > _MAX_EXCEPTIONS:
            shown = list(edits.values())[:_QUOTED_EDITS]
            lines = [line for each in shown for line in ("@@", *each.diff())][1:]
            rest = f" The first {len(shown)} are:" if len(edits) > len(shown) else ""
            text = f"{sentence} {len(edits):,} edits.{rest}\n\n{fenced(lines, 'diff')}"
            yield new.comment("edit_in_move", text, row)
            return
        yield new.comment("edit_in_move", edit.text(f"{sentence} this edit."), row)


def _indentation_changes(block: _PairedLines) -> Iterator[FileFinding]:
    """Yield a comment for each line that its indentation alone put in another existing block."""
    old, new = block.old, block.new
    shifted = [
        (n, i, j)
        for n, (i, j) in enumerate(block.pairs)
        # Where indentation has no meaning, the matcher has no change for it.
        if block.shift(n)
        and i in old.starts
        and j in new.starts
        and new.is_code(j)
        # Beside a rewrite, no reader takes the line for a mere change of whitespace.
        and not any(gap.is_rewrite for gap in block.gaps[n : n + 2])
    ]
    if not shifted:
        return
    partners: dict[int | None, int | None] = {None: None, **dict(block.pairs)}
    for gap in block.gaps:  # An `if` with a new condition still opens the same block.
        edited = zip(gap.before, gap.after, strict=False)
        partners |= {i: j for i, j in edited if old.lines[i].split()[0] == new.lines[j].split()[0]}
    kept = set(partners.values())
    for n, i, j in shifted:
        was, now = old.parents[i], new.parents[j]
        if was not in partners or now not in kept or partners[was] == now:
            continue
        is_indent = block.shift(n) > 0
        # The line is inside the block on the `inner` side, and outside it on the `outer` side.
        if is_indent:
            inner, parent, outer, row = new, now, old, i
        else:
            inner, parent, outer, row = old, was, new, j
        above = next((k for k in reversed(range(row)) if outer.lines[k].strip()), row)
        # A `}` or an `end` above the line is what put it outside, and that is plain to see.
        if parent is not None and (
            outer.margin(above) > outer.margin(row) or outer.lines[above] == inner.lines[parent]
        ):
            effect = (
                f"{'puts it in' if is_indent else 'takes it out of'} {excerpt(inner.lines[parent])}"
            )
            sentence = f"Only this line's indentation changed, but that {effect}."
            yield new.comment("indentation", _LineEdit(old, new, [i], [j]).text(sentence), j)


def _odd_ones_out(files: list[_ForgeSides]) -> Iterator[FileFinding]:
    """Yield comments on the few real edits of a file, or a review, that is otherwise mechanical."""
    by_file = [_mechanical_and_real(old, new) for old, new in files]
    every_edit = [each for _, edits in by_file for each in edits]
    grouped = {
        texts for sides in files for side in sides for own in side.grouped.values() for texts in own
    }
    usual_words = {word for _, after in grouped for word in _WORD.findall(after)}
    found = list(_exceptions_to_repeats(files, grouped, [edit for edit, _ in every_edit]))
    for size, edits in (*by_file, (sum(size for size, _ in by_file), every_edit)):
        if len(edits) > _MAX_EXCEPTIONS:
            continue
        needed = _RATIO_IN_PLACE * sum(edit.size for edit, _ in edits)
        sentence = f"This is easy to miss among {size:,} lines of formatting or repeated edits."
        for edit, is_beside in edits:
            words = {word for _, after in edit.changes() for word in _WORD.findall(after)}
            is_usual_in_another_shape = words and words <= usual_words
            if (
                size >= needed * (1 if is_beside else _APART_FACTOR)
                and not is_usual_in_another_shape
            ):
                found.append((edit, sentence))
    for edit, sentence in found:
        file = edit.new.file
        is_small = edit.size <= _MAX_EXCEPTIONS and (
            len(edit.before) == len(edit.after) or len(edit.changes()) <= 1
        )
        if is_small and file.before and file.after:
            side, rows = (edit.new, edit.after) if edit.after else (edit.old, edit.before)
            row = min(rows, key=side.is_unedited)
            yield side.comment("odd_one_out", edit.text(sentence, grouped), row)


def _mechanical_and_real(
    old: _ForgeSide, new: _ForgeSide
) -> tuple[int, list[tuple[_LineEdit, bool]]]:
    """Return the count of mechanical lines, and each real edit with whether one is next to it."""
    pairs = old.view.pairs
    is_real = [i in old.edits or j in new.edits for i, j in pairs]
    olds, news = (set(side.non_blank(side.changed)) - side.harmless for side in (old, new))
    mechanical = {
        n for n, (i, j) in enumerate(pairs) if not is_real[n] and (i in olds or j in news)
    }
    edits = []
    for real, run in groupby(range(len(pairs)), is_real.__getitem__):
        if not real:
            continue
        own = list(run)
        edit = _LineEdit(
            old,
            new,
            old.non_blank(pairs[n][0] for n in own),
            new.non_blank(pairs[n][1] for n in own),
        )
        beside = [pairs[n] for n in (own[0] - 1, own[-1] + 1) if n in mechanical]
        is_in_place = bool(edit.before and edit.after)
        # A line that opens or closes a block is why the lines beside it changed.
        is_wrapper = not is_in_place and any(
            i is not None and j is not None and old.margin(i) != new.margin(j) for i, j in beside
        )
        if edit.is_real() and not is_wrapper:
            edits.append((edit, is_in_place and bool(beside)))
    return len(mechanical), edits


def _exceptions_to_repeats(
    files: list[_ForgeSides], grouped: set[_ChangeTexts], edits: list[_LineEdit]
) -> Iterator[tuple[_LineEdit, str]]:
    """Yield the lines that depart from a repeated replacement, each with a sentence.

    Where `a` becomes `b` on many lines, these are a line on which `a` becomes `c`, and a line that
    has another edit as well.
    """
    made = Counter(_texts(change) for old, _ in files for change in old.view.diff.changes)
    usual = {
        each for each in grouped if made[each] >= _RATIO_IN_PLACE and all(map(_WORD.search, each))
    }
    by_old_text = {each[0]: each for each in sorted(usual)}
    exceptions = defaultdict(list)
    for edit in edits:
        sides = (edit.old, edit.before), (edit.new, edit.after)
        own = edit.changes().union(
            *(side.grouped.get(row, ()) for side, rows in sides for row in rows)
        )
        if rules := own & usual or {by_old_text[old] for old, _ in own if old in by_old_text}:
            exceptions[min(rules)].append(edit)
    for rule, found in exceptions.items():
        if len(found) > min(_MAX_EXCEPTIONS, made[rule] // _RATIO_IN_PLACE):
            continue
        for edit in found:
            odd = edit.changes() - usual or edit.changes()
            if not len(edit.before) == len(edit.after) == len(odd) == 1:
                continue
            [texts] = odd
            # An edit with a bracket is on a line that needed another shape, so it is no typo.
            is_likely_typo = made[texts] == 1 and not re.search("[()]", "".join(texts))
            # Among many `verbose=False`, the groups leave out one `verify=False`.
            if is_likely_typo or (texts == rule and rule[1].lower() in ("true", "false")):
                before, after = map(excerpt, rule)
                yield edit, f"This line differs from the others in which {before} becomes {after}."


def _texts(change: Change) -> _ChangeTexts:
    return change.before_text or "", change.after_text or ""
