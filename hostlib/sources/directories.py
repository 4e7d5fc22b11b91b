"""The paths that differ between two directories."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Final

from hostlib.files import path_label
from hostlib.records import NamedTuple
from hostlib.sources.after_side import Files
from hostlib.sources.entry import SYMLINK, Entry, Version, read_version
from hostlib.sources.patterns import Patterns, Reason

_NOT_CONTENT: Final = frozenset({".git", ".jj", ".hg"})
_TOP: Final = "./"
# Files that are left out are read only to count those that differ, and only this much of them.
# The rest count as differing, so a large `node_modules` costs little and is never approved unread.
_MAX_COUNTING_BYTES: Final = 32 << 20
# To open a small file costs about as much as to read this.
_OPENING_BYTES: Final = 8 << 10

#: Each `.gitignore` above a path, innermost first, with its folder's place in the path.
_IgnoreFiles = tuple[tuple[int, Patterns], ...]


class _Found(NamedTuple):
    path: str
    #: Why it is left out.
    reason: Reason | None
    #: For a folder, why it cannot be listed.
    problem: str | None = None


def from_directories(
    before: str, after: str, exclude: Patterns, *, skip_ignored: bool
) -> tuple[list[Entry], Counter[Reason], Files]:
    """The entries, how many more were left out, and all the files of the after side.

    A path that one side keeps is compared.
    """
    olds, news = (dict(_walk(root, exclude, skip_ignored)) for root in (before, after))
    readers = {n: partial(_version, f.path, n) for n, f in news.items() if f.reason != "ignored"}
    unlisted = _take_unlisted_folders(olds, news)
    left_out: Counter[Reason] = Counter()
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
    return _entries(olds, news) + unlisted, left_out, Files(readers, is_whole=True)


def _take_unlisted_folders(olds: dict[str, _Found], news: dict[str, _Found]) -> list[Entry]:
    """An entry for each folder that cannot be read, in the place of what the other side has in it.

    Nobody can tell whether those files are gone, new or the same.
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
    """Past any budget if the sizes already differ."""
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


def _entries(olds: dict[str, _Found], news: dict[str, _Found]) -> list[Entry]:
    """A file that left one path and is whole at another was renamed."""
    entries = []
    gone: dict[bytes, list[Version]] = {}
    for name in sorted(olds.keys() - news.keys()):
        old = _version(olds[name].path, name)
        gone.setdefault(old.data, []).append(old)
    for name in sorted(news):
        if name not in olds:
            new = _version(news[name].path, name)
            twins = gone.get(new.data) if new.data else None
            entries.append(Entry(twins.pop(0) if twins else None, new))
        elif entry := _modified(name, olds[name].path, news[name].path):
            entries.append(entry)
    return entries + [Entry(old, None) for twins in gone.values() for old in twins]


def _walk(root: str, exclude: Patterns, skip_ignored: bool) -> Iterator[tuple[str, _Found]]:
    """Each file and link by its label, and each folder that cannot be listed."""
    pending: list[tuple[str, _Found, _IgnoreFiles]] = [("", _Found(root, None), ())]
    while pending:
        prefix, folder, ignore_files = pending.pop()
        try:
            with os.scandir(folder.path) as listing:
                items = {item.name: item for item in listing if item.name not in _NOT_CONTENT}
        except OSError as error:
            yield path_label(prefix or _TOP), folder._replace(problem=error.strerror)
            continue
        if skip_ignored and not folder.reason and ".gitignore" in items:
            own = _patterns_in(_behind_stand_in(items[".gitignore"], prefix + ".gitignore"))
            ignore_files = ((len(prefix), own), *ignore_files)
        for name, item in items.items():
            relative, is_folder = prefix + name, item.is_dir(follow_symlinks=False)
            reason = folder.reason or _reason(relative, is_folder, exclude, ignore_files)
            found = _Found(_behind_stand_in(item, relative), reason)
            if is_folder:
                pending.append((relative + "/", found, ignore_files))
            else:
                yield path_label(relative), found


def _reason(path: str, is_folder: bool, exclude: Patterns, files: _IgnoreFiles) -> Reason | None:
    if exclude.verdict(path, is_folder=is_folder):
        return "excluded"
    verdicts = (patterns.verdict(path[start:], is_folder=is_folder) for start, patterns in files)
    return "ignored" if next((each for each in verdicts if each is not None), False) else None


def _patterns_in(path: str) -> Patterns:
    """As in git, a link is not followed. What cannot be read ignores nothing."""
    file = read_version(path, "")
    data = b"" if file.mode == SYMLINK else file.data
    return Patterns.of_file(data.decode("utf-8-sig", errors="surrogateescape"))


def _behind_stand_in(item: os.DirEntry[str], relative: str) -> str:
    """`git difftool -d` stands in for a work tree's file with an absolute link to it."""
    if item.is_symlink() and os.environ.get("GIT_DIFFTOOL_DIRDIFF"):
        target = Path(item.path).readlink()
        if target.is_absolute() and target.as_posix().endswith("/" + relative):
            return str(target)
    return item.path
