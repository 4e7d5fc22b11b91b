"""Truth, reading cost and speed on real edits."""

from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benches.audit.faults import faults
from benches.audit.running import Finding, bare_parser, diff_files, diff_pair
from benches.cost import fewest_tokens, line_diff_tokens, response_marks
from benches.inputs import Pair, on_disk, warm_up_pairs
from benches.measure import timed


class _Seconds(NamedTuple):
    diffing: float
    parsing: float


class _Costs(NamedTuple):
    ours: int
    by_line: int
    by_token: int

    @property
    def is_worse_than_lines(self) -> bool:
        # The margin spares small edits, where the charge for each change outweighs the tokens.
        return self.ours > 1.5 * self.by_line + 10


def judge_pairs(pairs: list[Pair], tolerate: bool, max_time: float, max_cost: float) -> Finding:
    for pair in warm_up_pairs(pairs):
        _has_syntax_error(pair)
        diff_pair(pair)
    options = {"on_parse_error": "tolerate"} if tolerate else {}
    times, costs, wrong, fallbacks = [], [], 0, Counter[str]()
    for pair in pairs:
        with on_disk(pair) as paths:
            broken, parsing = timed(partial(_has_syntax_error, pair))
            response, diffing = timed(partial(diff_files, paths, **options))
        problems = faults(pair, response)
        if response["mode"] == "line":
            reason = response["fallback_reason"].partition(":")[0]
            fallbacks[reason] += 1
            # hostlib uses another build of the Markdown grammar, with other errors.
            if tolerate or not (broken or pair.name.endswith(".md")):
                problems.append(f"needless fallback: {reason}")
        else:
            times.append(_Seconds(diffing, parsing))
            if by_line := line_diff_tokens(pair):
                ours = response_marks(pair, response).cost
                costs.append(_Costs(ours, by_line, fewest_tokens(pair)))
        if problems:
            wrong += 1
            print(f"{pair.name}: {problems[0]}")
    if len(times) < 2 or not any(each.by_token for each in costs):
        return Finding(False, "too few structural results to judge")
    cost, speed = _judge_costs(costs, max_cost), _judge_times(times, max_time)
    counts = f"{len(pairs)} pairs, {wrong} wrong, fallbacks {dict(fallbacks)}"
    return Finding(
        not wrong and cost.holds and speed.holds, f"{counts}; {cost.summary}; {speed.summary}"
    )


def _has_syntax_error(pair: Pair) -> bool:
    """Its time is the floor of a diff's: two fresh parses, and the freeing of their trees."""
    parser = bare_parser(Path(pair.name).suffix)
    errors = [parser.parse(side).root_node.has_error for side in (pair.before, pair.after)]
    return any(errors)


def _judge_costs(costs: list[_Costs], max_cost: float) -> Finding:
    total = _Costs(*map(sum, zip(*costs, strict=True)))
    ratio = total.ours / total.by_token
    worse = sum(each.is_worse_than_lines for each in costs)
    return Finding(
        ratio <= max_cost,
        f"cost/token diff {ratio:.2f}, /line diff {total.ours / total.by_line:.2f} ({worse} worse)",
    )


def _judge_times(times: list[_Seconds], max_time: float) -> Finding:
    ratio = sum(each.diffing for each in times) / sum(each.parsing for each in times)
    ratios = sorted(each.diffing / each.parsing for each in times)
    p99 = ratios[int(len(ratios) * 0.99)]
    return Finding(
        ratio <= max_time,
        f"time/two parses {ratio:.2f} (median {median(ratios):.2f}, p99 {p99:.1f})",
    )
