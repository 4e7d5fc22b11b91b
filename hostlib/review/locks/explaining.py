"""Which of a lock file's differences its packages' versions explain."""

from collections.abc import Sequence
from typing import NamedTuple

from hostlib.diff.result import StructuralDiff
from hostlib.syntax.source import Source


class Dependency(NamedTuple):
    """A package that came, went or has another version. No two share a change or a row."""

    #: `serde: 1.0.1 → 1.0.2`
    summary: str
    #: The indexes of the diff's changes that it explains.
    changes: Sequence[int]
    #: In a line diff, the rows that it explains on each side. Some may be unchanged.
    rows: tuple[Sequence[int], Sequence[int]]


class LockReading(NamedTuple):
    dependencies: Sequence[Dependency] = ()
    #: What a reviewer must not miss, such as a new checksum under the same version.
    warnings: Sequence[str] = ()


def read_lock(before: Source, after: Source, diff: StructuralDiff) -> LockReading:
    """Empty for any other file, and for a lock file that cannot be read with certainty."""
    return LockReading()
