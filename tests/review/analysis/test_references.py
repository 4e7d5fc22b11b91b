"""A rename takes in the uses that refer to the thing renamed, and no other swap of the same names.

In each case `NAME` and `OTHER` both change from `old` to `fresh`, and only `NAME` is of the rename.
`Name` and `Other` are the same with a capital.
"""

import re

import pytest

import hostlib

CART_PY = "class Cart:\n    def NAME(self):\n        pass\n"
LOAD_PY = "def NAME():\n    pass\n"
LOAD_JS = "export function NAME() {}\n"
CART_GO = "package shop\ntype Cart struct { NAME int }\n"
CART_JAVA = "package shop;\nclass Cart { void NAME() {} }\n"

SCOPES = [
    {"a.py": "def f(xs):\n    NAME = len(xs)\n    return NAME\ndef g():\n    return OTHER(1)\n"},
    {"a.py": "def f(NAME=OTHER):\n    return NAME\n"},
    {"a.py": "def f():\n    return [NAME for NAME in OTHER]\n"},
    {"a.py": "x = OTHER(1)\nNAME = 2\nf(NAME)\n"},
    {"a.py": "NAME = 0\ndef f():\n    global NAME\n    NAME = 1\n"},
    {"a.py": "def NAME():\n    pass\ndef f(old):\n    return old\nNAME()\n"},
    {"a.py": "class A:\n    def NAME(self):\n        return OTHER(self.NAME)\n"},
    {"a.py": "def f(NAME):\n    return f'{NAME}', 'OTHER', {'OTHER': 1}\n"},
    {
        "a.py": "def f(NAME):\n    g(NAME)  # See.\n    NAME.close()\n    return (a.\n        OTHER)\n"
    },
    {"a.py": "class Name:\n    pass\ndef f() -> Name:\n    pass\n"},
    {"a.js": "function f() { { let NAME = 1; g(NAME); } g(OTHER); }\n"},
    {"a.js": "function f() { if (a) { var NAME = 1; } g(NAME); }\n"},
    {"a.js": "const NAME = 1;\nf({ OTHER: NAME }, { OTHER }, a.OTHER);\n"},
    {"a.js": "const o = { old() {} };\nOTHER();\nfunction f(NAME) { return NAME; }\n"},
    {"a.jsx": "function F(NAME) { return <p OTHER={NAME}><old>{NAME}</old></p>; }\n"},
    {"a.ts": "class A<Name> { f(a: Name) {} }\nlet b: Other;\n"},
    {"a.go": "package p\nfunc f() {\n\tNAME := OTHER.Parse(1)\n\tg(NAME)\n}\n"},
    {"a.go": "package p\nfunc f() {\n\tif NAME := g(); NAME > 1 {\n\t}\n\th(OTHER)\n}\n"},
    {"a.go": "package p\nfunc f(NAME int) {\n\tg(T{OTHER: NAME})\n}\n"},
    {"a.rs": "fn f() { let NAME = OTHER(1); g(NAME); }\n"},
    {"a.rs": "fn f() { match a { Some(NAME) => g(NAME), None => g(OTHER) } }\n"},
    {"a.rs": 'fn f(NAME: u8) { p!("{}", NAME, a.OTHER); S { OTHER }; }\n'},
    {"A.java": "class A { int NAME; int f() { return NAME + OTHER(); } }\n"},
    {"A.java": "class A { void f() { g(NAME -> NAME.size()); g(OTHER); } }\n"},
    {"A.java": "class Name { Name() {} static Name of() { return new Name(); } }\n"},
    {
        "a.c": "int f(int NAME);\nint f(int NAME) { return NAME + p->OTHER; }\nint g() { return OTHER; }\n"
    },
    {"a.c": "enum e { NAME };\nint f() { return NAME; }\n"},
    {"A.cs": "class A { void F(int NAME) { G(OTHER: NAME, new B { OTHER = 1 }); } }\n"},
    {"a.rb": "def f\n  NAME = 0\n  each { NAME = 1 }\n  p(NAME, a.OTHER)\nend\n"},
    {"a.rb": "describe do\n  def NAME; end\n  it { old = 1 }\n  it { NAME(1) }\nend\n"},
    {"a.rb": "NAME = 1\np(NAME)\ndef f\n  OTHER\nend\n"},
    {"a.js": "const api = { OTHER() {} };\nfunction NAME() {}\n"},
    {
        "a.rs": "fn NAME() { OTHER!(); }\nmod m {\nuse z::*; fn g() { OTHER(); } }\nmod t {\nuse super::*; fn g() { NAME(); } }\n"
    },
    {"a.php": "<?php function f($NAME) { return OTHER($NAME, $a->OTHER); }\n"},
    {"a.kt": "fun f() {\n    val NAME = OTHER(1)\n    g(OTHER = NAME)\n}\n"},
    {
        "a.swift": "func f() {\n    if let NAME = OTHER {\n        g(OTHER: NAME, .OTHER)\n    }\n}\n"
    },
    {"a.scala": "def f(NAME: Int) = g(OTHER = NAME)\n"},
    {"a.lua": "local NAME = g(OTHER)\nf({ OTHER = NAME }, a:OTHER())\n"},
    {"a.r": "f <- function(NAME) {\n  g(a$OTHER, OTHER = NAME)\n}\n"},
    {"a.sh": "NAME() { :; }\nNAME 1\necho OTHER $OTHER\n"},
    {"a.dart": "int f(int NAME) {\n  return g(OTHER: NAME, b: a..OTHER());\n}\n"},
    {"a.zig": "fn f(NAME: u8) void { g(.{ .OTHER = NAME }); }\n"},
    {"a.ex": "def f(NAME) do\n  g(NAME, a.OTHER)\nend\n"},
    {"a.hs": "f NAME = g NAME\nh = OTHER 1\n"},
    {"a.jl": "function f(NAME)\n  g(OTHER=NAME)\nend\n"},
    {"a.ml": "let f NAME = g NAME a.OTHER\nlet h = OTHER\n"},
    {"a.sol": "contract C { uint NAME; function f() public { g({OTHER: NAME}); } }\n"},
    {"a.m": "void f(int NAME) { [a OTHER:NAME]; }\n"},
    {"a.clj": "(defn NAME [] 1)\n(NAME 1)\n(let [OTHER 1] 2)\n"},
    {"a.proto": "message Name {}\nmessage B { Name a = 1; b.Other c = 2; }\n"},
]

MEMBERS = [
    {"a.py": CART_PY + "def f(account):\n    return account.OTHER\n"},
    {"a.py": CART_PY + "class B:\n    def f(self):\n        return self.OTHER()\n"},
    {"a.py": CART_PY + "class B(Cart):\n    def f(self):\n        return self.NAME()\n"},
    {"a.py": CART_PY + "def f(a: Cart, b: list[Cart]):\n    Cart.NAME(a.NAME(), b.OTHER())\n"},
    {"a.py": CART_PY + "a = Cart()\na.NAME()\nCart(1).NAME()\nb = Cart().owner()\nb.OTHER()\n"},
    {"a.py": CART_PY + "a = Cart()\na = other()\na.OTHER()\nb, c = Cart()\nc.OTHER()\nb.OTHER()\n"},
    {"a.py": CART_PY + "a = Cart() or b\na.OTHER()\n"},
    {
        "a.py": CART_PY
        + "class B:\n    def __init__(self):\n        self.cart = Cart()\n    def f(self):\n        self.cart.NAME(self.user.OTHER)\n"
    },
    {"a.py": "def f(NAME):\n    return NAME\nf(NAME=1)\ng(OTHER=1)\n"},
    {"a.py": "class A:\n    def __init__(self, NAME):\n        g(NAME)\nA(NAME=1)\nB(OTHER=1)\n"},
    {
        "a.js": "class A { NAME() { this.NAME(); f(function () { this.OTHER(); }, () => this.NAME()); } }\n"
    },
    {"a.py": CART_PY + "def f(*a: Cart):\n    a.OTHER()\n"},
    {"a.js": "class A { NAME() {} }\nlet a = new A(), b = new A();\na = g();\na.OTHER(b.NAME);\n"},
    {"a.js": "class A { #NAME = 1; f() { return this.#NAME; } }\n"},
    {
        "a.ts": "interface I { NAME: number }\nfunction f(a: I, b: I[], c: I | J) { g(a.NAME, b.OTHER, c.OTHER); }\n"
    },
    {
        "a.go": CART_GO
        + "func (c *Cart) f(u User) {\n\tg(c.NAME, u.OTHER, Cart{NAME: 1}, User{OTHER: 1})\n}\n"
    },
    {
        "a.go": "package p\nfunc (c *Cart) NAME() {}\nfunc f() {\n\tc := &Cart{}\n\tc.NAME()\n\tOTHER()\n}\n"
    },
    {
        "a.rs": "struct S { NAME: u8 }\nimpl S { fn f(&self) -> S { self.OTHER(self.NAME); S { NAME: 1 } } }\n"
    },
    {
        "a.rs": "struct S { old: u8 }\nimpl S { fn NAME(&self) { self.old; Self::NAME(); S::NAME(); T::OTHER(); } }\n"
    },
    {
        "A.java": "class A { void NAME() { this.NAME(); new B() { void f() { this.OTHER(); } }; } }\n"
    },
    {"a.cpp": "class A { int NAME; void f(); };\nvoid A::f() { g(NAME, this->NAME, b->OTHER); }\n"},
    {
        "a.c": "struct s { int NAME; };\nint f(struct s *a, struct t *b) { return a->NAME + b->OTHER; }\n"
    },
    {
        "a.rb": "class A\n  def NAME; end\n  def f\n    NAME(self.NAME)\n  end\nend\nclass B\n  def f\n    OTHER(1)\n  end\nend\n"
    },
    {
        "a.php": "<?php class A { private $NAME; function f() { return $this->OTHER($this->NAME); } }\n"
    },
    {"a.kt": "class A(val NAME: Int) {\n    fun f(a: A, b: B) = NAME + a.NAME + b.OTHER\n}\n"},
    {
        "a.swift": "class A {\n    func NAME() {}\n}\nextension A {\n    func f() { self.NAME(); b.OTHER() }\n}\n"
    },
    {"a.lua": "local M = {}\nfunction M.NAME() end\nM.NAME(N.OTHER, OTHER)\n"},
]

FILES = [
    {"a.py": LOAD_PY, "b.py": "OTHER()\n"},
    {"a.py": LOAD_PY, "b.py": "from a import *\nNAME()\n"},
    {"a.py": LOAD_PY, "b.py": "from a import NAME as b\nimport a as c\nc.NAME(b.OTHER)\n"},
    {"a.py": LOAD_PY, "b.py": '"""\nfrom a import *\n"""\nOTHER()\n'},
    {
        "a.py": LOAD_PY,
        "b.py": "def f():\n    from a import NAME\n    NAME()\ndef g():\n    OTHER()\n",
    },
    {
        "src/p/a.py": LOAD_PY,
        "src/p/q/b.py": "from ..a import (\n    x,  # (y)\n    NAME,\n)\nNAME()\n",
    },
    {
        "a.py": LOAD_PY,
        "b.py": "try:\n    from a import NAME\nexcept E:\n    from z import OTHER\nOTHER()\n",
    },
    {"src/p/a.py": LOAD_PY, "tests/b.py": "import p.a\np.a.NAME(p.OTHER)\n"},
    {"p/a.py": LOAD_PY, "b.py": "from q.a import OTHER\n", "c.py": "from p.z import OTHER\n"},
    {"p/json.py": LOAD_PY, "p/b.py": "import json\njson.OTHER()\n"},
    {"b.py": "import p\np.NAME()\n", "p/__init__.py": "from .a import NAME\n", "p/a.py": LOAD_PY},
    {
        "a.py": CART_PY,
        "b.py": "from a import Cart, OTHER\ndef f(c: Cart, d):\n    c.NAME(d.OTHER)\n",
    },
    {
        "a.py": CART_PY,
        "b.py": "from a import Cart\nclass B(Cart):\n    def f(self):\n        self.NAME()\n",
    },
    {"a.py": CART_PY, "b.py": "from z import Cart\nCart.OTHER()\n"},
    {"a.py": "def f(NAME):\n    g(NAME)\n", "b.py": "import a, z\na.f(NAME=1)\nz.f(OTHER=1)\n"},
    {"a.py": "def f():\n    NAME = 1\n    g(NAME)\n", "b.py": "import a\na.f(OTHER=1)\n"},
    {"a.py": "NAME = 1\nf(NAME)\n", "settings.py": "OTHER = True\n"},
    {
        "x/a.ts": LOAD_JS,
        "y/b.ts": "import { type T, NAME } from '../x/a.js';\nNAME();\n",
        "y/c.ts": "import { OTHER } from './a';\n",
    },
    {
        "crypto.js": LOAD_JS,
        "m.js": "const { OTHER } = require('crypto');\n",
        "n.js": "const { NAME } = require('./crypto');\nNAME();\n",
    },
    {
        "a/index.js": LOAD_JS,
        "b.js": "import * as a from './a';\na.NAME();\nexport { NAME as b } from './a';\n",
    },
    {
        "shop/a.go": "package shop\nfunc Name() {}\n",
        "shop/b.go": "package shop\nvar a = Name\n",
        "web/c.go": 'package web\nimport "example.com/app/shop"\nvar a, b = shop.Name, Other\n',
    },
    {
        "errors/a.go": "package errors\nfunc Name() {}\n",
        "web/b.go": 'package web\nimport "github.com/pkg/errors"\nvar a = errors.Other\n',
    },
    {"shop/a.go": CART_GO, "shop/b.go": "package shop\nfunc (c Cart) f() int { return c.NAME }\n"},
    {
        "src/a.rs": "pub fn NAME() {}\n",
        "src/b/c.rs": "use crate::{a::{self, NAME}, z};\nfn f() { NAME(); a::NAME(); z::OTHER(); super::super::a::NAME(); }\n",
    },
    {
        "src/a.rs": "pub fn NAME() {}\n",
        "src/lib.rs": "mod a;\nuse a::NAME;\nfn f() { a::NAME(); std::a::OTHER(); }\n",
    },
    {
        "Cart.java": CART_JAVA,
        "x/B.java": "package x;\nimport shop.Cart;\nclass B { Cart c; void f(D d) { c.NAME(); d.OTHER(); } }\n",
    },
    {
        "Cart.java": CART_JAVA,
        "t/B.java": "package shop;\nclass B extends Cart { void f() { NAME(); } }\n",
        "x/C.java": "package x;\nclass C { void f(Cart c) { c.OTHER(); } }\n",
    },
    {"a.h": "int NAME(void);\n", "b.c": "int f() { return NAME(); }\n"},
    {"a.c": "static int NAME(void) { return 1; }\n", "b.c": "int f() { return OTHER(); }\n"},
    {
        "A.cs": "namespace Shop { class Name {} }\n",
        "B.cs": "using Shop;\nclass B { Name a; }\n",
        "C.cs": "class C { Other a; }\n",
    },
    {
        "a.rb": "module Shop\n  class Name\n  end\nend\n",
        "b.rb": "Shop::Name.new(Other)\nmodule Shop\n  Name.new\nend\n",
    },
    {
        "a.php": "<?php\nnamespace Shop;\nclass Name {}\n",
        "b.php": "<?php\nuse Shop\\Name;\nnew Name();\n",
        "c.php": "<?php\nnew Other();\n",
    },
    {
        "a.kt": "package p\nprivate fun NAME() {}\nval a = NAME()\n",
        "b.kt": "package p\nval b = OTHER()\n",
    },
    {"a.sh": "NAME() { :; }\n", "b.sh": "source ./a.sh\nNAME\n", "c.sh": "OTHER\n"},
    {
        "a.ex": "defmodule Shop.Cart do\n  def NAME(a) do\n  end\nend\n",
        "b.ex": "alias Shop.Cart\nCart.NAME(Shop.Cart.NAME(Map.OTHER(1)))\n",
    },
    {
        "src/A.hs": "NAME x = x\n",
        "src/B.hs": "import A (NAME)\nb = NAME 1\n",
        "src/C.hs": "c = OTHER 1\n",
    },
    {
        "a.zig": "pub fn NAME() void {}\n",
        "b.zig": 'const a = @import("a.zig");\nfn f() void { a.NAME(); std.OTHER(); }\n',
    },
    {
        "a.dart": "void NAME() {}\n",
        "b.dart": "import 'a.dart';\nvoid f() { NAME(); }\n",
        "c.dart": "void f() { OTHER(); }\n",
    },
]

CLASHES = [
    {"a.py": "def f(OTHER):\n    return OTHER + old\n"},
    {"a.py": "def OTHER():\n    pass\nOTHER()\nOTHER()\nold()\n"},
    {"a.py": "def f(OTHER):\n    g(OTHER)\n    g(OTHER)\n    return fresh(1)\n"},
    {"a.py": "def fresh():\n    pass\ndef OTHER():\n    pass\nOTHER()\n"},
    {"a.py": "def f(OTHER):\n    g(OTHER)\n    return lambda fresh: OTHER + 1\n"},
    {"a.py": "def f(OTHER):\n    return OTHER\nf(old=1)\n"},
    {
        "a.py": "class A:\n    def OTHER(self):\n        self.OTHER()\n    def f(self):\n        self.old()\n"
    },
    {"a.js": "const OTHER = 1;\nf(OTHER, { old });\n"},
    {"a.js": "const { OTHER } = options;\nf(OTHER);\n"},
    {"A.java": "class A { int fresh; int f(int OTHER) { return OTHER + fresh; } }\n"},
    {"a.rb": "def f\n  OTHER = 0\n  each { old = 1 }\n  p(OTHER)\nend\n"},
    {"a.swift": "extension Other {\n    func f() -> Other { g() }\n}\n"},
]

MARK = re.compile("NAME|OTHER|Name|Other")


def spelled(text, word):
    return MARK.sub(lambda mark: word if mark[0].isupper() else word.title(), text)


def review(files):
    changes = [
        hostlib.FileChange(path, spelled(text, "old"), spelled(text, "fresh"))
        for path, text in files.items()
    ]
    return hostlib.review_diff(files=changes, jobs=0)


def as_judged(file):
    """The after text, with each new name written as the review judged it."""
    text = file.after.decode()
    for change, note in zip(file.structural_diff.changes, file.notes, strict=True):
        if note.rename is not None:
            start, end = change.after.start_byte, change.after.end_byte
            text = text[:start] + text[start:end].replace("resh", "####") + text[end:]
    for word, mark in (("f####", "NAME"), ("F####", "Name")):
        text = text.replace(word, mark)
    return text


@pytest.mark.parametrize("files", SCOPES + MEMBERS + FILES + CLASHES, ids=str)
def test_a_rename_holds_just_the_uses_of_the_thing_renamed(files):
    expected = {
        path: text.replace("OTHER", "fresh").replace("Other", "Fresh")
        for path, text in files.items()
    }
    assert {file.path: as_judged(file) for file in review(files).files} == expected


@pytest.mark.parametrize("files", CLASHES, ids=str)
def test_a_new_name_that_changes_what_the_code_does_is_in_no_group(files):
    assert review(files).groups == ()


def test_two_names_that_change_places_are_not_renamed():
    text = "def f({0}, {1}):\n    g({0})\n    g({0})\n    return {1}\n"
    change = hostlib.FileChange("a.py", text.format("low", "high"), text.format("high", "low"))
    found = hostlib.review_diff(files=[change], jobs=0)
    assert found.renames == found.groups == ()


def test_a_file_that_keeps_the_old_name_somewhere_is_shown():
    found = review({"a.py": LOAD_PY, "b.py": "import a\na.OTHER()\na.old()\n"})
    assert [file.explained_by for file in found.files] == [(0,), ()]


def test_a_class_is_followed_into_its_renamed_file():
    files = [
        hostlib.FileChange(
            "fresh.py", "class Old:\n    pass\n", "class Fresh:\n    pass\n", "old.py"
        ),
        hostlib.FileChange(
            "b.py", "from old import Old\nOld()\n", "from fresh import Fresh\nFresh()\n"
        ),
    ]
    assert [rename.count for rename in hostlib.review_diff(files=files, jobs=0).renames] == [3]
