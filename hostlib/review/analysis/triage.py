"""What kind of file an entry is, and how much of a reviewer's attention it needs.

The after side may be a stranger's, so what hides or approves a file must hold for both sides.
"""

from codecs import BOM_UTF8
from typing import Final

from hostlib.diff.options import Options
from hostlib.diff.result import Classification, StructuralDiff
from hostlib.errors import Fallback
from hostlib.lazy import regex
from hostlib.lockfiles import format_of
from hostlib.review.results.review import FileKind, Status
from hostlib.sources.entry import DIRTY, SUBMODULE, SYMLINK, Entry, Version
from hostlib.syntax.choosing import detect
from hostlib.syntax.languages import canonical_name, is_known, resolve
from hostlib.syntax.profile import Profile

_HEADER_BYTES: Final = 600
_GENERATED_HEADER: Final = regex(
    rb"(?m)^\W{1,6}(@generated\b|.{0,60}\b[Gg]enerated\b.{0,120}\bDO NOT EDIT\b)"
)
_EXTENSION: Final = regex(r"(?<=[^/])\.[^./]+\Z")
_GENERATED_SUFFIXES: Final = (".min.js", ".min.css", ".js.map", ".css.map")
_CONTROL_BYTES: Final = bytes(set(range(32)) - set(b"\t\n\f\r"))
# One byte in nine of compressed data is a control character, and far more of most other formats.
_MAX_CONTROL_SHARE: Final = 0.05
# A short text may have this many control characters, even if that is over the share.
_FEW_CONTROL_BYTES: Final = 8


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
    if format_of(entry.path):
        # Many projects mark a lock file as generated or binary to hide its lines. A review folds
        # those lines anyway, so it ignores the mark.
        return "binary" if _holds_binary_data(entry, options) else "text"
    if all(version.is_binary for version in versions) or _holds_binary_data(entry, options):
        return "binary"
    # A new file's name and header are the author's choice, so only git's attributes count.
    if entry.before is None:
        return "generated" if versions[0].is_generated else "text"
    return "generated" if all(map(_is_generated, versions)) else "text"


def _is_generated(version: Version) -> bool:
    if version.is_generated is not None:
        return version.is_generated
    has_header = _GENERATED_HEADER.search(version.data, 0, _HEADER_BYTES)
    return version.path.endswith(_GENERATED_SUFFIXES) or bool(has_header)


def _holds_binary_data(entry: Entry, options: Options) -> bool:
    """True if a file is binary by its content.

    One NUL is enough for git. Here it is not, since code with a NUL in a comment still runs.
    """
    versions = entry.versions
    with_nul = [v for v in versions if b"\0" in v.data and v.side.source(options).has_nul]
    if not with_nul:
        return False
    profiles = filter(None, (_profile_of(version, options) for version in versions))
    if any(profile.layout != "unknown" for profile in profiles):
        # Source code is binary only if it already was, and has not become text since.
        return bool(entry.before) and with_nul == versions and not any(map(_is_text, versions))
    return versions[0] in with_nul or not _is_text(versions[-1])


def _is_text(version: Version) -> bool:
    controls = len(version.data) - len(version.data.translate(None, _CONTROL_BYTES))
    allowed = max(_MAX_CONTROL_SHARE * len(version.data), _FEW_CONTROL_BYTES)
    return controls <= min(allowed, len(version.data) / 4)


def _profile_of(version: Version, options: Options) -> Profile | None:
    """Detect the language of one side, without regard to the other."""
    given = next(filter(is_known, (options.language, version.language)), None)
    # The signs of a language are ASCII, so only UTF-16 has to be decoded.
    data = version.data
    text = version.side.source(options).utf8 if b"\0" in data else data.removeprefix(BOM_UTF8)
    language = canonical_name(given) or detect(version.path, text, options.mappings)
    return resolve(language) if language else None


def language_mismatch(entry: Entry, options: Options) -> Fallback | None:
    """The reason for a line diff, if a new name or shebang changed the file's language."""
    if entry.is_one_path or not (entry.before and entry.after):
        return None
    profiles = (_profile_of(version, options) for version in entry.versions)
    old, new = (profile.reported_as if profile else "text" for profile in profiles)
    if old == new:
        return None
    return Fallback("language_mismatch", f"{old} and {new}; pass `language` to choose")


def classify(entry: Entry, diff: StructuralDiff | None) -> Classification:
    """Classify a file by its diff, unless its mode, its name or its source forbids approval."""
    before, after = entry.before, entry.after
    if not before or not after or before.mode != after.mode or before.problem or after.problem:
        return "changed"
    if before.unverified_reason or after.unverified_reason or entry.sides:
        return "changed"
    if status_of(entry) == "renamed":
        # An extension says how a file is run, even within one language: `.mjs` is a module.
        extensions = {tuple(_EXTENSION.findall(version.path)) for version in entry.versions}
        if len(extensions) > 1 or (diff and diff.fallback_code == "language_mismatch"):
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
        name = version.data.strip().rpartition(b" ")[2]
        commit = "commit " + name.removesuffix(DIRTY).decode(errors="replace")
        return commit + " with uncommitted edits" if name.endswith(DIRTY) else commit
    if version.mode == SYMLINK:
        return "link to " + version.data.decode(errors="backslashreplace")
    return f"{len(version.data):,} bytes"
