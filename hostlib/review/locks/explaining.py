"""Which of a lock file's differences its packages' versions explain."""

from collections.abc import Sequence
from importlib import import_module
from typing import Final, NamedTuple

from hostlib.diff.result import StructuralDiff
from hostlib.syntax.source import Source

#: By a file's name, the module of `formats` that reads it.
_FORMATS: Final = {
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "Cargo.lock": "cargo",
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "go.sum": "go",
    "go.work.sum": "go",
    "Gemfile.lock": "bundler",
    "gems.locked": "bundler",
    "composer.lock": "composer",
}
_OTHER_ENDINGS: Final = (".lock", ".lock.json", ".lock.hcl", ".lockfile", "Package.resolved")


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


def is_lock_file(path: str) -> bool:
    """Also true for one in a format that is not read."""
    return bool(_format_of(path)) or path.endswith(_OTHER_ENDINGS)


def _format_of(path: str) -> str | None:
    return _FORMATS.get(path.rpartition("/")[2])


def read_lock(before: Source, after: Source, diff: StructuralDiff) -> LockReading:
    """Empty for any other file, and for a lock file that cannot be read with certainty."""
    name = _format_of(diff.path_b)
    if name is None or diff.syntax_errors or not diff.changed:
        return LockReading()
    from hostlib.review.locks.folding import fold  # Most reviews have no lock file.

    return fold(before, after, diff, import_module(f"{__package__}.formats.{name}").FORMAT)
