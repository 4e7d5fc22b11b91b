"""Many writes at once, each with a name by which an error can point at it."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from hostlib.errors import HostlibError, naming
from hostlib.files import parse_json
from hostlib.memory.evolve.request import Write
from hostlib.memory.evolve.response import AppliedWrite, Effect
from hostlib.validation import validate

#: By names such as "line 7". A write that comes alone has an empty name.
Batch = Mapping[str, Write]


class Input(NamedTuple):
    form: Literal["one", "array", "lines"]
    values: dict[str, Any]


def numbered(values: Iterable[Any]) -> dict[str, Any]:
    return {f"write {number}": value for number, value in enumerate(values, 1)}


def parse_input(data: bytes) -> Input:
    """One JSON value, an array of them, or JSON Lines."""
    try:
        whole = parse_json(data, "the request")
    except HostlibError:
        if not (lines := _json_lines(data)):
            raise
        return Input("lines", {name: _parsed(name, line) for name, line in lines.items()})
    return Input("array", numbered(whole)) if isinstance(whole, list) else Input("one", {"": whole})


def _json_lines(data: bytes) -> dict[str, str]:
    """None unless the first or the last line is an object, unlike those of indented JSON."""
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "surrogateescape")
    try:
        lines = {f"line {n}": line.strip() for n, line in enumerate(text, 1) if line.strip()}
    except UnicodeError:
        return {}
    ends = [*lines.values()][:: max(len(lines) - 1, 1)]
    is_lines = len(ends) == 2 and any(line[0] + line[-1] == "{}" for line in ends)
    return lines if is_lines else {}


def _parsed(name: str, line: str) -> Any:
    try:
        line.encode()
        return json.loads(line)
    except UnicodeEncodeError:
        cause = "is not UTF-8"
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    except (ValueError, RecursionError):
        cause = "is nested too deeply, or holds too long a number"
    raise HostlibError("invalid_parameter", f"{name} {cause}")


def checked_batch(values: Mapping[str, Any], **for_all: object) -> Batch:
    """Each value is a request, or a `Write`. `for_all` fills the latter's other fields."""
    batch = {}
    for name, value in values.items():
        with naming(name):
            batch[name] = validate(Write, with_options(value, **for_all))
    return batch


def is_wrapped(value: object) -> bool:
    """Whether it holds a request, as `{request, speaker}` does, and is not one itself."""
    return isinstance(value, dict) and bool(value.keys() & {"request", "state"})


def with_options(value: Any, **options: object) -> dict[str, Any]:
    value = dict(value) if isinstance(value, Mapping) else value
    given: dict[str, Any] = value if is_wrapped(value) else {"request": value}
    for name, option in options.items():
        if option is None or option is False:
            continue
        if given.get(name) not in (None, option):
            raise HostlibError("invalid_parameter", f"--{name} and the input name two {name}s")
        given[name] = option
    return given


def explained(batch: Batch, effects: Iterable[Effect]) -> list[AppliedWrite]:
    """There are fewer effects than writes if a store failed on the way."""
    pairs = zip(batch.values(), effects, strict=False)
    return [effect.explained(write.language) for write, effect in pairs]


@contextmanager
def saving_nothing(batch: Batch, effects: list[Effect]) -> Iterator[None]:
    """If the block fails, the ids that it issued are gone. An error names their writes instead."""
    try:
        yield
    except HostlibError as error:
        makers = {
            memory.id: name
            for name, effect in zip(batch, effects, strict=False)
            if (memory := effect.response.memory)
            and effect.response.outcome != "noop"
            and memory.id not in effect.response.previous_memory_ids
        }
        if unsaved := [makers[each] for each in error.memory_ids if each in makers]:
            error.cause += f" (it meets {' and '.join(unsaved)})"
            error.memory_ids = [each for each in error.memory_ids if each not in makers]
        if len(batch) > 1:
            error.cause = f"nothing was applied: {error.cause}"
        raise
