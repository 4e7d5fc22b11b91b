"""Fuzz diffs, formats, reverts, groups and lock files with the edits of some git repositories."""

import argparse
import json
import sys
import traceback
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random

from benches.fuzz.trials import TRIALS, Trial
from benches.inputs import history, read_cases
from hostlib import FileChange
from hostlib.lockfiles import is_lock_file
from hostlib.syntax.choosing import detect
from tests.review.analysis.lock_samples import BUMPED, FORMATS, OLD
from tests.samples import SAMPLES
from tests.support import ROOT

_FILES_OF_A_KIND = 4
_MAX_BYTES = 6000
# Few real ones are small.
_MAX_NOTEBOOK_BYTES = 40_000
_MAX_LOCK_BYTES = 400_000
_SHRINKING_TRIES = 300


def _kind(path: str) -> str | None:
    return f"lock {Path(path).name}" if is_lock_file(path) else detect(path, b"")


def _samples(sources: list[str]) -> dict[str, list[FileChange]]:
    """By language, or by a lock file's name. With no source, the tests' cases."""
    samples = defaultdict(list)
    for name in () if sources else ("cases", "languages", "pairing", "verdicts"):
        for _, case in read_cases(ROOT / f"tests/data/{name}.json"):
            if kind := _kind(case["file"]):
                samples[kind].append(FileChange(case["file"], case["before"], case["after"]))
    for language, (text, *_) in () if sources else SAMPLES.items():
        samples[language].append(FileChange("sample", text, text, language=language))
    for path, write in () if sources else FORMATS.values():
        samples[_kind(path)].append(FileChange(path, write(OLD), write(BUMPED)))
    for source in sources:
        tried, taken = Counter(), Counter()

        def is_wanted(path: str, tried: Counter = tried, taken: Counter = taken) -> bool:
            tried[kind := _kind(path)] += 1
            return (
                bool(kind)
                and taken[kind] < _FILES_OF_A_KIND
                and tried[kind] < 10 * _FILES_OF_A_KIND
            )

        for path, *sides in history(source, is_wanted):
            kind = _kind(path)
            most = _MAX_LOCK_BYTES if is_lock_file(path) else _MAX_BYTES
            if all(0 < len(s) <= (_MAX_NOTEBOOK_BYTES if kind == "ipynb" else most) for s in sides):
                taken[kind] += 1
                samples[kind].append(FileChange(path, *(s.decode(errors="replace") for s in sides)))
    return samples


def _fault(trial: Trial, files: list[FileChange], seed: str) -> str | None:
    try:
        trial.check(files, Random(seed))
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    return None


def _shrunk(trial: Trial, files: list[FileChange], seed: str, fault: str) -> list[FileChange]:
    """Without as many as may be of the lines that both sides of the last file have."""
    chance = Random(seed)
    for _ in range(_SHRINKING_TRIES):
        last = files[-1]
        lines = last.before.splitlines(keepends=True) or [""]
        part = "".join(lines[chance.randrange(len(lines)) :][: chance.choice((1, 2, 4, 16, 64))])
        sides = {side: getattr(last, side).replace(part, "", 1) for side in ("before", "after")}
        smaller = [*files[:-1], replace(last, **sides)]
        if part in last.after and _fault(trial, smaller, seed) == fault:
            files = smaller
    return files


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benches.fuzz", description=__doc__)
    parser.add_argument(
        "sources", nargs="*", metavar="REPO", help="default: the tests' small cases"
    )
    parser.add_argument("--only", action="append", choices=TRIALS, help="run just this trial")
    parser.add_argument("--runs", type=int, default=1000, help="of each trial")
    parser.add_argument("--seed", default="0")
    args = parser.parse_args()
    samples, status = _samples(args.sources), 0
    for name in args.only or TRIALS:
        kinds = [kind for kind in sorted(samples) if kind.startswith("lock ") == (name == "locks")]
        # Files that hold several languages have the most offsets to get wrong.
        kinds += 3 * [kind for kind in kinds if kind in ("ipynb", "vue", "svelte", "markdown")]
        faults = Counter()
        for run in range(args.runs if kinds else 0):
            chance = Random(seed := f"{args.seed} {name} {run}")
            files = TRIALS[name].make(chance.choice(samples[chance.choice(kinds)]), chance)
            if fault := _fault(TRIALS[name], files, seed):
                faults[fault] += 1
                smallest = files if name == "locks" else _shrunk(TRIALS[name], files, seed, fault)
                print(json.dumps({"seed": seed, "fault": fault, **vars(smallest[-1])}), flush=True)
        print(
            f"{name}: {faults.total()} faults in {len(set(kinds))} kinds of file", file=sys.stderr
        )
        status |= bool(faults)
    return status


if __name__ == "__main__":
    sys.exit(main())
