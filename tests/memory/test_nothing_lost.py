"""Random batches on random states of version 1: no write loses, or changes, another fact."""

import json
from uuid import UUID

from hypothesis import given
from hypothesis import strategies as st

from hostlib import HostlibError
from hostlib.memory import evolve_file_batch, list_memories
from hostlib.memory.evolve.slots import ascii_slot, slot_of
from tests.memory.helpers import DATA

OLD = json.loads((DATA / "evolve-state-v1.json").read_bytes())
IDS = [str(UUID(int=number)) for number in range(6)]
users = st.sampled_from(["u-1", "u-1", "u-2"])
entities = st.sampled_from(
    ["Müller", "Mu\u0308ller", "Möller", "m_ller", "C++", "C#", "東京", "Customer", "user"]
)
texts = st.sampled_from(["Uses Vim.", "uses vim", "Uses Helix.", '{"a": 1}', "Ring 202-555-0143."])


@st.composite
def old_states(draw):
    memories = []
    for memory_id in IDS[: draw(st.integers(0, len(IDS)))]:
        entity = draw(entities)
        keys = ascii_slot(entity, "editor") or (entity, "editor")
        own = {
            "id": memory_id,
            "user_id": draw(users),
            "entity_key": keys[0],
            "attribute_key": keys[1],
        }
        new = {**OLD["memories"][0], **own, "valid_until": None, "superseded_by": None}
        for old in memories:
            if old["valid_until"] is None and all(
                old[key] == new[key] for key in ("user_id", "entity_key")
            ):
                old.update(valid_until=OLD["memories"][0]["valid_until"], superseded_by=memory_id)
        memories.append(new)
    return {**OLD, "memories": memories}


@st.composite
def writes(draw):
    operation = draw(st.sampled_from(["add", "add", "update", "delete"]))
    request = {
        "user_id": draw(users),
        "operation": operation,
        "entity": draw(entities),
        "attribute": "editor",
    }
    if operation != "delete":
        request |= {"content": draw(texts), "source": "user_stated"}
    if operation != "add":
        request["target_memory_id"] = draw(st.none() | st.sampled_from(IDS))
    return request


@given(old_states(), st.lists(writes(), min_size=4, max_size=12))
def test_a_batch_is_applied_whole_or_not_at_all_and_touches_only_what_it_names(
    tmp_path_factory, state, batch
):
    path = tmp_path_factory.mktemp("state") / "facts.json"
    path.write_text(text := json.dumps(state))
    while True:
        try:
            results = evolve_file_batch(path, batch)
            break
        except HostlibError as error:
            assert path.read_text() == text
            del batch[int(error.cause.partition("write ")[2].partition(":")[0]) - 1]
    saved = {memory["id"]: memory for memory in json.loads(path.read_bytes())["memories"]}
    named = {(each["user_id"], slot_of(each["entity"], "editor")) for each in batch}
    targets = {each.get("target_memory_id") for each in batch}
    deleted = {each for result in results for each in result.response.deleted_memory_ids}
    for old in state["memories"]:
        slot = old["user_id"], slot_of(old["entity_key"], "editor")
        if old["id"] not in targets and slot not in named:
            kept = {key: value for key, value in old.items() if key != "value_hash"}
            assert kept.items() <= saved[old["id"]].items()
        assert old["id"] in deleted or saved[old["id"]]["content"] == old["content"]
    written = {result.response.memory.id for result in results if result.response.memory}
    assert written - deleted <= saved.keys()
    assert {memory.id for memory in list_memories(state=path, superseded=True)} == saved.keys()
