"""How much there is to read in `--format llm` beside `git diff`, and what finding groups costs."""

import re
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import median
from typing import Final
from unittest.mock import patch

import hostlib
from benches.git import git
from benches.measure import print_table, seconds
from hostlib.review import assembly
from hostlib.review.analysis import file as analysis

_ORDINARY: Final = "Ordinary"
_BUMPS: Final = "Dependency bumps"
#: Mechanical commits are known by their subjects, so many hold other work too.
_MECHANICAL: Final = {
    "Renames": r"^(\S+: )?rename \S+ (to|->) \S+$",
    "Formatter runs": r"\b(run|apply|reformat|format)\b.{0,12}\b(black|prettier|\w*fmt|ruff)\b",
    "Header updates": r"(update|bump).{0,20}(copyright|licen[cs]e) (year|header)s?$",
    _BUMPS: r"\b(bump|update|upgrade)\b.*\b(from|dep\w*|lock\w*)\b",
}
_LOCK_FILE: Final = re.compile(rb"(?m)^\+\+\+ .*(\.lock|-lock\.json|-lock\.yaml|go\.sum)$")
_ORDINARY_COMMITS: Final = 30
_MECHANICAL_COMMITS: Final = 2
_SEARCHED_COMMITS: Final = 6000
# In a smaller commit there is little to fold, and a larger one is a vendored tree.
_MECHANICAL_CHARS: Final = range(3000, 2_000_000)


def run(args: Namespace) -> None:
    sizes = defaultdict(list)
    times = defaultdict(list)
    for repo in (source for source in args.sources if ":" not in source):
        for kind, commit, theirs in _commits(repo, args.skip):
            review = hostlib.review_diff(f"{commit}^!", repo=repo)
            bare = len(git(repo, "diff", "-U0", f"{commit}^", commit).decode(errors="replace"))
            sizes[kind].append((len(hostlib.render_review(review, "llm")), theirs, bare))
            by_git = partial(hostlib.review_diff, f"{commit}^!", repo=repo, jobs=0)
            times[kind].append((*_timed(_in_memory(_files(review))), *_timed(by_git)))
    if sizes:
        print_table(
            "llm / git diff, in characters",
            (
                "Commits",
                "Count",
                "In all",
                "Median",
                "Larger than git",
                "In all, over git diff -U0",
                "Time with / without groups",
                "The same, with git",
            ),
            (_row(kind, sizes[kind], times[kind]) for kind in sizes),
        )
    print_table(
        "A mechanical change to Python files",
        ("Files", "Lines in each", "Seconds", "With / without groups", "Seconds to write llm"),
        (_scaled(*size) for size in ((10, 300), (100, 300), (10, 3000))),
    )


def _commits(repo: str, skip: int) -> Iterator[tuple[str, str, int]]:
    """The newest of each kind, with the size of git's diff."""
    wanted = dict.fromkeys(_MECHANICAL, _MECHANICAL_COMMITS) | {_ORDINARY: _ORDINARY_COMMITS}
    one_parent = ("--min-parents=1", "--max-parents=1")
    log = git(repo, "log", f"-{_SEARCHED_COMMITS}", f"--skip={skip}", *one_parent, "--format=%H %s")
    for line in log.decode(errors="replace").splitlines():
        commit, _, subject = line.partition(" ")
        kinds = (name for name, words in _MECHANICAL.items() if re.search(words, subject, re.I))
        if not wanted[kind := next(kinds, _ORDINARY)]:
            continue
        diff = git(repo, "diff", f"{commit}^", commit)
        size = len(diff.decode(errors="replace"))
        # An ordinary commit has no lock file, which would flatter the figure.
        fits = bool(_LOCK_FILE.search(diff)) == (kind == _BUMPS)
        if fits and size and (kind == _ORDINARY or size in _MECHANICAL_CHARS):
            wanted[kind] -= 1
            yield kind, commit, size


def _files(review: hostlib.Review) -> list[hostlib.FileChange]:
    return [
        hostlib.FileChange(
            file.path,
            file.before if file.old_mode else None,
            file.after if file.new_mode else None,
            file.old_path,
        )
        for file in review.files
    ]


def _in_memory(files: list[hostlib.FileChange]) -> Callable[[], hostlib.Review]:
    """With no worker and no git, whose time hides some of the difference."""
    return partial(hostlib.review_diff, files=files, jobs=0)


def _timed(review: Callable[[], hostlib.Review]) -> tuple[float, float]:
    """Seconds with groups, and without."""
    with_groups = seconds(review, 2)
    with groups_switched_off():
        return with_groups, seconds(review, 2)


@contextmanager
def groups_switched_off() -> Iterator[None]:
    with ExitStack() as stack:
        for module, name, nothing in (
            (analysis, "sites_of", lambda *_, **__: analysis.Sites()),
            (analysis, "label_cosmetic", lambda *_: None),
            (assembly, "with_groups", lambda review, *_: (review, [])),
        ):
            stack.enter_context(patch.object(module, name, nothing))
        yield


def _row(
    kind: str, sizes: list[tuple[int, int, int]], times: list[tuple[float, ...]]
) -> tuple[object, ...]:
    ours, theirs, bare = map(sum, zip(*sizes, strict=True))
    with_groups, without, git_with, git_without = map(sum, zip(*times, strict=True))
    ratios = [own / git_size for own, git_size, _ in sizes]
    larger = sum(ratio > 1 for ratio in ratios)
    costs = with_groups / without, git_with / git_without
    return kind, len(sizes), ours / theirs, median(ratios), larger, ours / bare, *costs


def _scaled(count: int, lines: int) -> tuple[object, ...]:
    """A new year, new quotes, a rename and a migrated call, all at once."""

    def module(number: int, year: int, quote: str, name: str, call: str) -> str:
        functions = (
            f"def check_{number}_{n}(cart):\n    total = {name}(cart, {quote}{n}{quote})\n"
            f"    {call}(total, {n})\n"
            for n in range(lines // 3)
        )
        head = f"def {name}(cart, key):\n    pass\n" if number == 0 else f"from m0 import {name}\n"
        return f"# Copyright {year}\n{head}{''.join(functions)}"

    files = [
        hostlib.FileChange(
            f"m{number}.py",
            module(number, 2025, "'", "price", "assertEquals"),
            module(number, 2026, '"', "cost", "assertEqual"),
        )
        for number in range(count)
    ]
    with_groups, without = _timed(_in_memory(files))
    writing = partial(hostlib.render_review, hostlib.review_diff(files=files), "llm")
    return count, lines, with_groups, with_groups / without, seconds(writing, 2)
