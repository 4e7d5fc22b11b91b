"""Reads the benchmark of Alikhanifard and Tsantalis (MIT licence) from its two repositories."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any, Final, NamedTuple

from benches.git import git, read_blob
from benches.truth.tokens import Pairs, Side, token_diff

#: Of tsantalis/RefactoringMiner.
TRUTH_COMMIT: Final = "cdfaaa08d363f8b60114befe961e57c98e8bb41e"
#: Of pouryafard75/DiffBenchmark.
PEERS_COMMIT: Final = "e4b4619c0af23d69b8dc949036a35ee6b5ed74d0"

_MATCHES: Final = f"{TRUTH_COMMIT}:src/test/resources/astDiff"
_SOURCES: Final = f"{TRUTH_COMMIT}:src/test/resources/oracle/commits"
#: Each suite, and where the other tools' diffs of it are stored.
_SUITES: Final = {
    "commits": f"{PEERS_COMMIT}:oracle/output-extendedTools-refOracle-3.0",
    "defects4j": f"{PEERS_COMMIT}:oracle/output-extendedTools-defects4j-3.0",
}
_TOOLS: Final = {
    "GTG": "GumTree greedy",
    "GTS": "GumTree simple",
    "RMD": "RefactoringMiner",
    "GOD": "control",
}

#: Two syntax nodes that the benchmark says are the same one.
_Match = dict[str, Any]


class Case(NamedTuple):
    suite: str
    name: str
    old: Side
    new: Side
    truth: Pairs


class _Commit(NamedTuple):
    suite: str
    #: `owner/name`, or in Defects4J the name alone.
    project: str
    id: str

    @property
    def folder(self) -> str:
        return f"{self.suite}/{self.project.replace('/', '_')}/{self.id}"

    @property
    def is_held_back(self) -> bool:
        return hashlib.sha256(self.folder.encode()).digest()[0] % 2 == 1


def read_cases(repo: str, skipped: Counter[str], *, held_back: bool = False) -> Iterator[Case]:
    """Each file of one half. Those that cannot be scored are counted in `skipped`."""
    for commit in _commits(repo, held_back=held_back):
        folder = f"{_MATCHES}/{commit.folder}"
        listing = git(repo, "ls-tree", "--name-only", folder).decode(errors="replace")
        for stem in re.findall(r"(.+)\.json", listing):
            old, new = (Side(_read(repo, path)) for path in _source_paths(repo, commit, stem))
            matches = json.loads(_read(repo, f"{folder}/{stem}.json") or "[]")
            if flaw := _flaw(old, new, matches):
                skipped[flaw] += 1
            else:
                name = f"{commit.project.replace('/', '.')}/{commit.id}/{stem}"
                yield Case(commit.suite, name, old, new, _true_pairs(old, new, matches))


def stored_diffs(repo: str, case: Case) -> Iterator[tuple[str, str]]:
    """Each other tool that has a diff of the case, and that diff's JSON."""
    for code, tool in _TOOLS.items():
        if stored := _read(repo, f"{_SUITES[case.suite]}/{case.name}/{code}.json"):
            yield tool, stored


def _read(repo: str, name: str) -> str:
    return read_blob(repo, name).decode(errors="replace")


def _commits(repo: str, *, held_back: bool) -> Iterator[_Commit]:
    for suite, listing in product(_SUITES, ("cases", "cases-problematic")):
        for entry in json.loads(_read(repo, f"{_MATCHES}/{suite}/{listing}.json")):
            project = "/".join(entry["repo"].removesuffix(".git").split("/")[-2:])
            commit = _Commit(suite, project, entry["commit"])
            if commit.is_held_back == held_back:
                yield commit


def _source_paths(repo: str, commit: _Commit, stem: str) -> list[str]:
    """Where the two sides of a file are. Its stem is its path, with dots for slashes."""
    if commit.suite == "defects4j":
        return [
            f"{_SOURCES}/defects4j/{side}/{commit.project}/{commit.id}/{stem}.java"
            for side in ("before", "after")
        ]
    base = f"{_SOURCES}/{commit.project.rpartition('/')[2]}"
    about = json.loads(_read(repo, f"{base}-{commit.id}.json") or "{}")
    paths = (p for p in about.get("filesBefore", ()) if p.replace("/", ".") == f"{stem}.java")
    old_path = next(paths, "")
    new_path = about.get("renamedFilesHint", {}).get(old_path, old_path)
    return [f"{base}-{about.get('parentCommitId')}/{old_path}", f"{base}-{commit.id}/{new_path}"]


def _flaw(old: Side, new: Side, matches: list[_Match]) -> str | None:
    root = next((match for match in matches if match["firstType"] == "CompilationUnit"), None)
    if root is None:
        return "no truth"
    if not (old.tokens and new.tokens):
        return "no sources"
    ends = ((old, root["firstEndPos"]), (new, root["secondEndPos"]))
    if not all(side.starts[-1] < end <= len(side.text) for side, end in ends):
        return "offsets do not fit"
    return None


def _true_pairs(old: Side, new: Side, matches: list[_Match]) -> Pairs:
    """A leaf whose label is not at its offset lies in another file, and is left out."""
    pairs: Pairs = set()
    for match in matches:
        if match["firstType"].endswith(("Name", "Literal")):
            left = old.between(match["firstPos"], match["firstEndPos"])
            right = new.between(match["secondPos"], match["secondEndPos"])
            labels = match["firstLabel"] or "null", match["secondLabel"] or "null"
            if labels == ("".join(old.texts(left)), "".join(new.texts(right))):
                pairs |= token_diff(old, new, left, right)
    return pairs
