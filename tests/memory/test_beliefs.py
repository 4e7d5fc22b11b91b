"""A write is kept as it was given, and beliefs follow from the writes, in a state and in a store."""

import json
import unicodedata

import pytest

from tests.memory.helpers import PERSONAL, REDACTED, refused, write
from tests.support import run_hostlib


@pytest.mark.parametrize(
    ("old", "new", "attribute"),
    [
        ("Backups go to /srv/Data", "Backups go to /srv/data", "backups"),
        ("silence:\n  weekends: true", "silence:\nweekends: true", "alerts"),
        ("Allergic to shellfish", "Allergic to peanuts and shellfish", "allergy"),
    ],
)
def test_any_other_text_is_another_value(place, old, new, attribute):
    keys = {"entity": "user", "attribute": attribute}
    place.apply(write("add", old, **keys))
    refused("conflict", "another value", place.apply, write("add", new, **keys))
    result = place.apply(write("update", new, **keys))
    assert (result.response.outcome, result.notice, place.texts()) == ("updated", None, [new])


def test_another_normal_form_is_the_same_value(place):
    place.apply(write("add", "Lives in Zürich"))
    result = place.apply(write("update", unicodedata.normalize("NFD", "Lives in Zürich")), "other")
    assert (result.response.memory.corroboration_count, result.notice) == (2, None)


def test_on_request_values_are_folded_and_the_text_that_was_dropped_is_told(place):
    place.apply(write("add", "s3://prod-data"))
    result = place.apply(write("update", "S3://Prod-Data!"), exact=False)
    assert (result.response.outcome, result.dropped_edit.after) == ("noop", "S3://Prod-Data!")
    request = json.dumps(write("update", "S3://Prod-Data!"))
    assert "was not kept" in run_hostlib("evolve", *place.flags, "--no-exact", stdin=request).stdout


def test_metadata_is_kept_even_if_the_value_is_already_there(place):
    place.apply(write("add", metadata={"ticket": "T-1", "tags": [1, None]}))
    again = write("add", metadata={"page": 7})
    assert [place.apply(again).response.outcome for _ in range(2)] == ["updated", "noop"]
    assert place.memories()[0].metadata == {"ticket": "T-1", "tags": [1, None], "page": 7}


class TestTakingBack:
    @pytest.fixture
    def contest(self, place):
        place.apply(write("add", "Room A"), "one")
        return place.write(write("update", "Room B"), "two")

    def test_a_value_that_its_speaker_took_back_is_closed(self, place, contest):
        result = place.apply(write("update", "Room A"), "two")
        [memory] = place.memories()
        assert (memory.content, memory.contested, len(memory.speakers)) == ("Room A", False, 2)
        assert [(diff.before, diff.after) for diff in result.diffs] == [("Room B", "Room A")]

    def test_it_stays_for_another_who_asserts_it(self, place, contest):
        place.apply(write("update", "Room B"), "three")
        place.apply(write("update", "Room A"), "two")
        assert [memory.speakers for memory in place.memories() if memory.contested] == [
            ["session:one", "session:two"],
            ["session:three"],
        ]

    def test_a_lesser_source_takes_back_no_word_of_the_users(self, place, contest):
        place.apply(write("update", "Room A", source="third_party"), "two")
        assert place.texts() == ["Room A", "Room B"]

    def test_a_value_whose_rival_was_deleted_is_no_longer_contested(self, place, contest):
        place.delete(contest)
        assert [memory.contested for memory in place.memories()] == [False]


def test_a_value_that_the_user_confirms_counts_as_the_users(place):
    place.apply(write("add", "Vegan", source="agent_inferred", confidence=0.4))
    memory = place.apply(write("update", "Vegan")).response.memory
    assert (memory.epistemic_source, memory.confidence) == ("user_stated", 1)
    assert place.apply(write("update", "Vegan", source="third_party")).response.outcome == "noop"
    place.apply(write("update", "Eats meat", source="third_party"))
    assert place.texts() == ["Vegan", "Eats meat"]


class TestRedaction:
    def test_a_write_says_what_it_redacted(self, place):
        result = place.apply(write("add", PERSONAL, metadata={"by": "ops@example.com"}))
        assert sorted(result.redacted) == ["CREDIT_CARD", "EMAIL", "EMAIL", "PHONE", "SSN"]
        assert "2 [EMAIL]" in result.notice and place.texts() == [REDACTED]

    def test_on_request_the_text_is_kept_and_shown(self, place):
        run_hostlib(
            "evolve",
            *place.flags,
            "--create",
            "--no-redact",
            stdin=json.dumps(write("add", PERSONAL)),
        )
        assert place.texts() == [PERSONAL]
        result = place.apply(write("update", PERSONAL), redact=False)
        assert (result.response.outcome, result.redacted) == ("noop", None)

    def test_an_update_always_replaces_a_redacted_value_and_the_diff_says_so(self, place):
        place.apply(write("add", "Ask ops@example.com"))
        result = place.apply(write("update", "Ask ops@example.com"))
        assert (result.response.outcome, result.diffs[0].replaces_redacted) == ("updated", True)
        request = json.dumps(write("update", "Ask dev@example.com"))
        for command in (["evolve"], ["history", "profile/editor"]):
            shown = run_hostlib(*command, *place.flags, stdin=request).stdout
            assert "The redacted value changed" in shown and "The text is the same" not in shown
