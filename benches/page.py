"""What a review of about 100 files costs a browser: to open it, and to answer a key. Linux only."""

import os
import statistics
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Final

import hostlib
from benches.git import git
from benches.inputs import edited_library
from benches.measure import print_table
from tests.browser import PROGRAMS, Browser, is_installed, running

_FILES: Final = 100
# Each figure is a median of these, since a browser also works at times of its own choosing.
_ROUNDS: Final = 3
# They leave the layout and the viewed marks as they found them.
_KEYS: Final = "jjjjjjnnnnnkpuuvv"
# A browser is at rest once it uses less than a tenth of a core over this time.
_REST_SECONDS: Final = 0.25
_HEADS: Final = (
    "Source",
    "Files",
    "Lines added, removed",
    "Page, MB",
    "Browser",
    "Opening, s",
    "A key, median s",
    "The slowest, s",
)


def run(args: Namespace) -> None:
    print_table("The HTML page, in a browser's CPU time", _HEADS, _rows(args.sources))


def _rows(sources: list[str]) -> Iterator[tuple[object, ...]]:
    for source in [each for each in sources if ":" not in each] or [None]:
        review, lines = _range_of(source) if source else _made_up()
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "review.html")
            page.write_text(hostlib.render_review(review, "html"), "utf-8")
            facts = (
                source or "Python's library",
                len(review.files),
                lines,
                page.stat().st_size / 1e6,
            )
            for name in PROGRAMS:
                yield *facts, name, *(_costs(name, page) if is_installed(name) else ["absent"] * 3)


def _range_of(repository: str) -> tuple[hostlib.Review, str]:
    """The shortest range up to HEAD that changes enough files."""
    for base in git(repository, "rev-list", "--first-parent", "HEAD", check=True).decode().split():
        if git(repository, "diff", "--name-only", base, "HEAD").count(b"\n") >= _FILES:
            break
    rows = [row.split() for row in git(repository, "diff", "--numstat", base, "HEAD").splitlines()]
    added, removed = (sum(int(row[n]) for row in rows if row[n].isdigit()) for n in (0, 1))
    return hostlib.review_diff(base, "HEAD", repo=repository), f"{added:,}, {removed:,}"


def _made_up() -> tuple[hostlib.Review, str]:
    files = [hostlib.FileChange(*pair) for pair in edited_library(_FILES)]
    return hostlib.review_diff(files=files), ""


def _costs(name: str, page: Path) -> tuple[float, float, float]:
    with running(name) as browser:
        browser.resize(1400, 900)
        openings, rounds = [], []
        for _ in range(_ROUNDS):
            browser.open("about:blank")
            openings.append(_cost(browser, partial(browser.open, page.as_uri())))
            rounds.append([_cost(browser, partial(browser.press, key)) for key in _KEYS])
    keys = [statistics.median(each) for each in zip(*rounds, strict=True)]
    return statistics.median(openings), statistics.median(keys), max(keys)


def _cost(browser: Browser, work: Callable[[], object]) -> float:
    """From rest to rest, so with the drawing and the collecting of garbage that follow."""
    start = _seconds_at_rest(browser)
    work()
    return _seconds_at_rest(browser) - start


def _seconds_at_rest(browser: Browser) -> float:
    used = _cpu_seconds(browser.driver_pid)
    while True:
        time.sleep(_REST_SECONDS)
        before, used = used, _cpu_seconds(browser.driver_pid)
        if used - before < _REST_SECONDS / 10:
            return used


def _cpu_seconds(pid: int) -> float:
    """Of a process and all that it started, whether those still run or not."""
    seconds = 0.0
    with suppress(FileNotFoundError, ProcessLookupError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
        for task in Path(f"/proc/{pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                children = (task / "children").read_text().split()
                seconds += sum(_cpu_seconds(int(child)) for child in children)
    return seconds
