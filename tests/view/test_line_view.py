"""How the line fallback reads: edited lines, their words, and the notices."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hostlib


def view_of(before, after):
    return hostlib.AlignedView(before, after, hostlib.diff_text(before, after))


def rendered(before, after, format="terminal", **options):
    review = hostlib.review_diff(files=[hostlib.FileChange("a.txt", before, after)], jobs=0)
    return hostlib.render_review(review, format, **options)


def shown(before, after):
    return [line for line in rendered(before, after).splitlines()[1:] if line != "@@"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Copyright [-2023-] Zoë", "Copyright {+2024+} Zoë"),
        ("the 😀 ferry leaves", "the 😀 {+old +}ferry leaves"),
        ("[-  -]indented text", "indented text{+ +}"),
        ("[-  -]", ""),
        (r"src\[-Payments-]\app.csproj", r"src\{+Payroll+}\app.csproj"),
        ("nothing in common", "with what it was"),
        ("counted", "counter"),
        ("if size [->-] limit", "if size {+>=+} limit"),
    ],
)
def test_the_words_that_differ_are_marked(before, after):
    old = before.replace("[-", "").replace("-]", "")
    new = after.replace("{+", "").replace("+}", "")
    assert shown(old + "\n", new + "\n") == [f"1 - {before}", f"1 + {after}"]


def test_lines_pair_by_likeness():
    view = view_of("port is 80\nhost is near\n", "# A new remark\nport is 81\nhost is far\n")
    assert [(row.before and row.before.row, row.after.row) for row in view] == [
        (None, 0),
        (0, 1),
        (1, 2),
    ]


def test_many_lines_that_are_as_alike_pair_in_place():
    view = view_of("limit = 1\n" * 300, "limit = 2\n" * 300)
    assert all(row.after.marks[-1].emphasised for row in view) and len(view) == 300


@pytest.mark.parametrize(
    ("before", "after", "notice"),
    [
        ("a\nb\n", "a\r\nb\r\n", "Line ends changed from LF to CRLF."),
        ("a\r\nb", "a\nb", "Line ends changed from CRLF to LF."),
        ("a\nb\n", "a\nb\r\n", "Line ends changed from LF to CRLF on line 2."),
        (
            "a\n" * 8,
            "a\r\n" * 7 + "a\n",
            "Line ends changed from LF to CRLF on lines 1, 2, 3, 4, 5 and 2 more.",
        ),
        ("a\r\nb", "a\r\nb\r\n", "The final newline was added."),
        ("a\n", "a", "The final newline was removed."),
        ("a\n", "\ufeffa\n", "A BOM was added."),
        (b"a\n", "a\n".encode("utf-16"), "The encoding changed from utf-8 to utf-16-le."),
    ],
)
def test_what_no_line_shows_gets_a_notice(before, after, notice):
    assert shown(before, after) == [notice]


@pytest.mark.parametrize(
    ("format", "word"),
    [
        ("terminal", "{+two+}"),
        ("markdown", "{+two+}"),
        ("html", "<ins>two</ins>"),
        ("rdjsonl", "1 line"),
    ],
)
def test_each_format_has_the_sentence_and_the_edit(format, word):
    text = rendered("top\nchapter one\n", "top\r\nchapter two\r\n", format, expand=True)
    assert "Line ends changed from LF to CRLF." in text and word in text


texts = st.lists(
    st.sampled_from(
        ["one", "two", "é", "😀", " ", "  ", "\t", ".", "\\", "\n", "\r\n", "\r", "x " * 50]
    )
).map("".join)


@given(texts, texts, texts, texts)
def test_no_difference_is_hidden(head, old, new, tail):
    view = view_of(head + old + tail, head + new + tail)
    assert bool(view.hunks() or view.notices) == (old != new)
    for row in view:
        lines = [line for line in (row.before, row.after) if line and line.marks]
        kept = set()
        for line in lines:
            assert "".join(line.text[m.start : m.end] for m in line.marks) == line.text
            kept.add("".join(line.text[m.start : m.end] for m in line.marks if m.kept))
        assert len(kept) <= 1


def test_past_a_limit_lines_are_marked_whole(monkeypatch):
    monkeypatch.setattr("hostlib.diff.align.edited_lines.MAX_EDITED_LINES", 2)
    view = view_of("limit = 1\n" * 4, "limit = 2\n" * 4)
    assert [len(row.after.marks) for row in view] == [2, 2, 1, 1]


@pytest.mark.parametrize("separator", ["\n", ","])
def test_the_last_of_many_edits_has_its_words_marked(separator):
    before, after = (
        separator.join(f"row {n} has the value {n * k}" for n in range(1, 10_000)) for k in (3, 7)
    )
    last = list(view_of(before, after))[-1].after
    assert [last.text[m.start : m.end] for m in last.marks if m.emphasised][-1] == "69993"
