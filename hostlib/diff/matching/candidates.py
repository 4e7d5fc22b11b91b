"""Proposing pairs between what is gone and what is new, in one file or across many."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Final, Generic, TypeVar

from hostlib.diff.matching.similarity import Code, WordIndex, kept_bytes, likeness
from hostlib.records import NamedTuple

T = TypeVar("T")
C = TypeVar("C", bound=Code)

#: Two statements that are less alike than this never count as one edited statement.
EDITED_LIKENESS: Final = 0.5
# If many nodes share a label, the nth old one is offered only to the new ones within this many
# places of the nth. To offer each to all would be quadratic.
_REACH: Final = 4


class Offer(NamedTuple, Generic[C]):
    """An old and a new piece of code that may be two versions of the same thing."""

    before: C
    after: C
    likeness: float

    @property
    def is_namesake(self) -> bool:
        return self.before.name is not None and self.before.name == self.after.name

    @property
    def worth(self) -> float:
        """About how many bytes the reader is spared. The worthiest offer is taken first."""
        before, after, share = self
        # A definition's name counts as much as its whole body.
        is_known = before.is_definition and self.is_namesake
        return kept_bytes(before, after, (1 + share) / 2 if is_known else share)


def candidates(
    olds: Sequence[C], news: Sequence[C], neighbours: Iterable[tuple[C, C]] = ()
) -> Iterator[tuple[C, C]]:
    """Twins, namesakes and lookalikes, and those `neighbours` that are worth comparing."""
    twins = list(sharing(olds, news, content))
    has_twin = set(chain.from_iterable(twins))
    lookalikes = _lookalikes(*([c for c in side if c not in has_twin] for side in (olds, news)))
    close = ((a, b) for a, b in neighbours if a.key == b.key or not has_twin.issuperset((a, b)))
    return chain(twins, sharing(olds, news, kind_and_name), lookalikes, close)


def best_first(
    pairs: Iterable[tuple[C, C]],
    is_free: Callable[[C], bool],
    worth: Callable[[Offer[C]], float] = attrgetter("worth"),
) -> Iterator[Offer[C]]:
    """Yield an offer for each pair that is alike, worthiest first, unless an end is taken by then.

    `worth` must be less than `Offer.worth + 2`, so that a pair's size bounds it. A pair is compared
    only once that bound could make it the best, and by then a larger pair has usually taken it.
    """
    unscored = [
        (min(len(before.key), len(after.key)) + 2, -number, before, after)
        for number, (before, after) in enumerate(dict.fromkeys(pairs))
    ]
    unscored.sort(key=itemgetter(0, 1))
    scored: list[tuple[float, int, Offer[C]]] = []
    while unscored or scored:
        if scored and not (unscored and unscored[-1][0] > -scored[0][0]):
            offer = heappop(scored)[-1]
            if is_free(offer.before) and is_free(offer.after):
                yield offer
        else:
            _, number, before, after = unscored.pop()
            if is_free(before) and is_free(after) and (alike := _offer(before, after)):
                heappush(scored, (-worth(alike), -number, alike))


def _offer(before: C, after: C) -> Offer[C] | None:
    if before.name and before.name == after.name:
        return Offer(before, after, likeness(before, after))
    # Likeness is a share of both together, so it cannot reach a half if one is 3 times as long.
    if len(before.key) > 3 * len(after.key) or len(after.key) > 3 * len(before.key):
        return None
    share = likeness(before, after)
    return Offer(before, after, share) if share >= EDITED_LIKENESS else None


def content(code: Code) -> Hashable:
    return code.kind, code.key


def kind_and_name(code: Code) -> Hashable:
    return code.name and (code.kind, code.name)


def groups(
    olds: Iterable[T], news: Iterable[T], label: Callable[[T], Hashable]
) -> list[tuple[list[T], list[T]]]:
    """Group the items by label, keeping the groups that both sides have. Skip falsy labels."""
    found: dict[Hashable, tuple[list[T], list[T]]] = {}
    for item in olds:
        if key := label(item):
            found.setdefault(key, ([], []))[0].append(item)
    if not found:
        return []
    for item in news:
        if group := found.get(label(item)):
            group[1].append(item)
    return [group for group in found.values() if group[1]]


def sharing(
    olds: Iterable[T], news: Iterable[T], label: Callable[[T], Hashable]
) -> Iterator[tuple[T, T]]:
    """The pairs that have the same label, in linear time even if thousands do."""
    for ones, others in groups(olds, news, label):
        for rank, one in enumerate(ones):
            turn = rank * len(others) // len(ones)
            for other in others[max(turn - _REACH, 0) : turn + _REACH + 1]:
                yield one, other


def _lookalikes(olds: Sequence[C], news: Sequence[C]) -> Iterator[tuple[C, C]]:
    """For each old piece, the new ones of its kind with which it shares the rarest words."""
    for ones, others in groups(olds, news, lambda code: code.kind):
        index = WordIndex([(other.words, other) for other in others])
        for one in ones:
            yield from ((one, other) for other in index.candidates(one.words))
