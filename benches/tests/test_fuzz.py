"""A short run of the fuzzer finds nothing, and its judges can fail."""

import sys
from dataclasses import replace

import pytest

import hostlib
from benches.fuzz.__main__ import main
from hostlib.review.groups import gathering


def fuzz(monkeypatch, trial, runs):
    monkeypatch.setattr(sys, "argv", ["fuzz", "--only", trial, "--runs", str(runs)])
    monkeypatch.setattr("benches.fuzz.__main__._SHRINKING_TRIES", 3)
    return main()


@pytest.mark.parametrize("trial", ["diffs", "shown", "reverts", "groups"])
def test_a_short_run_finds_nothing(monkeypatch, trial):
    assert fuzz(monkeypatch, trial, 150) == 0


def test_a_dropped_edit_is_found(monkeypatch):
    monkeypatch.setattr("hostlib.diff.engine.in_reading_order", lambda edits: edits[1:])
    assert fuzz(monkeypatch, "diffs", 10) == 1


def test_a_revert_that_loses_text_is_found(monkeypatch):
    monkeypatch.setattr(hostlib, "revert_changes", lambda before, *_: before)
    assert fuzz(monkeypatch, "reverts", 20) == 1


def test_a_group_that_hides_an_edit_is_found(monkeypatch):
    def with_all_explained(review, *arguments):
        review, _ = gathering.with_groups(review, *arguments)
        files = tuple(replace(file, structural_diff=None, notes=()) for file in review.files)
        return replace(review, files=files, groups=()), []

    monkeypatch.setattr("hostlib.review.assembly.with_groups", with_all_explained)
    assert fuzz(monkeypatch, "groups", 10) == 1
