"""Edits of style, of comments and of the order of keys. `«old¦new»` is an edit."""

import ast
import itertools
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hostlib
from hostlib.syntax.languages import all_languages, resolve
from hostlib.syntax.rules import checking_patterns
from hostlib.syntax.style import StyleRules
from tests.review.analysis.samples import STYLE
from tests.support import describe, run_hostlib, sides

REAL = {
    "a.py": [
        "x = (a«,¦»)",
        "x[a«¦,»]",
        "x: T[a«¦,»]",
        "x = 1«¦,»",
        "x = ['a'«,¦» 'b']",
        "print a«¦,»",
        "from a import «(b,)¦b,»",
        "x = «(¦»a + b«)¦» * c",
        "x = «(¦»a ^ b«)¦» & c",
        "x = «(¦»a < b«)¦» < c",
        "x = «(¦»a +\n  b«)¦»",
        "assert «¦(»a, b«¦)»",
        "«(a)¦a»: T = 1",
        r"""x = «r'\''¦r"'"»""",
        """x = «'{a}'¦f"{a}"»""",
        """x = «u'a'¦"a"»""",
        """x = f'''{«'a'¦"a"»=}'''""",
        """x = «f'{a["b"]}'¦f"{a["b"]}"»""",
        "x = «1.0¦1»",
        """x = «'a', 'b'¦"a', 'b"»""",
        """x = «'a'¦"b"»""",
        """x = «'a¦"a»'""",
        "x = [«¦(»*a[b].c«¦)»]",
        "x = [«¦(»*a.b«¦)» + c]",
        "x = [«¦(»*a.b«¦)» or c]",
    ],
    "a.js": [
        "x = [a,«¦,»]",
        "x = [«¦,»]",
        "function f(...a«¦,») {}",
        "a«;¦»\n(b)",
        "a«;¦»\n`b`",
        "a«;¦» b",
        "if (a)«;¦»\nb",
        "class A { get«;¦»\n b() {} }",
        "for (let a«;¦»\n;;) b",
        "function f() { return «(¦»\na«)¦» }",
        "x = «(¦»a?.b«)¦».c",
        "x = () => «({})¦{}»",
        "«(¦»'use strict'«)¦»",
        r"""«'use\x20strict'¦"use strict"»""",
        "x = a ?? «(b || c)¦b || c»",
        "x = a ??\n «(b && c)¦b && c»",
        "x = a ?? // d\n «(b && c)¦b && c»",
        "x = «(b && c)¦b && c» // d\n ?? a",
        "x = /** @type {A} */ «(b)¦b»",
        "x = /** @type {A} */\n «(b)¦b»",
        "x = new «(a())¦a()»",
        "x = «010¦10»",
        "x = {«a¦[a]»: 1}",
        r"""x = <a b=«'\"'¦'"'»/>""",
        "x = «'${a}'¦`${a}`»",
        "x = «'a'¦a»",
    ],
    "a.ts": [
        "function f(...a: B[]«¦,») {}",
        "interface A {«¦;» b: C }",
        "x = a < «(b < c)¦b < c»",
        "type A = { [K in B]?: C«;¦,» }",
        "type A = { -readonly [K in B as D]: C«¦,» }",
        "type A = import('b'«¦,»).C",
        "let a: typeof import(\n«'b'¦('b')»)",
    ],
    "a.tsx": [
        "f = <T«,¦»>(a: T) => a",
        "f = async <const T«,¦»>(a: T) => a",
        "f = <\n  T«,¦»\n>(a: T) => a",
        "import { a } from 'b'\ntype A = import('b'«¦,»).C",
    ],
    "a.mts": ["f = <T«,¦»>(a: T) => a"],
    "a.cts": ["f = <T«,¦»>(a: T) => a"],
    "A.cs": ["class A { D d = new D { { 1, 2«¦,» } }; }"],
    "a.rs": [
        "fn f() { (a«,¦») }",
        "fn f() { a«;¦» }",
        "fn f() { m!(a«¦,») }",
        """const A: B = «'a'¦"a"»;""",
        "fn f() { S { ..a«¦,» } }",
        "fn f() { g(|| «{ m!() }¦m!()») }",
        "type A = (B«,¦»);",
        "fn f() { let (a«,¦») = b; }",
    ],
    "a.go": ["package a\nvar b = T{\n1«,¦»\n}", """package a\nvar b = «'c'¦"c"»"""],
    "a.rb": [
        """«'#{a}'¦"#{a}"»""",
        """«'#@a'¦"#@a"»""",
        r"""«'\n'¦"\n"»""",
        "yield(a«¦,»)",
        "f(a\n«¦,»)",
        "f { |a«¦,»| a }",
    ],
    "a.php": [
        "<?php empty($a«¦,»);",
        "<?php EVAL($a«¦,»);",
        "<?php die($a«¦,»);",
        """<?php «'$a'¦"$a"»;""",
        r"""<?php «'\n'¦"\n"»;""",
        r"""<?php «'\''¦"\'"»;""",
    ],
    "a.bzl": ['load("a", «"b"¦("b")»)'],
    "a.sh": ["""echo «'$a'¦"$a"»"""],
    "a.c": ["""int a = «'b'¦"b"»;""", "int a = M((T){1«¦,»});"],
    "a.lua": ["a = b«;¦»\n(c)()"],
    "a.css": ["""@charset «"a"¦'a'»;""", "a { z-index: «1.0¦1» }", "a { b: c«;¦» d: e }"],
    "a.yml": ["a: «'no'¦no»", "a: «'1'¦1»", r"""a: «'\n'¦"\n"»""", """a: «'{{ b }}'¦"{{ b }}"»"""],
    "a.toml": [r"""a = «'\n'¦"\n"»""", "a = {b = 1«¦,»}"],
    "a.json": ["[1«¦,»]"],
    "a.svelte": ["<p>{a«¦,»}</p>", "<A {«b¦(b)»} />"],
    "a.vue": ['<template><a @click="«b¦(b)»" :c="d«¦,»" /></template>'],
    "a.md": ["""```py\nf(«'a'¦"a"»)\n```"""],
    "a.html": [
        "<img src=a«¦/»>",
        "<p«¦/»></p>",
        """<script>f(«'{{ a }}'¦"{{ a }}"»)</script>""",
        """<meta content="script-src 'sha256-a'"><script>f(«'a'¦"a"»)</script>""",
    ],
}


def reviewed(path, before, after):
    change = hostlib.FileChange(path, before=before + "\n", after=after + "\n")
    return hostlib.review_diff(files=[change], jobs=0)


def aspects(path, edit):
    """Each change in short, with its aspect."""
    [file] = reviewed(path, *sides(edit)).files
    changes = describe(file.structural_diff)
    return [(change, note.aspect) for change, note in zip(changes, file.notes, strict=True)]


def shown(path, edit):
    return [change for change, aspect in aspects(path, edit) if aspect is None]


@pytest.mark.parametrize(("path", "rule", "edit"), STYLE)
def test_style_is_named_in_both_directions(path, rule, edit):
    for texts in itertools.permutations(sides(edit)):
        review = reviewed(path, *texts)
        assert {note.aspect for note in review.files[0].notes} == {"style"}
        assert [group.summary for group in review.groups] == [rule]


@pytest.mark.parametrize(("path", "edit"), [(p, e) for p, edits in REAL.items() for e in edits])
def test_what_only_looks_like_style_is_not(path, edit):
    for texts in itertools.permutations(sides(edit)):
        [file] = reviewed(path, *texts).files
        assert file.classification == "changed"
        assert not any(note.aspect for note in file.notes)


def test_no_parentheses_that_python_needs_are_style():
    operators = ("or", "and", "<", "|", "^", "&", "<<", "-", "*", "**")
    for inner, outer in itertools.product(operators, repeat=2):
        for edit in (f"x = «(¦»a {inner} b«)¦» {outer} c", f"x = a {outer} «(¦»b {inner} c«)¦»"):
            before, after = (ast.dump(ast.parse(text)) for text in sides(edit))
            assert before == after or shown("a.py", edit)


@pytest.mark.parametrize(
    ("path", "edit", "left"),
    [
        ("a.py", """«x¦y» = «'a'¦"a"»""", ["x -> y"]),
        ("a.py", """x = «'a'¦"a"»\n«¦f()\n»y = 1""", ["+f()"]),
        ("a.py", "f(«a¦b», c«¦,»)", ["a -> b"]),
        ("a.py", "x = (a«, b,¦»)", ["-, b,"]),
        ("a.py", "x = a + «¦(»b «*¦-» c«¦)»", ["+(", "* -> -", "+)"]),
        ("a.js", "«f¦g»(() => {\n  a()«¦;»\n})«¦;»", ["f -> g"]),
    ],
)
def test_a_real_edit_is_left_among_style(path, edit, left):
    assert shown(path, edit) == left


@pytest.mark.parametrize(
    ("path", "edit"),
    [
        ("a.py", """if a:\n    b\n«    'c'¦"c"».d()"""),
        ("a.js", """function f() { return« 'a'¦\n"a"» }"""),
        ("a.py", "x = [a«  # noqa\n¦,\n»]"),
    ],
)
def test_style_does_not_hide_the_spacing_or_the_comment_beside_it(path, edit):
    assert shown(path, edit)


BLACKENED = """def f(a, b«¦,»):
    if «(¦»a and b«)¦»:
        return {«'k'¦"k"»: [a, 1«¦,»], «'it\\'s'¦"it's"»: (b, 2«¦,»)}«;¦»
    x = «¦(\n        »g(«'one'¦"one"», 3) + 4«¦\n    )»
    return «(¦»x, b«)¦»"""


@given(st.data())
def test_an_edit_planted_in_a_formatters_run_is_shown(data):
    before, after = sides(BLACKENED)
    places = [found.span() for found in re.finditer(r"\w+|\S|^ +", after, re.MULTILINE)]
    start, end = data.draw(st.sampled_from(places))
    planted = after[:start] + data.draw(st.sampled_from(["", "z", ",", "'", "("])) + after[end:]
    [file] = reviewed("a.py", before, planted).files
    if all(note.aspect for note in file.notes):
        assert ast.dump(ast.parse(before)) == ast.dump(ast.parse(planted))


def test_style_is_found_in_a_file_with_crlf_and_a_bom_and_in_a_notebook():
    texts = ["\ufeff" + text.replace("\n", "\r\n") for text in sides(BLACKENED)]
    assert {note.aspect for note in reviewed("a.py", *texts).files[0].notes} == {"style"}
    notebooks = [
        json.dumps({"cells": [{"cell_type": "code", "source": [text]}], "nbformat": 4}, indent=1)
        for text in sides("""f(«'a'¦"a"»)\ng()«;¦»""")
    ]
    notes = reviewed("a.ipynb", *notebooks).files[0].notes
    assert [note.aspect for note in notes] == ["style", "style", None]


@pytest.mark.parametrize(
    ("path", "edit", "expected"),
    [
        ("a.py", "# The «old¦new» way.\nx = «1¦2»", ["comments", None]),
        ("a.py", "a\n«¦# Now b.\nb\n»c", ["comments", None]),
        ("a.py", "a\n«¦b  # noqa\n»c", [None, None]),
        ("a.py", "a«¦  # type: ignore»", [None]),
        ("a.py", "«¦#!/bin/python\n»a", [None]),
        ("a.py", '"""The «old¦new» way."""', [None]),
        ("a.py", "«¦# »f()\ng()", [None, "comments"]),
        ("a.php", "<?php f(\\«¦/* Why. */»count($a));", [None]),
        ("a.php", "<?php\n// The «old¦new» way.\n\\f(«1¦2»);", ["comments", None]),
        ("a.go", "//go:build «a¦b»\n\npackage a", [None]),
        ("a.go", 'package a\n\n// int «a¦b»;\nimport "C"', [None]),
        ("a.js", "// eslint-disable-next-line«¦\n//» no-eval\neval(a)", [None]),
        ("a.rs", "«//¦///» One two.\nfn f() {}", ["comments"]),
        ("a.html", "<script>\n// The «old¦new» way.\nf(«1¦2»)\n</script>", ["comments", None]),
        ("a.md", "```py\n# The «old¦new» way.\n```", [None]),
    ],
)
def test_only_prose_is_comments(path, edit, expected):
    assert [aspect for _, aspect in aspects(path, edit)] == expected


def test_the_first_comment_in_strict_json_is_a_real_change():
    assert [aspect for _, aspect in aspects("a.json", '{"a": 1«¦ /* Why. */»}')] == [None]
    assert [aspect for _, aspect in aspects("a.json", '{"a": 1 /* «Why¦How». */}')] == ["comments"]


@pytest.mark.parametrize(
    "edit",
    [
        "«# One two three four five.\n¦»a\nb\n«¦# One two three four five.\n»c",
        "# The «old¦new» way.\n# pylint: disable=a\nb«¦  # Three more words.»",
        "«# One two three.\n# Four five six.¦# Four five six.\n# One two three.»\na",
    ],
)
def test_every_edit_of_a_file_that_is_comments_only_has_an_aspect(edit):
    [file] = reviewed("a.py", *sides(edit)).files
    assert file.classification == "comments_only"
    assert all(note.aspect for note in file.notes)


@pytest.mark.parametrize(
    ("path", "edit", "left"),
    [
        ("a.json", '{\n«"a": 1,\n¦»"b": 2,\n"c": 3«¦,\n"a": 1»\n}', []),
        (
            "a.json",
            '{\n«"a": [1, 2, 3],\n¦»"b": 2,\n"c": 3,\n"d": 4,\n«¦"a": [1, 2, 4],\n»"e": 5\n}',
            ["3 -> 4"],
        ),
        ("a.yml", "a:\n- «b: 1\n  c: 2¦c: 2\n  b: 1»", []),
        ("a.toml", "«[a]\nb = 1\n¦»[c]\nd = 2\ne = 3\n«¦[a]\nb = 1\n»", []),
        ("a.properties", "«a=1\nb=2¦b=2\na=1»", []),
    ],
)
def test_a_key_that_moves_among_its_siblings_is_order(path, edit, left):
    assert shown(path, edit) == left
    assert "order" in dict(aspects(path, edit)).values()


@pytest.mark.parametrize(
    ("path", "edit"),
    [
        ("a.json", '[\n«"one",\n"two"¦"two",\n"one"»\n]'),
        ("a.json", '{\n«"a": "one",\n"a": "two"¦"a": "two",\n"a": "one"»\n}'),
        ("a.json", '{\n«"a": "one",\n"\\u0061": "two"¦"\\u0061": "two",\n"a": "one"»\n}'),
        (
            "package.json",
            '{"exports": {\n«"node": "a",\n"default": "b"¦"default": "b",\n"node": "a"»\n}}',
        ),
        ("a.yml", "a:\n  b: 1\n«  ¦»c: a long value"),
        ("a.yml", "- a: 1\n«  key: a long value\n¦»- b: 2\n«¦  key: a long value\n»"),
        ("a.yml", "«a: &x 1\nb: *x¦b: *x\na: &x 1»"),
        ("a.yml", "«<<: {a: 1}\na: 2¦a: 2\n<<: {a: 1}»"),
        ("a.toml", "«[[a]]\nb = 1\n[[a]]\nc = 2¦[[a]]\nc = 2\n[[a]]\nb = 1»"),
        ("a.toml", "[[a]]\nb = 1\n«[a.c]\nd = 2\n¦»[[a]]\ne = 3\nf = 4\n«¦[a.c]\nd = 2\n»"),
        ("a.toml", "«key = 'a long value'\n¦»[a]\nb = 1\n«¦key = 'a long value'\n»"),
        ("a.py", "x = {\n«'a': f(),\n'b': g(),¦'b': g(),\n'a': f(),»\n}"),
    ],
)
def test_order_that_means_something_is_shown(path, edit):
    assert {aspect for _, aspect in aspects(path, edit)} == {None}


def test_every_built_in_profile_has_rules_that_can_be_read():
    profiles = [resolve(each.name) for each in all_languages() if each.has_profile]
    assert sum(bool(each.style.spellings) for each in profiles) > 10
    assert sum(bool(each.order.entries) for each in profiles) > 3


@pytest.mark.parametrize(
    ("form", "fault"),
    [
        (1, "must be a table"),
        ({"kinds": "a"}, "needs 'kinds', and one of"),
        ({"kinds": ["a"], "optional": ","}, "must have a string as its 'kinds'"),
        ({"kinds": "a", "optional": ",", "drops": "b"}, "has no use for 'drops'"),
        ({"kinds": "a", "optional": ",", "position": "end"}, "one of: first, last"),
        ({"kinds": "a", "optional": ",", "befor": "b"}, "unknown key, 'befor'"),
        ({"kinds": "a", "spelled": "(?P<txt>.*)"}, "unknown group, 'txt'"),
        ({"kinds": "a", "spelled": "("}, "bad pattern"),
    ],
)
def test_a_bad_rule_is_named(form, fault):
    with pytest.raises(ValueError, match=fault), checking_patterns():
        StyleRules({"Mine": form})


def test_a_users_bad_rule_is_an_error_of_the_command(tmp_path):
    (tmp_path / "python.toml").write_text('extends = "python"\n[style.Mine]\nkinds = "list"\n')
    for name, text in zip("ab", sides("[1«¦,»]"), strict=True):
        (tmp_path / name).mkdir()
        (tmp_path / name / "c.py").write_text(text)
    done = run_hostlib("diff", "a", "b", cwd=tmp_path, env={"HOSTLIB_GRAMMARS": str(tmp_path)})
    assert done.returncode == 2 and "the style rule 'Mine' needs" in done.stderr
