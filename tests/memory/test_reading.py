"""Reading what `evolve` wrote, and the migration that gave a state its times."""

import json
import re
import shutil
from datetime import UTC, datetime
from functools import partial

import pytest

import hostlib
from hostlib.ids import pack_memory_id
from hostlib.memory import evolve_file, list_memories
from tests.memory.helpers import (
    DATA,
    GRAPHRAG,
    PERSONAL,
    assert_no_secret,
    assert_valid_history,
    files_in,
    refused,
    write,
)
from tests.support import run_hostlib

V1, V2, V3 = (DATA / f"evolve-state-v{number}.json" for number in (1, 2, 3))


def bodies(history):
    return [version.body for version in history.versions]


def test_a_fact_has_a_history_by_its_slot_and_by_any_id(place):
    ids = [place.write(write("add")), place.write(write("update", "Uses Vi."))]
    ids.append(place.write(write("update", "Uses Ed."), "rival"))
    place.write(write("add", "Bash.", attribute="shell"))
    for name in ("Profile/Editor", *ids, pack_memory_id(ids[0])):
        history = place.history(name, diff=True)
        assert (history.name, history.namespace, history.deleted) == (
            "profile/editor",
            "u-1",
            False,
        )
        assert bodies(history) == ["Uses Vim.", "Uses Vi.", "Uses Ed."]
    assert [version.action for version in history.versions] == ["created", "updated", "contested"]
    assert [version.metadata["memory_id"] for version in history.versions] == ids
    assert history.versions[1].changes.to_dict() == {"added_chars": 0, "removed_chars": 1}
    assert history.versions[2].changed_by == "session:rival"
    assert_valid_history(history.to_dict())


def test_a_slot_that_several_users_have_needs_one_of_them(place):
    ids = [place.write(write("add", user, user_id=user)) for user in ("a@b.c", "u-2")]
    assert refused("conflict", "--user", place.history).memory_ids == sorted(ids)
    assert bodies(place.history(user_id="u-2")) == place.texts(user_id="u-2") == ["u-2"]
    refused("not_found", "no memory", place.history, ids[0], user_id="u-2")


def test_a_key_may_hold_a_slash_and_a_memory_may_have_no_slot(place):
    place.write(write("add", entity="ci/cd"))
    alone = place.write(write("add", "A note.", entity=None, attribute=None))
    assert bodies(place.history("ci/cd/editor")) == ["Uses Vim."]
    assert bodies(place.history(alone)) == ["A note."]


def test_the_past_is_listed_but_for_what_was_deleted(place):
    def now():
        return datetime.now(UTC)

    start, _ = now(), place.write(write("add"))
    first, second_id = now(), place.write(write("update", "Erased."))
    second, third_id = now(), place.write(write("update", "Uses Ed."), "rival")
    assert [place.texts(as_of=time) for time in (start, first.isoformat(), second, None)] == [
        [],
        ["Uses Vim."],
        ["Erased."],
        ["Erased.", "Uses Ed."],
    ]
    assert not list_memories(**place.where, as_of=second)[0].contested
    place.delete(second_id)
    assert place.texts(as_of=second) == []
    assert place.texts(superseded=True) == ["Uses Vim.", "Uses Ed."]
    assert bodies(place.history(second_id)) == ["Uses Vim.", "Uses Ed.", ""]
    place.delete(third_id)
    assert place.history().deleted


@pytest.mark.parametrize("keys", [{}, {"entity": None, "attribute": None}])
def test_a_delete_has_its_time_in_the_history(place, keys):
    memory_id, start = place.write(write("add", "Erased.", **keys)), datetime.now(UTC)
    place.delete(memory_id, speaker="clerk")
    history = place.history(memory_id if keys else "profile/editor", diff=True)
    [version] = history.versions
    assert (version.action, version.changed_by, history.deleted) == (
        "deleted",
        "session:clerk",
        True,
    )
    assert int(start.timestamp()) <= version.created_at <= datetime.now(UTC).timestamp()
    shown = run_hostlib("history", memory_id, *place.flags).stdout
    assert f"deleted by session:clerk  {version.created_at_iso}" in shown and "Erased" not in shown
    assert_valid_history(history.to_dict())


def test_the_commands_only_read_and_show_no_personal_data(place, monkeypatch):
    monkeypatch.setenv("CONTEXTDB_PII_ACTION", "allow")
    place.write(write("add", f"{PERSONAL}\nu-2  a/b\x1b[2J", entity="user", attribute="email"))
    printed = [
        run_hostlib(*command, *place.flags, *form)
        for command in (["memories"], ["history", "user/email"])
        for form in ([], ["--json"])
    ]
    assert all("[EMAIL]" in done.stdout and not done.stderr for done in printed)
    assert "\n  │ u-2  a/b\\x1b[2J\n" in printed[0].stdout
    assert_no_secret(*(done.stdout for done in printed))


def test_on_the_wire_a_state_is_a_value_or_a_path():
    for state in (str(V2), json.loads(V2.read_bytes())):
        reply = hostlib.call("memory.history", {"name": "profile/editor", "state": state})
        assert [version["body"] for version in reply["versions"]] == ["Uses Vim.", "Uses Helix."]


@pytest.mark.parametrize(
    ("options", "kind", "cause"),
    [
        ({"state": "gone.json"}, "backend_error", "does not exist$"),
        ({"state": GRAPHRAG}, "backend_error", "corrupt"),
        ({"store": "gone.db"}, "backend_error", "No such file"),
        ({"store": GRAPHRAG}, "backend_error", "not a pycontextdb"),
        ({"state": V2, "store": V2}, "invalid_parameter", "cannot be given with"),
        ({"state": V2, "as_of": "yesterday"}, "invalid_parameter", "ISO 8601"),
        ({}, "missing_parameter", "state"),
    ],
)
def test_a_bad_source_is_named(options, kind, cause):
    refused(kind, cause, list_memories, **options)


def test_a_migration_finds_the_times_that_it_can(tmp_path):
    path = shutil.copyfile(V1, tmp_path / "state.json")
    assert [each.start is None for each in list_memories(state=path)] == [False, True]
    assert "(time unknown)" in run_hostlib("history", "profile/editor", "--state", path).stdout
    assert files_in(tmp_path) == {"state.json": V1.read_bytes()}
    evolve_file(path, write("add", attribute="other"))
    old, new = (json.loads(each.read_bytes()) for each in (V1, path))
    assert new["memories"][1]["valid_from"] == old["memories"][0]["valid_until"]
    assert [each.content for each in list_memories(state=path, as_of="2000-01-01")] == [
        "Uses Vim.",
        "Write to café at [EMAIL]",
    ]


@pytest.mark.parametrize("sample", [V1, V2, V3])
def test_each_format_opens_whole_but_for_its_key_and_hashes(tmp_path, sample):
    path = shutil.copyfile(sample, tmp_path / "state.json")
    assert evolve_file(path, write("update", "Uses Helix.")).response.outcome == "noop"
    old, new = (json.loads(each.read_bytes()) for each in (sample, path))
    assert new["schema"] == "hostlib.evolve_state.v3"
    assert (new["memory_version"], new["deletions"]) == (
        old["memory_version"],
        old.get("deletions", []),
    )
    assert not re.search("[0-9a-f]{64}", path.read_text("utf-8"))
    for was, now in zip(old["memories"], new["memories"], strict=True):
        assert {item for item in was if was[item] != now.get(item)} <= {"value_hash", "text_hash"}


def test_a_history_finds_a_memory_under_its_old_key():
    state = json.loads(V1.read_bytes())
    state["memories"][2]["entity_key"] = "m_ller"
    assert hostlib.memory_history("Müller/email", state=state).name == "m_ller/email"


checklist = partial(hostlib.memory_history, "release-checklist", db=GRAPHRAG)


def test_the_last_versions_are_counted_as_in_the_whole_history():
    last = checklist(last=2, diff=True)
    assert last.versions == checklist(diff=True).versions[-2:]
    assert last.to_dict()["agent_surface"] == {"input_count": 5, "output_count": 2}
    assert len(checklist(last=9).versions) == 5
    shown = run_hostlib("history", "release-checklist", "--db", GRAPHRAG, "--last=1").stdout
    assert (shown.count("Version "), "+0 -51 characters" in shown) == (1, True)


def test_any_two_versions_can_be_compared():
    first, second = checklist(compare=(4, 1), no_body=True).versions
    assert (first.version, first.changes, second.version) == (4, None, 1)
    assert second.changes.to_dict() == {"added_chars": 2, "removed_chars": 53}
    refused("not_found", "no version 6: the newest is 5", checklist, compare=(1, 6))
    refused("invalid_parameter", "cannot be given with", checklist, compare=(1, 2), last=1)
    shown = run_hostlib("history", "release-checklist", "--db", GRAPHRAG, "--compare", "2", "5")
    assert "from 2 to 5" in shown.stdout and "The text is the same." in shown.stdout


def test_a_live_body_that_is_ahead_is_told_of_in_each_form():
    args = ("history", "retry-policy", "--namespace=team-a", "--db", GRAPHRAG)
    assert "+ Add jitter to every delay." in run_hostlib(*args).stdout
    assert "In use" not in run_hostlib(*args, "--live").stdout
    assert "jitter" not in (bare := run_hostlib(*args, "--no-body").stdout)
    assert "in no version" in bare
    assert "ahead of the last version" in run_hostlib(*args, "--json").stderr
    reply = json.loads(run_hostlib(*args, "--json", "--live", "--diff").stdout)
    live = reply["versions"][-1]
    assert (live["action"], live["changes"]["added_chars"]) == ("unversioned", 28)
    assert checklist().live_body is None
    assert_valid_history(reply)


def test_a_history_takes_a_language_and_says_that_keys_were_reordered(tmp_path):
    versions = [
        'retries = 3\nqueue = "jobs"\nwait = 1\n',
        'queue = "jobs"\nwait = 1\nretries = 5\n',
    ]
    (saved := tmp_path / "versions.json").write_text(json.dumps(versions))
    shown = run_hostlib("history", "x", "--versions", saved, "--language=toml").stdout
    assert shown.endswith("  The order of keys changed.\n  retries: 3 → 5\n")
