"""Time, memory and reading cost on the same real edits."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from statistics import median
from typing import Final

from benches.cost import Marks, fewest_tokens
from benches.inputs import Pair, on_disk, warm_up_pairs
from benches.measure import in_new_process, peak_mib, print_table, timed
from benches.peers.answers import Answer, Outcome, hostlib_answer
from benches.peers.commands import GIT, Command, Trial
from benches.peers.library import CALLS, FLOOR, OURS, ours

#: Each tool's trials, in the order of the pairs.
_Trials = dict[str, list[Trial]]

# A call's peak memory takes a second run, in a process of its own, so only these few get one.
_LARGEST: Final = 10


def compare_on_edits(pairs: list[Pair], commands: list[Command]) -> None:
    """`commands` are those that know syntax; git is added as a reference."""
    _measure(warm_up_pairs(pairs), [GIT, *commands])
    trials = _measure(pairs, [GIT, *commands])
    heads = ("Tool", "Seconds", "Median ms", "Over two parses", "Peak MiB")
    print_table(
        f"{len(pairs)} edited files",
        (*heads, *(outcome.value for outcome in Outcome)),
        _resource_rows(pairs, trials),
    )
    syntactic = [OURS, *(command.name for command in commands)]
    shared = [
        index
        for index in range(len(pairs))
        if all(trials[name][index].answer.outcome is Outcome.SYNTACTIC for name in syntactic)
    ]
    print_table(
        f"The {len(shared)} edits that every tool but git compared by syntax",
        ("Tool", "Seconds", "Tokens", "Changes", "Moves", "Reading cost", "Median cost"),
        _cost_rows(
            [fewest_tokens(pairs[index]) for index in shared],
            {name: [trials[name][index] for index in shared] for name in (GIT.name, *syntactic)},
        ),
    )


def _measure(pairs: list[Pair], commands: list[Command]) -> _Trials:
    """The tools take turns on each pair, so that a drift in speed falls on them all."""
    trials: _Trials = defaultdict(list)
    for pair in pairs:
        with on_disk(pair) as paths:
            for name, call in CALLS.items():
                if name == OURS:
                    response, seconds = timed(partial(ours, paths))
                    answer = hostlib_answer(pair, response)
                else:
                    answer, seconds = Answer(Outcome.BY_LINE), timed(partial(call, paths))[1]
                trials[name].append(Trial(answer, seconds))
            for command in commands:
                trials[command.name].append(command.run(pair, paths))
    return trials


def _peak_of_call(name: str, pairs: list[Pair]) -> float:
    for pair in pairs:
        with on_disk(pair) as paths:
            CALLS[name](paths)
    return peak_mib()


def _resource_rows(pairs: list[Pair], trials: _Trials) -> Iterator[tuple[object, ...]]:
    largest = sorted(pairs, key=lambda pair: len(pair.after))[-_LARGEST:]
    floor = sum(trial.seconds for trial in trials[FLOOR])
    for name, own in trials.items():
        seconds = [trial.seconds for trial in own]
        if name in CALLS:
            peak = in_new_process(_peak_of_call, name, largest)
        else:
            peak = max(trial.peak_mib for trial in own)
        outcomes = Counter(trial.answer.outcome for trial in own)
        counts = ("" if name == FLOOR else outcomes[outcome] for outcome in Outcome)
        total = sum(seconds)
        yield name, total, 1000 * median(seconds), total / floor, round(peak), *counts


def _cost_rows(fewest: list[int], trials: _Trials) -> Iterator[tuple[object, ...]]:
    """Costs are over the fewest tokens that a diff without moves could mark."""
    if not any(fewest):
        return
    for name, own in trials.items():
        marks = [trial.answer.marks for trial in own]
        total = Marks(*map(sum, zip(*marks, strict=True)))
        ratios = [each.cost / least for each, least in zip(marks, fewest, strict=True) if least]
        seconds = sum(trial.seconds for trial in own)
        yield name, seconds, *total, total.cost / sum(fewest), median(ratios)
