"""`hostlib history` and `hostlib evolve`, as their users meet them."""

import json

import pytest

from tests.memory.helpers import GRAPHRAG, PERSONAL, assert_no_secret, files_in, write
from tests.support import ROOT, run_hostlib

EXAMPLES = ROOT / "examples" / "memory"


def history(*args):
    done = run_hostlib("history", *args)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_view_shows_each_versions_counts_and_diff():
    versions = history("release-checklist", "--db", GRAPHRAG, "--max-items=3").split("\nVersion ")
    assert versions[0] == "global/release-checklist: 5 versions, the oldest 3 shown\n"
    assert versions[2].startswith("2  edited  2026-01-02T01:01:01+00:00  +2 -2 characters\n")
    assert "for [-30-] minutes" in versions[2]
    assert "for {+45+} minutes" in versions[2]
    assert "+0 -0 characters" in versions[3]
    assert "moved from line 7" in versions[3]


@pytest.mark.parametrize("option", ["--no-body", "--truncate-content=30"])
def test_without_whole_bodies_the_view_still_counts_truly(option):
    shown = history("--name=storage-decision", "--db", GRAPHRAG, option)
    assert "name: 'db-choice' -> 'storage-decision'" in shown
    assert "edited by enrich" in shown
    assert "+40 -0 characters" in shown
    assert "backups" not in shown


def test_the_json_fits_the_bytes_that_were_asked_for():
    printed = history("office-notes", "--db", GRAPHRAG, "--json", "--max-output-bytes=600")
    assert len(printed.rstrip().encode()) <= 600
    assert len(json.loads(printed)["versions"]) == 1


def test_a_printed_history_can_be_counted_again_unless_it_was_cut(tmp_path):
    saved = tmp_path / "history.json"
    printed = history("release-checklist", "--db", GRAPHRAG, "--namespace=team-a", "--json")
    saved.write_text(printed, "utf-16")
    again = json.loads(history("release-checklist", "--versions", saved, "--diff", "--json"))
    assert again["namespace"] == "team-a"
    assert again["versions"][1]["changes"] == {"added_chars": 1, "removed_chars": 3}
    saved.write_text(json.dumps({**again, "agent_surface": {"content_truncated": True}}))
    assert "cut short" in run_hostlib("history", "x", "--versions", saved).stderr


def test_the_example_history_has_three_versions():
    assert history("runbook", "--versions", EXAMPLES / "runbook.json", "--count-only") == "3\n"


def test_a_time_in_milliseconds_is_not_shown_as_1970(tmp_path):
    (saved := tmp_path / "versions.json").write_text('[{"body": "", "created_at": 1772355600000}]')
    assert "1772355600000 is out of range" in history("n", "--versions", saved)


def test_stored_text_cannot_drive_the_terminal(tmp_path):
    text = "a\x1b[2J\x9b\u202e"
    fields = dict.fromkeys(("body", "description", "changed_by", "change_reason"), text)
    (saved := tmp_path / "versions.json").write_text(json.dumps([fields, "b"]))
    request = {"request": write("add", text, entity="\x1b"), "state": None}
    shown = history(text, "--versions", saved)
    shown += run_hostlib("evolve", stdin=json.dumps(request)).stdout
    assert shown.count("[2J") >= 6
    assert not set(shown) & set("\x1b\x9b\u202e")


def test_the_example_writes_are_saved_and_shown(tmp_path):
    state = ("--state", tmp_path / "state.json")
    assert run_hostlib("evolve", EXAMPLES / "add.json", *state, "--create").stdout.startswith(
        "added"
    )
    before = files_in(tmp_path)
    shown = run_hostlib("evolve", EXAMPLES / "update.json", *state, "--dry-run").stdout
    assert all(part in shown for part in ("+1 -1 characters", "4pm", "5pm", "Nothing was saved"))
    assert files_in(tmp_path) == before
    again = run_hostlib("evolve", EXAMPLES / "add.json", *state, "--speaker=b").stdout
    assert again.startswith("corroborated")
    assert "2 speakers" in again


def test_with_no_file_the_state_goes_in_and_out_as_on_the_wire():
    params = {"state": None, "request": write("add", PERSONAL), "speaker": "a"}
    done = run_hostlib("evolve", "--json", stdin=json.dumps(params).encode("utf-16"))
    assert json.loads(done.stdout)["state"]["memories"][0]["speakers"] == ["session:a"]
    assert_no_secret(done.stdout, done.stderr)


@pytest.mark.parametrize(
    ("args", "given", "cause"),
    [
        (["history", "--db", GRAPHRAG], "", "NAME"),
        (["history", "nothing", "--db", GRAPHRAG, "--json"], "", "no memory is named"),
        (["evolve"], json.dumps(write("add")), "--state or --store"),
        (["evolve", "--state=s.json"], json.dumps(write("add")), "--create"),
        (
            ["evolve", "--state=s.json", "--create"],
            json.dumps(write("update", PERSONAL)),
            "no current",
        ),
        (["evolve", "--state=s.json"], PERSONAL, "not valid JSON"),
        (["evolve", "--speaker=a"], '{"request": {}, "speaker": "b"}', "two speakers"),
    ],
)
def test_an_error_is_one_line_and_status_2(tmp_path, args, given, cause):
    done = run_hostlib(*args, stdin=given, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
    assert_no_secret(done.stderr)
    assert not (tmp_path / "s.json").exists()
