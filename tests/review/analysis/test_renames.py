"""A name is called renamed only if its definition or binding is renamed in the same change."""

import pytest

import hostlib

# In each, `NAME` is bound and then used.
BOUND = [
    ("a.py", "def f(NAME):\n    return NAME + 1\n"),
    ("a.py", "def f():\n    for i, NAME in rows:\n        g(old=NAME)  # old\n"),
    ("a.py", "import numpy as NAME\nNAME.sum(x)\n"),
    (
        "a.py",
        "class A:\n    def f(self):\n        self.NAME = 1\n    def g(self):\n        return self.NAME\n",
    ),
    ("a.py", "def f(NAME):\n    return NAME\ndef g(old):\n    return old\n"),
    ("a.js", "const NAME = 1;\nf({ old: NAME });\n"),
    ("a.js", "it(() => { const [NAME] = x; f(NAME); });\nit(() => { let old; f(old); });\n"),
    ("a.ts", "function f(NAME: number) { return NAME; }\n"),
    ("a.go", "package p\nfunc f() { NAME, err := g(); h(NAME) }\n"),
    ("a.go", "package p\ntype T struct { NAME int }\nfunc f(t T) int { return t.NAME }\n"),
    ("a.rs", "fn f() { let mut NAME = 1; g(NAME); }\n"),
    ("A.java", "class A { int NAME; int f(A a) { return NAME + a.NAME; } }\n"),
    ("a.c", "int f(char *NAME) { return *NAME; }\n"),
    ("a.cpp", "void f() { for (auto &NAME : all) g(NAME); }\n"),
    ("A.cs", "class A { void F() { var NAME = 1; G(NAME); } }\n"),
    ("a.rb", "class A\n  def f\n    @NAME = 1\n  end\n  def g\n    h(@NAME)\n  end\nend\n"),
    ("a.rb", "rows.each { |NAME| p(NAME) }\n"),
    ("a.php", "<?php function f($NAME) { return old($NAME); }\n"),
    ("a.kt", "fun f(NAME: Int) {\n    g(old = NAME)\n}\n"),
    ("a.swift", "func f() {\n    let NAME = 1\n    g(old: NAME)\n}\n"),
    ("a.scala", "def f(NAME: Int) = NAME + 1\n"),
    ("a.zig", "fn f() void { const NAME = 1; g(NAME); }\n"),
    ("a.ex", "def f(NAME) do\n  g(NAME)\nend\n"),
    ("a.hs", "f NAME = g NAME\n"),
    ("a.lua", "local NAME = 1\nprint(NAME)\n"),
    ("a.r", "f <- function() {\n  NAME <- 1\n  g(old = NAME)\n}\n"),
    ("a.sh", "f() {\n  NAME=1\n}\necho $NAME\n"),
]


def review(*files):
    return hostlib.review_diff(files=[hostlib.FileChange(*file) for file in files], jobs=0)


def swapped(path, text, old="old", new="new"):
    return path, text.replace("NAME", old), text.replace("NAME", new)


def explained(found):
    return [note.rename is not None for file in found.files for note in file.notes]


@pytest.mark.parametrize(("path", "text"), BOUND)
def test_a_binding_and_its_uses_are_one_rename(path, text):
    found = review(swapped(path, text, new="fresh"))
    assert [rename.count for rename in found.renames] == [text.count("NAME")]
    assert all(explained(found))


@pytest.mark.parametrize(("old", "new"), [("$a", "$b"), ("合計", "総額"), ("é", "è")])
def test_any_letters_make_a_name(old, new):
    text = "let NAME = 1;\nf(NAME);\n"
    [rename] = review(swapped("a.js", text, old, new)).renames
    assert (rename.old_name, rename.new_name) == (old, new)
    assert review(swapped("a.js", f"{text}g({old});\n", old, new)).renames == ()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "import hashlib\na = hashlib.NAME(x)\nb = hashlib.NAME(y)\n"),
        ("a.py", "from hashlib import NAME\nNAME(x)\nNAME(y)\n"),
        ("a.js", "const { NAME } = require('crypto');\nNAME(x);\nNAME(y);\n"),
        ("a.js", "function f() { NAME = 1; g(NAME); }\n"),
        ("a.js", "const NAME = require('NAME');\nNAME(x);\n"),
        ("a.py", "NAME = True\n"),
        ("a.py", "settings.NAME = 1\nf(settings.NAME)\n"),
        ("a.py", "def f(new):\n    NAME = 1\n    return NAME\n"),
        ("a.py", "def f():\n    NAME = 1\n    return NAME, old\n"),
        ("a.rb", "f(@NAME)\ng(@NAME)\n"),
        (
            "a.rb",
            "class A\n  def f\n    @NAME = 1\n    g(@NAME)\n  end\n  def g\n    @old\n  end\nend\n",
        ),
        ("a.rs", "impl NAME { fn f() -> NAME { g() } }\n"),
        ("a.css", ".NAME { color: red }\n"),
    ],
)
def test_using_another_thing_is_no_rename(path, text):
    assert review(swapped(path, text)).renames == ()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def f(NAME):\n    g(NAME)\ndef h():\n    g(NAME)\n", [True, True, False]),
        ("def f(NAME):\n    g(NAME)\n    hashlib.NAME()\n", [True, True, False]),
        ("def NAME():\n    pass\nhashlib.NAME()\n", [True, False]),
        (
            "import os\nclass A:\n    def NAME(self):\n        os.NAME(a.NAME)\n",
            [True, False, False],
        ),
    ],
)
def test_a_rename_does_not_hide_a_namesake(text, expected):
    assert explained(review(swapped("a.py", text))) == expected


def test_other_files_follow_a_definition_that_they_import():
    found = review(
        swapped("pkg/digest.py", "def NAME():\n    pass\n"),
        swapped("x.py", "from pkg import digest\ndigest.NAME()\n"),
        swapped("y.py", "from hashlib import NAME\nNAME()\n"),
        swapped("z.js", "NAME();\n"),
    )
    assert explained(found) == [True, True, False, False, False]
