"""Parsing, validating and applying a batch of writes. Each write has a name for error messages."""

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

RedactFunction = Callable[[str], redaction.Redacted]

_NOT_BLANK: Final = regex(r"\S")


class Batch:
    """Writes that are applied together. They are redacted first, so no later step sees the data."""

    def __init__(
        self,
        writes: Mapping[str, Write],
        tenant_id: str | None,
        redact: RedactFunction = redaction.redact,
    ) -> None:
        """`writes` is keyed by a name such as "line 7". A single write has the name ""."""
        self.tenant_id = checked_tenant(tenant_id)
        self.writes: dict[str, Write] = {}
        #: By a write's name, the kinds of data that were taken out of it.
        self.redacted: dict[str, list[str]] = {}
        for name, write in writes.items():
            self.writes[name], self.redacted[name] = _redacted(write, redact)

    def apply(self, facts: Facts) -> list[Effect]:
        """Apply the writes in order. After an error, `facts` is half changed: drop it."""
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
        """Diff the texts of each effect, to give the result that the caller gets."""
        named = zip(self.writes.items(), effects, strict=True)
        return [
            effect.explained(write.language, self.redacted[name]) for (name, write), effect in named
        ]

    def _name_unsaved(self, error: HostlibError, effects: list[Effect]) -> None:
        """Replace the ids of unsaved memories in an error by the names of their writes."""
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


def _redacted(write: Write, redact: RedactFunction) -> tuple[Write, list[str]]:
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
    """Copy a JSON value, with `change` applied to each string that is not a key."""
    if isinstance(value, dict):
        return {key: with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def numbered(values: Iterable[Any]) -> dict[str, Any]:
    return {f"write {number}": value for number, value in enumerate(values, 1)}


def json_values(data: bytes) -> Iterator[tuple[int, Any]]:
    """Yield the line number and value of each top-level JSON value: one, or many in a row."""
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
    """Pick the options of a `Write`, such as `exact`, out of a call's or a command's arguments."""
    return {name: arguments[name] for name in Write.model_fields.keys() - {"request"}}


def checked_writes(values: Mapping[str, Any], **for_all: object) -> dict[str, Write]:
    """Validate each named request or `{request, speaker}`, with `for_all` as its options."""
    writes = {}
    for name, value in values.items():
        with naming(name):
            writes[name] = validate(Write, with_options(value, **for_all))
    return writes


def is_wrapped(value: object) -> bool:
    """Whether a value wraps a request, as `{request, speaker}` does, rather than being one."""
    return isinstance(value, dict) and bool(value.keys() & {"request", "state"})


def with_options(value: Any, **options: object) -> dict[str, Any]:
    """Wrap a bare request, and add the options that are not at their defaults.

    Raises if the value already gives another setting for one of them.
    """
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
