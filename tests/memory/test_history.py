import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hostlib
from hostlib.memory import HistoryCount, HistoryWithheld
from tests.memory.helpers import GRAPHRAG, assert_valid_history, refused
from tests.support import own_schema


def history(name="release-checklist", **options):
    source = {} if "versions" in options else {"db": str(GRAPHRAG)}
    reply = hostlib.call("memory.history", {"name": name, **source, **options})
    own_schema("memory.history.response").validate(reply)
    return reply


def compact_size(reply):
    return len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode())


@pytest.mark.parametrize(
    ("namespace", "name", "expected"),
    [
        ("global", "release-checklist", [(281, 0), (2, 2), (0, 0), (51, 0), (0, 51)]),
        ("global", "office-notes", [(59, 0), (4, 1), (19, 1)]),
        ("global", "storage-decision", [(141, 0), (0, 0), (0, 0), (40, 0)]),
        ("global", "old-vpn", [(66, 0), (8, 45)]),
        ("global", "handbook-part-1", []),
        ("team-a", "release-checklist", [(69, 0), (1, 3)]),
        ("team-a", "retry-policy", [(61, 0), (7, 1)]),
    ],
)
@pytest.mark.parametrize("no_body", [False, True])
def test_the_example_database_has_true_counts(namespace, name, expected, no_body):
    reply = history(name, namespace=namespace, diff=True, no_body=no_body)
    assert [tuple(version["changes"].values()) for version in reply["versions"]] == expected
    assert all(("body" in version) != no_body for version in reply["versions"])
    assert reply["deleted"] == (name == "old-vpn")
    assert_valid_history(reply)


def test_a_version_is_shown_as_it_was():
    reply = history("storage-decision", no_body=True)
    assert list(reply) == ["name", "namespace", "deleted", "versions", "elapsed_ms"]
    assert reply["versions"][0] == {
        "version": 1,
        "name": "db-choice",
        "type": "decision",
        "description": "Where data lives",
        "metadata": {},
        "action": "created",
        "change_reason": "create",
        "changed_by": None,
        "created_at": 1767236400,
        "created_at_iso": "2026-01-01T03:00:00+00:00",
    }
    later = [(version["action"], version["changed_by"]) for version in reply["versions"][1:]]
    assert later == [("renamed", None), ("edited", None), ("edited", "enrich")]


def test_an_unknown_reason_is_its_own_action():
    assert history("retry-policy", namespace="team-a")["versions"][1]["action"] == "dedup_merge"


@pytest.mark.parametrize("name", ["db-choice", "Release-Checklist", "retry-policy", "%"])
def test_only_the_exact_current_name_in_the_namespace_is_found(name):
    refused("not_found", "no memory is named", history, name)


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ('{"a": 1}', {"a": 1}),
        ({"a": 1}, {"a": 1}),
        ('["draft"]', {"value": ["draft"]}),
        ("null", {"value": None}),
        ("{broken", {}),
        ('{"a": NaN}', {}),
        ('{"a": 1e999}', {}),
        pytest.param("[" * 5000 + "]" * 5000, {}, id="deep"),
    ],
)
def test_metadata_is_always_an_object(stored, shown):
    assert history(versions=[{"metadata": stored}])["versions"][0]["metadata"] == shown


@pytest.mark.parametrize(
    ("seconds", "zone", "shown"),
    [
        (1767229200, "America/Sao_Paulo", "2025-12-31T22:00:00-03:00"),
        (1767229200, "Asia/Kolkata", "2026-01-01T06:30:00+05:30"),
        (2**62, "Asia/Tokyo", "1970-01-01T00:00:00+00:00"),
        (0, "Africa/Monrovia", "1970-01-01T00:00:00+00:00"),
    ],
)
def test_times_have_a_numeric_offset(seconds, zone, shown):
    (version,) = history(versions=[{"created_at": seconds}], tz=zone)["versions"]
    assert (version["created_at"], version["created_at_iso"]) == (seconds, shown)


def test_given_versions_are_sorted_and_an_earlier_history_is_accepted():
    first = hostlib.memory_history("office-notes", db=GRAPHRAG, diff=True)
    again = hostlib.memory_history("office-notes", versions=first.versions[::-1], diff=True)
    assert again.versions == first.versions


def test_bare_bodies_are_versions():
    versions = hostlib.memory_history("n", versions=["4", "5"], diff=True).versions
    assert [(v.version, v.name, v.action) for v in versions] == [
        (1, "n", "created"),
        (2, "n", "edited"),
    ]
    assert versions[1].changes.to_dict() == {"added_chars": 1, "removed_chars": 1}


def test_max_items_keeps_the_oldest_and_is_not_truncation():
    reply = history(max_items=2)
    assert [version["version"] for version in reply["versions"]] == [1, 2]
    assert reply["agent_surface"] == {"input_count": 5, "output_count": 2, "max_items": 2}
    assert "truncated" not in reply


def test_count_only_counts_after_max_items():
    surface = {"input_count": 5, "output_count": 3, "max_items": 3, "count_only": True}
    assert history(count_only=True, max_items=3) == {"count": 3, "agent_surface": surface}
    assert isinstance(hostlib.memory_history("old-vpn", db=GRAPHRAG, count_only=True), HistoryCount)


def test_truncation_cuts_every_string_but_no_count():
    reply = history(truncate_content=4, diff=True)
    version = reply["versions"][1]
    assert (reply["name"], version["body"], version["created_at_iso"]) == ("rele", "# Re", "2026")
    assert version["metadata"] == {"owner": "plat", "tags": ["rele"]}
    assert version["changes"] == {"added_chars": 2, "removed_chars": 2}
    assert reply["truncated"] is reply["agent_surface"]["content_truncated"] is True
    assert reply["agent_surface"]["truncate_content"] == 4


def test_limits_that_cut_nothing_say_nothing():
    reply = history(truncate_content=9999, max_output_bytes=99999)
    assert reply["agent_surface"] == {"input_count": 5, "output_count": 5}
    assert "truncated" not in reply
    assert "agent_surface" not in history(max_items=0, truncate_content=0, max_output_bytes=0)


def test_max_output_bytes_keeps_as_many_versions_as_fit(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 0)  # The elapsed time is part of the size.
    kept = []
    for limit in range(100, 1400):
        reply = hostlib.memory_history("office-notes", db=GRAPHRAG, max_output_bytes=limit)
        count = -1 if isinstance(reply, HistoryWithheld) else len(reply.versions)
        assert compact_size(reply.to_dict()) <= limit
        if kept and count != kept[-1]:
            assert compact_size(reply.to_dict()) == limit
            assert reply.agent_surface.dropped == (3 - count or None)
        kept.append(count)
    assert sorted(set(kept)) == [-1, 0, 1, 2, 3]


@pytest.mark.parametrize("count_only", [False, True])
def test_when_nothing_fits_the_reply_says_only_that(count_only):
    reply = history(max_output_bytes=10, count_only=count_only)
    assert reply == {
        "truncated": True,
        "truncated_reason": "max_output_bytes",
        "max_output_bytes": 10,
    }


_texts = st.text('ab é🥐\n#-"', max_size=30)
_versions = st.fixed_dictionaries(
    {"body": _texts},
    optional={
        "metadata": _texts | st.lists(st.integers()) | st.dictionaries(_texts, _texts, max_size=2),
        "change_reason": st.sampled_from(["create", "forget", "import_merge", None]),
        "changed_by": st.none() | _texts,
        "created_at": st.integers(),
    },
)
_options = st.fixed_dictionaries(
    {},
    optional={
        "diff": st.booleans(),
        "no_body": st.booleans(),
        "tz": st.sampled_from(["UTC", "Pacific/Chatham", "Europe/Amsterdam"]),
        "max_items": st.integers(0, 3),
        "truncate_content": st.integers(0, 40),
        "max_output_bytes": st.integers(400, 1200),
    },
)


@given(st.lists(_versions, max_size=4), _options)
def test_random_histories_fit_the_schemas(versions, options):
    reply = history(versions=versions, **options)
    assert_valid_history(reply)
    typed = hostlib.memory_history("release-checklist", versions=versions, **options).to_dict()
    assert typed.keys() == reply.keys()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"namespace": ""}, "namespace"),
        ({"namespace": "a b"}, "namespace"),
        ({"namespace": "é" * 41}, "namespace"),
        ({"tz": "Mars/Olympus"}, "time zone"),
        ({"tz": "Europe"}, "time zone"),
        ({"tz": "../UTC"}, "time zone"),
        ({"max_items": -1}, "max_items"),
        ({"name": "\ud800"}, "name"),
        ({"db": ""}, "non-empty"),
        ({"db": "a\0b"}, "not a path"),
        ({"db": "x", "versions": []}, "cannot be given with"),
        ({"versions": [{"version": 2}, {}]}, "version 2 is given twice"),
        ({"versions": [{"bdy": ""}]}, "versions.0.bdy"),
    ],
)
def test_bad_options_are_named(options, cause):
    refused("invalid_parameter", cause, history, **options)


def test_what_is_missing_is_named():
    refused("missing_parameter", "'db' or 'versions'", hostlib.memory_history, "n")
    refused("missing_parameter", "version 2 has no body", history, versions=["a", {}], diff=True)


def test_a_namespace_may_be_in_any_script():
    assert history(versions=[], namespace="हिन्दी-東京_1")["namespace"] == "हिन्दी-東京_1"
