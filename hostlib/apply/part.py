"""A part of a file's change: the before side with only some edits made."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from typing import Final

from hostlib.apply.checking import compared_again
from hostlib.apply.undoing import undone
from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.align.rows import PairedRows
from hostlib.diff.edit import Edit, Inside, Marked, OffsetPair
from hostlib.diff.engine import Comparison
from hostlib.diff.result import Aspect, ChangeKind, StructuralDiff
from hostlib.diff.verdict.cosmetic.judging import label_cosmetic
from hostlib.errors import HostlibError
from hostlib.records import NamedTuple
from hostlib.syntax.modules import Address
from hostlib.syntax.references import References
from hostlib.syntax.source import UTF_8, Source

_OPPOSITES: Final[Mapping[ChangeKind, ChangeKind]] = {"insert": "delete", "delete": "insert"}


class Renamed(NamedTuple):
    old_name: str
    new_name: str
    #: The addresses that make a use of the old name a use of the renamed thing, each with its
    #: family of languages.
    addresses: Collection[tuple[str, Address]]


class WantedPart(NamedTuple):
    """What is wanted of a file's change."""

    #: The indexes of the edits to make.
    chosen: set[int]
    #: The chosen edits that may be left to the rest of the change, if they cannot be split off.
    optional: set[int]
    #: True to take the after side's layout too.
    with_layout: bool
    #: If all the chosen edits are cosmetic, their aspects.
    aspects: Collection[Aspect] = ()
    renames: Sequence[Renamed] = ()


def with_edits(sources: Sequence[Source], diff: StructuralDiff, part: WantedPart) -> bytes:
    """Return the before side with the part's edits made, or raise a `conflict`."""
    with compared_again(sources[0], sources[1], diff) as comparison:
        if comparison.diff.changes != diff.changes:
            raise HostlibError("conflict", "it can only be taken whole")
        chosen = part.chosen
        try:
            text = _applied(comparison, part)
        except HostlibError:
            chosen = chosen - (part.optional & _beside_others(comparison.alignment, chosen))
            if chosen == part.chosen:
                raise
            text = _applied(comparison, part._replace(chosen=chosen))
        if sources[0].encoding == sources[1].encoding == UTF_8:
            for rename in part.renames:
                text = _renamed_throughout(text, comparison, chosen, rename)
        return text


def _applied(comparison: Comparison, part: WantedPart) -> bytes:
    """Make the chosen edits, and check that the result changes nothing else.

    With the new layout, this undoes all the other edits. With the old layout, it swaps the two
    sides and undoes the chosen ones.
    """
    alignment = comparison.alignment
    old = alignment.sources[0]
    if not (part.chosen or part.with_layout):
        return old.data
    try:
        if part.with_layout:
            text = undone(comparison, set(range(len(alignment.edits))) - part.chosen)
        else:
            text = undone(_backwards(comparison), part.chosen)
    except UnicodeError:  # Only our own errors can leave a worker.
        raise HostlibError("conflict", "its two sides have different encodings") from None
    with compared_again(old, Source(text, old.encoding), comparison.diff) as made:
        if part.aspects or not part.chosen:
            if made.trees and made.attempt:
                label_cosmetic(made.alignment, made.trees, made.attempt.deadline)
            is_pure = made.trees and all(e.aspect in part.aspects for e in made.alignment.edits)
        else:
            # Whitespace that no rule allows may mean something else without the other edits.
            wanted = _count_blank_edits(alignment, part.chosen)
            is_pure = _count_blank_edits(made.alignment, range(len(made.alignment.edits))) <= wanted
    if not is_pure:
        raise HostlibError("conflict", "without its other edits, these would mean something else")
    return text


def _count_blank_edits(alignment: Alignment, indexes: Iterable[int]) -> int:
    return sum(1 for n in indexes if alignment.edits[n].kind != "move" and alignment.is_blank(n))


def _beside_others(alignment: Alignment, chosen: set[int]) -> set[int]:
    """Return the edits that share a slot with an unchosen edit, or lie in an unchosen move."""
    slots = (slot.edits for slot in alignment.slots() if not chosen.issuperset(slot.edits))
    moved = (alignment.inside(move) for move in alignment.moves if move not in chosen)
    return set[int]().union(*slots, *moved)


def with_rows(alignment: LineAlignment, left_out: Sequence[Collection[int]]) -> bytes:
    """Return the before side of a line diff, with all changes made but on the rows `left_out`."""
    if any(source.encoding != UTF_8 for source in alignment.sources):
        raise HostlibError("conflict", "it can only be taken whole")
    old, new = (BytesIO(source.utf8).readlines() for source in alignment.sources)
    kept = {j for _, j, size in alignment.equal_rows for j in range(j, j + size)}
    lines = []
    for i, j in PairedRows(alignment).pairs:
        if i is not None and (i in left_out[0] or j in kept):
            lines.append(old[i])
        if j is not None and j not in left_out[1] and j not in kept:
            lines.append(new[j])
    ended = (line if line.endswith(b"\n") else line + b"\n" for line in lines[:-1])
    source = alignment.sources[0]
    return b"".join([source.data[: source.bom_bytes], *ended, *lines[-1:]])


def _backwards(comparison: Comparison) -> Comparison:
    old, new = comparison.alignment.sources
    alignment = Alignment(new, old, list(map(_opposite, comparison.alignment.edits)))
    return comparison._replace(
        alignment=alignment, trees=comparison.trees and comparison.trees[::-1]
    )


def _opposite(edit: Edit) -> Edit:
    inside = edit.inside
    return edit._replace(
        kind=_OPPOSITES.get(edit.kind, edit.kind),
        before=edit.after,
        after=edit.before,
        place=OffsetPair(edit.place.after, edit.place.before),
        inside=inside and Inside(_opposite(inside.edit), inside.after, inside.before),
    )


def _renamed_throughout(
    part: bytes, comparison: Comparison, chosen: set[int], rename: Renamed
) -> bytes:
    """Rename the uses in code that the part still has, and that the rest of the change removes.

    The uses are found in the before side's tree, and matched to the part's text by their order. So
    nothing is renamed if code has moved, or if the two have different counts of the old name.
    """
    edits = [comparison.alignment.edits[index] for index in chosen]
    word = re.compile(rb"(?<![\w$])%s(?![\w$])" % re.escape(rename.old_name.encode()))
    made = Marked(edit.ranges for edit in edits)
    places = (found.span() for found in word.finditer(comparison.alignment.sources[0].text))
    remaining = [place for place in places if not made.overlap(place, None)]
    if len(remaining) != len(word.findall(part)) or any(edit.kind == "move" for edit in edits):
        return part
    uses = set(_uses(comparison, rename)) if remaining else set()
    names = (rename.new_name if place in uses else rename.old_name for place in remaining)
    return word.sub(lambda _: next(names).encode(), part)


def _uses(comparison: Comparison, rename: Renamed) -> Iterator[tuple[int, int]]:
    assert comparison.trees
    tree = comparison.trees[0]
    references = References(tree, comparison.diff.path_a)
    for token in references.scopes.tokens(rename.old_name.encode()):
        addresses = references.meaning(token).addresses
        is_use = any((tree.profile.family, each) in rename.addresses for each in addresses)
        if is_use and not references.is_shorthand(token):
            yield token.byte_range
