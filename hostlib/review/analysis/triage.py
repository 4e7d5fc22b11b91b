"""What kind of file an entry is, and how much of a reviewer's attention it needs."""

import re
from typing import Final

from hostlib.diff.options import Options
from hostlib.diff.result import Classification, StructuralDiff
from hostlib.review.results.review import FileKind, Status
from hostlib.sources.entry import SUBMODULE, SYMLINK, Entry, Version

_HEADER_BYTES: Final = 600
_GENERATED_HEADER: Final = re.compile(
    rb"(?m)^\W{1,6}(@generated\b|.{0,60}\b[Gg]enerated\b.{0,120}\bDO NOT EDIT\b)"
)
_GENERATED_SUFFIXES: Final = (".min.js", ".min.css", ".js.map", ".css.map")


def status_of(entry: Entry) -> Status:
    if entry.is_unmerged:
        return "unmerged"
    if entry.before is None or entry.after is None:
        return "deleted" if entry.before else "added"
    return "modified" if entry.is_one_path or entry.before.path == entry.after.path else "renamed"


def kind_of(entry: Entry, options: Options) -> FileKind:
    versions = entry.versions
    modes = {version.mode for version in versions}
    if any(version.problem for version in versions):
        return "unreadable"
    if SUBMODULE in modes or SYMLINK in modes:
        return "submodule" if SUBMODULE in modes else "symlink"
    if entry.is_binary or any(
        b"\0" in each.data and each.side.source(options).is_binary for each in versions
    ):
        return "binary"
    # Both sides must say so, or adding the header would hide an edit.
    is_generated = (
        all(map(_says_generated, versions)) if entry.is_generated is None else entry.is_generated
    )
    return "generated" if is_generated else "text"


def _says_generated(version: Version) -> bool:
    return version.path.endswith(_GENERATED_SUFFIXES) or bool(
        _GENERATED_HEADER.search(version.data, 0, _HEADER_BYTES)
    )


def classify(entry: Entry, diff: StructuralDiff | None) -> Classification:
    before, after = entry.before, entry.after
    if not before or not after or before.mode != after.mode or before.problem or after.problem:
        return "changed"
    if before.data == after.data:
        return "unchanged"
    return diff.classification if diff else "changed"


def remark_on(entry: Entry, kind: FileKind) -> str | None:
    if entry.is_unmerged:
        return "it has unresolved conflicts"
    if kind == "unreadable":
        return next(version.problem for version in entry.versions if version.problem)
    if kind == "text":
        return None
    return " -> ".join(_summary(version) for version in entry.versions)


def _summary(version: Version) -> str:
    if version.mode == SUBMODULE:
        return "commit " + version.data.decode(errors="replace").split()[-1]
    if version.mode == SYMLINK:
        return "link to " + version.data.decode(errors="backslashreplace")
    return f"{len(version.data):,} bytes"
