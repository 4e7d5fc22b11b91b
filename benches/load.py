"""Each feature and each format of a review, at one and at ten times a usual size."""

import tempfile
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import hostlib
from benches.changes import CHANGES
from benches.measure import GROWTH_HEADS, growth, print_table
from hostlib.render.stat import stat_lines
from hostlib.render.terminal import Style
from tests.repository import Repo

Work = Callable[[], object]

_USUAL_LINES = 1000
_USUAL_FILES = 50
# With no time limit, so that no line diff hides how the time grows.
_review = partial(hostlib.review_diff, jobs=0, max_seconds=0)


def _rendered(format: str, **options: object) -> Callable[[hostlib.Review], object]:
    return partial(hostlib.render_review, format=format, **options)


def _anchor_each_change(review: hostlib.Review) -> object:
    anchors = hostlib.Anchors(review)
    spans = (change.after for file in review.files for change in file.structural_diff.changes)
    return [anchors.find(span.path, span.start_row + 1) for span in spans if span]


_OUTPUTS: dict[str, Callable[[hostlib.Review], object]] = {
    "`json`": hostlib.Review.to_dict,
    "`terminal`": _rendered("terminal"),
    "`terminal --expand`": _rendered("terminal", expand=True),
    "`--stat`": lambda review: list(stat_lines(review, Style())),
    "`html`": _rendered("html"),
    "`markdown`": _rendered("markdown"),
    "`llm`": _rendered("llm"),
    "`llm --max-chars 40000`": _rendered("llm", max_chars=40_000),
    "`github`": _rendered("github"),
    "`github --all-comments`": _rendered("github", all_comments=True),
    "`rdjsonl`": _rendered("rdjsonl"),
    "An anchor for each change": _anchor_each_change,
    "`signature_changes`": partial(hostlib.signature_changes, jobs=0),
}


def _reviewing(change: str, lines: int) -> Work:
    files = CHANGES[change](lines)
    return lambda: hostlib.render_review(_review(files=files), "terminal")


def _output(name: str, lines: int) -> Work:
    """Of one review that has every kind of change, each with a tenth of the lines."""
    files = [
        replace(file, path=f"{number}/{file.path}")
        for number, make in enumerate(CHANGES.values())
        for file in make(lines // 10)
    ]
    return partial(_OUTPUTS[name], _review(files=files))


def _reverting(lines: int) -> Work:
    [file] = CHANGES["Moved and edited functions"](lines)
    diff = hostlib.diff_text(file.before, file.after, language="python")
    return partial(hostlib.revert_changes, file.before, file.after, diff, diff.changes[::2])


def _merged(folder: Path, count: int) -> Repo:
    """`topic` has merged `main`, and settled by hand a conflict in each file."""

    def files(value: str) -> dict[str, str]:
        return {f"src/m{n}.py": f"def f{n}():\n    return {value}\n" for n in range(count)}

    repo = Repo(Path(tempfile.mkdtemp(dir=folder), "repo"))
    repo.commit(files("first"))
    repo.git("branch", "topic")
    repo.commit(files("theirs"))
    repo.git("switch", "topic")
    repo.commit(files("ours"))
    repo.git("merge", "main", check=False)
    repo.commit(files("ours + theirs"))
    return repo


def _from_git(folder: Path, options: dict[str, object], count: int) -> Work:
    return partial(_review, "main...topic", repo=_merged(folder, count).path, **options)


def run(_args: Namespace) -> None:
    print_table(
        f"A review of {_USUAL_LINES:,} lines, drawn for a terminal",
        ("Change", *GROWTH_HEADS),
        ((name, *growth(partial(_reviewing, name), _USUAL_LINES)) for name in CHANGES),
    )
    print_table(
        "What is made from a finished review",
        ("Output", *GROWTH_HEADS),
        ((name, *growth(partial(_output, name), _USUAL_LINES)) for name in _OUTPUTS),
    )
    with tempfile.TemporaryDirectory() as folder:
        in_git, files = partial(partial, _from_git, Path(folder)), _USUAL_FILES
        others = (
            (f"Reverting half of the changes in {_USUAL_LINES:,} lines", _reverting, _USUAL_LINES),
            (f"A review of {files} files from git", in_git({}), files),
            ("The same with `--exclude`", in_git({"exclude": ["m1*.py"]}), files),
            ("With `--since`, and a conflict in each", in_git({"since": "topic^"}), files),
        )
        rows = ((name, *growth(case, size)) for name, case, size in others)
        print_table("Reverting, and git", ("Case", *GROWTH_HEADS), rows)
