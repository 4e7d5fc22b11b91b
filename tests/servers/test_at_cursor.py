"""What the editor server offers at the cursor."""

import re

import pytest

from tests.servers.rpc import Editor
from tests.support import sides

pytest.importorskip("pygls", reason="the [lsp] extra is not installed")

TOTAL = "def total(items):\n    return sum(item.price for item in items) + {}\n"
OTHERS = "def a(): return one(1)\ndef b(): return two(2)\n"


@pytest.fixture(scope="module")
def editor():
    with Editor() as editor:
        yield editor


def opened(editor, before, after, language="python"):
    editor.open("untitled:a", after, language)
    return editor.diff(text=before)


def actions(editor, text, start, end=None, **context):
    """By title, the text that each leaves."""
    place = [dict(zip(("line", "character"), each, strict=True)) for each in (start, end or start)]
    params = {
        "range": {"start": place[0], "end": place[1]},
        "context": {"diagnostics": [], **context},
    }
    found = editor.ask("textDocument/codeAction", editor.document | params)["result"]
    return {each["title"]: applied(text, each["edit"]["changes"]["untitled:a"]) for each in found}


def applied(text, edits):
    lines = [
        line.encode("utf-16-le") for line in (re.sub(r"\r?\n|\r", "\\g<0>\0", text)).split("\0")
    ]
    data = b"".join(lines)
    for edit in reversed(edits):
        start, end = (
            sum(map(len, lines[: at["line"]])) + 2 * at["character"]
            for at in (edit["range"]["start"], edit["range"]["end"])
        )
        data = data[:start] + edit["newText"].encode("utf-16-le") + data[end:]
    return data.decode("utf-16-le")


@pytest.mark.parametrize("ending", ["", "\n", "\r\n"])
def test_the_edit_under_the_cursor_comes_before_those_on_its_line(editor, ending):
    before, after = sides(f"f('😀', «1¦2», «a¦b»){ending}")
    opened(editor, before, after)
    assert list(actions(editor, after, (0, 8)).items()) == [
        ("Revert: replaced `1` with `2`", f"f('😀', 1, b){ending}"),
        ("Revert: 2 changes", before),
    ]
    assert not actions(editor, after, (0, 8), only=["quickfix"])
    assert not actions(editor, after, (0, 8), triggerKind=2)


def test_a_bracket_is_reverted_with_its_partner(editor):
    before, after = sides("«¦if (c) {\n  »a(«1¦2»)\n«¦}\n»b()\n")
    opened(editor, before, after, "javascript")
    assert list(actions(editor, after, (0, 0)).values()) == ["a(2)\nb()\n"]
    assert list(actions(editor, after, (0, 0), (2, 0)).values()) == [before]
    assert not actions(editor, after, (3, 0))


def test_a_move_and_a_deletion(editor):
    before, after = TOTAL.format(1) + OTHERS + "import gone\n", OTHERS + TOTAL.format(2)
    opened(editor, before, after)
    assert actions(editor, after, (2, 0)) == {"Revert: moved from line 1": TOTAL.format(2) + OTHERS}
    old = editor.ask("hostlib/oldCode", editor.document | {"position": {"line": 2}})["result"]
    assert (old["firstLine"], old["lines"]) == (0, TOTAL.format(1).splitlines())
    before, after = sides("a()\n«import gone\n¦»b()\n")
    opened(editor, before, after)
    assert actions(editor, after, (0, 0)) == {"Revert: deleted `import gone`": before}


@pytest.mark.parametrize("ending", ["", "\r"])
def test_a_buffer_whose_lines_end_in_a_lone_cr_is_reverted_exactly(editor, ending):
    before, after = sides(f"a = 1\rb = «2¦9»\rc = «3¦4»{ending}")
    opened(editor, before, after)
    assert set(actions(editor, after, (0, 0), (2, 5)).values()) == {before}


def test_lines_are_reverted_where_there_is_no_grammar(editor):
    before, after = sides("«one¦uno»\ntwo\nthree\n«four¦»")
    assert opened(editor, before, after, "plaintext")["mode"] == "line"
    assert actions(editor, after, (0, 0)) == {"Revert these lines": "one\ntwo\nthree\n"}
    assert actions(editor, after, (2, 0)) == {"Revert these lines": "uno\ntwo\nthree\nfour"}
    asked = (
        editor.ask("hostlib/oldCode", editor.document | {"position": {"line": n}}) for n in (0, 1)
    )
    assert [(reply["result"] or {}).get("lines") for reply in asked] == [["one"], None]


@pytest.mark.parametrize(
    ("edit", "summary"),
    [
        ("«¦import a\n»if a:\n    b()\n«    ¦»c()\n", "dedented"),
        ("if a:\n    b()\n«¦    »c()\n", "indented"),
        (
            "f(«load(path, mode), save(rows, to), third¦save(rows, to), third, load(path, mode)»)\n",
            "moved within its line",
        ),
        (f"«¦import x\n»«{TOTAL.format(1)}¦»{OTHERS}«¦{TOTAL.format(1)}»", "moved from line 1"),
    ],
)
def test_a_move_is_never_said_to_come_from_where_it_is(editor, edit, summary):
    changes = opened(editor, *sides(edit))["changes"]
    assert [change["summary"] for change in changes if change["kind"] == "move"] == [summary]
