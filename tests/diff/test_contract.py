"""The request, the response and the errors of `ast.structural_diff`, harn's own tests among them."""

import json
import os
import pickle
import subprocess
import sys

import pydantic
import pytest

import hostlib
from hostlib.api import METHODS
from hostlib.schemas import schema_files
from tests.support import ROOT, checked_diff, describe, own_schema

ONE = "fn one() -> i32 {\n    let value = 41;\n    value\n}\n"
TWO = 'fn two() {\n    println!("two");\n}\n'


@pytest.fixture
def request_for(tmp_path):
    def write(before, after, **options):
        (tmp_path / "a.rs").write_text(before)
        (tmp_path / "b.rs").write_text(after)
        return {"path_a": str(tmp_path / "a.rs"), "path_b": str(tmp_path / "b.rs"), **options}

    return write


def answer(params):
    own_schema("ast.structural_diff.request").validate(params)
    response = hostlib.call("ast.structural_diff", params)
    own_schema("ast.structural_diff.response").validate(response)
    assert json.loads(json.dumps(response)) == response
    return response


def kinds(response):
    return [(change["kind"], change["node_kind"]) for change in response["changes"]]


def test_a_reformat_gives_no_change(request_for):
    response = answer(request_for(ONE, "fn one()->i32{let value=41;value}"))
    assert (response["result"], response["changed"], response["changes"]) == ("ok", False, [])


def test_a_renamed_identifier_is_one_replace(request_for):
    assert kinds(answer(request_for(ONE, ONE.replace("one", "uno")))) == [("replace", "identifier")]


def test_a_changed_number_is_one_replace(request_for):
    params = request_for(ONE, ONE.replace("41", "420"))
    [change] = answer(params)["changes"]
    assert (change["kind"], change["node_kind"]) == ("replace", "integer_literal")
    assert (change["before_text"], change["after_text"]) == ("41", "420")
    assert list(change["after"].values()) == [params["path_b"], 34, 37, 1, 16, 1, 19]


def test_swapped_functions_are_one_move(request_for):
    assert kinds(answer(request_for(ONE + TWO, TWO + ONE))) == [("move", "function_item")]


@pytest.mark.parametrize(
    ("after", "options", "reason", "language"),
    [
        (TWO, {"max_bytes": 8}, "byte_limit_exceeded:", None),
        (TWO, {"max_bytes": 8, "language": "RS"}, "byte_limit_exceeded:", "rust"),
        (TWO, {"max_nodes": 1}, "node_limit_exceeded:", "rust"),
        (TWO, {"max_graph_edges": 1}, "graph_limit_exceeded:", "rust"),
        (TWO, {"max_seconds": 1e-9}, "time_limit_exceeded:", "rust"),
        ("fn (", {"max_nodes": 1}, "parse_error", "rust"),
        ("\0", {"max_bytes": 1, "language": "rust"}, "binary_input", None),
    ],
)
def test_the_fallback_gives_its_reason(request_for, after, options, reason, language):
    response = answer(request_for(ONE, after, **options))
    assert "".join(response["fallback_reason"].partition(":")[:2]) == reason
    assert (response["result"], response["mode"], response["changed"]) == ("fallback", "line", True)
    assert (response["language"], response["changes"]) == (language, [])
    assert response["summary"]["nodes_before"] == 0


def test_two_languages_do_not_compare():
    diff = hostlib.diff_text("a", "a", path_a="a.py", path_b="a.rb")
    assert diff.fallback_reason.startswith("language_mismatch:")
    assert (diff.changed, diff.language, diff.line_diff.diff) == (False, None, "")


def test_zero_turns_a_limit_off_and_null_leaves_the_default(request_for):
    params = request_for(ONE, TWO, max_bytes=0, max_nodes=None, max_graph_edges=0, max_seconds=0)
    response = hostlib.call("ast.structural_diff", params)
    assert response["mode"] == "structural"
    assert response["limits"] == {"max_bytes": 0, "max_nodes": 1_000_000, "max_graph_edges": 0}


def test_a_long_text_is_cut_on_a_character():
    [change] = checked_diff("python", "", "'" + "é" * 150 + "'").changes
    assert change.after_text == "'" + "é" * 99 + "..."


def test_changes_come_in_the_order_of_the_after_file():
    before, after = "a = 1\ngone()\nb = 1\nc = 1\n", "a = 2\nb = 1\nc = 2\nimport new\n"
    assert describe(checked_diff("python", before, after)) == [
        "1 -> 2",
        "-gone()",
        "1 -> 2",
        "+import new",
    ]


def test_text_and_files_give_the_same_response(request_for):
    params = request_for(ONE, TWO)
    assert hostlib.call("ast.diff_text", {"before": ONE, "after": TWO, **params}) == answer(params)


@pytest.mark.parametrize(
    ("change", "kind", "cause"),
    [
        ({"path_b": None}, "missing_parameter", "path_b"),
        ({"colour": 1}, "invalid_parameter", "colour"),
        ({"max_nodes": -1}, "invalid_parameter", "max_nodes"),
        ({"max_nodes": True}, "invalid_parameter", "max_nodes"),
        ({"max_bytes": "8"}, "invalid_parameter", "max_bytes"),
        ({"max_seconds": float("nan")}, "invalid_parameter", "max_seconds"),
        ({"on_parse_error": "ignore"}, "invalid_parameter", "on_parse_error"),
        ({"language": 3}, "invalid_parameter", "language"),
        ({"path_a": ""}, "invalid_parameter", "path_a"),
        ({"path_a": "a\0b"}, "invalid_parameter", "path_a"),
        ({"path_a": "."}, "backend_error", "directory"),
        ({"path_b": "absent.rs"}, "backend_error", "absent.rs"),
    ],
)
def test_bad_input_names_its_cause(request_for, change, kind, cause):
    params = {**request_for(ONE, TWO), **change}
    with pytest.raises(hostlib.HostlibError, match=cause) as raised:
        hostlib.call("ast.structural_diff", params)
    error = pickle.loads(pickle.dumps(raised.value)).to_dict()
    assert (error["kind"], error["builtin"]) == (kind, "hostlib_ast_structural_diff")
    assert error["message"].startswith("hostlib: hostlib_ast_structural_diff: ")
    if kind != "missing_parameter" and "colour" not in change:
        with pytest.raises(hostlib.HostlibError, match=cause):
            hostlib.structural_diff(**params)


@pytest.mark.parametrize(("method", "params"), [("ast.nothing", {}), ("ast.diff_text", [])])
def test_a_bad_call_is_refused(method, params):
    with pytest.raises(hostlib.HostlibError) as raised:
        hostlib.call(method, params)
    assert raised.value.kind == "invalid_parameter"


def test_an_oversized_file_and_an_endless_one_are_refused(tmp_path):
    (tmp_path / "big").touch()
    os.truncate(tmp_path / "big", 1 << 40)
    for path in (tmp_path / "big", "/dev/zero"):
        with pytest.raises(hostlib.HostlibError, match="128 MiB") as raised:
            hostlib.structural_diff(path, path)
        assert raised.value.kind == "invalid_parameter"


def undescribed(schema):
    return {key: value for key, value in schema.items() if key != "description"}


def test_the_schemas_are_current():
    """If this fails, run `make schemas`."""
    on_disk = {
        path.name: json.loads(path.read_text("utf-8")) for path in (ROOT / "schemas").iterdir()
    }
    made = {name: json.loads(text) for name, text in schema_files().items()}
    version = tuple(map(int, pydantic.VERSION.split(".")[:2]))
    if version < (2, 13):  # An older pydantic leaves out a dataclass's docstring.
        on_disk, made = (
            json.loads(json.dumps(each), object_hook=undescribed) for each in (on_disk, made)
        )
    assert on_disk == made


def test_every_public_name_loads():
    assert all(getattr(hostlib, name) for name in hostlib.__all__)
    assert not hasattr(hostlib, "nothing")


def test_the_result_is_the_same_in_any_process():
    script = (
        "import argparse, optparse, hostlib;"
        "print(hostlib.structural_diff(argparse.__file__, optparse.__file__, on_parse_error='tolerate').changes)"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed}, cwd=ROOT
        )
        for seed in "12"
    }
    assert len(outputs) == 1
    assert b"move" in outputs.pop()


def test_a_method_is_one_entry_of_the_table(monkeypatch):
    monkeypatch.setitem(METHODS, "ast.again", METHODS["ast.diff_text"])
    assert hostlib.call("ast.again", {"before": "a", "after": "b"})["changed"]
    assert "ast.again.request.json" in schema_files()
