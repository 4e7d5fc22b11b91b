"""Writes that are applied together, each with a name by which an error can point at it."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Final

from hostlib import redaction
from hostlib.errors import HostlibError, naming
from hostlib.lazy import regex
from hostlib.memory.evolve.facts import Facts
from hostlib.memory.evolve.planner import apply_write
from hostlib.memory.evolve.request import Write, checked_tenant
from hostlib.memory.evolve.response import AppliedWrite, Effect
from hostlib.validation import validate

Redactor = Callable[[str], redaction.Redacted]

_NOT_BLANK: Final = regex(r"\S")


class Batch:
    """Its writes are redacted as it is made, so that no later step can see what was taken out."""

    def __init__(
        self,
        writes: Mapping[str, Write],
        tenant_id: str | None,
        redact: Redactor = redaction.redact,
    ) -> None:
        """The names are such as "line 7". A write that comes alone has an empty one."""
        self.tenant_id = checked_tenant(tenant_id)
        self.writes: dict[str, Write] = {}
        #: By a write's name, the kinds of data that were taken out of it.
        self.redacted: dict[str, list[str]] = {}
        for name, write in writes.items():
            self.writes[name], self.redacted[name] = _redacted(write, redact)

    def apply(self, facts: Facts) -> list[Effect]:
        """After an error the facts must be thrown away."""
        effects: list[Effect] = []
        try:
            for name, write in self.writes.items():
                with naming(name):
                    effects.append(apply_write(facts, write))
        except HostlibError as error:
            self._name_unsaved(error, effects)
            raise
        return effects

    def explained(self, effects: Iterable[Effect]) -> list[AppliedWrite]:
        named = zip(self.writes.items(), effects, strict=True)
        return [
            effect.explained(write.language, self.redacted[name]) for (name, write), effect in named
        ]

    def _name_unsaved(self, error: HostlibError, effects: list[Effect]) -> None:
        """The ids that the batch issued are gone, so the error names their writes instead."""
        makers = {
            memory.id: name
            for name, effect in zip(self.writes, effects, strict=False)
            if (memory := effect.new_memory)
        }
        if unsaved := [makers[each] for each in error.memory_ids if each in makers]:
            error.cause += f" (it meets {' and '.join(unsaved)})"
            error.memory_ids = [each for each in error.memory_ids if each not in makers]
        if len(self.writes) > 1:
            error.cause = f"nothing was applied: {error.cause}"


def _redacted(write: Write, redact: Redactor) -> tuple[Write, list[str]]:
    kinds: list[str] = []

    def noting_kinds(text: str) -> str:
        text, found = redact(text)
        kinds.extend(found)
        return text

    if write.redact:
        texts = write.request.model_dump(include={"content", "noop_reason", "metadata"})
        request = write.request.model_copy(update=with_texts(texts, noting_kinds))
        write = write.model_copy(update={"request": request})
    return write, kinds


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Some JSON, with a function applied to each of its strings but the keys."""
    if isinstance(value, dict):
        return {key: with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def numbered(values: Iterable[Any]) -> dict[str, Any]:
    return {f"write {number}": value for number, value in enumerate(values, 1)}


def json_values(data: bytes) -> Iterator[tuple[int, Any]]:
    """The values that follow one another in some input, each with the line that it starts on."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeError as error:
        raise HostlibError("invalid_parameter", f"the input is not text: {error}") from None
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while found := _NOT_BLANK.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            why = "it is nested too deeply" if isinstance(error, RecursionError) else error
            cause = f"the value at line {line} is not valid JSON: {why}"
            raise HostlibError("invalid_parameter", cause) from None
        yield line, value


def write_options(arguments: Mapping[str, object]) -> dict[str, object]:
    """Those of a function's or a command's arguments that say how to apply each write."""
    return {name: arguments[name] for name in Write.model_fields.keys() - {"request"}}


def checked_writes(values: Mapping[str, Any], **for_all: object) -> dict[str, Write]:
    """Each value is a request, or a `Write`. `for_all` fills the latter's other fields."""
    writes = {}
    for name, value in values.items():
        with naming(name):
            writes[name] = validate(Write, with_options(value, **for_all))
    return writes


def is_wrapped(value: object) -> bool:
    """Whether it holds a request, as `{request, speaker}` does, and is not one itself."""
    return isinstance(value, dict) and bool(value.keys() & {"request", "state"})


def with_options(value: Any, **options: object) -> dict[str, Any]:
    value = dict(value) if isinstance(value, Mapping) else value
    given: dict[str, Any] = value if is_wrapped(value) else {"request": value}
    for name, option in options.items():
        field = Write.model_fields.get(name)
        if option is (field.default if field else None):
            continue
        if given.get(name) not in (None, option):
            raise HostlibError("invalid_parameter", f"the options and the input name two {name}s")
        given[name] = option
    return given
