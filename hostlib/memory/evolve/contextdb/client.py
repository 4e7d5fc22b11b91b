"""One write through an open pycontextdb client, answered in hostlib's terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Final
from uuid import uuid4

from hostlib.errors import ErrorKind, HostlibError, raised_by, require_extra
from hostlib.memory.evolve.applying import AnyRequest, checked_params
from hostlib.memory.evolve.request import MAX_REASON_CHARS, EvolveRequest
from hostlib.memory.evolve.response import AppliedWrite, EvolveResponse, Memory, diff_write
from hostlib.memory.evolve.screening import redact
from hostlib.memory.evolve.slots import fold_slot

if TYPE_CHECKING:
    from contextdb import ContextDB, MemoryEvolutionResult, MemoryItem

_MAX_CAUSE_CHARS: Final = 300


async def evolve_client(client: "ContextDB", request: AnyRequest) -> AppliedWrite:
    """Apply one write through the caller's own pycontextdb client, which is left open.

    The client's models and policy apply, and its `session_id` is the speaker.
    """
    with raised_by("memory.evolve"):
        checked = checked_params(request, None).request
        with translated_errors("the store"):
            return await write(client, checked)


async def write(client: "ContextDB", request: EvolveRequest) -> AppliedWrite:
    await client.consistency_token()  # Opens the store.
    # The public reads count as accesses and are audited, which a diff should not cause.
    store = client._require_store()
    olds: list[MemoryItem | None] = []
    if request.operation == "delete":
        if request.target_memory_id:
            olds.append(await store.get_raw(request.target_memory_id))
        elif slot := fold_slot(request.entity, request.attribute):
            olds += await store.list_by_slot(*slot, user_id=request.user_id)
    result = await client.evolve(**vars(request))
    # Only now is it known which slot the store chose: the text can overrule the request.
    olds += [await store.get_raw(memory_id) for memory_id in result.previous_memory_ids]
    response = _response(client, result)
    diffs = diff_write(response, {old.id: old.content for old in olds if old})
    return AppliedWrite(response=response, diffs=diffs)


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
        kinds: dict[type[Exception], ErrorKind] = {
            contextdb.EvolutionOperationConflictError: "conflict",
            contextdb.EvolutionTargetRequiredError: "target_required",
        }
        # Only the first line: a driver's details quote the row, personal data and all.
        cause = redact(str(error).partition("\n")[0])[:_MAX_CAUSE_CHARS]
        if kind := kinds.get(type(error)):
            raise HostlibError(kind, cause) from None
        cause = ": ".join(filter(None, (f"cannot use {store}", type(error).__name__, cause)))
        raise HostlibError("backend_error", cause) from None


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
