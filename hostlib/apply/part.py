"""A part of a file's change: the before side with only some edits made."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from io import BytesIO
from typing import Final

from hostlib.apply.checking import compared_again
from hostlib.apply.undoing import undone
from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.align.rows import PairedRows
from hostlib.diff.edit import Edit, Inside, Marked, Place
from hostlib.diff.engine import Comparison
from hostlib.diff.result import ChangeKind, StructuralDiff
from hostlib.errors import HostlibError
from hostlib.records import NamedTuple
from hostlib.syntax.modules import Address
from hostlib.syntax.references import References
from hostlib.syntax.source import UTF_8, Source

_OPPOSITES: Final[Mapping[ChangeKind, ChangeKind]] = {"insert": "delete", "delete": "insert"}


class Renamed(NamedTuple):
    old_name: str
    new_name: str
    #: What a use of the old name refers to, each with its family of languages.
    addresses: Collection[tuple[str, Address]]


def with_edits(
    sources: Sequence[Source],
    diff: StructuralDiff,
    chosen: set[int],
    renames: Sequence[Renamed],
    with_layout: bool,
) -> bytes:
    """To make some edits and keep the old layout is to undo them in the change backwards."""
    with compared_again(sources[0], sources[1], diff) as comparison:
        if comparison.diff.changes != diff.changes:
            raise HostlibError("conflict", "it can only be taken whole")
        try:
            if with_layout:
                part = undone(comparison, set(range(len(diff.changes))) - chosen)
            else:
                part = undone(_backwards(comparison), chosen) if chosen else sources[0].data
        except UnicodeError:  # Only our own errors can leave a worker.
            raise HostlibError("conflict", "its two sides have different encodings") from None
        for rename in renames if sources[0].encoding == sources[1].encoding == UTF_8 else ():
            part = _renamed_throughout(part, comparison, chosen, rename)
        return part


def with_rows(alignment: LineAlignment, left_out: Sequence[Collection[int]]) -> bytes:
    """The same for a line diff, of which some old and new rows are `left_out`."""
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
        place=Place(edit.place.after, edit.place.before),
        inside=inside and Inside(_opposite(inside.edit), inside.after, inside.before),
    )


def _renamed_throughout(
    part: bytes, comparison: Comparison, chosen: set[int], rename: Renamed
) -> bytes:
    """Code that the rest of the change removes is still in the part, and needs the new name too.

    The old name's remaining places are the same in the before side and in the part, and in the same
    order, unless code has moved or brought more of them.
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
