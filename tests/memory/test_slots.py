"""No write harms the fact in another slot: in a state, in a migrated one, and in a real store."""

import json
import unicodedata
from functools import partial

import pytest

import hostlib
from hostlib.memory import evolve_client, evolve_file, evolve_store, list_memories
from tests.memory.helpers import DATA, files_in, refused, with_client, write
from tests.support import run_hostlib

pytestmark = pytest.mark.filterwarnings("ignore:entity/attribute did not match")

DISTINCT = [("项目A", "客户A"), ("Müller", "Möller"), ("C++", "C#"), ("C#", "C"), ("m²", "m2")]


def delete(entity, **fields):
    return {
        "user_id": "u-1",
        "operation": "delete",
        "entity": entity,
        "attribute": "editor",
        **fields,
    }


def texts(**place):
    return [memory.content for memory in list_memories(**place)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state.json"


@pytest.fixture
def apply(path):
    return partial(evolve_file, path, create=True)


@pytest.fixture
def old_id(path):
    """That of a memory which version 1 stored for `Müller`."""
    state = json.loads((DATA / "evolve-state-v1.json").read_bytes())
    state["memories"] = [{**state["memories"][1], "entity_key": "m_ller"}]
    path.write_text(json.dumps(state))
    return state["memories"][0]["id"]


@pytest.mark.parametrize(("kept", "other"), [*DISTINCT, ("利用者", "管理者")])
def test_keys_that_differ_are_two_slots(apply, path, kept, other):
    apply(write("add", "Kept.", entity=kept))
    refused("not_found", "no current", apply, delete(other))
    apply(write("add", "Other.", entity=other))
    apply(write("update", "Newer.", entity=other))
    assert texts(state=path) == ["Kept.", "Newer."]


@pytest.mark.parametrize(
    "same", ["MÜLLER_STRASSE", " müller - straße.", "Müller/Straße", "Mu\u0308ller\u00a0Straße"]
)
def test_case_normal_form_and_separators_are_folded(apply, same):
    apply(write("add", entity="Müller Straße"))
    assert apply(delete(same)).response.outcome == "deleted"


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("operation", ["add", "update", "delete"])
def test_an_old_key_that_may_be_meant_is_a_conflict(apply, path, old_id, operation, form):
    key, before = unicodedata.normalize(form, "Möller"), path.read_bytes()
    request = delete(key) if operation == "delete" else write(operation, entity=key)
    assert refused("conflict", old_id, apply, request).to_dict()["memory_ids"] == [old_id]
    assert path.read_bytes() == before
    assert [(each.id, each.entity_key) for each in list_memories(state=path)] == [
        (old_id, "m_ller")
    ]


def test_as_a_target_an_old_memory_can_be_deleted(apply, old_id):
    refused("conflict", "not in the slot", apply, delete("Meier", target_memory_id=old_id))
    assert apply(delete("Müller", target_memory_id=old_id)).state.memories == []


@pytest.mark.parametrize("content", ["Uses Helix.", "Uses Ed."])
def test_as_a_target_an_old_memory_gets_its_true_keys(apply, path, old_id, content):
    response = apply(write("update", content, entity="Müller", target_memory_id=old_id)).response
    assert (response.outcome, response.memory.entity_key) == ("updated", "müller")
    assert (response.memory.id == old_id) == (content == "Uses Helix.")
    apply(write("add", "Uses Nano.", entity="Möller"))
    assert texts(state=path) == [content, "Uses Nano."]
    history = hostlib.memory_history("Müller/editor", state=path)
    assert history.versions[0].metadata["memory_id"] == old_id


def test_an_old_key_stays_doubtful_until_a_write_spells_it(apply, old_id):
    by_id = write("update", "Uses Ed.", entity=None, attribute=None, target_memory_id=old_id)
    new_id = apply(by_id).response.memory.id
    refused("conflict", new_id, apply, write("add", entity="Möller"))
    spelled = write("update", "Uses Ed.", entity="m_ller", target_memory_id=new_id)
    assert apply(spelled).response.outcome == "noop"
    assert apply(write("add", entity="Möller")).response.outcome == "added"


def test_new_keys_for_one_old_memory_leave_its_rival_alone(apply, path, old_id):
    state = json.loads(path.read_bytes())
    state["memories"].append({**state["memories"][0], "id": "rival", "content": "Of Möller."})
    path.write_text(json.dumps(state))
    apply(write("update", "Uses Ed.", entity="Müller", target_memory_id=old_id))
    assert texts(state=path) == ["Of Möller.", "Uses Ed."]


@pytest.fixture(params=["state", "store"])
def anywhere(request, apply):
    if request.param == "state":
        return apply
    return partial(evolve_store, request.getfixturevalue("sqlite_store").url, create=True)


def test_a_conflict_lists_the_ids_to_choose_from(anywhere):
    first = anywhere(write("add")).response.memory.id
    assert refused("conflict", first, anywhere, write("add", "Other.")).memory_ids == [first]
    second = anywhere(write("update", "Uses Ed."), "rival").response.memory.id
    assert refused("conflict", second, anywhere, delete("profile")).memory_ids == sorted(
        [first, second]
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("s3://prod-data", "s3://Prod-Data"),
        ("silence:\n  weekends: true", "silence:\nweekends: true"),
    ],
)
@pytest.mark.parametrize("speaker", [None, "another"])
def test_a_text_that_counts_as_the_same_value_is_not_dropped_in_silence(
    anywhere, old, new, speaker
):
    anywhere(write("add", old))
    assert not {"notice", "dropped_edit"} & anywhere(write("update", old)).to_dict().keys()
    dropped = anywhere(write("update", new), speaker)
    assert (dropped.response.memory.content, dropped.diffs) == (old, [])
    assert "--exact" in dropped.notice
    assert (dropped.dropped_edit.before, dropped.dropped_edit.after) == (old, new)
    assert dropped.dropped_edit.changes
    refused("conflict", "slot", anywhere, write("add", new), exact=True)
    kept = anywhere(write("update", new), speaker, exact=True)
    assert (kept.response.outcome, kept.diffs[0].after, kept.notice) == ("updated", new, None)
    assert anywhere(write("update", new), speaker, exact=True).response.outcome == "noop"


def test_an_exact_comparison_sees_through_redaction(apply):
    apply(write("add", "Ask ops@example.com"))
    assert apply(write("update", "Ask Ops@example.com")).notice
    assert apply(write("update", "Ask Ops@example.com"), exact=True).response.outcome == "updated"


def test_a_guessed_slot_is_refused_before_anything_is_written(store):
    retry = write("add", "Retry for 3 minutes.", entity="queue", attribute="retry")
    wait = write("update", "Wait for 10 seconds.", entity="http", attribute="timeout")
    refused("conflict", "reservation/party_size", evolve_store, store.url, retry, create=True)
    assert store.contents() is None
    memory = evolve_store(store.url, retry, create=True, allow_other_slot=True).response.memory
    before = store.contents()
    unkeyed = write("add", "Sleep for 3 hours.", entity=None, attribute=None)
    for request in (wait, unkeyed, {**wait, "entity": "接続", "attribute": "待機"}):
        for dry_run in (False, True):
            refused("conflict", memory.id, evolve_store, store.url, request, dry_run=dry_run)
    assert store.contents() == before
    assert evolve_store(store.url, wait, allow_other_slot=True).diffs[0].old_memory_id == memory.id


@pytest.mark.parametrize(("kept", "other"), DISTINCT[:4])
def test_keys_that_the_store_folds_together_are_kept_apart(store, kept, other):
    apply = partial(evolve_store, store.url, create=True)
    first = apply(write("add", entity=kept)).response.memory.id
    by_id = write("update", "Uses Ed.", entity=None, attribute=None, target_memory_id=first)
    held = apply(by_id).response.memory.id
    for request in (
        write("add", "Uses Ed.", entity=other),
        write("update", entity=other),
        write("update", entity=other, target_memory_id=held),
        delete(other),
    ):
        refused("conflict", f"other keys.*{held}", apply, request)
    apply(write("update", "Uses Nano.", entity=kept))
    assert [each.entity_key for each in list_memories(store=store.url)] == [kept.casefold()]
    assert apply(delete(other), allow_other_slot=True).response.outcome == "deleted"


def test_another_programs_memory_under_a_folded_key_must_be_the_target(sqlite_store, contextdb):
    url, request = sqlite_store.url, write("update", "Uses Ed.", entity="Müller")
    theirs = with_client(contextdb, url, lambda it: it.evolve(**write("add", entity="Müller")))
    refused("conflict", theirs.memory.id, evolve_store, url, request)
    refused(
        "conflict",
        theirs.memory.id,
        with_client,
        contextdb,
        url,
        lambda it: evolve_client(it, request),
    )
    evolve_store(url, {**request, "target_memory_id": theirs.memory.id})
    assert evolve_store(url, delete("Müller")).response.outcome == "deleted"


def test_the_command_says_what_was_dropped_and_can_print_only_the_response(path):
    def evolve(content, *flags):
        request = json.dumps(write("update", content))
        return run_hostlib("evolve", "--state", path, *flags, stdin=request).stdout

    evolve_file(path, write("add", "s3://prod-data"), create=True)
    before = files_in(path.parent)
    assert "was not kept" in evolve("s3://Prod-Data")
    assert files_in(path.parent) == before
    reply = json.loads(evolve("s3://Prod-Data", "--exact", "--json", "--no-state"))
    assert (list(reply), reply["response"]["outcome"]) == (["response", "diffs"], "updated")
