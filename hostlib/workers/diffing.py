"""A diff in a worker, with the line fallback if the worker is lost."""

from hostlib.diff import engine
from hostlib.diff.inputs import Side
from hostlib.diff.options import Options
from hostlib.diff.result import StructuralDiff
from hostlib.errors import Fallback
from hostlib.workers.pool import supervised


def isolated_diff(before: Side, after: Side, options: Options) -> StructuralDiff:
    try:
        return supervised(engine.diff, before, after, options, seconds=options.max_seconds)
    except Fallback as lost:
        return engine.give_up(before, after, options, lost)
