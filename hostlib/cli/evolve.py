"""Apply writes to a store of memories, and show what they did to its text.

The input is a request or {request, speaker}, or many of them as an array or as JSON Lines. With
neither --state nor --store it is {state, request, speaker}, and the next state is only printed,
by --json.
"""

import argparse
import json
import warnings
from collections.abc import Iterator

from hostlib.cli.display import add_display_options, show, style_of
from hostlib.cli.memory_arguments import add_body_language, add_places
from hostlib.cli.output import complain, write, write_json
from hostlib.errors import HostlibError, raised_by
from hostlib.files import read_argument
from hostlib.memory.evolve.applying import EvolveParams
from hostlib.memory.evolve.batch import (
    Batch,
    Input,
    checked_batch,
    explained,
    is_wrapped,
    parse_input,
    with_options,
)
from hostlib.memory.evolve.contextdb.store import StoreOptions, write_to_store
from hostlib.memory.evolve.facts import Facts
from hostlib.memory.evolve.locking import LOCK_SECONDS
from hostlib.memory.evolve.planner import apply_write
from hostlib.memory.evolve.response import AppliedWrite, Effect
from hostlib.memory.evolve.screening import redact
from hostlib.memory.evolve.state import EvolveState
from hostlib.memory.evolve.state_file import write_to_file
from hostlib.validation import validate


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", nargs="?", default="-", metavar="REQUEST", help="a JSON file (default: stdin)"
    )
    add_places(parser.add_mutually_exclusive_group())
    parser.add_argument("--speaker", help="who asserts it, if not the user")
    parser.add_argument(
        "--exact", action="store_true", help="a change of case, spacing or outer .!? is a new value"
    )
    add_body_language(parser)
    parser.add_argument("--create", action="store_true", help="start one if there is none")
    parser.add_argument("--dry-run", action="store_true", help="show the result, and save nothing")
    parser.add_argument(
        "--lock-seconds",
        type=float,
        default=LOCK_SECONDS,
        metavar="N",
        help="how long to wait for another writer (default: %(default)s)",
    )
    parser.add_argument(
        "--json",
        action="store_true",
        help="print {response, diffs, state}; for many writes, each one's {response, diffs}",
    )
    parser.add_argument("--no-state", action="store_true", help="leave the state out of --json")
    parser.add_argument(
        "--allow-other-slot",
        action="store_true",
        help="let a --store write to a slot that it guesses from the text, or shares among keys",
    )
    models = parser.add_argument_group("models of a --store (none is called unless it is named)")
    models.add_argument("--embedding-model", metavar="NAME", help="the store's own embedder")
    models.add_argument("--llm-model", metavar="NAME", help="finds entities in the memory's text")
    add_display_options(parser)


def run(args: argparse.Namespace) -> int:
    with raised_by("memory.evolve"):
        given = parse_input(read_argument(args.input, "the request"))
        batch = _checked(args, given)
        effects: list[Effect] = []
        try:
            state = _apply(args, batch, effects)
        except HostlibError:
            if effects:  # A store failed on the way. What it did apply is still answered.
                _answer(args, given, batch, effects, None)
            raise
    _answer(args, given, batch, effects, state)
    return 0


def _checked(args: argparse.Namespace, given: Input) -> Batch:
    if args.store is None and (args.embedding_model or args.llm_model):
        raise HostlibError("invalid_parameter", "only a --store uses a model")
    options = {name: getattr(args, name) for name in ("speaker", "exact", "language")}
    is_kept = args.state is not None or args.store is not None
    one = given.values.get("")
    if not is_kept and not is_wrapped(one):
        raise HostlibError("missing_parameter", "say where to write, with --state or --store")
    if given.form != "one":
        return checked_batch(given.values, **options)
    params = validate(EvolveParams, with_options(one, **options))
    if is_kept and params.state is not None:
        raise HostlibError("invalid_parameter", "the input has a state: drop --state or --store")
    return {"": params}


def _apply(args: argparse.Namespace, batch: Batch, effects: list[Effect]) -> EvolveState | None:
    if args.store is not None:
        options = StoreOptions(*(getattr(args, name) for name in StoreOptions._fields))
        with warnings.catch_warnings(record=True) as caught:
            effects[:] = write_to_store(args.store, batch, options, effects)
        # A store's own, as when the text overrules the slot.
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            complain(f"hostlib: warning: {redact(message)}")
        return None
    if args.state is not None:
        effects[:], state = write_to_file(
            args.state, batch, args.create, args.dry_run, args.lock_seconds
        )
        return state
    params = batch[""]
    assert isinstance(params, EvolveParams)
    facts = Facts(params.state)
    effects.append(apply_write(facts, params))
    return facts.state()


def _answer(
    args: argparse.Namespace,
    given: Input,
    batch: Batch,
    effects: list[Effect],
    state: EvolveState | None,
) -> None:
    answers = explained(batch, effects)
    if not args.json:
        show(_readable(args, batch, answers), args)
    elif given.form == "one":
        rest = {"state": state.to_dict()} if state and not args.no_state else {}
        write_json(answers[0].to_dict() | rest)
    elif given.form == "array":
        write_json([answer.to_dict() for answer in answers])
    else:
        write("".join(f"{json.dumps(answer.to_dict())}\n" for answer in answers))


def _readable(args: argparse.Namespace, batch: Batch, answers: list[AppliedWrite]) -> Iterator[str]:
    from hostlib.render.memory.facts import write_lines

    style = style_of(args)
    for index, (each, answer) in enumerate(zip(batch.values(), answers, strict=False)):
        yield from [""] * bool(index)
        yield from write_lines(answer, each.language, style)
    if args.dry_run or not (args.state or args.store):
        yield from ("", "Nothing was saved.")
