"""What a person waits for: a whole command's CPU time, with that of git and of its workers."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Final

from benches.git import git
from benches.inputs import CODE, Pair, edited_library, on_disk, real_pairs
from benches.measure import print_table
from benches.peers.commands import DIFFTASTIC, is_installed
from benches.peers.process import hostlib_command, run_measured

Command = Sequence[str | Path]

_BARE: Final = (sys.executable, "-c", "pass")
_IN_COLOUR: Final = ("--color", "always", "--width", "160")
_FILE_BYTES: Final = range(30_000, 40_000)
_LARGE_FILES: Final = range(40, 75)
_LARGE_DIFF_BYTES: Final = range(150_000, 320_000)
_ORDINARY_COMMITS: Final = 8
_LOCK_FILE: Final = re.compile(r"(\.lock|-lock\.json|-lock\.yaml|go\.sum)$")
_REPEATS: Final = 5
_MAX_SECONDS: Final = 300


def run(args: Namespace) -> None:
    repos = [source for source in args.sources if ":" not in source]
    edits = [real_pairs([source], args.limit) for source in args.sources] or [edited_library(200)]
    files = [pair for pairs in edits for pair in islice(filter(_is_of_usual_size, pairs), 1)]
    of_five = _commits(repos, 1, lambda names, _size: len(names) == 5)
    large = _commits(
        repos, 2, lambda names, size: len(names) in _LARGE_FILES and size() in _LARGE_DIFF_BYTES
    )
    cases = {
        "One file of 30 to 40 KB, in colour": [_time_diff(pair, *_IN_COLOUR) for pair in files],
        "The same as JSON": [_time_diff(pair, "--format", "json") for pair in files],
        "A commit of five files, in colour": [_time(_show(*each), _BARE) for each in of_five],
        "40 to 74 files and 150 to 320 KB of diff": [_time(_show(*each), _BARE) for each in large],
    }
    print_table(
        "CPU time over that of `python -c pass`",
        ("Command", "Inputs", "Median ms", "Median ratio", "Least", "Most"),
        (_row(name, times) for name, times in cases.items() if times),
    )
    if repos and is_installed(DIFFTASTIC):
        _beside_difftastic(repos)


def _beside_difftastic(repos: list[str]) -> None:
    theirs = ("-c", "diff.external=difft --color always --width 160", "show", "--ext-diff")
    times = [
        _time(_show(repo, commit), ("git", "-C", repo, *theirs, commit), repeats=3)
        for repo, commit in _commits(repos, _ORDINARY_COMMITS, lambda _names, _size: True)
    ]
    own, other = map(sum, zip(*times, strict=True))
    print_table(
        "Ordinary commits: `hostlib show` beside git with difftastic, in CPU time",
        ("Commits", "Seconds", "Theirs", "Ratio", "Median ratio", "Faster on"),
        [
            (
                *(len(times), own, other, own / other),
                median(ours / theirs for ours, theirs in times),
                sum(ours < theirs for ours, theirs in times),
            )
        ],
    )


def _is_of_usual_size(pair: Pair) -> bool:
    return len(pair.after) in _FILE_BYTES


def _commits(
    repos: list[str], count: int, is_wanted: Callable[[list[str], Callable[[], int]], bool]
) -> Iterator[tuple[str, str]]:
    """The newest of each repository that edit code and no lock file, and are wanted."""

    def fitting(repo: str) -> Iterator[tuple[str, str]]:
        options = ("--min-parents=1", "--max-parents=1", "--name-only", "--format=%x00%H")
        log = git(repo, "log", "-6000", "--no-renames", *options).decode(errors="replace")
        for entry in log.split("\0")[1:]:
            commit, *names = filter(None, entry.splitlines())
            has_code = any(Path(name).suffix in CODE for name in names)
            is_ordinary = has_code and not any(map(_LOCK_FILE.search, names))
            is_fit = is_ordinary and is_wanted(names, lambda at=commit: len(git(repo, "show", at)))
            # A clone may lack some of a commit's files.
            if is_fit and git(repo, "diff", "--shortstat", f"{commit}^", commit):
                yield repo, commit

    return (found for repo in repos for found in islice(fitting(repo), count))


def _show(repo: str, commit: str) -> Command:
    return *hostlib_command(), "show", "-C", repo, *_IN_COLOUR, commit


def _time_diff(pair: Pair, *options: str) -> tuple[float, float]:
    with on_disk(pair) as paths:
        return _time((*hostlib_command(), "diff", *options, *paths), _BARE)


def _time(command: Command, reference: Command, repeats: int = _REPEATS) -> tuple[float, float]:
    """The median of each. They run in turn, so that a change in the machine's pace hits both."""
    runs = [(_cpu_seconds(command), _cpu_seconds(reference)) for _ in range(repeats)]
    own, other = map(median, zip(*runs, strict=True))
    return own, other


def _cpu_seconds(command: Command) -> float:
    done = run_measured(command, _MAX_SECONDS, keep_output=False)
    if done.status:
        sys.exit(f"{command} ended with status {done.status}: {done.stderr.decode()}")
    return done.cpu_seconds


def _row(name: str, times: list[tuple[float, float]]) -> tuple[object, ...]:
    ratios = [own / bare for own, bare in times]
    milliseconds = round(1000 * median(own for own, _ in times))
    return name, len(times), milliseconds, *(f"{of(ratios):.1f}" for of in (median, min, max))
