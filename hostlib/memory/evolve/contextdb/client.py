"""One write through an open pycontextdb client, answered in hostlib's terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Final
from uuid import uuid4

from hostlib.errors import HostlibError, raised_by, require_extra
from hostlib.memory.evolve.contextdb import foresight
from hostlib.memory.evolve.contextdb.exact import comparing_exactly
from hostlib.memory.evolve.request import (
    MAX_REASON_CHARS,
    AnyRequest,
    EvolveRequest,
    Write,
    checked_write,
)
from hostlib.memory.evolve.response import AppliedWrite, Effect, EvolveResponse, Memory
from hostlib.memory.evolve.screening import redact
from hostlib.memory.evolve.slots import Slot

if TYPE_CHECKING:
    from contextdb import ContextDB, MemoryEvolutionResult, MemoryItem

_MAX_CAUSE_CHARS: Final = 300


async def evolve_client(
    client: "ContextDB",
    request: AnyRequest,
    *,
    exact: bool = False,
    language: str | None = None,
    allow_other_slot: bool = False,
) -> AppliedWrite:
    """`evolve_store` through the caller's own pycontextdb client, which is left open.

    The client's models and policy apply, and its `session_id` is the speaker.
    """
    with raised_by("memory.evolve"):
        write = checked_write(request, None, exact, language)
        with translated_errors("the store"):
            effect = await write_through(client, write, allow_other_slot)
        return effect.explained(write.language)


async def write_through(client: "ContextDB", write: Write, allow_other_slot: bool) -> Effect:
    from contextdb import EvolutionOperationConflictError

    await client.consistency_token()  # Opens the store.
    request = write.request
    assert client._pii
    text = client._pii.process(request.content)[0] if request.content else ""
    target = await _target(client, request)
    named = foresight.store_slot(request, target)
    guess = foresight.guessed_slot(request, named)
    current = await _current(client, request, guess or named)
    # The store says itself that a target is missing.
    if not allow_other_slot and (target or not request.target_memory_id):
        foresight.refuse_guess(request, guess, [old.id for old in current if old.content != text])
        foresight.refuse_shared_slot(request, target, current)
    fields = dict(vars(request))
    fields["metadata"] = foresight.metadata_with_keys(request, target, None if guess else named)
    writer = comparing_exactly(client, text) if write.exact else client
    try:
        result = await writer.evolve(**fields)
    except EvolutionOperationConflictError as error:
        raise HostlibError("conflict", _first_line(error), (old.id for old in current)) from None
    # Another writer may have come in between, so what was replaced is read again.
    store = client._require_store()
    olds = [target, *current, *[await store.get_raw(each) for each in result.previous_memory_ids]]
    is_dropped = text and result.memory and result.memory.content != text
    return Effect(
        _response(client, result),
        {old.id: old.content for old in olds if old},
        redact(text) if is_dropped else None,
    )


async def _target(client: "ContextDB", request: EvolveRequest) -> "MemoryItem | None":
    if not request.target_memory_id:
        return None
    # The public reads count as accesses and are audited, which a diff should not cause.
    target = await client._require_store().get_raw(request.target_memory_id)
    if not target or target.user_id != request.user_id:
        return None
    return target if request.operation == "delete" or target.is_valid_at(client.clock()) else None


async def _current(
    client: "ContextDB", request: EvolveRequest, slot: Slot | None
) -> "list[MemoryItem]":
    rows = (
        await client._require_store().list_by_slot(*slot, user_id=request.user_id) if slot else []
    )
    return [row for row in rows if row.is_valid_at(client.clock())]


@contextmanager
def translated_errors(store: str) -> Iterator[None]:
    """Turn whatever the store, its driver or a model raises into an error that is safe to show."""
    require_extra("contextdb", "contextdb")
    import contextdb

    try:
        yield
    except HostlibError:
        raise
    except contextdb.EvolutionTargetNotFoundError:
        raise HostlibError("not_found", "this user has no such target or current memory") from None
    except Exception as error:
        if isinstance(error, contextdb.EvolutionTargetRequiredError):
            raise HostlibError("target_required", _first_line(error)) from None
        parts = (f"cannot use {store}", type(error).__name__, _first_line(error))
        raise HostlibError("backend_error", ": ".join(filter(None, parts))) from None


def _first_line(error: Exception) -> str:
    """A driver's details quote the row, personal data and all."""
    return redact(str(error).partition("\n")[0])[:_MAX_CAUSE_CHARS]


def _response(client: "ContextDB", result: "MemoryEvolutionResult") -> EvolveResponse:
    return EvolveResponse(
        requested_operation=result.requested_operation.value,
        applied_operation=result.applied_operation.value,
        outcome=result.outcome.value,
        memory=_memory(client, result.memory) if result.memory else None,
        previous_memory_ids=list(result.previous_memory_ids),
        deleted_memory_ids=list(result.deleted_memory_ids),
        noop_reason=result.noop_reason and redact(result.noop_reason)[:MAX_REASON_CHARS],
        memory_version=result.consistency_token.memory_version,
        primary_wal_lsn=result.consistency_token.primary_wal_lsn,
        request_id=str(uuid4()),
    )


def _memory(client: "ContextDB", item: "MemoryItem") -> Memory:
    """Only the response's own fields: the item also holds the personal data that was redacted."""
    fields = {name: getattr(item, name) for name in Memory.model_fields}
    fields["content"] = redact(item.content)  # A store can be told not to redact.
    fields["valid_until"] = item.valid_until and item.valid_until.isoformat()
    fields["requires_confirmation"] = client.trust_policy.requires_confirmation(item)
    return Memory(**fields)
