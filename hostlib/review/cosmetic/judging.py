"""Which of a file's edits are cosmetic."""

from collections.abc import Sequence
from typing import NamedTuple

from hostlib.diff.attempt import Attempt
from hostlib.diff.edits.edit import Edit
from hostlib.review.result import Aspect
from hostlib.syntax.tree import SyntaxTree


class Cosmetic(NamedTuple):
    aspect: Aspect
    #: For style, the summary of its group: "Quote style".
    rule: str = ""


def cosmetics_of(
    trees: tuple[SyntaxTree, SyntaxTree], edits: Sequence[Edit], attempt: Attempt
) -> list[Cosmetic | None]:
    """An item for each edit."""
    return [None] * len(edits)
