"""What the finders of groups are given, and what they give back."""

from collections.abc import Sequence

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.result import Change
from hostlib.records import NamedTuple
from hostlib.review.analysis.edit_sites import Site, SiteRows
from hostlib.review.analysis.file import Analysis
from hostlib.review.results.review import (
    CrossFileMove,
    Example,
    FileReview,
    GroupKind,
    Phrase,
    Quote,
)

#: The index of a file in the review, and the index of a change in that file.
ChangeKey = tuple[int, int]


class ComparedFile(NamedTuple):
    number: int
    review: FileReview
    analysis: Analysis

    @property
    def alignment(self) -> Alignment:
        return self.analysis.alignment

    @property
    def changes(self) -> Sequence[Change]:
        return self.analysis.diff.changes


class FileSite(NamedTuple):
    file: ComparedFile
    site: Site


class GroupCandidate(NamedTuple):
    """A group, before it has an index."""

    kind: GroupKind
    phrase: Phrase
    changes: Sequence[ChangeKey]
    #: The rows that it explains in the files that are compared by line, with each file's index.
    rows: Sequence[tuple[int, SiteRows]] = ()
    example: Example | None = None
    moves: Sequence[CrossFileMove] = ()
    companions: frozenset[ChangeKey] = frozenset()
    #: For a repeated edit, the sites where it was made.
    places: Sequence[FileSite] = ()


def quoted_list(names: Sequence[str], most: int = 4) -> Phrase:
    parts: list[str | Quote] = []
    for name in names[:most]:
        if parts:
            parts.append(", ")
        parts.append(Quote(name))
    if len(names) > most:
        parts.append(f" and {len(names) - most:,} more")
    return tuple(parts)


def plain_text(phrase: Phrase) -> str:
    return "".join(
        part.mark + part.text + part.mark if isinstance(part, Quote) else part for part in phrase
    )
