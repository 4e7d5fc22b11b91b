"""Files as people really save them."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hostlib
from hostlib.syntax.source import Source
from tests.support import checked_diff, describe, run_hostlib

BEFORE = '# café €\nname = "é"; size = 1\n"""one\ntwo"""\n'
AFTER = '# café €\nname = "è"; size = 22\n"""one\ntwo three"""\nlast'
BOM = "\ufeff"
SAVED = [
    (BOM, "utf-8"),
    ("", "utf-8"),
    (BOM, "utf-16-le"),
    (BOM, "utf-16-be"),
    ("", "utf-16-le"),
    ("", "cp1252"),
    ("", "gb18030"),
]
each_way = pytest.mark.parametrize(("bom", "encoding"), SAVED)


@each_way
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_changes_are_the_same_and_index_the_callers_bytes(bom, encoding, newline):
    before, after = (
        (bom + text.replace("\n", newline)).encode(encoding) for text in (BEFORE, AFTER)
    )
    diff = hostlib.diff_text(before, after, language="py", encoding=None if bom else encoding)
    clean = checked_diff("py", BEFORE, AFTER)
    assert describe(diff) == describe(clean) == ["é -> è", "1 -> 22", "+three", "+last"]
    for change, twin in zip(diff.changes, clean.changes, strict=True):
        span = change.after
        assert after[span.start_byte : span.end_byte].decode(encoding) == change.after_text
        assert (span.start_row, span.end_row) == (twin.after.start_row, twin.after.end_row)
        assert after[: span.start_byte - span.start_col].decode(encoding).endswith("\n")


def test_bytes_that_are_no_text_still_differ():
    for prefix in (b"", "é".encode()):
        assert hostlib.diff_text(b"# %s\x81" % prefix, b"# %s\x8d" % prefix, language="py").changed


def test_a_stray_byte_does_not_change_how_the_rest_is_read():
    assert (
        len(
            hostlib.diff_text(BEFORE.encode(), BEFORE.encode() + b"# \xff\n", language="py").changes
        )
        == 1
    )


@pytest.mark.parametrize("data", [b"a\0b\0", b"\xff\xfea\0b", "a\n".encode("utf-32")])
def test_other_nuls_are_binary(data):
    assert hostlib.diff_text(b"a", data, language="py").fallback_reason == "binary_input"


def test_an_empty_file():
    assert describe(checked_diff("py", "", "a = 1\n")) == ["+a = 1"]
    assert checked_diff("json", "", "\n").formatting_only


def test_a_name_that_is_not_utf8(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.JSON")
    path.write_text('// a comment\n{"a": 1}')
    response = json.loads(run_hostlib("diff", path, path, "--format", "json").stdout)
    assert (response["language"], response["path_a"][-12:]) == ("json", "caf\\xe9.JSON")
    assert (
        hostlib.call("ast.structural_diff", {"path_a": str(path), "path_b": str(path)}) == response
    )


@given(
    st.lists(st.sampled_from(["a", "é", "😀", "\n", "\r\n", "\r"])).map("".join),
    st.sampled_from(SAVED[:4]),
)
def test_every_offset_finds_its_way_back(text, saved):
    bom, encoding = saved
    source = Source((bom + text).encode(encoding))
    clean = text.replace("\r\n", "\n")
    offsets = {len(clean[:count].encode()): clean[:count] for count in range(len(clean) + 1)}
    for offset, position in source.locate(offsets).items():
        head = source.data[: position.byte].decode(encoding).removeprefix(bom)
        assert (head.replace("\r\n", "\n"), position.row) == (offsets[offset], head.count("\n"))
