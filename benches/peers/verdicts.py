"""Which edits each tool calls unchanged, on the cases of hostlib's own tests.

The cases are model-labelled, and hostlib was written to pass them. They show how another tool can
be misled, and not how often it is.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Final

import hostlib
from benches.inputs import Pair, on_disk, read_cases
from benches.measure import print_table
from benches.peers.answers import Answer, Outcome, hostlib_answer
from benches.peers.commands import Command

_DATA: Final = Path(__file__).parents[2] / "tests" / "data"
_HEADS: Final = (
    "Tool",
    "Meaning changed, called unchanged",
    "Harmless, called changed",
    "No language",
    "Failed",
)


def compare_verdicts(peers: list[Command]) -> None:
    # verdicts.json has no harmless case, so those come from the other file.
    harmful, harmless = _pairs("verdicts.json", changed=True), _pairs("cases.json", changed=False)
    judges = {"hostlib": _our_verdict} | {peer.name: partial(_verdict, peer) for peer in peers}
    print_table(
        f"Verdicts on {len(harmful)} changes of meaning and {len(harmless)} harmless edits",
        _HEADS,
        (_row(name, judge, harmful, harmless) for name, judge in judges.items()),
    )


def _pairs(file_name: str, *, changed: bool) -> list[Pair]:
    cases = read_cases(_DATA / file_name)
    return [pair for pair, case in cases if case["expect"].get("changed") is changed]


def _our_verdict(pair: Pair) -> Answer:
    """`comments_only` counts as unchanged, as sem's "cosmetic" does."""
    diff = hostlib.diff_text(pair.before, pair.after, path_a=pair.name, path_b=pair.name)
    return hostlib_answer(pair, diff.to_dict())._replace(changed=diff.classification == "changed")


def _verdict(peer: Command, pair: Pair) -> Answer:
    with on_disk(pair) as paths:
        return peer.run(pair, paths).answer


def _row(
    name: str, judge: Callable[[Pair], Answer], harmful: list[Pair], harmless: list[Pair]
) -> tuple[object, ...]:
    on_harmful, on_harmless = list(map(judge, harmful)), list(map(judge, harmless))
    outcomes = [answer.outcome for answer in on_harmful + on_harmless]
    return (
        name,
        _mistakes(on_harmful, changed=True),
        _mistakes(on_harmless, changed=False),
        outcomes.count(Outcome.NO_LANGUAGE),
        outcomes.count(Outcome.FAILED),
    )


def _mistakes(answers: list[Answer], *, changed: bool) -> str:
    """A tool is judged only on the languages that it has."""
    judged = [each for each in answers if each.outcome in (Outcome.SYNTACTIC, Outcome.BY_LINE)]
    return f"{sum(each.changed != changed for each in judged)} of {len(judged)}"
