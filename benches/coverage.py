"""Every file of some recent commits: has it a profile, has a change a key path, is rule 1 kept?"""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Final

import hostlib
from benches.audit.faults import faults
from benches.cost import line_diff_tokens, response_marks
from benches.git import git
from benches.inputs import Pair
from benches.measure import print_table
from hostlib.syntax.languages import resolve

COMMITS: Final = 30
HEADS: Final = (
    "Project",
    "Text files",
    "With a profile",
    "Changes in settings",
    "With a key path",
    "Untrue",
    "Tokens marked / git's",
    "Most often with no profile",
)


def run(args: Namespace) -> None:
    repositories = [source for source in args.sources if ":" not in source]
    print_table("Recent commits", HEADS, _rows(repositories))


def _rows(repositories: list[str]) -> Iterator[tuple[object, ...]]:
    all_counts, all_lacking = Counter[str](), Counter[str]()
    for repository in repositories:
        counts, lacking = Counter[str](), Counter[str]()
        commits = git(
            repository, "rev-list", "--min-parents=1", "--no-merges", f"-{COMMITS}", "HEAD"
        )
        for commit in commits.decode().split():
            for file in hostlib.review_diff(f"{commit}^!", repo=repository).files:
                if file.kind == "text" and file.structural_diff:
                    _count(file, file.structural_diff, counts, lacking)
        all_counts, all_lacking = all_counts + counts, all_lacking + lacking
        yield _row(repository, counts, lacking)
    yield _row("All", all_counts, all_lacking)


def _count(
    file: hostlib.FileReview,
    diff: hostlib.StructuralDiff,
    counts: Counter[str],
    lacking: Counter[str],
) -> None:
    counts["files"] += 1
    profile = resolve(diff.language) if diff.language else None
    if profile is None or profile.layout == "unknown":
        lacking[Path(file.path).suffix or Path(file.path).name] += 1
    pair, response = Pair(file.path, file.before, file.after), diff.to_dict()
    counts["untrue"] += bool(faults(pair, response))
    # A whole file that is new or gone is one change, and has no place inside itself.
    if file.status in ("added", "deleted") or diff.mode == "line":
        return
    if profile and profile.key_paths and not profile.is_notebook:
        counts["changes"] += len(file.notes)
        counts["placed"] += sum(note.definition is not None for note in file.notes)
    counts["marked"] += response_marks(pair, response).tokens
    counts["git"] += line_diff_tokens(pair)


def _row(name: str, counts: Counter[str], lacking: Counter[str]) -> tuple[object, ...]:
    def share(part: int, whole: int) -> str:
        return f"{part / whole:.1%}" if whole else ""

    return (
        *(name, counts["files"], share(counts["files"] - lacking.total(), counts["files"])),
        *(counts["changes"], share(counts["placed"], counts["changes"]), counts["untrue"]),
        counts["marked"] / (counts["git"] or 1),
        ", ".join(f"{kind} ({count})" for kind, count in lacking.most_common(3)),
    )
