"""`hostlib review` beside git with difftastic as its external diff, on large real commits."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import islice
from statistics import median
from typing import Final

from benches.git import git
from benches.measure import print_table
from benches.peers.commands import DIFFTASTIC, is_installed
from benches.peers.process import hostlib_command, run_measured

_MIN_FILES: Final = 20
_MAX_SECONDS: Final = 300
_THEIRS: Final = "git diff with difftastic"
#: git runs difftastic on one file at a time, and on every file. The second way does the same.
_OURS: Final = {
    "hostlib review": (),
    "hostlib review --jobs=0 --generated": ("--jobs=0", "--generated"),
}


def run(args: Namespace) -> None:
    if not is_installed(DIFFTASTIC):
        return
    commits = [
        (repo, commit, files)
        for repo in args.sources
        if ":" not in repo
        for commit, files in islice(_large_commits(repo), args.commits)
    ]
    timings = [(files, _time_each(repo, commit)) for repo, commit, files in commits]
    times = [seconds for _, seconds in timings if seconds]
    if not times:
        print(f"\nLarge commits are skipped: no source has one of {_MIN_FILES} files or more.")
        return
    total_files = sum(files for files, seconds in timings if seconds)
    print_table(
        f"{len(times)} commits of {_MIN_FILES} files or more, {total_files} files in all",
        ("Command", "Seconds", "Over difftastic", "Median", "Worst"),
        (_row(name, times) for name in (_THEIRS, *_OURS)),
    )


def _large_commits(repo: str) -> Iterator[tuple[str, int]]:
    """Newest first, each with its count of files. A partial clone must have them all."""
    one_parent = ("--min-parents=1", "--max-parents=1")
    log = git(repo, "log", "-3000", *one_parent, "--no-renames", "--name-only", "--format=%x00%H")
    for entry in log.decode(errors="replace").split("\0")[1:]:
        commit, *names = filter(None, entry.splitlines())
        # Reading the files also puts them in the system's cache, for whichever tool runs first.
        if len(names) >= _MIN_FILES and git(repo, "diff", "--shortstat", f"{commit}^", commit):
            yield commit, len(names)


def _time_each(repo: str, commit: str) -> dict[str, float] | None:
    """None if a command fails."""
    sides = (f"{commit}^", commit)
    commands = {
        _THEIRS: ["git", "-C", repo, "-c", "diff.external=difft", "diff", "--ext-diff", *sides]
    } | {
        name: [*hostlib_command(), "review", "-C", repo, *options, *sides]
        for name, options in _OURS.items()
    }
    seconds = {}
    for name, command in commands.items():
        done = run_measured(command, _MAX_SECONDS, keep_output=False)
        if done.status:
            print(f"\n{commit} is left out: {name} ended with status {done.status}.")
            return None
        seconds[name] = done.seconds
    return seconds


def _row(name: str, times: list[dict[str, float]]) -> tuple[object, ...]:
    total, theirs = (sum(seconds[key] for seconds in times) for key in (name, _THEIRS))
    ratios = [seconds[name] / seconds[_THEIRS] for seconds in times]
    return name, total, total / theirs, median(ratios), max(ratios)
