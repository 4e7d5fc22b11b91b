"""Which of a lock file's differences its packages' versions explain."""

from importlib import import_module
from typing import Final

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.result import StructuralDiff
from hostlib.lockfiles.reading import LockReading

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


def is_lock_file(path: str) -> bool:
    """Also true for one in a format that is not read."""
    return bool(_format_of(path)) or path.endswith(_OTHER_ENDINGS)


def _format_of(path: str) -> str | None:
    return _FORMATS.get(path.rpartition("/")[2])


def read_lock(alignment: Alignment, diff: StructuralDiff) -> LockReading:
    """Empty for any other file, and for a lock file that cannot be read with certainty."""
    name = _format_of(diff.path_b)
    if name is None or diff.syntax_errors or not diff.changed:
        return LockReading()
    from hostlib.lockfiles.folding import fold  # Most reviews have no lock file.

    return fold(alignment, import_module(f"{__package__}.formats.{name}").FORMAT)
