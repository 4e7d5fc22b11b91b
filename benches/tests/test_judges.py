"""The benchmarks' judges can fail, and other tools' output is read as it is meant."""

import json
import shutil
import sys

import pytest

import hostlib
from benches.audit.__main__ import main as audit
from benches.audit.faults import faults
from benches.audit.running import diff_pair
from benches.cost import Marks, fewest_tokens, patch_marks, response_marks
from benches.inputs import Pair, on_disk
from benches.peers import difftastic, gumtree, sem
from benches.peers.answers import Answer, Outcome
from benches.peers.commands import Command, is_installed
from benches.peers.process import run_measured
from benches.reading import groups_switched_off
from benches.truth.benchmark import Case
from benches.truth.diffs import hostlib_pairs
from benches.truth.scoring import score
from benches.truth.tokens import Side, line_diff, token_diff

TWO_EDITS = Pair("a.py", b"x = 1\ny = 2\n", b"x = 3\ny = 4\n")

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs os.wait4")


def test_the_audit_catches_a_change_left_out():
    response = diff_pair(TWO_EDITS)
    assert faults(TWO_EDITS, response) == []
    response["changes"].pop()
    assert faults(TWO_EDITS, response) == [
        "summary disagrees with changes",
        "missed change: the unmarked text differs",
    ]


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda changes: changes[0].pop("kind"), "schema:"),
        (lambda changes: changes[0]["after"].update(start_col=0), "row and column disagree"),
        (lambda changes: changes[1].update(changes[0]), "lies inside a replace"),
    ],
)
def test_the_audit_catches_a_malformed_change(damage, fault):
    response = diff_pair(TWO_EDITS)
    damage(response["changes"])
    assert fault in faults(TWO_EDITS, response)[0]


@pytest.mark.parametrize(("rule", "status"), [("marks_after", 0), ("spares_after", 1)])
def test_the_audit_fails_a_case_that_does_not_hold(tmp_path, rule, status):
    case = {"name": "a", "file": "a.py", "before": "x = 1\n", "after": "x = 2\n"}
    (tmp_path / "cases.json").write_text(json.dumps([case | {"expect": {rule: ["2"]}}]))
    assert audit(["cases", str(tmp_path / "cases.json")]) == status


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_reading_cost_counts_tokens_changes_and_moves():
    assert fewest_tokens(TWO_EDITS) == 4
    assert response_marks(TWO_EDITS, diff_pair(TWO_EDITS)) == Marks(tokens=4, changes=2)
    assert patch_marks(b"--- a\n+++ b\n@@ -1,2 +1,3 @@\n-x = 1\n+x = 3\n y\n+z\n") == Marks(7, 2)
    assert Marks(tokens=4, changes=2, moves=1).cost == 11


def test_the_review_that_is_timed_without_groups_does_none_of_their_work():
    files = [hostlib.FileChange("a.py", "x = 'a'", 'x = "a"')]
    assert hostlib.review_diff(files=files, jobs=0).groups
    with groups_switched_off():
        review = hostlib.review_diff(files=files, jobs=0)
    assert not review.groups
    assert {note.aspect for note in review.files[0].notes} == {None}


def test_truth_counts_pairs_right_wrong_and_missed():
    old, new = Side("f(a, b);"), Side("f(b, a);")
    case = Case("made up", "swap", old, new, truth={(0, 0), (2, 4), (4, 2)})

    def counts(found, untouched=frozenset()):
        scored = score(case, found, untouched)
        return [scored[key] for key in ("right", "wrong", "missed", "perfect")]

    assert counts(case.truth) == [3, 0, 0, 1]
    assert counts(case.truth, untouched={(0, 0)}) == [2, 0, 0, 1]
    assert counts({(0, 0), (2, 2), (4, 4)}) == [1, 2, 2, 0]
    assert counts(set()) == [0, 0, 3, 0]


def test_truth_pairs_a_renamed_word_and_skips_comments():
    old, new = Side("class A { int a; }"), Side("/* é */ class A { int b; }")
    in_order = {(index, index) for index in range(7)}
    assert hostlib_pairs(old, new) == token_diff(old, new, range(7), range(7)) == in_order
    assert line_diff(old, new) == set()


def difftastic_output(language="Python", status="changed", **sides):
    """Each side is the pieces on its first line, as (column, text, highlight)."""
    line = {
        side: {
            "line_number": 0,
            "changes": [
                {"start": at, "end": at + len(text), "content": text, "highlight": highlight}
                for at, text, highlight in pieces
            ],
        }
        for side, pieces in sides.items()
    }
    return json.dumps({"language": language, "status": status, "chunks": [[line]]}).encode()


def test_difftastic_is_charged_once_for_neighbouring_tokens():
    output = difftastic_output(rhs=[(3, ",", "normal"), (5, "b", "normal")])
    assert difftastic.read(Pair("a.py", b"f(a)", b"f(a, b)"), output).marks == Marks(2, 1)


def test_difftastic_is_charged_only_for_the_words_that_differ_in_a_comment():
    def comment(word):
        return [(0, "#", "comment"), (1, " ", "comment"), (2, word, "comment")]

    output = difftastic_output(lhs=comment("old"), rhs=comment("new"))
    assert difftastic.read(Pair("a.py", b"# old", b"# new"), output).marks == Marks(2, 1)


@pytest.mark.parametrize(
    ("language", "status", "answer"),
    [
        ("Python", "unchanged", Answer(Outcome.SYNTACTIC, changed=False)),
        ("Text (exceeded DFT_GRAPH_LIMIT)", "changed", Answer(Outcome.BY_LINE)),
        ("Text", "changed", Answer(Outcome.NO_LANGUAGE)),
    ],
)
def test_difftastic_says_how_it_compared(language, status, answer):
    assert difftastic.read(TWO_EDITS, difftastic_output(language, status)) == answer


def test_gumtree_is_not_charged_for_what_a_new_node_wraps():
    # The second line starts at byte 5, and at GumTree's offset 4.
    pair = Pair("a.py", "# é\na.b\n".encode(), "# é\nf(a.c)\n".encode())
    matches = [("attribute [4,7]", "attribute [6,9]"), ("id: b [6,7]", "id: c [8,9]")]
    actions = [
        ("insert-node", "call [4,10]"),
        ("move-tree", "attribute [4,7]"),
        ("update-node", "id: b [6,7]"),
    ]
    report = {
        "matches": [{"src": old, "dest": new} for old, new in matches],
        "actions": [{"action": action, "tree": node} for action, node in actions],
    }
    before, after = gumtree.marked_ranges(pair, report)
    assert [pair.before[start:end] for start, end in before] == [b"b"]
    assert [pair.after[start:end] for start, end in sorted(after)] == [b"f(", b"c", b")"]
    assert gumtree.read(pair, json.dumps(report).encode()).marks == Marks(5, 2, 1)


@pytest.mark.parametrize(
    ("fields", "answer"),
    [
        ({}, Answer(Outcome.SYNTACTIC, True, Marks(4, 1))),
        ({"structuralChange": False}, Answer(Outcome.SYNTACTIC, False, Marks(4, 1))),
        (
            {"afterContent": "\n\ndef f():\n    return 2"},
            Answer(Outcome.SYNTACTIC, True, Marks(4, 1)),
        ),
        ({"entityType": "chunk"}, Answer(Outcome.NO_LANGUAGE)),
    ],
)
def test_sem_is_charged_for_the_lines_that_differ_in_an_entity(fields, answer):
    before, after = "def f():\n    return 1", "def f():\n    return 2"
    change = {
        "changeType": "modified",
        "entityType": "function",
        "startLine": 1,
        "oldStartLine": 1,
        "beforeContent": before,
        "afterContent": after,
        "structuralChange": True,
    }
    output = json.dumps({"changes": [change | fields]}).encode()
    assert sem.read(Pair("a.py", before.encode(), after.encode()), output) == answer


@posix_only
def test_a_commands_peak_memory_is_its_own():
    held = b"x" * (64 << 20)
    small, large = (
        run_measured([sys.executable, "-c", f"b'x' * {size}"], 30) for size in (1, len(held))
    )
    assert small.peak_mib < 64 < large.peak_mib


@posix_only
@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("echo {}; exit 3", Outcome.FAILED),
        ("true", Outcome.FAILED),
        ("echo no >&2", Outcome.NO_LANGUAGE),
    ],
)
def test_a_command_that_gives_no_answer_is_not_read(script, outcome):
    command = Command("fake", ("sh", "-c", script), sem.read, refusal=b"no")
    with on_disk(TWO_EDITS) as paths:
        assert command.run(TWO_EDITS, paths).answer.outcome is outcome


def test_a_peer_that_is_not_installed_is_skipped_aloud(capsys):
    assert not is_installed(Command("absent", ("no-such-program",), sem.read))
    assert "absent is skipped" in capsys.readouterr().out
