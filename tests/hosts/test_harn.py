import json
import shutil
import subprocess
import sys

import pytest

import hostlib
from tests.hosts.programs import ARE_REQUIRED, needs
from tests.support import ROOT

pytestmark = needs("harn")
pytest.importorskip("mcp", reason="the [mcp] extra is not installed")

MODULE = ROOT / "examples/harn/diff.harn"
CALLS = """
import * as std from "std/diff"
import * as ours from "./diff"

fn main(harness: Harness) {
  const server = ours.connect(harness.tools)
  for call in json_parse(argv[0]) {
    const outcomes = [
      try { std.structural_diff(harness.ast, "a.rs", call.path, call.options) },
      try { ours.structural_diff(harness.process, "a.rs", call.path, call.options) },
      try { ours.structural_diff(server, "a.rs", call.path, call.options) },
    ]
    harness.stdio.println(json_stringify(outcomes.map({ each -> is_ok(each) ? unwrap(each) : unwrap_err(each) })))
  }
  ours.disconnect(server)
}
"""


def harn(*args, cwd):
    done = subprocess.run(
        ["harn", *map(str, args)], cwd=cwd, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_example_runs_from_the_root_by_both_routes():
    by_process, by_server = harn("run", "examples/harn/diff.harn", cwd=ROOT).split("MCP")
    assert (
        by_process.removeprefix("one process") == by_server
        and "move function_definition" in by_server
    )


@pytest.mark.parametrize("check", ["check", "lint", "fmt --check"])
def test_the_scripts_pass_harns_own_checks(check, tmp_path):
    for script in (MODULE, ROOT / "benches/peers/side_by_side.harn"):
        shutil.copy(script, tmp_path)
    assert "warning" not in harn(*check.split(), "diff.harn", "side_by_side.harn", cwd=tmp_path)


def test_the_module_drops_in_with_options_and_errors(tmp_path):
    shutil.copy(MODULE, tmp_path)
    files = {
        "calls.harn": CALLS,
        "a.rs": "fn f() { 1 }",
        "b.rs": "fn f() { 2 }",
        "b.txt": "fn f() { 2 }",
        "c.rs": "fn f( {",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    calls = [
        ("b.rs", None),
        ("b.txt", "rust"),
        ("b.rs", {"max_bytes": 8}),
        ("b.rs", {"max_nodes": 1}),
        ("c.rs", None),
        ("none.rs", None),
    ]
    listed = json.dumps([{"path": path, "options": options} for path, options in calls])
    *answers, errors = map(
        json.loads,
        harn(
            "run",
            f"--sandbox-read-root={ROOT}",
            f"--sandbox-read-root={sys.prefix}",
            "calls.harn",
            "--",
            listed,
            cwd=tmp_path,
        ).splitlines(),
    )
    assert len(answers) == 5
    for theirs, by_process, by_server in answers:
        assert by_process == by_server and theirs.keys() == by_server.keys()
        for key in ("ok", "structural", "result", "changed", "language", "changes"):
            assert theirs[key] == by_server[key]
        assert (
            len({(each["fallback_reason"] or "").split(":")[0] for each in (theirs, by_server)})
            == 1
        )
        assert theirs["health"]["coverage"] == by_server["health"]["coverage"]
    assert {(each["kind"], each["builtin"]) for each in errors} == {
        ("backend_error", "hostlib_ast_structural_diff")
    }


def test_summaries_agree_on_a_rename_across_files_and_an_empty_file(tmp_path):
    files = [
        {"path": "a.py", "before": "def old(x):\n    pass\n", "after": "y = 1\n"},
        {"path": "b.py", "after": "def new(x):\n    pass\n"},
        {"path": "empty.py", "after": ""},
    ]
    script = (
        "harness.stdio.println(json_stringify(harness.ast.changeset_summary(json_parse(argv[0]))))"
    )
    theirs = json.loads(harn("run", "-e", script, "--", json.dumps({"files": files}), cwd=tmp_path))
    ours = hostlib.call("ast.changeset_summary", {"files": files})
    assert (ours["counts"], ours["files"]) == (theirs["counts"], theirs["files"])
    assert ours["counts"]["symbols_renamed"] == ours["counts"]["files_unchanged"] == 1


def test_the_grammar_that_one_command_installs():
    if not ARE_REQUIRED:
        pytest.importorskip("tree_sitter_harn")
    before = MODULE.read_text()
    assert hostlib.diff_text(
        before, before.replace(" = ", "  =  "), path_b="a.harn"
    ).formatting_only
    after = before.replace("(server: Server) {", "(server: Server, now: bool) {").replace(
        '"code"]', '"code",]'
    )
    review = hostlib.review_diff(files=[hostlib.FileChange("a.harn", before, after)])
    assert [change.after.name for change in hostlib.signature_changes(review).changes] == [
        "disconnect"
    ]
    assert [group.summary for group in review.groups] == ["Optional trailing commas"]
