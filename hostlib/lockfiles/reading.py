"""What reading a lock file gives."""

from collections.abc import Sequence
from typing import NamedTuple


class Dependency(NamedTuple):
    """A package that came, went or has another version. No two share a change or a row."""

    #: `serde: 1.0.1 → 1.0.2`
    summary: str
    #: The indexes of the diff's changes that it explains.
    changes: Sequence[int]
    #: In a line diff, the rows that it explains on each side. In a structural one, those that it
    #: explains of an insert or a delete that is not wholly explained, such as a whole new file.
    rows: tuple[Sequence[int], Sequence[int]]


class LockReading(NamedTuple):
    dependencies: Sequence[Dependency] = ()
    #: What a reviewer must not miss, such as a new checksum under the same version.
    warnings: Sequence[str] = ()
