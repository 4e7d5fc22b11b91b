"""Which files are lock files, and the reader of each."""

from importlib import import_module
from typing import Final

from hostlib.diff.align.lines import LineAlignment
from hostlib.errors import InternalError
from hostlib.lockfiles.results import LockReading, LockWarning, UnreadableError
from hostlib.syntax.source import Source

#: By a file's name, the module of `formats` that reads it.
_FORMATS: Final = {
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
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
    """Whether a path names a lock file, even one whose format hostlib does not read."""
    return bool(format_of(path)) or path.endswith(_OTHER_ENDINGS)


def format_of(path: str) -> str | None:
    """The name of the module in `formats/` that reads a path, or None if there is none."""
    return _FORMATS.get(path.rpartition("/")[2])


def read_lock(format_name: str, before: Source, after: Source) -> LockReading:
    """Compare two versions of a lock file. An unreadable one gets a line diff and a warning."""
    from hostlib.lockfiles.judging import judge  # Most reviews have no lock file.

    try:
        return judge(import_module(f"{__package__}.formats.{format_name}").FORMAT, before, after)
    except UnreadableError as error:
        warning = not_checked(str(error), error.line)
    except Exception as error:  # A bug of ours must not cost the review of the other files.
        warning = not_checked(InternalError.of(error).cause)
    # A file that is deleted installs nothing, whatever it held.
    return LockReading(LineAlignment(before, after), {}, [warning] if after.exists else [])


def not_checked(reason: str, line: int = 1) -> LockWarning:
    return LockWarning(text=f"its packages were not checked: {reason}", line=line, packages=())
