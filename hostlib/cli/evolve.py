"""Apply writes to a store of memories, and show what they did to its text.

The input is a request or {request, speaker}, or many of them as an array or as JSON Lines. With
neither --state nor --store it is {state, request, speaker}, and the next state is only printed,
by --json.
"""

import argparse
import json
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from hostlib.cli.arguments import add_body_language, add_state_or_store, add_tenant
from hostlib.cli.display import add_display_options, show, style_of
from hostlib.cli.output import reporting_if_lost, write, write_json
from hostlib.errors import HostlibError
from hostlib.files import read_argument
from hostlib.memory.evolve.applying import EvolveParams
from hostlib.memory.evolve.batch import (
    Batch,
    checked_writes,
    is_wrapped,
    json_values,
    numbered,
    with_options,
    write_options,
)
from hostlib.memory.evolve.contextdb.store import StoreOptions, write_to_store
from hostlib.memory.evolve.facts import Facts
from hostlib.memory.evolve.locking import LOCK_SECONDS
from hostlib.memory.evolve.response import AppliedWrite, Effect
from hostlib.memory.evolve.state import EvolveState
from hostlib.memory.evolve.state_file import write_to_file
from hostlib.signals import STOPS
from hostlib.validation import validate


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", nargs="?", default="-", metavar="REQUEST", help="a JSON file (default: stdin)"
    )
    add_state_or_store(parser.add_mutually_exclusive_group())
    add_tenant(parser)
    parser.add_argument("--speaker", help="who states the fact, if not the user")
    parser.add_argument(
        "--exact",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="count a change of case, spacing or outer .!? as a new value (default: yes)",
    )
    parser.add_argument(
        "--no-redact", dest="redact", action="store_false", help="keep personal data as it is"
    )
    parser.add_argument(
        "--allow-other-slot",
        action="store_true",
        help="write to an older memory whose keys match the request's only approximately",
    )
    add_body_language(parser)
    parser.add_argument(
        "--create", action="store_true", help="create the state file or the store if it is missing"
    )
    parser.add_argument("--dry-run", action="store_true", help="show the result, and save nothing")
    parser.add_argument(
        "--lock-seconds",
        type=float,
        default=LOCK_SECONDS,
        metavar="N",
        help="how long to wait for another writer (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print each write's {response, diffs}")
    state = parser.add_mutually_exclusive_group()
    state.add_argument(
        "--with-state",
        action="store_true",
        help="add the next state of a --state file, with every user's memories, to the last answer",
    )
    state.add_argument(
        "--no-state", action="store_true", help="leave out the next state, though one was given"
    )
    models = parser.add_argument_group("models of a --store (none is called unless it is named)")
    models.add_argument("--embedding-model", metavar="NAME", help="the store's own embedder")
    models.add_argument("--llm-model", metavar="NAME", help="finds entities in the memory's text")
    add_display_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.store is None and (args.embedding_model or args.llm_model):
        raise HostlibError("invalid_parameter", "only a --store uses a model")
    if args.store is not None and args.with_state:
        raise HostlibError("invalid_parameter", "a --store has no state to print")
    values = list(json_values(read_argument(args.input, "the request")))
    is_array = len(values) == 1 and isinstance(values[0][1], list)
    named = numbered(values[0][1]) if is_array else _by_line(values)
    has_destination = args.state is not None or args.store is not None
    is_saved = has_destination and not args.dry_run
    try:
        batch, effects, state = (
            _apply(args, named) if has_destination else _apply_to_given(args, named)
        )
    except STOPS as stop:
        if is_saved:
            stop.add_note("the input was saved whole or not at all: see `hostlib memories`")
        raise
    saved = "the write was saved" if len(named) == 1 else f"all {len(named):,} writes were saved"
    with reporting_if_lost(saved) if is_saved else nullcontext():
        answers = batch.explained(effects)
        if not args.json:
            show(_readable(args, batch, answers), args)
            return 0
        replies = [answer.to_dict() for answer in answers]
        if replies and state and (args.with_state or not (has_destination or args.no_state)):
            replies[-1]["state"] = state.to_dict()
        if len(values) == 1:
            write_json(replies if is_array else replies[0])
        else:
            write("".join(f"{json.dumps(reply)}\n" for reply in replies))
    return 0


def _by_line(values: list[tuple[int, Any]]) -> dict[str, Any]:
    """Name each write by its line, for error messages. A single write needs no name."""
    if len(values) == 1:
        return {"": values[0][1]}
    named = {f"line {line}": value for line, value in values}
    if len(named) < len(values):
        raise HostlibError("invalid_parameter", "each write must start on a line of its own")
    return named


def _apply(
    args: argparse.Namespace, named: dict[str, Any]
) -> tuple[Batch, list[Effect], EvolveState | None]:
    for value in filter(is_wrapped, named.values()):
        if value.pop("state", None) is not None:
            cause = "the input has a state: drop --state or --store"
            raise HostlibError("invalid_parameter", cause)
    batch = Batch(checked_writes(named, **write_options(vars(args))), args.tenant_id)
    if args.store is None:
        return batch, *write_to_file(
            args.state,
            batch,
            create=args.create,
            dry_run=args.dry_run,
            lock_seconds=args.lock_seconds,
        )
    options = StoreOptions(
        embedding_model=args.embedding_model,
        llm_model=args.llm_model,
        create=args.create,
        dry_run=args.dry_run,
        lock_seconds=args.lock_seconds,
    )
    return batch, write_to_store(args.store, batch, options), None


def _apply_to_given(
    args: argparse.Namespace, named: dict[str, Any]
) -> tuple[Batch, list[Effect], EvolveState | None]:
    """Apply one write to the state that came with it in the input, and save nothing."""
    if not is_wrapped(named.get("")):
        raise HostlibError("missing_parameter", "say where to write, with --state or --store")
    given = with_options(named[""], **write_options(vars(args)), tenant_id=args.tenant_id)
    params = validate(EvolveParams, given)
    batch, facts = Batch({"": params}, params.tenant_id), Facts(params.state, params.tenant_id)
    return batch, batch.apply(facts), facts.state()


def _readable(args: argparse.Namespace, batch: Batch, answers: list[AppliedWrite]) -> Iterator[str]:
    from hostlib.render.memory.facts import write_lines

    style = style_of(args)
    for index, (each, answer) in enumerate(zip(batch.writes.values(), answers, strict=True)):
        if index:
            yield ""
        yield from write_lines(answer, each.language, style)
    if args.dry_run or not (args.state or args.store):
        yield from ("", "Nothing was saved.")
