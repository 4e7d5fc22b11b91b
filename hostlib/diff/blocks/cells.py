"""Pairing the cells of two notebooks."""

from typing import Final

from hostlib.diff.matching.candidates import best_first, candidates, sharing
from hostlib.diff.matching.similarity import likeness
from hostlib.diff.options import MatchBudget
from hostlib.diff.sequence import Indexes, gaps_between, heaviest_chain, matching_pairs
from hostlib.syntax.notebook import NotebookCell

# Some tools give the cells new ids on each save, so cells with one id must also be this alike.
_SAME_ID_LIKENESS: Final = 0.2
# A shorter cell, such as `df.head()`, was more likely typed again than moved.
_MIN_MOVED_BYTES: Final = 16


def pair_cells(
    olds: list[NotebookCell], news: list[NotebookCell], budget: MatchBudget
) -> list[Indexes]:
    """Pair the cells, using the surest evidence first. A moved cell's pair is out of order."""
    pairs = dict(matching_pairs(*([cell.node.text for cell in side] for side in (olds, news))))
    if len(pairs) == min(len(olds), len(news)):
        return list(pairs.items())
    old_at, new_at = ({cell: index for index, cell in enumerate(side)} for side in (olds, news))
    taken = {cell for i, j in pairs.items() for cell in (olds[i], news[j])}

    def take(old: NotebookCell, new: NotebookCell) -> None:
        if old not in taken and new not in taken:
            taken.update((old, new))
            pairs[old_at[old]] = new_at[new]

    def take_alike(gone: list[NotebookCell], added: list[NotebookCell]) -> None:
        for old, new, _ in best_first(candidates(gone, added), lambda cell: cell not in taken):
            budget.spend(1)
            take(old, new)

    def free(cells: list[NotebookCell]) -> list[NotebookCell]:
        return [cell for cell in cells if cell not in taken]

    def gaps() -> list[tuple[list[NotebookCell], list[NotebookCell]]]:
        return [
            (free(olds[gone.start : gone.stop]), free(news[added.start : added.stop]))
            for gone, added in gaps_between(in_order(list(pairs.items())), len(olds), len(news))
            if gone and added
        ]

    for gone, added in gaps():
        for i, j in matching_pairs(*([cell.key for cell in side] for side in (gone, added))):
            take(gone[i], added[j])
    for old, new in sharing(free(olds), free(news), lambda cell: cell.id):
        if old.key == new.key:
            take(old, new)
    for gone, added in gaps():
        take_alike(gone, added)
    take_alike(
        *([c for c in free(side) if len(c.key) >= _MIN_MOVED_BYTES] for side in (olds, news))
    )
    for old, new in sharing(free(olds), free(news), lambda cell: cell.id):
        if likeness(old, new) >= _SAME_ID_LIKENESS:
            take(old, new)
    for gone, added in gaps():
        if [cell.kind for cell in gone] == [cell.kind for cell in added]:
            for old, new in zip(gone, added, strict=True):
                take(old, new)
    return sorted(pairs.items())


def in_order(pairs: list[Indexes]) -> list[Indexes]:
    """The most pairs that keep their order, so that the fewest move."""
    return heaviest_chain([(i, j, 1.0) for i, j in pairs])
