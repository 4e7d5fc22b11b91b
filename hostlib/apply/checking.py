"""Whether a draft means what was asked for, and if not, which other edits it may need."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from typing import Final

from hostlib.apply.drafting import Drafts
from hostlib.diff import engine
from hostlib.diff.align.alignment import OUTSIDE_MOVES, Alignment
from hostlib.diff.edit import Marked
from hostlib.diff.inputs import DiffSide
from hostlib.diff.options import Options
from hostlib.diff.result import StructuralDiff
from hostlib.errors import HostlibError
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.grammar import load_grammar
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.source import UTF_8, Range, Source

_OTHER_MEANING: Final = "the result's layout would change what it means"
_WORD: Final = regex(rb"\b[a-z]+\b")


class _DraftDiff(NamedTuple):
    """How a draft differs from one side, in ranges of the draft."""

    diff: StructuralDiff
    edited: list[Range]
    #: The ranges in which the characters are the same, but whitespace changes their meaning.
    reinterpreted: list[Range]
    #: The keywords that are read as names in the draft, in a sort of place where the side has none.
    stray_keywords: set[tuple[bytes, str]]


def compared_again(
    old: Source, new: Source, like: StructuralDiff
) -> AbstractContextManager[engine.Comparison]:
    """Compare two sources in the language of an earlier diff, with no limit that could stop it."""
    before, after = (
        DiffSide(path, source.data, is_utf8=source.encoding == UTF_8)
        for path, source in ((like.path_a, old), (like.path_b, new))
    )
    declared = (s.encoding for s in (old, new) if s.encoding != UTF_8 and not s.bom_bytes)
    options = Options(
        like.profile or like.language,
        max_bytes=0,
        max_nodes=0,
        max_graph_edges=0,
        max_seconds=0,
        on_parse_error="tolerate",
        encoding=next(declared, None),
    )
    return engine.comparing(before, after, options)


class Checker:
    def __init__(self, comparison: engine.Comparison) -> None:
        self._diff, self._alignment = comparison.diff, comparison.alignment

    def best(self, drafts: Drafts, chosen: Collection[int]) -> bytes:
        """Return the correct draft that keeps the most of the after side's layout.

        It raises a `conflict` if no draft is correct.
        """
        tidy, text, literal = drafts.tidy, drafts.rewrapped, drafts.literal
        if tidy == text or not self._compared(self._read(tidy), text).diff.changed:
            text = tidy
        left = len(self._alignment.edits) - len(chosen)
        if not (objection := self._objection(text, None if left else 0)):
            return text
        # The literal draft's margins were copied and not worked out. So it is accepted only if it
        # differs from the before side by no more changes than were left.
        if literal != text and not self._objection(literal, left):
            return literal
        raise HostlibError("conflict", objection)

    def _objection(self, draft: bytes, most_changes: int | None) -> str | None:
        """Say what is wrong with a draft, or return None.

        If `most_changes` is given, the draft may differ from the before side by only that many.
        """
        old, new = (self._compared(source, draft) for source in self._alignment.sources)
        has_new_error = all(
            any(error.introduced for error in each.diff.syntax_errors) for each in (old, new)
        )
        if has_new_error or old.stray_keywords & new.stray_keywords:
            return "the result would not parse"
        if most_changes is not None and len(old.diff.changes) > most_changes:
            return _OTHER_MEANING
        for own, other in ((old, new), (new, old)):
            # Each part of the result must be as it is on one side or on the other.
            edited = Marked((None, place) for place in other.edited)
            if any(edited.overlap(None, place) for place in own.reinterpreted):
                return _OTHER_MEANING
        return None

    def _read(self, draft: bytes) -> Source:
        """Decode a draft. With no BOM, it has the after side's encoding.

        If the after side is empty, or had a BOM that the draft has lost, it has the before side's.
        """
        old, new = self._alignment.sources
        return Source(draft, old.encoding if new.bom_bytes or not new.data else new.encoding)

    def _compared(self, source: Source, draft: bytes) -> _DraftDiff:
        with compared_again(source, self._read(draft), self._diff) as (diff, alignment, trees, _):
            in_side, in_draft = map(_keywords_read_as_names, trees) if trees else (set(), set())
            found = _DraftDiff(diff, [], [], in_draft - in_side)
            for index, edit in enumerate(alignment.edits if diff.mode == "structural" else ()):
                if edit.kind == "move" or edit.label:
                    continue
                is_blank = alignment.is_blank(index)
                if is_blank:
                    found.reinterpreted.append(
                        edit.after or (edit.place.after, edit.place.after + 1)
                    )
                if is_blank or edit.after:
                    found.edited.append(edit.after or found.reinterpreted[-1])
            return found


def _keywords_read_as_names(tree: SyntaxTree) -> set[tuple[bytes, str]]:
    """Return each keyword that the grammar took for a name, with the kind of its parent.

    An `end` or a `fi` that closes nothing is read in this way, and not as a syntax error.
    """
    grammar, root = load_grammar(tree.profile), tree.raw_root
    words = set(_WORD.findall(tree.text))
    keywords = {word for word in words if grammar.id_for_node_kind(word.decode(), False)}
    found = set()
    for word in _WORD.finditer(tree.text):
        token = word[0] in keywords and root.descendant_for_byte_range(*word.span())
        if token and token.is_named and token.byte_range == word.span() and token.parent:
            found.add((word[0], token.parent.type))
    return found


def growing_sets(alignment: Alignment, chosen: set[int]) -> Iterator[set[int]]:
    """Yield ever larger sets of edits that hold the chosen ones, the likeliest partners first."""
    brackets = list(_bracket_runs(alignment))
    groupings = [brackets]
    owners = (OUTSIDE_MOVES, *alignment.moves)
    groupings.append([slot.edits for owner in owners for slot in alignment.slots(owner)])
    groupings += [list(_neighbours(alignment, lines)) for lines in (0, 3, 20)]
    groupings.append([list(range(len(alignment.edits)))])
    for grouping in groupings:
        size = len(chosen)
        # An edit that has just been added may open a bracket, and need the edit that closes it.
        for groups in (grouping, brackets):
            chosen = chosen.union(*(own for own in groups if not chosen.isdisjoint(own)))
        if len(chosen) > size:
            yield chosen


def _bracket_runs(alignment: Alignment) -> Iterator[list[int]]:
    """Yield groups of edits whose added and removed brackets balance each other."""
    run, depth = [], 0
    for index, edit in enumerate(alignment.edits):
        old, new = (0, 0) if edit.kind == "move" else map(_depth, alignment.texts(index))
        if old != new:
            run.append(index)
            depth += new - old
        if run and not depth:
            yield run
            run = []


def _depth(text: bytes) -> int:
    return sum(map(text.count, (b"(", b"[", b"{"))) - sum(map(text.count, (b")", b"]", b"}")))


def _neighbours(alignment: Alignment, lines: int) -> Iterator[list[int]]:
    """Yield groups of edits that lie within some lines of each other, on either side."""
    for side in (0, 1):
        placed = [
            (rows, n) for n in range(len(alignment.edits)) if (rows := alignment.rows(n, side))
        ]
        run: list[int] = []
        reach = -1
        for rows, index in sorted(placed, key=lambda each: each[0].start):
            if rows.start > reach:
                yield run
                run = []
            run.append(index)
            reach = max(reach, rows[-1] + lines)
        yield run
