"""Score hostlib on the AST-diff benchmark of Alikhanifard and Tsantalis (Java, MIT licence).

A diff becomes a set of pairs (before, after) of identifiers and literals, outside comments and
imports. A pair that the truth lacks is wrong; a true pair that the diff lacks is missed. True
pairs on lines that a line diff keeps earn nothing, so untouched code can only cost. Code paired
with several copies counts once, and any copy will do. "Kept" scores pairs of equal text alone.
Peers' stored diffs are abridged: "control" is the truth abridged and read back in the same way.

Only half of the commits are scored. The rest are held back, to show whether tuning generalises.
"""

import argparse
from collections import Counter, defaultdict

from benches.git import git
from benches.truth.benchmark import PEERS_COMMIT, TRUTH_COMMIT, Case, read_cases, stored_diffs
from benches.truth.diffs import hostlib_pairs, stored_pairs
from benches.truth.scoring import describe, score
from benches.truth.tokens import line_diff, token_diff


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benches.truth",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("repo", metavar="REPO", help="a clone of tsantalis/RefactoringMiner")
    add("--peers", metavar="REPO", help="a clone of pouryafard75/DiffBenchmark, to score its diffs")
    # To see which of the held-back files are wrong would be to tune on them.
    add = parser.add_mutually_exclusive_group().add_argument
    add("--worst", metavar="N", type=int, default=0, help="list hostlib's N worst files")
    add("--held-back", action="store_true", help="score the other half, for its totals only")
    args = parser.parse_args()
    for repo, commit in ((args.repo, TRUTH_COMMIT), (args.peers, PEERS_COMMIT)):
        if repo and not git(repo, "cat-file", "-t", commit):
            parser.error(f"{repo} lacks commit {commit}")
    return args


def _scores(case: Case, peers_repo: str | None) -> dict[str, Counter[str]]:
    old, new = case.old, case.new
    untouched = line_diff(old, new)
    diffs = {"token LCS": token_diff(old, new, range(len(old.tokens)), range(len(new.tokens)))}
    for tool, stored in stored_diffs(peers_repo, case) if peers_repo else ():
        diffs[tool] = stored_pairs(old, new, stored, untouched)
    diffs["hostlib"] = hostlib_pairs(old, new)
    return {tool: score(case, pairs, untouched) for tool, pairs in diffs.items()}


def main() -> None:
    args = _arguments()
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    skipped, errors = Counter[str](), Counter[str]()
    for case in read_cases(args.repo, skipped, held_back=args.held_back):
        scores = _scores(case, args.peers)
        for tool, counts in scores.items():
            totals[case.suite, tool] += counts
            totals["total", tool] += counts
        errors[f"{case.suite}/{case.name}"] = (
            scores["hostlib"]["wrong"] + scores["hostlib"]["missed"]
        )
    for name, count in errors.most_common(args.worst):
        print(f"{count:5} {name}")
    print(f"skipped: {dict(skipped)}")
    for suite, tool in sorted(totals, key=lambda key: (key[0], key[1] == "hostlib")):
        print(f"{suite:9} {tool:16} {describe(totals[suite, tool])}")


if __name__ == "__main__":
    main()
