"""Loose ends in real history: in finished commits, and in ones with a file put back as it was."""

import os
import re
import subprocess
import sys
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Final

import hostlib
from benches.git import git
from benches.measure import print_table
from hostlib.diff.attempt import Attempt
from hostlib.diff.options import Options
from hostlib.records import NamedTuple
from hostlib.syntax.languages import resolve
from hostlib.syntax.scopes import Scopes

_SOURCE: Final = re.compile(rb"\.(?:py|[jt]sx?|vue|svelte|go|rs|java|kt|cs|cc?|cpp|h|rb|php)$")
_WORD: Final = re.compile(rb"[A-Za-z_]\w+")
_ONE_PARENT: Final = ("--min-parents=1", "--max-parents=1")
_SEARCHED_PER_FINISHED: Final = 15
_MAX_FILES: Final = 25
_TRIALS_PER_COMMIT: Final = 2
_KINDS: Final = ("gone", "elsewhere", "call")


class _Trial(NamedTuple):
    #: "gone" if no file has the name now, "elsewhere" if one has, or "call".
    kind: str
    commit: str
    path: str
    name: str


def run(args: Namespace) -> None:
    """Each warning and each miss goes to standard error, to be read."""
    rows = (_row(repo, args) for repo in args.sources if ":" not in repo)
    heads = "A name that is gone", "A name that is still elsewhere", "A call"
    print_table("Loose ends", ("Project", "Finished commits", "With a warning", *heads), rows)


def _row(repo: str, args: Namespace) -> list[object]:
    name, skip = os.path.basename(repo.rstrip("/")), f"--skip={args.skip}"
    commits = git(repo, "rev-list", f"-{args.limit}", skip, *_ONE_PARENT, "HEAD").decode().split()
    warned = 0
    for commit in commits:
        found = hostlib.review_diff(f"{commit}^!", repo=repo, jobs=0).loose_ends
        warned += bool(found)
        for each in {each.message: each for each in reversed(found)}.values():
            print(f"- {name} {commit:.9} {each.path}:{each.line}: {each.message}", file=sys.stderr)
    tried, told = Counter[str](), Counter[str]()
    trials = (
        trial
        for commit in _likely_commits(repo, _SEARCHED_PER_FINISHED * args.limit, skip)
        for trial in islice(dict.fromkeys(_trials(repo, commit)), _TRIALS_PER_COMMIT)
    )
    for trial in islice(trials, args.limit // 2):
        tried[trial.kind] += 1
        if _is_found(repo, trial):
            told[trial.kind] += 1
        else:
            place = f"{trial.commit:.9} {trial.path} {trial.name}"
            print(f"- missed ({trial.kind}): {name} {place}", file=sys.stderr)
    return [name, len(commits), warned, *(f"{told[kind]} of {tried[kind]}" for kind in _KINDS)]


def _likely_commits(repo: str, count: int, skip: str) -> Iterator[str]:
    """Those in which several files lose a word, or edit a bracket after it. This spares reviews."""
    for commit in git(repo, "rev-list", f"-{count}", skip, *_ONE_PARENT, "HEAD").decode().split():
        files = git(repo, "show", "--format=", "-U0", commit).split(b"\ndiff --git ")
        sources = [each for each in files if _SOURCE.search(each.partition(b"\n")[0])]
        words = Counter[bytes]()
        for patch in sources if len(files) <= _MAX_FILES else ():
            old, new = (
                b"\n".join(re.findall(rb"(?m)^%s.*" % sign, patch)) for sign in (b"-", rb"\+")
            )
            words.update(set(_WORD.findall(old)) - set(_WORD.findall(new)))
            words.update(set(re.findall(rb"\w+\(", old)) & set(re.findall(rb"\w+\(", new)))
        if any(times > 1 for times in words.values()):
            yield commit


def _trials(repo: str, commit: str) -> Iterator[_Trial]:
    """What changed is taken from `signature_changes`, which shares no judging with loose ends."""
    review = hostlib.review_diff(f"{commit}^!", repo=repo, jobs=0)
    changes = [each for each in hostlib.signature_changes(review, jobs=0).changes if each.before]
    # A namespace is declared anew in each of its files.
    changes = [each for each in changes if "." not in each.before.name]
    homes = defaultdict(set)
    for change in changes:
        homes[change.before.name].update(s.path for s in (change.before, change.after) if s)
    for change in changes:
        name = change.before.name
        for file in review.files:
            if (
                file.status != "modified"
                or file.path in homes[name]
                or not _SOURCE.search(file.path.encode())
            ):
                continue
            if name.encode() in file.before and (kind := _kind(repo, commit, change, file)):
                yield _Trial(kind, commit, file.path, name)
                break


def _kind(
    repo: str, commit: str, change: hostlib.SymbolChange, file: hostlib.FileReview
) -> str | None:
    name = change.before.name
    olds, news = (_argument_counts(file, side, name) for side in (0, 1))
    if change.kind == "signature_changed":
        # A parameter that came with a default, or as one of the rest, breaks no call.
        old, new = (each.signature.partition("(")[2] for each in (change.before, change.after))
        optional = [
            len(re.findall(r"=(?!>)|\?:|\.\.\.|\*\w+[,)]|\w: \w+[,)]$", s)) for s in (old, new)
        ]
        is_edited = olds and news and set(olds) - set(news) - {None}
        is_resized = old.count(",") != new.count(",") and optional[1] <= optional[0]
        return "call" if is_edited and is_resized else None
    if not olds or news:
        return None
    code = ("--", *(f"*{os.path.splitext(path)[1]}" for path in (file.path, change.before.path)))
    return "elsewhere" if git(repo, "grep", "-l", "-w", "-F", "-e", name, commit, *code) else "gone"


def _argument_counts(file: hostlib.FileReview, side: int, name: str) -> list[int | None]:
    """An item for each token of a name: the commas in the brackets after it, if there are any.

    It is empty for a file that binds the name itself.
    """
    if not (file.alignment and file.structural_diff.profile):
        return []
    with closing(Attempt(Options())) as attempt:
        tree = attempt.tree(file.alignment.sources[side], resolve(file.structural_diff.profile))
        scopes = Scopes(tree)
        tokens = list(scopes.tokens(name.encode()))
        if any(map(scopes.binder, tokens)):
            return []
        brackets = (scopes.leaf_at(token.end_byte) for token in tokens)
        return [
            sum(not child.is_extra for child in each.parent.named_children)
            if each.type == "("
            else None
            for each in brackets
        ]


def _is_found(repo: str, trial: _Trial) -> bool:
    with TemporaryDirectory() as folder:
        env = {**os.environ, "GIT_INDEX_FILE": os.path.join(folder, "index")}
        entry = git(repo, "ls-tree", f"{trial.commit}^", "--", trial.path)
        for command in (
            ("read-tree", trial.commit),
            ("update-index", "--index-info"),
            ("write-tree", "--missing-ok"),
        ):
            done = subprocess.run(
                ["git", "-C", repo, *command], input=entry, capture_output=True, env=env, check=True
            )
    review = hostlib.review_diff(
        f"{trial.commit}^", done.stdout.decode().strip(), repo=repo, jobs=0
    )
    return any((each.path, each.name) == (trial.path, trial.name) for each in review.loose_ends)
