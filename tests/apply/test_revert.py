import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hostlib
from hostlib import HostlibError, revert_changes
from tests.notebooks import notebook
from tests.samples import SAMPLES
from tests.strategies import edited
from tests.support import ROOT, sides

FUNCTION = "def total(items):\n    return sum(item.price for item in items) + {}\n"
OTHERS = "def a(): return one(1)\ndef b(): return two(2)\n"


def reverted(language, before, after, *words):
    """Without the changes whose kind, old text or new text is one of the words."""
    diff = hostlib.diff_text(before, after, language=language)
    changes = [c for c in diff.changes if {c.kind, c.before_text, c.after_text} & set(words)]
    assert changes
    return revert_changes(before, after, diff, changes)


@pytest.mark.parametrize(
    ("language", "edit", "words", "expected"),
    [
        ("python", "x = max(«a, 41, 1¦a,\n  42,2»)", ["42"], "x = max(a,\n  41,2)"),
        ("python", "a()\n«b()\n¦»c(«1¦ 2»)\n", ["delete"], "a()\nb()\nc( 2)\n"),
        ("python", "a()\n«¦b()\n»c(«1¦ 2»)\n", ["insert"], "a()\nc( 2)\n"),
        ("python", "a()\n«¦import b\nimport c\n»d()\n", ["import b"], "a()\nimport c\nd()\n"),
        ("python", "a()\n«import b\nimport c\n¦»d()\n", ["import c"], "a()\nimport c\nd()\n"),
        ("python", "«¦import b\nimport c\n»", ["import b"], "import c\n"),
        ("python", "x = «1¦2»\ny = '«é😀 a b¦é😀 a  b»'\n", ["é😀 a b"], "x = 2\ny = 'é😀 a b'\n"),
        ("python", "if a:\n    b()\n«    ¦»c(«1¦2»)\n", ["move"], "if a:\n    b()\n    c(2)\n"),
        ("python", "«¦if c:\n    »a(«1¦2»)\n«¦    »b()\nd()\n", ["insert"], "a(2)\nb()\nd()\n"),
        (
            "python",
            "«if c:\n    ¦»a(«1¦2»)\n«    ¦»b()\nd()\n",
            ["delete", "move"],
            "if c:\n    a(2)\n    b()\nd()\n",
        ),
        (
            "python",
            "«¦if c:\n    »a('''\n    x\n''', «1¦2»)\n",
            ["insert"],
            "a('''\n    x\n''', 2)\n",
        ),
        ("python", "«¦if c:\n    »a()\n# b\n«¦    »b(«1¦2»)\n", ["insert"], "a()\n# b\nb(2)\n"),
        (
            "python",
            "def f():\n«  if g:\n    h()\n  ¦    »return 1\n",
            ["delete"],
            "def f():\n    if g:\n      h()\n    return 1\n",
        ),
        ("python", "x = «a + b¦(a +\n  b)»\ny = «1¦ 2»\n", ["insert"], "x = a + b\ny =  2\n"),
        (
            "python",
            "«r = get()\n¦with get() as r:\n    »use(r, «1¦2»)\n",
            ["r = get()"],
            "r = get()\nuse(r, 2)\n",
        ),
        ("javascript", "«¦if (c) {\n  »a(«1¦2»)\n«¦}\n»", ["insert"], "a(2)\n"),
        (
            "javascript",
            "function f() { return« ¦\n»a }\nb(«1¦2»)",
            ["move"],
            "function f() { return a }\nb(2)",
        ),
        ("yaml", "«¦top:\n  »a: «1¦2»\n«¦  »b: 3\n", ["insert", "move"], "a: 2\nb: 3\n"),
        ("json", '{"a": «1¦2»«¦, "b": 3»}', ["insert"], '{"a": 2}'),
        ("c", "#define a«¦ »(b) c\nint d = «1¦2»;\n", ["(b)"], "#define a(b) c\nint d = 2;\n"),
        ("bash", "a«¦\r»\nb «1¦2»«¦\r»\n", ["\n"], "a\nb 2\n"),
        ("bash", "a\nb«¦\r»\nc «1¦2»\n", ["\n"], "a\nb\nc 2\n"),
        ("bash", "a\nb«\r¦»\nc «1¦2»\n", ["\n"], "a\nb\r\nc 2\n"),
        (
            "c",
            "void f() {\n\tif (a)\n            b(«1¦2»);\n\tc(«3¦4»);\n}\n",
            ["3"],
            "void f() {\n\tif (a)\n            b(2);\n\tc(3);\n}\n",
        ),
        (
            "php",
            "<?php\n/**\n * @param «string ¦int  » $id\n */\nf(«1¦2»);\n",
            ["string"],
            "<?php\n/**\n * @param string  $id\n */\nf(2);\n",
        ),
        ("bash", "«¦\ufeff»#!/bin/sh\nb «1¦2»\n", ["\ufeff"], "#!/bin/sh\nb 2\n"),
        (
            "vue",
            "<p>«a¦b»</p>\n<script>\n«f()\n¦»g( 1)\n</script>\n",
            ["delete"],
            "<p>b</p>\n<script>\nf()\ng( 1)\n</script>\n",
        ),
        (
            "javascript",
            "let total = price«¦ * 2»\n«log(total)\n¦»send(total)\n",
            ["log(total)"],
            "let total = price * 2\nlog(total)\nsend(total)\n",
        ),
        (
            "python",
            "def a():\n    one()\n«def b():\n    return 2¦    while more:\n        three(4)»\n",
            ["delete"],
            "def a():\n    one()\n    while more:\n        three(4)\ndef b():\n    return 2\n",
        ),
        (
            "python",
            "def f():\n«¦    with x:\n    »    a()\n«    if y:\n        b()\n¦    »    c()\n",
            ["delete"],
            "def f():\n    with x:\n        a()\n        if y:\n            b()\n        c()\n",
        ),
        (
            "python",
            "def f():\n«¦    with x:\n    »    a()\n«    del y\n¦»    c()\n",
            ["delete"],
            "def f():\n    with x:\n        a()\n    del y\n    c()\n",
        ),
        (
            "python",
            "«if allowed:\n    ¦# Now.\n»purge(everything)\n",
            ["if allowed:"],
            "# Now.\nif allowed:\n    purge(everything)\n",
        ),
        ("yaml", "a:\n«  ¦»- x\n«  - y\n¦»b: «1¦2»\n", ["delete"], "a:\n- x\n- y\nb: 2\n"),
        ("markdown", "- tent\n«¦  »- pegs\n- «stove¦oven»\n", ["move"], "- tent\n- pegs\n- oven\n"),
    ],
)
def test_just_the_chosen_changes_are_undone(language, edit, words, expected):
    assert reverted(language, *sides(edit), *words) == expected


def test_a_move_and_the_edit_in_it_are_undone_apart():
    before, after = FUNCTION.format(1) + OTHERS, OTHERS + FUNCTION.format(2)
    assert reverted("python", before, after, "move") == FUNCTION.format(2) + OTHERS
    assert reverted("python", before, after, "replace") == OTHERS + FUNCTION.format(1)
    assert reverted("python", before, after, "move", "replace") == before


def test_reverting_all_keeps_a_reformat():
    assert (
        reverted("python", "a=f(1)\nb=[1,2]", "a = f(2)\nb = [\n  1, 2]\n", "replace")
        == "a = f(1)\nb = [\n  1, 2]\n"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("old_end", "new_end"), [("\n", "\r\n"), ("\r\n", "\n"), ("\r\n", "\r\n")])
def test_the_result_is_saved_as_the_after_side_is(encoding, old_end, new_end):
    before, after = sides("é = «1¦2»\n«if é:\n    b('😀')\n¦»c()\n")
    saved = (
        text.replace("\n", end).encode(encoding)
        for text, end in ((before, old_end), (after, new_end))
    )
    expected = before.replace("1", "2").replace("\n", new_end).encode(encoding)
    assert reverted("python", *saved, "delete") == expected


@pytest.mark.parametrize("old_encoding", [None, "utf-16", "latin-1"])
def test_each_side_is_read_as_its_diff_read_it(old_encoding):
    before, after = sides("a = 'é'\nb = «1¦2»\nc = «3¦4»\n")
    old, new = before.encode(old_encoding) if old_encoding else before, after.encode("latin-1")
    diff = hostlib.diff_text(old, new, language="python", encoding="latin-1")
    chosen = [change for change in diff.changes if change.after_text == "2"]
    assert revert_changes(old, new, diff, chosen) == after.replace("2", "1").encode("latin-1")


@pytest.mark.parametrize(
    "file",
    [
        hostlib.FileChange("a.py", None, "a = 1\n"),
        hostlib.FileChange("a.py", "a = 1\n", None),
        hostlib.FileChange("a.ipynb", None, notebook("a = 1")),
        hostlib.FileChange("a.ipynb", notebook("a = 1"), None),
        hostlib.FileChange("a", '{"a": 1, /* b */}', '{"a": 2, /* b */}', language="jsonc"),
    ],
)
def test_the_diff_of_a_review_can_be_reverted(file):
    [reviewed] = hostlib.review_diff(files=[file], jobs=0).files
    diff = reviewed.structural_diff
    assert revert_changes(reviewed.before, reviewed.after, diff, diff.changes) == reviewed.before


def test_bytes_that_do_not_decode_are_kept():
    assert (
        reverted("python", b"# \xff\na = 1\nb = 1\n", b"# \xff\na = 2\nb = 3\n", "2")
        == b"# \xff\na = 1\nb = 3\n"
    )


@pytest.mark.parametrize("kind", ["insert", "replace"])
def test_in_a_notebook(kind):
    def saved(*undone):
        first = f"x = {1 if 'replace' in undone else 2}\n"
        return notebook(first + "print(x)\n" * ("insert" not in undone) + "y = 3")

    assert reverted("ipynb", saved("insert", "replace"), saved(), kind) == saved(kind)


def cell_sources(text):
    return ["".join(cell["source"]) for cell in json.loads(text)["cells"]]


@pytest.mark.parametrize(
    ("before", "after", "gone", "expected"),
    [
        (["x = 1\ny = 2\nz = 3"], ["x = 1\nz = 4"], "y = 2", ["x = 1\ny = 2\nz = 4"]),
        (["x = 1\nlog(x)"], ["x = 1 * 2"], "log(x)", ["x = 1 * 2\nlog(x)"]),
        (["if a:\n    b('é')\nc(1)"], ["b('é')\nc(2)"], "if a:", ["if a:\n    b('é')\nc(2)"]),
        (
            ["rows = load(path)", "import numpy"],
            ["rows = load(path)\nrows"],
            "numpy",
            ["rows = load(path)\nrows", "import numpy"],
        ),
    ],
)
def test_the_lines_of_a_cell_are_undone_as_code(before, after, gone, expected):
    old, new = notebook(*before), notebook(*after)
    diff = hostlib.diff_text(old, new, language="ipynb")
    chosen = [change for change in diff.changes if gone in (change.before_text or "")]
    assert cell_sources(revert_changes(old, new, diff, chosen)) == expected


@pytest.mark.parametrize(
    ("language", "edit", "word", "message"),
    [
        (
            "python",
            "x = «¦round(»a«¦, 2)»\ny = «1¦2»\n",
            "round(",
            "would not parse; these must go together: the insert at line 1, column 5; the insert at line 1, column 12$",
        ),
        (
            "python",
            "«if c:\n    ¦»first(1)\n«    ¦del x\n»second(2)\n",
            "if c:",
            "code that is new; these must go together: .* old line 1, .* line 2",
        ),
        (
            "ruby",
            "«¦if ready\n  »first(1..x.end)\n«¦  »second(2)\n«¦end\n»",
            "if ready",
            "would not parse; these must go together: the insert at line 1.* line 4",
        ),
        (
            "bash",
            "«¦if ready; then\n  »first 1\n«¦  »second 2\n«¦fi\n»",
            "if ready; then",
            "would not parse; these must go together: the insert at line 1.* line 4",
        ),
    ],
)
def test_a_refusal_names_the_changes_that_must_go_together(language, edit, word, message):
    with pytest.raises(HostlibError, match=message) as refusal:
        reverted(language, *sides(edit), word)
    assert refusal.value.kind == "conflict"


def test_what_cannot_be_reverted_is_refused():
    diff, other = (
        hostlib.diff_text("a = 1", after, language="python") for after in ("a = 22", "b = 1")
    )
    with pytest.raises(HostlibError, match=r"some of diff\.changes"):
        revert_changes("a = 1", "a = 22", diff, other.changes)
    for texts in (("a = 1", "a"), ("a = 22", "a = 1"), ("a = 1", "a = 33"), ("b = 1", "a = 22")):
        with pytest.raises(HostlibError, match="not of these two texts"):
            revert_changes(*texts, diff, diff.changes)
    with pytest.raises(HostlibError, match="a line diff"):
        revert_changes("a", "b", hostlib.diff_text("a", "b"), ())


def visible(text):
    return Counter(text.translate(None, b" \t\r\n\f\\\xef\xbb\xbf"))


CASES = [
    (case["file"], case["before"].encode(), case["after"].encode())
    for name in ("cases", "verdicts")
    for case in json.loads((ROOT / f"tests/data/{name}.json").read_bytes())
]


@st.composite
def random_edits(draw):
    text, extension = SAMPLES[draw(st.sampled_from(sorted(SAMPLES)))]
    return f"a.{extension}", text.encode(), draw(edited(text)).encode()


@given(st.sampled_from(CASES) | random_edits(), st.randoms())
def test_any_choice_gives_back_just_the_text_of_those_changes(pair, random):
    name, before, after = pair
    diff = hostlib.diff_text(before, after, path_b=name, on_parse_error="tolerate")
    if diff.mode == "line":
        return
    assert revert_changes(before, after, diff, ()) == after
    whole = revert_changes(before, after, diff, diff.changes)
    assert not hostlib.diff_text(before, whole, path_b=name, on_parse_error="tolerate").changed
    chosen = [change for change in diff.changes if random.random() < 0.5]
    expected = visible(after)
    for change in (change for change in chosen if change.kind != "move"):
        for text, span, count in (
            (before, change.before, expected.update),
            (after, change.after, expected.subtract),
        ):
            count(visible(text[span.start_byte : span.end_byte] if span else b""))
    try:
        assert visible(revert_changes(before, after, diff, chosen)) == +expected
    except HostlibError as error:
        assert error.kind == "conflict" and "must go together" in error.message
