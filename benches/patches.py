"""Patches of real commits: reading git's, writing our own, and splitting each commit by kind."""

import os
import subprocess
from argparse import Namespace
from collections import Counter, defaultdict
from tempfile import TemporaryDirectory
from typing import Final

import hostlib
from benches.git import git
from benches.measure import print_table
from hostlib.review.results.ignoring import ignoring

# A larger commit is a vendored tree or a generated file.
_MAX_PATCH_BYTES: Final = 100_000
_WHOLE: Final = ("Commits", "Our patch gives the commit", "git's patch gives the same review")
_PARTS: Final = ("Parts", "Refused", "Apply and parse", "Hold only the kind", "The rest completes")


def run(args: Namespace) -> None:
    whole, parts = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for repo in (source for source in args.sources if ":" not in source):
        one_parent = ("--min-parents=1", "--max-parents=1")
        for commit in git(repo, "rev-list", f"-{args.limit}", *one_parent, "HEAD").decode().split():
            review = hostlib.review_diff(f"{commit}^!", repo=repo, jobs=0)
            is_read = all(file.kind != "unreadable" for file in review.files)
            if is_read and len(review.git_patch()) <= _MAX_PATCH_BYTES:
                whole.update(_whole(repo, review))
                for kind in _kinds(review):
                    parts[kind].update(_part(repo, review, kind))
    if whole:
        print_table("Whole patches", _WHOLE, [[whole[head] for head in _WHOLE]])
        rows = ([kind, *(parts[kind][head] for head in _PARTS)] for kind in sorted(parts))
        print_table("--only KIND --format patch", ("Kind", *_PARTS), rows)


def _whole(repo: str, review: hostlib.Review) -> list[str]:
    again = hostlib.review_diff(review.base, repo=repo, from_patch=review.git_patch(), jobs=0)
    is_same = again.to_dict() == {**review.to_dict(), "head": None}
    held = True, _completes(repo, review), is_same
    return [head for head, holds in zip(_WHOLE, held, strict=True) if holds]


def _kinds(review: hostlib.Review) -> set[str]:
    aspects = {note.aspect for file in review.files for note in file.notes if note.aspect}
    return {"formatting", *aspects, *(group.kind for group in review.groups)}


def _part(repo: str, review: hostlib.Review, kind: str) -> list[str]:
    try:
        tree = _applied(repo, ignoring(review, [], [kind]))
    except hostlib.HostlibError:
        return ["Parts", "Refused"]
    part = hostlib.review_diff(review.base, tree, repo=repo, ignore=[kind], jobs=0)
    if not part.files:
        return []
    broken = (
        {file.path for file in each.files if any(error.introduced for error in file.syntax_errors)}
        for each in (part, review)
    )
    notes = (note for file in part.files for note in file.notes)
    held = (
        True,
        False,
        next(broken) <= next(broken),
        not any(part.keeps(note.group, note.aspect) for note in notes),
        _completes(repo, hostlib.review_diff(tree, review.head, repo=repo, jobs=0)),
    )
    return [head for head, holds in zip(_PARTS, held, strict=True) if holds]


def _completes(repo: str, review: hostlib.Review) -> bool:
    wanted = git(repo, "rev-parse", f"{review.head}^{{tree}}").decode().strip()
    return _applied(repo, review) == wanted


def _applied(repo: str, review: hostlib.Review) -> str:
    """The tree that a review's patch makes of its base. It is left in the repository."""
    patch = hostlib.render_review(review, "patch").encode(errors="surrogateescape")
    with TemporaryDirectory() as folder:
        env = {**os.environ, "GIT_INDEX_FILE": os.path.join(folder, "index")}
        for command in (
            ("read-tree", review.base),
            ("apply", "--cached", "--allow-empty"),
            ("write-tree", "--missing-ok"),
        ):
            done = subprocess.run(
                ["git", "-C", repo, *command], input=patch, capture_output=True, env=env, check=True
            )
    return done.stdout.decode().strip()
