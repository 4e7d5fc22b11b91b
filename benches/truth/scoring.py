"""Precision and recall of a diff's pairs against the true ones."""

from collections import Counter

from benches.truth.benchmark import Case
from benches.truth.tokens import Pairs


def score(case: Case, found: Pairs, untouched: Pairs) -> Counter[str]:
    """Count the pairs of words that are right, wrong and missed. `untouched` ones earn nothing."""

    def words(pairs: Pairs) -> Pairs:
        return {(i, j) for i, j in pairs if i in case.old.words and j in case.new.words}

    right, wrong = found & case.truth, words(found - case.truth)
    # Where the truth pairs a word with several copies, finding one of them is enough.
    lefts, rights = {i for i, _ in right}, {j for _, j in right}
    missed = {(i, j) for i, j in words(case.truth - found) if i not in lefts and j not in rights}
    counts = Counter(files=1, perfect=int(not wrong and not missed))
    for key, pairs in (("right", words(right - untouched)), ("wrong", wrong), ("missed", missed)):
        kept = {(i, j) for i, j in pairs if case.old.tokens[i] == case.new.tokens[j]}
        counts[key], counts[f"kept {key}"] = _without_copies(pairs), _without_copies(kept)
    return counts


def describe(counts: Counter[str]) -> str:
    def rate(right: str, error: str) -> str:
        return f"{counts[right] / (counts[right] + counts[error] or 1):.1%}"

    return (
        f"precision {rate('right', 'wrong')}, recall {rate('right', 'missed')} "
        f"(kept {rate('kept right', 'kept wrong')}, {rate('kept right', 'kept missed')}), "
        f"perfect {counts['perfect'] / counts['files']:.1%} of {counts['files']} files, "
        f"{counts['right']} pairs right"
    )


def _without_copies(pairs: Pairs) -> int:
    return min(len({i for i, _ in pairs}), len({j for _, j in pairs}))
