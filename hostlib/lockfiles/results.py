"""The result of reading a lock file, and the merging and ranking of its warnings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Final

from hostlib.diff.align.lines import LineAlignment
from hostlib.records import NamedTuple, record

# If more packages than this have the same problem, they share one warning that names a few.
_MAX_SEPARATE: Final = 3
_MAX_NAMED: Final = 8
_MAX_QUOTED_CHARS: Final = 160


@record
class LockWarning:
    """Something in a lock file that no new version explains."""

    #: The warning, on one line. It quotes the file, so treat it as untrusted text.
    text: str
    #: The line that the warning is about, counted from 1, on the after side.
    line: int
    #: Every package concerned, as "name version". The text may name only the first few.
    packages: tuple[str, ...]


class LockReading(NamedTuple):
    alignment: LineAlignment
    #: By a summary such as `serde: 1.0.1 → 1.0.2`, the rows that it explains on each side.
    summaries: Mapping[str, tuple[list[int], list[int]]]
    warnings: list[LockWarning]


class UnreadableError(ValueError):
    """The text is not as a package manager writes it."""

    def __init__(self, reason: str = "is not as its tool writes it", line: int = 0) -> None:
        super().__init__(reason)
        self.line = line


class ProblemKind(Enum):
    """The kinds of problem, the gravest first. Each value is the wording of its warning."""

    OTHER_CHECKSUM = "has another checksum under the same version"
    OTHER_SOURCE = "has another source under the same version"
    NEW_SOURCE = "comes from a new source"
    DUPLICATE = "is locked twice"
    UNLOCKED = "is no longer locked, though this still requires it"
    DISAGREEMENT = "has checksums or revisions that disagree"
    LOST_CHECKSUM = "has lost a checksum"
    WEAKER_CHECKSUM = "has a weaker checksum"
    UNBUILT = "has no prebuilt file any more, so its build script runs when it is installed"
    NEW_COMMIT = "has another commit under the same version"
    NEW_FILE = "has a new file under the same version"


class PackageProblem(NamedTuple):
    """One problem with one package, before it is merged into a warning."""

    kind: ProblemKind
    package: str
    row: int
    #: A URL or a file to quote.
    evidence: str = ""
    #: Packages with a new source share a warning only if it is the same source.
    source: str = ""


def warnings_for(problems: Iterable[PackageProblem]) -> list[LockWarning]:
    """Merge and rank problems as warnings.

    The first warning of each kind comes before the second of any, so that no kind is crowded out.
    """
    alike: dict[tuple[ProblemKind, str], dict[str, PackageProblem]] = defaultdict(dict)
    for problem in problems:
        alike[problem.kind, problem.source].setdefault(problem.package, problem)
    turns, gravity = Counter[ProblemKind](), list(ProblemKind).index
    ranked = []
    # One package from a source of its own is more suspect than hundreds from a new mirror.
    for (kind, _), by_package in sorted(alike.items(), key=lambda item: len(item[1])):
        own = list(by_package.values())
        for group in [own] if len(own) > _MAX_SEPARATE else [[problem] for problem in own]:
            turns[kind] += 1
            ranked.append(((turns[kind], gravity(kind)), _warning(group)))
    return [warning for _, warning in sorted(ranked, key=lambda item: item[0])]


def _warning(problems: list[PackageProblem]) -> LockWarning:
    first, packages = problems[0], [clipped(problem.package) for problem in problems]
    text = f"{packages[0]} {first.kind.value}"
    if first.evidence:
        text += f": {clipped(first.evidence)}"
    if others := packages[1:_MAX_NAMED]:
        more = f" and {len(packages) - _MAX_NAMED:,} more" if packages[_MAX_NAMED:] else ""
        text += f" (likewise {', '.join(others)}{more})"
    return LockWarning(text=text, line=first.row + 1, packages=tuple(packages))


def clipped(text: str) -> str:
    """Cut the middle out of a long text: a URL starts with its host, and ends with its file."""
    half = _MAX_QUOTED_CHARS // 2
    return text if len(text) <= _MAX_QUOTED_CHARS else f"{text[:half]}…{text[-half:]}"
