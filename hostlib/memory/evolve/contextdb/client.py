"""Writing through an open pycontextdb client, with its embedder, its policy and its hooks."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Final

from hostlib import redaction
from hostlib.errors import HostlibError, raised_by, require_extra
from hostlib.memory.evolve.batch import Batch, checked_writes
from hostlib.memory.evolve.contextdb.database import StoreRow
from hostlib.memory.evolve.contextdb.saving import save_batch
from hostlib.memory.evolve.facts import Facts
from hostlib.memory.evolve.request import AnyRequest
from hostlib.memory.evolve.response import AppliedWrite, Effect

if TYPE_CHECKING:
    from contextdb import ContextDB

_MAX_CAUSE_CHARS: Final = 300
_TEXTS_PER_EMBEDDING_CALL: Final = 100
# To link a memory to similar ones, the store compares it with all of its user's. In a large batch
# that time would grow with the square of the size.
_MAX_LINKED_WRITES: Final = 100


async def evolve_client(
    client: "ContextDB",
    request: AnyRequest,
    *,
    exact: bool = True,
    redact: bool = True,
    allow_other_slot: bool = False,
    language: str | None = None,
) -> AppliedWrite:
    """`evolve_store` through the caller's own pycontextdb client, which is left open.

    The client's tenant, models and trust policy apply, and its `session_id` is the speaker.
    """
    with raised_by("memory.evolve"), translated_errors("the store"):
        writes = checked_writes(
            {"": request},
            speaker=client.session_id,
            exact=exact,
            redact=redact,
            allow_other_slot=allow_other_slot,
            language=language,
        )
        await client.consistency_token()  # Opens the store.
        batch = Batch(writes, client.tenant_id, partial(_redacted_for, client))
        effects = await write_through(client, batch)
    return batch.explained(effects)[0]


def _redacted_for(client: "ContextDB", text: str) -> redaction.Redacted:
    """Redact a text, with its names and street addresses if the client is set to find those."""
    text, kinds = redaction.redact(text)
    assert client._pii
    for found in reversed(client._pii.detect(text)):
        if (kind := found.pii_type.name) in ("NAME", "ADDRESS"):
            text, kinds = f"{text[: found.start]}[{kind}]{text[found.end :]}", (*kinds, kind)
    return redaction.Redacted(text, kinds)


async def write_through(client: "ContextDB", batch: Batch) -> list[Effect]:
    """Save a batch, then link its memories and call the client's hooks.

    The texts are embedded first, so that the store is never locked while a model is at work.
    """
    for write in batch.writes.values():
        client._resolve_user(write.request.user_id)  # Refuses another user than the client's own.
    effects, facts = await save_batch(client, batch, await _embeddings(client, batch))
    wal_position = (await client.consistency_token()).primary_wal_lsn
    if client.config.enable_auto_link:
        await _link(client, effects, facts)
    for write, effect in zip(batch.writes.values(), effects, strict=True):
        await _call_hooks(client, write.request.user_id, effect)
    return [_with_client_policy(client, effect, wal_position) for effect in effects]


async def _embeddings(client: "ContextDB", batch: Batch) -> dict[str, StoreRow]:
    """By a write's name, the embedding columns of the row that it would insert."""
    texts, shadows = {}, {}
    for name, write in batch.writes.items():
        if content := write.request.content:
            # pycontextdb embeds this "shadow" of a redacted text, so that a query with a real
            # address in it still finds the text.
            kinds = " ".join(sorted(set(batch.redacted[name]))).lower()
            shadows[name] = f"user {kinds} on file. {content}" if kinds else None
            texts[name] = shadows[name] or content
    assert client._embedder
    names, columns = list(texts), {}
    for start in range(0, len(names), _TEXTS_PER_EMBEDDING_CALL):
        some = names[start : start + _TEXTS_PER_EMBEDDING_CALL]
        vectors = await client._embedder.embed_documents([texts[name] for name in some])
        for name, vector in zip(some, vectors, strict=True):
            columns[name] = {
                "embedding": array("f", vector).tobytes(),
                "embedding_dim": len(vector),
                "embedding_model_id": client.config.embedding_model,
                "pii_shadow": shadows[name],
            }
    return columns


async def _link(client: "ContextDB", effects: Sequence[Effect], facts: Facts) -> None:
    """Add new memories to the store's search graphs. As in pycontextdb, a failure is ignored."""
    from contextdb.dynamics.evolution import AutoLinker

    graphs = dict(client._graphs)
    # A client of no tenant sees every tenant's memories, and would link to them.
    sees_others = client.tenant_id is None and any(m.tenant_id for m in facts.first.memories)
    if sees_others or len(effects) > _MAX_LINKED_WRITES:
        is_worth_asking = "entity" in graphs and client.config.llm_model != "mock"
        graphs = {"entity": graphs["entity"]} if is_worth_asking else {}
    for effect in effects if graphs else ():
        if effect.new_memory and (
            item := await client._require_store().get_raw(effect.new_memory.id)
        ):
            node = {name: getattr(item, name) for name in ("content", "embedding", "event_time")}
            await AutoLinker(graphs).link(item.id, node)


async def _call_hooks(client: "ContextDB", user_id: str, effect: Effect) -> None:
    response, emit = effect.response, partial(client._emit, user_id=user_id)
    if (new := effect.new_memory) and new.injection_suspect:
        await emit("injection_suspect", memory_id=new.id, content=new.content)
    if response.memory and response.requested_operation != "noop":
        await emit("write", memory_id=response.memory.id, outcome=response.outcome)
    for memory_id in response.deleted_memory_ids:
        await emit("forget", memory_id=memory_id, count=1)


def _with_client_policy(client: "ContextDB", effect: Effect, wal_position: str | None) -> Effect:
    """Set `requires_confirmation` by the client's trust policy, and add the WAL position."""
    from contextdb import MemoryItem
    from contextdb.core.slots import canonicalize_slot

    if memory := effect.response.memory:
        slot = canonicalize_slot(memory.entity_key, memory.attribute_key)
        fields = memory.model_dump(
            include=MemoryItem.model_fields.keys() & type(memory).model_fields
        )
        item = MemoryItem(
            **fields, contested=effect.is_contested, slot_class=slot.slot_class if slot else None
        )
        verdict = {"requires_confirmation": client.trust_policy.requires_confirmation(item)}
        memory = memory.model_copy(update=verdict)
    update = {"memory": memory, "primary_wal_lsn": wal_position}
    return effect._replace(response=effect.response.model_copy(update=update))


@contextmanager
def translated_errors(store: str) -> Iterator[None]:
    """Turn whatever the store, its driver or a model raises into an error that is safe to show."""
    require_extra("contextdb", "contextdb")
    try:
        yield
    except HostlibError:
        raise
    except Exception as error:
        # Only the first line is shown, since a driver's later lines quote the row.
        first_line = redaction.redact(str(error).partition("\n")[0]).text[:_MAX_CAUSE_CHARS]
        parts = (f"cannot use {store}", type(error).__name__, first_line)
        raise HostlibError("backend_error", ": ".join(filter(None, parts))) from None
