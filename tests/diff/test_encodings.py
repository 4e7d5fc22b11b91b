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


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_change_of_encoding_is_one_change(encoding):
    diff = hostlib.diff_text(BEFORE, (BOM + BEFORE).encode(encoding), language="py")
    assert (len(diff.changes), diff.reason) == (1, f"the encoding changed from utf-8 to {encoding}")


def test_nothing_is_guessed():
    before = "a = 'Größe'\n".encode("cp1252")
    diff = hostlib.diff_text(before, before + "c = '„a“'\n".encode("cp1252"), language="py")
    assert describe(diff) == [r"+c = '\x84a\x93'"]
    assert hostlib.diff_text("a = 'Größe'\n", before, language="py").changed
    assert hostlib.diff_text("a", "b\n".encode("utf-16-le")).fallback_reason == "binary_input"


@pytest.mark.parametrize(
    "after", ["// 機能\nint a  = 1;\n", "// 機能\nint a = 2;\n", "// 表示\nint a = 1;\n"]
)
def test_what_does_not_decode_is_never_approved(after):
    sides = (text.encode("shift_jis") for text in ("// 機能\nint a = 1;\n", after))
    review = hostlib.review_diff(files=[hostlib.FileChange("a.c", *sides)], jobs=0)
    assert (review.classification, review.files[0].structural_diff.changed) == ("changed", True)
    assert hostlib.render_review(review, "terminal").count("--encoding") == 1


def test_the_command_takes_an_encoding(tmp_path):
    for name, value in (("a.py", "表"), ("b.py", "能")):
        (tmp_path / name).write_bytes(f"x = '{value}'\n".encode("shift_jis"))
    shown = run_hostlib("diff", "a.py", "b.py", "--encoding", "Shift_JIS", cwd=tmp_path).stdout
    assert "x = '{+能+}'" in shown
    assert "--encoding" not in shown


def test_an_encoding_applies_to_bytes_with_no_bom():
    text = "x = 'é'\n"
    for after in (text, text.encode("cp1252"), (BOM + text).encode()):
        assert not hostlib.diff_text(text, after, language="py", encoding="cp1252").changed


@pytest.mark.parametrize("encoding", ["klingon", "hex", "punycode", "", 8])
def test_an_encoding_that_is_none_is_refused(encoding):
    with pytest.raises(hostlib.HostlibError, match="encoding must be a text encoding"):
        hostlib.diff_text("a", "b", encoding=encoding)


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


def test_old_macintosh_line_ends_are_named():
    assert "lone CR" in hostlib.diff_text("a\nb\n", "a\rb\r", language="py").remark


def test_a_last_backslash_is_not_taken_for_a_final_newline():
    assert describe(checked_diff("dart", "a <- a", "a <- a\\", on_parse_error="tolerate")) == [
        "+\\"
    ]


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
