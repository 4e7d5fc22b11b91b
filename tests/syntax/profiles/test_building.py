"""The profiles whose oracles are in `benches/oracle/parsers/building.py`."""

import re

import pytest

import hostlib
from tests.support import checked_diff, describe, run_hostlib, sides

# For each oracle: a text, the same laid out otherwise, another meaning, and an invalid text.
TEXTS = {
    "make": ("a = b\n", "# c\na=b\n\n", "a = b \n", "a:\n    b\n"),
    "dockerfile": (
        "FROM a\nRUN b c\n",
        "FROM  a\n\nRUN b \\\n  c",
        "FROM a\nRUN bc\n",
        "FROM a\nENV b\n",
    ),
    "nix": ("a: a / a", "# b\na:\n  a  /  a", "a: a/a", "a: a/a/ a"),
    "cmake": ("if(a b)\n", "# c\nif (a\n  b )", "if(ab)\n", "if\n(a b)\n"),
    "dart": (
        "var a = '${b} c';",
        "/* /* d */ */ var a=\n'${ b } c' ;",
        "var a = '${b}  c';",
        "var a = b ? ? c;",
    ),
    "graphql": (
        '{ a(b: """\n c""") }',
        '# d\n{a(b:"""\n   c""")}',
        '{ a(b: """\n c """) }',
        "{ . .. a }",
    ),
    "groovy": ("f a - b\n", "// c\nf  a -\n b", "f a\n- b\n", "a = b ? ? c"),
    "less": ("a :b { c: @d }", "// e\na  :b{c:@d;}", "a:b { c: @d }", "@{ a}-b { c: d }"),
    "proto": ('option a = "b";', '/* c */ option a=\n"b" ;', 'option a = "b ";', "/* /* */"),
    "scss": ("a { b: 1 - 2 }", "// c\na{b:1  -\n2}", "a { b: 1 -2 }", "a { b: $ c }"),
    "starlark": ("if a:\n  b\n  c\n", "if a:  # d\n    b\n    c", "if a:\n  b\nc\n", "a\n b\n"),
}

# In each text below, «old¦new» is the edit.
ONE_REPLACE = [
    ("dockerfile", "RUN apk add \\\n  «zip¦gzip» \\\n  tar\n"),
    ("dockerfile", "FROM golang:1.«22¦23»-alpine AS b\n"),
    ("make", "FLAGS = -g -«Wall¦Werror» -c\n"),
    ("make", "a:\n\tcc -o «app¦tool» $^\n"),
    ("scss", "a { b: darken(«$red¦$blue», 1%); }\n"),
    ("less", ".a { .«round¦square»(1px; 20px); }\n"),
    ("groovy", "deps {\n  «api¦implementation» 'a:b'\n}\n"),
    ("dart", "void f() { g(«a¦b», 1); }\n"),
    ("proto", "message A { «int32¦int64» a = 1; }\n"),
    ("graphql", "type A { a: «Int¦ID»! }\n"),
    ("nix", "{ a = [ b «c¦d» ]; }\n"),
    ("cmake", "set(A b.cc «c.cc¦d.cc»)\n"),
    ("starlark", 'cc(name = "a", srcs = ["«b¦c»"])\n'),
]

APPROVED = [
    ("dockerfile", "RUN a« ¦ \\\n    »b\n"),
    ("dockerfile", "RUN a \\\n«¦  # Why we need it.\n»  b\n"),
    ("dockerfile", "COPY a b« ¦»\nRUN c\n"),
    ("dockerfile", 'CMD [«¦ »"a",«¦ »"b"]\n'),
    ("dockerfile", "FROM a«¦\r»\n"),
    ("make", "a«¦ »:«¦ »b« ¦ \\\n  »c\n\td\n"),
    ("make", "A«¦ »=«¦ »b\n«¦\n# The rest.\n»C = d\n"),
    ("make", "ifdef A\n«¦  »B = c\nendif\n"),
    ("make", "A = b \\\n«\t¦    »c\n"),
    ("scss", "a«¦ »>«¦ »b«¦ »{«¦\n  »c:«¦ »f($d,«¦ »1)«¦ »;«¦\n»}\n"),
    ("scss", "$a: (\n  b: 1, // The «old¦new» one.\n);\n"),
    ("scss", "@if«¦ »($a«¦ »==«¦ »1) { b: c; }\n"),
    ("less", ".a«¦ »{«¦\n  ».b(@c);«¦\n»}\n"),
    ("groovy", "a«¦ »{\n«  ¦\t»b«¦ »=«¦ »[1,«¦ »2] // The «old¦new» one.\n}\n"),
    ("dart", "f() {«¦\n  »g(a,«¦\n»'${«¦ »b}');}\n"),
    ("proto", "message A {«¦\n  // The count.\n  »int32 a«¦ »=«¦ »1;}\n"),
    ("graphql", 'type A {\n«¦  »"""\n«¦  »Text.\n«¦  »"""\n«¦  »a:«¦ »B\n}\n'),
    ("nix", "{«¦\n  »a«¦ »=«¦ »[«¦ »b« ¦\n»c];}\n"),
    ("cmake", "if«¦ »(a)\n«¦  »set(«¦\n»b« ¦\n»c)\nendif()\n"),
    ("starlark", 'cc(«¦\n    »name«¦ »=«¦ »"a")\n'),
]

REFUSED = [
    ("dockerfile", 'RUN a "b «¦ »c"\n'),
    ("dockerfile", 'RUN a "$(b "c «¦ »d")"\n'),
    ("dockerfile", "RUN a 'b \\\n«¦  »c'\n"),
    ("dockerfile", "RUN a b\\\n«¦  »c\n"),
    ("dockerfile", "RUN a b # «old¦new»\n"),
    ("dockerfile", "FROM a«¦ \\»\n# The next.\nRUN b\n"),
    ("dockerfile", "ENV A b «¦ »c\n"),
    ("dockerfile", "«¦\n»# syntax=a/b\nFROM a\n"),
    ("dockerfile", 'SHELL ["cmd", "/c"]\nRUN echo a «¦ »b\n'),
    ("dockerfile", "RUN <<A\n«¦  »b\nA\n"),
    ("dockerfile", "RUN <<A\n# The «old¦new» one.\nA\n"),
    ("dockerfile", "RUN <<A«¦\r»\nb«¦\r»\nA«¦\r»\n"),
    ("make", "A = b«¦ »\n"),
    ("make", "A = b«¦ # Why.»\n"),
    ("make", "A = $(subst a,«¦ »b,c)\n"),
    ("make", "a:\n«¦\t»\nb:\n"),
    ("make", "a:\n\tb 'c \\\n\t«¦ »d'\n"),
    ("make", "a:\nifdef B\n\tC=«¦ »d\nendif\n"),
    ("make", "a:\n\t# The «old¦new» one.\n"),
    ("make", "# Why.«¦ \\»\n\nA = b\n"),
    ("make", "define A\n«¦\n»b\nendef\n"),
    ("make", "A = b«¦\r»\n"),
    ("scss", "a { b: 1 -« ¦»2; }\n"),
    ("scss", "a:«¦ »hover { b: c; }\n"),
    ("scss", "&«¦ »-a { b: c; }\n"),
    ("scss", "a { b: #{$c}«¦ »px; }\n"),
    ("scss", "a { b: f«¦ »(1); }\n"),
    ("scss", 'a { b: "#{f("c «¦ »d")}"; }\n'),
    ("scss", "a { b: url(http://c/«old¦new»); }\n"),
    ("scss", "a { --b: c //«old¦ new»\n; }\n"),
    ("scss", 'a { b: "' + "c" * 3000 + '// The «old¦new» one"; }\n'),
    ("scss", "/* It is #{$«a¦b»}. */\n"),
    ("scss", "// a« ¦\f»b\n"),
    ("less", ".@{«¦ »a} { b: c; }\n"),
    ("less", "a { b: c // The «old¦new» one\n; }\n"),
    ("groovy", "a« ¦\n»- b\n"),
    ("groovy", "a = /b «¦ »c/\n"),
    ("groovy", "a = $/b\n«¦\n»c/$\n"),
    ("groovy", "sh '''\n// The «old¦new» one.\n'''\n"),
    ("groovy", 'a = "${b ? "c «¦ »d" : e}"\n'),
    ("groovy", "a = b ?«¦ »[1]\n"),
    ("groovy", "// a«¦\\u000a» b\n"),
    ("dart", "@a«¦ »(b, c) f() {}\n"),
    ("dart", "/* a«¦ /*» b */\nvar a;\n"),
    ("dart", "// @dart = 2.«9¦12»\nvar a;\n"),
    ("dart", "// dart format «off¦width=40»\nvar a;\n"),
    ("proto", "/* a«¦ /*» b */\nmessage A {}\n"),
    ("proto", "// [#next-free-field: «1¦2»]\nmessage A {}\n"),
    ("graphql", '"""\na\n«¦  »b\n"""\nscalar A\n'),
    ("graphql", '# import A from "«a¦b».graphql"\n{ ...A }\n'),
    ("nix", "a:« ¦»a\n"),
    ("nix", "[ ./a« ¦»/b ]\n"),
    ("nix", "''\n  a\n  «¦ »b\n''\n"),
    ("nix", "#!/usr/bin/env nix-shell\n#! nix-shell -p «a¦b»\nc\n"),
    ("cmake", 'set(A -Db=«¦ »"c")\n'),
    ("cmake", "set(A $«¦ »(b))\n"),
    ("cmake", "«¦#[[ Why. ]] »set(A)\n"),
    ("starlark", "def f():\n«  ¦\t»pass\n"),
    ("starlark", 'a = [\n  "b",«¦  # keep»\n]\n'),
]

HEADINGS = [
    ("Makefile", "app: a\n\tcc «b¦c»\n", "app"),
    ("a.scss", "@mixin round($a) {\n  b: «1¦2»;\n}\n", "round"),
    ("a.less", ".card {\n  b: «1¦2»;\n}\n", ".card"),
    ("a.gradle", "dependencies {\n  api «a¦b»\n}\n", "dependencies"),
    ("a.groovy", "def deploy(a) {\n  «b¦c»()\n}\n", "deploy"),
    ("a.groovy", "class Cart {\n  int a = «1¦2»\n}\n", "Cart"),
    ("a.groovy", "class Cart extends A {\n  int a = «1¦2»\n}\n", "Cart"),
    ("Jenkinsfile", "stage('Build') {\n  sh «a¦b»\n}\n", "Build"),
    ("a.dart", "class Cart {\n  int a = «1¦2»;\n}\n", "Cart"),
    ("a.proto", "message Cart {\n  int32 a = «1¦2»;\n}\n", "Cart"),
    ("a.graphql", "type Cart {\n  a: «B¦C»\n}\n", "Cart"),
    ("a.nix", "{\n  cart = {\n    a = «1¦2»;\n  };\n}\n", "cart"),
    ("a.cmake", "function(pack a)\n  set(«b¦c»)\nendfunction()\n", "pack"),
    ("a.bzl", 'cc(\n    name = "codec",\n    a = «1¦2»,\n)\n', "codec"),
]

MASKED = [
    ("dockerfile", "ADD https://a/b#c /d\n"),
    ("dockerfile", "RUN --mount=target=.,ro [ -z $a ] && b\nCOPY --link a b\n"),
    ("dockerfile", "RUN a;\\\n  b\n"),
    ("dockerfile", 'LABEL a "b c"\nARG D=\nENV E f g\n'),
    ("make", "A := $(shell case $b in (c) d;; esac)\n"),
    ("scss", '@use "a" as b;\n$c: (d: 1) !default;\n@mixin _e($f...) { > g { @content; } };\n'),
    ("less", "@a: { b: c; };\n.d(@e) when (@e > 0) { @{f}: ~`g`; }\n"),
    ("groovy", "import a.*\nb = [:]\nc({ d -> d % 2.5 }, [\n  { é },\n])\n"),
    ("dart", "library;\nvar a = [?b];\nA c = .d;\n"),
    ("dart", "var a = switch (b) {\n  C() => [d],\n};\n"),
    ("proto", "syntax = 'proto3';\n"),
    ("graphql", "extend schema @a\nquery { b @c @d }\n"),
]


@pytest.mark.parametrize(("language", "text"), ONE_REPLACE)
def test_an_edit_marks_one_word(language, text):
    old, new = re.search("«(.*)¦(.*)»", text).groups()
    assert describe(checked_diff(language, *sides(text))) == [f"{old} -> {new}"]


@pytest.mark.parametrize(("language", "text"), APPROVED)
def test_layout_and_prose_are_approved(language, text):
    diff = checked_diff(language, *sides(text))
    assert diff.classification in ("formatting_only", "comments_only"), diff.reason


@pytest.mark.parametrize(("language", "text"), REFUSED, ids=lambda value: value[:50])
def test_a_hazard_is_a_change(language, text):
    diff = hostlib.diff_text(*sides(text), language=language, on_parse_error="tolerate")
    assert (diff.mode, diff.changed, diff.classification) == ("structural", True, "changed")


@pytest.mark.parametrize(("name", "text", "heading"), HEADINGS)
def test_a_hunk_is_headed_by_its_definition(name, text, heading, tmp_path):
    paths = [tmp_path / side / name for side in "ab"]
    for path, side in zip(paths, sides(text), strict=True):
        path.parent.mkdir()
        path.write_text(side)
    assert f"\n@@ {heading}\n" in run_hostlib("diff", *paths).stdout.replace("'", "")


@pytest.mark.parametrize(("language", "text"), MASKED)
def test_valid_text_that_the_grammar_refuses_is_compared_as_a_tree(language, text):
    assert checked_diff(language, text, "\n" + text).formatting_only
