"""`hostlib pack`, as its users meet it."""

import json

import pytest

from tests.pack.helpers import SAMPLE, draft, sample, sealed
from tests.support import ROOT, run_hostlib


def test_the_examples_are_sealed_and_compared(tmp_path):
    for day in ("monday", "tuesday"):
        done = run_hostlib("pack", "seal", ROOT / f"examples/pack/{day}.json", "-o", tmp_path / day)
        assert done.stdout.startswith("Sealed pack_")
    done = run_hostlib("pack", "diff", tmp_path / "monday", tmp_path / "tuesday", "--exit-code")
    assert done.returncode == 1
    assert "The token budget changed." in done.stdout
    assert "M2  rank 2 -> 3, relevance 0.71 -> 0.64, redacted [] -> ['email']" in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pack_saved_by_another_program_is_still_trusted(tmp_path, encoding):
    (saved := tmp_path / "pack").write_text(json.dumps(sample(), ensure_ascii=False), encoding)
    done = run_hostlib("pack", "diff", SAMPLE, saved, "--exit-code", "--json")
    assert (done.returncode, json.loads(done.stdout)["schema"]) == (0, "ee.pack.diff.v2")


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ('"rank": 1', '"rank": 7, "rank": 1', "malformed"),
        ('"rank": 1', '"rank": NaN', "malformed"),
        ('"maxTokens"', '"maxTokens": 5, "maxTokens"', "hash_mismatch"),
    ],
)
def test_a_file_that_is_not_strict_json_shows_only_its_id(tmp_path, old, new, status):
    (saved := tmp_path / "pack").write_text(
        json.dumps(sealed(query="hunter2")).replace(old, new, 1)
    )
    done = run_hostlib("pack", "diff", SAMPLE, saved)
    assert done.returncode == 0
    assert f"untrusted ({status})" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr


def test_a_file_that_is_not_json_is_not_quoted(tmp_path):
    (saved := tmp_path / "pack").write_text('{"query": hunter2')
    done = run_hostlib("pack", "diff", saved, SAMPLE)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.endswith("is not valid JSON at line 1, column 11\n")


def test_a_query_cannot_drive_the_terminal():
    printed = run_hostlib("pack", "seal", stdin=json.dumps(draft(query="\x1b[2J"))).stdout
    assert r"'\x1b[2J'" in run_hostlib("pack", "diff", "-", SAMPLE, stdin=printed).stdout


def test_the_draft_is_never_overwritten(tmp_path):
    (saved := tmp_path / "draft").write_text(json.dumps(draft()))
    assert run_hostlib("pack", "seal", saved, "-o", saved).returncode == 2
    assert json.loads(saved.read_text()) == draft()
