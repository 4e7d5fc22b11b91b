"""What a bot is given: anchors, definitions and signature changes."""

import dataclasses
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hostlib
from hostlib import Anchor, Anchors, FileChange, HostlibError
from tests.forge import commentable, objection
from tests.notebooks import notebook
from tests.samples import SAMPLES

LINES = "".join(f"line_{n} = {n}\n" for n in range(1, 41))
EDITED = LINES.replace("line_5 = 5\n", "").replace("= 30\n", "= 0\nnew = 1\n")
PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"


def review_of(*files):
    return hostlib.review_diff(files=[FileChange(*file) for file in files], jobs=0)


class TestAnchors:
    @pytest.fixture
    def review(self, repo):
        repo.commit({"old.py": LINES, "gone.txt": "one\ntwo\n"})
        repo.commit({"old.py": None, "new.py": EDITED, "gone.txt": None})
        return hostlib.review_diff("HEAD^!", repo=repo.path, jobs=0)

    def test_a_finding_is_mended_or_refused(self, review):
        find = Anchors(review).find
        assert find("new.py", 29) == Anchor("new.py", "RIGHT", 29, 29)
        assert (
            find("b/new.py", 99, 20) == find("old.py", 20, 99) == Anchor("new.py", "RIGHT", 26, 33)
        )
        assert find("new.py", 1, 40) == Anchor(
            "new.py", "RIGHT", 26, 33
        )  # The hunk with new lines.
        assert find("old.py", 3, 7, side="before") == Anchor("new.py", "LEFT", 5, 5)
        assert find("new.py", 7, side="LEFT") == Anchor("new.py", "RIGHT", 6, 6)
        assert find("gone.txt", 2) == Anchor("gone.txt", "LEFT", 2, 2)
        assert find("new.py", 24, within=2) == Anchor("new.py", "RIGHT", 26, 26)
        assert not any(find("new.py", line, within=1) for line in (-5, 24, 10**30))
        assert find("other.py", 29) is None

    def test_github_takes_every_anchor(self, review):
        anchors, places = Anchors(review), commentable(review.git_patch().decode())
        lines, paths = st.integers(-2, 45), st.sampled_from(["new.py", "old.py", "gone.txt"])

        @given(paths, lines, lines, st.sampled_from(["before", "after"]), st.integers(0, 9))
        def check(path, line, end, side, within):
            found = anchors.find(path, line, end, side=side, within=within)
            assert found or (path, "RIGHT", line) not in places or side == "before"
            comments = [found.comment("text")] if found else []
            assert objection({"body": "text", "comments": comments}, places) is None

        check()

    def test_a_rename_that_the_forge_shows_as_two_files(self):
        patch = "--- a/a.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n--- /dev/null\n+++ b/b.py\n@@ -0,0 +1 @@\n+b\n"
        find = Anchors(review_of(("b.py", "a\n", "b\n", "a.py")), patch).find
        assert [find("b.py", 1, side=side).path for side in ("before", "after")] == ["a.py", "b.py"]

    def test_nothing_is_on_the_left_since_an_earlier_head(self, review):
        find = Anchors(dataclasses.replace(review, since="0" * 40)).find
        assert find("new.py", 29) and not find("new.py", 5, 7, side="before")

    @pytest.mark.parametrize(
        "arguments", [{"line": "2"}, {"line": True}, {"path": None}, {"side": "up"}, {"within": -1}]
    )
    def test_a_wrong_type_is_an_error(self, arguments):
        with pytest.raises(HostlibError, match=next(iter(arguments))):
            Anchors(review_of()).find(**{"path": "a.py", "line": 1, **arguments})

    @pytest.mark.parametrize(
        "name", ["é x.py", 'q"\t\\.py', "a b/c b/d.py", "line\nbreak.py", "x "]
    )
    @pytest.mark.parametrize("saved", [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
    def test_odd_names_and_bodies_in_a_saved_patch(self, repo, name, saved):
        repo.commit({name: "-- a/x\n\f\ndiff --git a b\nc\rd", "z.png": b"\0"})
        repo.commit({name: "++ b/x\n\f\ndiff --git a b\n@@ -1 +1 @@", "z.png": b"\0\0", "y": "1\n"})
        review = hostlib.review_diff("HEAD^!", repo=repo.path, jobs=0)
        patch = review.git_patch().decode().replace("\n", saved[0]).encode(saved[1])
        find = Anchors(review, patch).find
        assert find(name, 1, 9) == Anchor(name, "RIGHT", 1, 4) and find("y", 1)

    @pytest.mark.parametrize(
        "patch",
        [
            *(PATCH[:end] for end in (-3, -12, -25)),
            PATCH[:-3] + "diff --git a/b b/b\n" + PATCH.replace("a.py", "b"),
            PATCH + "@@ -x +y @@\n",
            PATCH * 2,
            "@@ -1 +1 @@\n-a\n+b\n",
            '{"message": "Not Found"}',
        ],
    )
    def test_a_broken_patch_is_an_error(self, patch):
        with pytest.raises(HostlibError, match="the patch is cut short, or is no unified diff"):
            Anchors(review_of(), patch)

    @pytest.mark.parametrize(
        "patch", ["", "diff --git a/a.py b/a.py\nold mode 100644\nnew mode 100755\n"]
    )
    def test_a_patch_may_have_no_hunk(self, patch):
        assert Anchors(review_of(("a.py", "a\n", "b\n")), patch).find("a.py", 1) is None


def definitions(*file):
    [found] = review_of(file).files
    return [
        (note.enclosing.side, hostlib.definition_text(found, note))
        for note in found.notes
        if note.enclosing
    ]


class TestDefinitions:
    METHOD = '@cached\n    def total(self):\n        log("é😀")\n        return 42'

    @pytest.mark.parametrize("saved", [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
    def test_the_text_is_the_same_however_the_file_is_saved(self, saved):
        after = f"# é\nclass A:\n    {self.METHOD}\n\nx = 1".replace("\n", saved[0])
        sides = (text.encode(saved[1]) for text in (after.replace("42", "41"), after))
        assert definitions("a.py", *sides) == [("after", self.METHOD)]

    @pytest.mark.parametrize(
        "language",
        [
            "typescript",
            "python",
            "go",
            "rust",
            "java",
            "c",
            "cpp",
            "csharp",
            "ruby",
            "kotlin",
            "php",
            "scala",
            "bash",
            "swift",
            "zig",
            "elixir",
            "lua",
            "haskell",
            "r",
        ],
    )
    def test_an_edit_and_a_deletion_have_the_whole_new_function(self, language):
        before, extension = SAMPLES[language]
        after = "".join(line for line in before.splitlines(True) if "one two" not in line).replace(
            "41", "42"
        )
        [(side, text)] = set(definitions(f"a.{extension}", before, after))
        assert side == "after" and text in after and "total" in text.split("\n")[0] and "42" in text

    @pytest.mark.parametrize(
        ("before", "found"),
        [
            (
                "def f():\n    a()\n    gone()\n\n\ndef g():\n    b()\n",
                ("after", "def f():\n    a()"),
            ),
            ("def f():\n    a()\n\n\n@gone\ndef g():\n    b()\n", ("after", "def g():\n    b()")),
            (
                "def f():\n    a()\ndef gone():\n    c = 1\ndef g():\n    b()\n",
                ("before", "def gone():\n    c = 1"),
            ),
        ],
    )
    def test_a_deletion_at_an_edge(self, before, found):
        assert definitions("a.py", before, "def f():\n    a()\n\n\ndef g():\n    b()\n") == [found]

    @pytest.mark.parametrize(
        ("path", "around", "text", "signature"),
        [
            ("a.rs", "// note\n{}\n", "#[test]\nfn f() {\n  g(42)\n}", "fn f()"),
            ("a.ts", "class A {{\n  {}\n}}\n", "@Input()\n  f() { g(42) }", "f()"),
            (
                "a.dart",
                "class A {{\n  int e();\n  {}\n}}\n",
                "@override\n  int f() { g(42); }",
                "int f()",
            ),
            ("a.dart", "{}\n", "int f([int a = 42]) { g(); }", "int f([int a = 42])"),
        ],
    )
    def test_it_has_the_parts_that_stand_beside_it(self, path, around, text, signature):
        after = around.format(text)
        [file] = review_of((path, after.replace("42", "41"), after)).files
        [note] = file.notes
        assert (hostlib.definition_text(file, note), note.enclosing.signature) == (text, signature)

    def test_in_a_component(self):
        text = "function f() {\n  return 42\n}"
        after = f"<template><p/></template>\n<script>\n{text}\n</script>\n"
        assert definitions("a.vue", after.replace("42", "41"), after) == [("after", text)]

    @pytest.mark.parametrize("options", [{}, {"indent": None, "ensure_ascii": True}])
    def test_in_a_notebook_it_is_source(self, options):
        text = 'def f():\n\treturn "é\\n", 42'
        after = notebook(f"x = 1\n{text}\ny = 2", **options)
        assert definitions("a.ipynb", after.replace("42", "41"), after) == [("after", text)]

    def test_a_note_of_another_file_is_an_error(self):
        one, other = review_of(
            ("a.py", "", "def f(): pass\n"), ("b.py", "x = 1\n", "x = 2\n")
        ).files
        assert hostlib.definition_text(other, other.notes[0]) is None
        with pytest.raises(HostlibError, match=r"not of b\.py"):
            hostlib.definition_text(other, one.notes[0])


def signatures(*files):
    found = hostlib.signature_changes(review_of(*files), jobs=0)
    places = [
        (
            change.kind,
            *(s and f"{s.path}:{s.line} {s.signature}" for s in (change.before, change.after)),
        )
        for change in found.changes
    ]
    return places, {warning.path: warning.reason for warning in found.warnings}


class TestSignatures:
    def test_each_kind_with_a_renamed_file(self):
        before = "def same(): pass\ndef wider(a): pass\ndef old(a, b): pass\ndef far(c): pass\nclass Gone: pass\n"
        after = "def same(): return 1\ndef wider(a, z): pass\ndef new(a, b): pass\n"
        assert signatures(
            ("b.py", before, after, "a.py"), ("c.py", None, "def far(c): pass\ndef more(q): pass\n")
        ) == (
            [
                ("removed", "a.py:5 class Gone", None),
                ("signature_changed", "a.py:2 def wider(a)", "b.py:2 def wider(a, z)"),
                ("renamed", "a.py:3 def old(a, b)", "b.py:3 def new(a, b)"),
                ("moved", "a.py:4 def far(c)", "c.py:1 def far(c)"),
                ("added", None, "c.py:2 def more(q)"),
            ],
            {},
        )

    def test_a_rename_is_what_the_review_says_it_is(self):
        body = "    total = sum(x.price for x in rows)\n    return round(total, 2)\n"
        keep = "def keep(): return 1\n"
        unrelated = (
            "def drop():\n    db.execute(DROP)\n" + keep,
            keep + "def send():\n    mail(all)\n",
        )
        assert [each[0] for each in signatures(("a.py", *unrelated))[0]] == ["removed", "added"]
        renamed = f"def price(rows):\n{body}", f"def cost(rows, tax):\n{body}"
        assert signatures(("a.py", *renamed))[0] == [
            ("renamed", "a.py:1 def price(rows)", "a.py:1 def cost(rows, tax)")
        ]

    def test_to_rename_a_class_changes_none_of_its_methods(self):
        before = "class Cart:\n    def total(self): return sum(self.prices)\n"
        assert signatures(("a.py", before, before.replace("Cart", "Basket")))[0] == [
            ("renamed", "a.py:1 class Cart", "a.py:1 class Basket")
        ]

    def test_a_function_that_moved_to_another_file_may_have_a_new_signature(self):
        before = (
            "def price(rows):\n    total = sum(x.price for x in rows)\n    return round(total, 2)\n"
        )
        files = ("a.py", before, ""), ("b.py", None, before.replace("(rows)", "(rows, tax)"))
        assert signatures(*files)[0] == [
            ("signature_changed", "a.py:1 def price(rows)", "b.py:1 def price(rows, tax)")
        ]

    def test_there_is_no_limit_on_files(self):
        files = [
            (f"f{n}.py", "def f(): pass\n", "def f(a): pass\n".encode("utf-16")) for n in range(120)
        ]
        assert [change[0] for change in signatures(*files)[0]] == ["signature_changed"] * 120

    def test_scripts_and_cells_are_read(self):
        vue, cells = (
            "<p/>\n<script>\nfunction f(%s) {}\n</script>\n",
            notebook("x = 1", "def g(%s): pass"),
        )
        line = next(n for n, text in enumerate(cells.split("\n"), 1) if "def g" in text)
        changes, _ = signatures(
            ("a.vue", vue % "", vue % "a"), ("b.ipynb", cells % "", cells % "b")
        )
        assert [change[2] for change in changes] == [
            "a.vue:3 function f(a)",
            f"b.ipynb:{line} def g(b)",
        ]

    def test_each_file_that_was_not_read_is_named(self):
        assert signatures(
            ("a.py", "def f(a):\n    pass\n", "def f(a:\n    pass\n"),
            ("b.json", "{}", json.dumps({"a": 1})),
            ("c.png", b"\0", b"\0\0"),
            ("d.unknown", "a", "b"),
            ("e.min.js", "function f(){}", "function f(a){}"),
        ) == (
            [],
            {
                "a.py": "parse_error",
                "b.json": "symbol_projection_unavailable",
                "c.png": "binary",
                "d.unknown": "unsupported_language",
                "e.min.js": "generated",
            },
        )

    def test_a_file_with_an_old_error_is_read_and_named(self):
        changes, warnings = signatures(
            ("a.py", "def f(): pass\n\nx = = 1\n", "def f(a): pass\n\nx = = 1\n")
        )
        assert (len(changes), warnings) == (1, {"a.py": "parse_error"})
