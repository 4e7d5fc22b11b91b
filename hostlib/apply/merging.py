"""Which pieces the result has, and in what order."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from hostlib.apply.pieces import NEW, OLD, WHOLE_FILE, CutSide, other_texts
from hostlib.diff.sequence import matching_blocks
from hostlib.errors import HostlibError


class Chosen(NamedTuple):
    """A piece of the result, by its index on each side that has it at this place."""

    old: int | None
    new: int | None
    #: It is a part of a reverted change, and has the before side's text.
    is_restored: bool = False

    @property
    def source(self) -> tuple[int, int]:
        """The side that its text comes from, and its index there."""
        side, index = (OLD, self.old) if self.is_restored else (NEW, self.new)
        assert index is not None
        return side, index


def merged(old: CutSide, new: CutSide, reverted: Collection[int]) -> list[Chosen]:
    result = []
    whole = [Chosen(*ends) for ends in zip(old.ends[WHOLE_FILE], new.ends[WHOLE_FILE], strict=True)]
    # A stack, and not recursion: moves can be nested as deep as code is.
    waiting = [iter([whole[1]]), _members(old, new, WHOLE_FILE, reverted)]
    placed = {WHOLE_FILE}
    while waiting:
        if (chosen := next(waiting[-1], None)) is None:
            waiting.pop()
            continue
        result.append(chosen)
        side, index = chosen.source
        if (piece := (old, new)[side].pieces[index]).role == "open":
            close = (old, new)[side].ends[piece.change][1]
            end = Chosen(close, None, True) if chosen.is_restored else Chosen(None, close)
            waiting += [iter([end]), _members(old, new, piece.change, reverted)]
            placed.add(piece.change)
    if placed != new.ends.keys():
        raise HostlibError("conflict", "two moves hold each other, so revert both or neither")
    return [whole[0], *result]


def _members(
    old: CutSide, new: CutSide, holder: int, reverted: Collection[int]
) -> Iterator[Chosen]:
    olds, news = old.members[holder], new.members[holder]
    i = j = 0
    for next_i, next_j in _kept_pairs(old, new, olds, news):
        if i < next_i or j < next_j:
            yield from _between(old, new, olds[i:next_i], news[j:next_j], reverted)
        yield Chosen(olds[next_i], news[next_j])
        i, j = next_i + 1, next_j + 1
    yield from _between(old, new, olds[i:], news[j:], reverted)


def _kept_pairs(
    old: CutSide, new: CutSide, olds: list[int], news: list[int]
) -> Iterator[tuple[int, int]]:
    """Kept tokens are the same on both sides, but for a word that a change cuts on one."""
    old_places, new_places = (
        [place for place, index in enumerate(members) if side.pieces[index].role == "kept"]
        for side, members in ((old, olds), (new, news))
    )
    old_texts = [old.text_of(olds[place]) for place in old_places]
    new_texts = [new.text_of(news[place]) for place in new_places]
    if "".join(old_texts).replace("\\", "") != "".join(new_texts).replace("\\", ""):
        raise other_texts()
    for i, j, size in matching_blocks(old_texts, new_texts):
        yield from zip(old_places[i : i + size], new_places[j : j + size], strict=True)


def _between(
    old: CutSide, new: CutSide, olds: list[int], news: list[int], reverted: Collection[int]
) -> Iterator[Chosen]:
    """The changes between two kept tokens. A replace stands level with its other side."""
    old_keys, new_keys = (
        [piece.change if (piece := side.pieces[i]).role == "edit" else (mark, i) for i in members]
        for mark, side, members in (("old", old, olds), ("new", new, news))
    )
    changes = {old.pieces[i].change for i in olds} | {new.pieces[j].change for j in news}
    changes.discard(WHOLE_FILE)
    # A token that only one side keeps goes with the changes beside it.
    loose = {WHOLE_FILE} if changes and all(each in reverted for each in changes) else set()
    i = j = 0
    for next_i, next_j, size in [*matching_blocks(old_keys, new_keys), (len(olds), len(news), 0)]:
        for index in olds[i:next_i]:
            if (change := old.pieces[index].change) in reverted or change in loose:
                yield Chosen(index, None, True)
        for index in news[j:next_j]:
            if (change := new.pieces[index].change) not in reverted and change not in loose:
                yield Chosen(None, index)
        i, j = next_i + size, next_j + size
        for one, other in zip(olds[next_i:i], news[next_j:j], strict=True):
            yield Chosen(one, other, old.pieces[one].change in reverted)
