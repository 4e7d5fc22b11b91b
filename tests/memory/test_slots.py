"""No write harms the fact in another slot: in a state, in a migrated one, and in a real store."""

import json
import shutil
import unicodedata
from functools import partial

import pytest

import hostlib
from hostlib.memory import evolve_client, evolve_file, evolve_store, list_memories
from tests.memory.helpers import DATA, LONG, refused, with_client, write
from tests.support import run_hostlib

DISTINCT = [("项目A", "客户A"), ("Müller", "Möller"), ("C++", "C#"), ("C#", "C"), ("m²", "m2")]
DISTINCT += [("利用者", "管理者"), ("customer", "patient"), ("user", "guest"), ("C", "C#")]
SYNONYMS = {"entity": "Customer", "attribute": "Mail"}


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


@pytest.mark.parametrize(("kept", "other"), DISTINCT)
def test_keys_that_differ_are_two_slots(place, kept, other):
    place.apply(write("add", "Kept.", entity=kept))
    refused("not_found", "no current", place.apply, delete(other))
    place.apply(write("add", "Other.", entity=other))
    place.apply(write("update", "Newer.", entity=other))
    found = [(memory.entity_key, memory.content) for memory in place.memories()]
    assert found == [(kept.casefold(), "Kept."), (other.casefold(), "Newer.")]


def test_the_text_never_chooses_the_slot(place):
    memory = place.apply(write("add", "Retry for 3 minutes. Meeting at 3pm.")).response.memory
    assert (memory.attribute_key, memory.epistemic_source) == ("editor", "user_stated")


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
    assert apply(spelled).response.memory.id == new_id
    assert apply(write("add", entity="Möller")).response.outcome == "added"


def test_new_keys_for_one_old_memory_leave_its_rival_alone(apply, path, old_id):
    state = json.loads(path.read_bytes())
    state["memories"].append({**state["memories"][0], "id": "rival", "content": "Of Möller."})
    path.write_text(json.dumps(state))
    apply(write("update", "Uses Ed.", entity="Müller", target_memory_id=old_id))
    assert texts(state=path) == ["Of Möller.", "Uses Ed."]


class TestAFactStoredUnderASynonym:
    @pytest.fixture(params=[1, 2])
    def old(self, request, path):
        """It is in `user/email`."""
        shutil.copyfile(DATA / f"evolve-state-v{request.param}.json", path)
        return next(each for each in list_memories(state=path) if each.entity_key == "user")

    def test_it_is_found_but_not_changed_on_a_guess(self, apply, path, old):
        assert hostlib.memory_history("Customer/Mail", state=path).versions[0].body == old.content
        for request in (write("update", **SYNONYMS), delete("patient", attribute="email")):
            assert refused("conflict", "synonym", apply, request).memory_ids == [old.id]

    @pytest.mark.parametrize("by_target", [True, False])
    def test_it_takes_its_true_keys_when_the_caller_says_so(self, apply, path, old, by_target):
        request = write(
            "update", "None.", **SYNONYMS, target_memory_id=old.id if by_target else None
        )
        result = apply(request, allow_other_slot=not by_target)
        assert (result.response.memory.entity_key, result.diffs[0].before) == (
            "customer",
            old.content,
        )
        assert apply(write("add", entity="patient", attribute="email")).response.outcome == "added"
        assert len(hostlib.memory_history("customer/mail", state=path).versions) == 2

    def test_it_still_answers_to_the_keys_that_it_has(self, apply, old):
        assert apply(delete("user", attribute="email")).response.deleted_memory_ids == [old.id]


def test_a_conflict_lists_the_ids_to_choose_from(place):
    first = place.write(write("add"))
    assert refused("conflict", first, place.apply, write("add", "Other.")).memory_ids == [first]
    second = place.write(write("update", "Uses Ed."), "rival")
    error = refused("conflict", second, place.apply, delete("profile"))
    assert error.memory_ids == sorted([first, second])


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


class TestTenants:
    @pytest.fixture
    def ids(self, place):
        tenants = ("north", "south", None)
        return {each: place.write(write("add", f"Of {each}."), tenant_id=each) for each in tenants}

    @pytest.mark.parametrize("tenant", ["north", None])
    def test_a_write_and_a_delete_touch_only_their_own(self, place, ids, tenant):
        place.apply(write("update", "Newer."), tenant_id=tenant)
        place.apply(delete("profile"), tenant_id=tenant)
        for other in ids.keys() - {tenant}:
            refused("not_found", "no memory", place.delete, ids[other], tenant_id=tenant)
            assert place.texts(tenant_id=other) == [f"Of {other}."]
            assert len(place.history(tenant_id=other).versions) == 1
        bodies = [version.body for version in place.history(tenant_id=tenant).versions]
        assert bodies == [f"Of {tenant}.", ""]

    def test_each_command_takes_one(self, place, ids):
        flags = (*place.flags, "--tenant=south")
        run_hostlib("evolve", *flags, stdin=json.dumps(write("update", "Newer.")))
        for command in (["memories", "--superseded"], ["history", "profile/editor"]):
            shown = run_hostlib(*command, *flags).stdout
            assert "Newer" in shown and "south" in shown and "north" not in shown

    def test_a_client_has_its_own_or_none(self, store, contextdb):
        for tenant in ("north", None):
            work = partial(evolve_client, request=write("add", f"{LONG} {tenant}."))
            result = with_client(contextdb, store.url, work, tenant_id=tenant)
            assert result.response.outcome == "added"
        assert len(list_memories(store=store.url, tenant_id="north")) == 1
        assert not store.sql("SELECT * FROM semantic_edges")
