"""The paths that differ between two directories."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from hostlib.files import path_label
from hostlib.records import NamedTuple
from hostlib.sources.after_side import Files
from hostlib.sources.entry import SYMLINK, Entry, Version, read_version
from hostlib.sources.patterns import ExclusionReason, PathPatterns

_NOT_CONTENT: Final = frozenset({".git", ".jj", ".hg"})
_TOP: Final = "./"
# Excluded and ignored files are read only to count those that differ, and only this many bytes of
# them. The rest count as differing, so a large `node_modules` costs little and is never approved
# unread.
_MAX_COUNTING_BYTES: Final = 32 << 20
# Opening a file costs about as much time as reading this many bytes.
_OPENING_BYTES: Final = 8 << 10

#: Each `.gitignore` above a path, innermost first, with the length of its folder's prefix.
_IgnoreFiles = tuple[tuple[int, PathPatterns], ...]


class _WalkedPath(NamedTuple):
    path: str
    #: Why the path is left out of the review, or None if it is compared.
    reason: ExclusionReason | None
    #: For a folder, why it cannot be listed.
    problem: str | None = None


def from_directories(
    before: str, after: str, exclude: PathPatterns, *, skip_ignored: bool
) -> tuple[list[Entry], Counter[ExclusionReason], Files]:
    """Return the changed paths, counts of those left out, and all the files of the after side.

    A path is left out only if every side that has it excludes or ignores it.
    """
    olds, news = (dict(_walk(root, exclude, skip_ignored)) for root in (before, after))
    searched = {name: found.path for name, found in news.items() if found.reason != "ignored"}
    after_side = Files(searched, lambda name: _version(searched[name], name), is_whole=True)
    unlisted = _take_unlisted_folders(olds, news)
    left_out: Counter[ExclusionReason] = Counter()
    budget = _MAX_COUNTING_BYTES
    for name in sorted(olds.keys() | news.keys()):
        found = [side[name] for side in (olds, news) if name in side]
        if not (found[0].reason and found[-1].reason):
            continue
        old, new = olds.pop(name, None), news.pop(name, None)
        if old and new and (cost := _cost_to_compare(old.path, new.path)) <= budget:
            budget -= cost
            if _modified(name, old.path, new.path) is None:
                continue
        left_out[found[-1].reason] += 1
    return _entries(olds, news) + unlisted, left_out, after_side


def _take_unlisted_folders(
    olds: dict[str, _WalkedPath], news: dict[str, _WalkedPath]
) -> list[Entry]:
    """Return an entry for each unreadable folder, and remove its paths from `olds` and `news`.

    Nobody can tell whether the files in such a folder were deleted, added or left the same.
    """
    problems = {
        name: found.problem
        for side in (olds, news)
        for name, found in side.items()
        if found.problem and not found.reason
    }
    inside = tuple("" if name == _TOP else name for name in problems)
    for side in (olds, news):
        for name in [name for name in side if name.startswith(inside)]:
            del side[name]
    folders = (Version(name, b"", problem=problem) for name, problem in problems.items())
    return [Entry(folder, folder) for folder in folders]


def _cost_to_compare(old: str, new: str) -> int:
    """Return the cost in bytes, or more than any budget if the sizes show that the files differ."""
    try:
        size = os.lstat(old).st_size
        if size == os.lstat(new).st_size:
            return size + _OPENING_BYTES
    except OSError:
        pass
    return _MAX_COUNTING_BYTES + 1


def _version(path: str, label: str) -> Version:
    steps = os.fsencode(path).split(os.sep.encode())[-1 - label.count("/") :]
    return read_version(path, label)._replace(raw_path=b"/".join(steps))


def _modified(name: str, old: str, new: str) -> Entry | None:
    before, after = _version(old, name), _version(new, name)
    return Entry(before, after) if before != after or after.problem else None


def _entries(olds: dict[str, _WalkedPath], news: dict[str, _WalkedPath]) -> list[Entry]:
    """Pair the files by path. A deleted file and an added one with equal bytes make a rename."""
    entries = []
    gone: dict[bytes, list[Version]] = {}
    for name in sorted(olds.keys() - news.keys()):
        old = _version(olds[name].path, name)
        gone.setdefault(old.data, []).append(old)
    for name in sorted(news):
        if name not in olds:
            new = _version(news[name].path, name)
            same_content = gone.get(new.data) if new.data else None
            entries.append(Entry(same_content.pop(0) if same_content else None, new))
        elif entry := _modified(name, olds[name].path, news[name].path):
            entries.append(entry)
    return entries + [Entry(old, None) for same_content in gone.values() for old in same_content]


def _walk(
    root: str, exclude: PathPatterns, skip_ignored: bool
) -> Iterator[tuple[str, _WalkedPath]]:
    """Yield the label and place of each file, each link, and each folder that cannot be listed."""
    pending: list[tuple[str, _WalkedPath, _IgnoreFiles]] = [("", _WalkedPath(root, None), ())]
    while pending:
        prefix, folder, ignore_files = pending.pop()
        try:
            with os.scandir(folder.path) as listing:
                items = {item.name: item for item in listing if item.name not in _NOT_CONTENT}
        except OSError as error:
            yield path_label(prefix or _TOP), folder._replace(problem=error.strerror)
            continue
        if skip_ignored and not folder.reason and ".gitignore" in items:
            own = _patterns_in(_follow_difftool_link(items[".gitignore"], prefix + ".gitignore"))
            ignore_files = ((len(prefix), own), *ignore_files)
        for name, item in items.items():
            relative, is_folder = prefix + name, item.is_dir(follow_symlinks=False)
            reason = folder.reason or _why_left_out(relative, is_folder, exclude, ignore_files)
            found = _WalkedPath(_follow_difftool_link(item, relative), reason)
            if is_folder:
                pending.append((relative + "/", found, ignore_files))
            else:
                yield path_label(relative), found


def _why_left_out(
    path: str, is_folder: bool, exclude: PathPatterns, files: _IgnoreFiles
) -> ExclusionReason | None:
    if exclude.last_match(path, is_folder=is_folder):
        return "excluded"
    for prefix_length, patterns in files:
        is_ignored = patterns.last_match(path[prefix_length:], is_folder=is_folder)
        if is_ignored is not None:
            return "ignored" if is_ignored else None
    return None


def _patterns_in(path: str) -> PathPatterns:
    """Read a `.gitignore`. As in git, one that is a link or is unreadable has no patterns."""
    file = read_version(path, "")
    data = b"" if file.mode == SYMLINK else file.data
    return PathPatterns.of_file(data.decode("utf-8-sig", errors="surrogateescape"))


def _follow_difftool_link(item: os.DirEntry[str], relative: str) -> str:
    """Return the item's path, or the work tree's file if the item is git's link to that.

    `git difftool -d` puts an absolute link in place of each file that is in the work tree.
    """
    if item.is_symlink() and os.environ.get("GIT_DIFFTOOL_DIRDIFF"):
        target = Path(item.path).readlink()
        if target.is_absolute() and target.as_posix().endswith("/" + relative):
            return str(target)
    return item.path
