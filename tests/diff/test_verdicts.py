"""What is approved, what is not, and the reason given. The expected values are model-labelled."""

import json
import warnings

import pytest

import hostlib
from tests.support import ROOT, assert_nothing_missed, checked_diff, describe, run_hostlib, sides

# Edits that the oracle, or a search with made-up pairs, once got approved. `«old¦new»` marks each.
HARMFUL = json.loads((ROOT / "tests/data/harmful.json").read_text("utf-8"))

LAYOUT = [
    ("a.py", "x = f(a,« ¦\n      »b)\n"),
    ("a.py", "if a:\n«  b\n  c¦\tb\n\tc»\n"),
    ("a.py", "x = 1« ¦  »# noqa\n"),
    ("a.js", "f(a)«¦\n  ».then(b)\n"),
    ("a.js", "x«=¦ = »-1\n"),
    ("a.jsx", "<p>you may continue« ¦\n  »with this</p>\n"),
    ("a.go", "package p\nvar a = b +« ¦\n\t»c\n"),
    ("a.rs", "impl A {\n«  ¦\t»/// ```\n«  ¦\t»/// a();\n«  ¦\t»/// ```\n«  ¦\t»fn f() {}\n}\n"),
    ("a.rb", "# frozen_string_literal: true\n«¦\n»a = b«+¦ + »c\n"),
    ("a.sh", "a 2>«¦ »/dev/null &&« ¦\n  »b\n"),
    ("a.sh", "# shellcheck disable=SC2120\nfunction a« ¦\n»{\n  b\n}\n"),
    ("a.c", "#define A(x) x«+¦ + »1\n"),
    ("a.cpp", "A<B<C>« ¦»> a;\n"),
    ("a.java", "class A {« ¦\r»}\n"),
    ("a.zig", "const a = b«+¦ + »1;\n"),
    ("a.hs", "f = do\n«  a\n  b¦    a\n    b»\n"),
    ("a.scala", "object A {\n«  ¦    »val a = 1\n}\n"),
    ("a.html", '<head>«¦\n  »<meta name="a">«¦\n  »<script></script>«¦\n»</head>\n'),
    ("a.jsonl", '{"a":«¦ »1}\n{"a": 2}\n'),
    ("a.php", "<?php«¦\r»\na();«¦\r»\n"),
]

PROSE = [
    ("a.py", "# «old¦new»\nx = 1\n"),
    ("a.py", "#!/usr/bin/env python3\n«¦# Copyright Acme\n»x = 1\n"),
    ("a.py", "x = 1«¦  # TODO: see https://example.com/a:b»\n"),
    ("a.c", "/* $Id: a.c,v «1¦2» $ */\n«¦//TODO: tidy\n»int a;\n"),
    ("a.py", "«# y = f(x)\n¦»x = 1\n"),
    ("a.js", "/** @param {string} id «the id¦who is asking» */\nfunction f(id) {}\n"),
    ("a.php", '<?php\n/**\n * «Lists¦Shows» users.\n * @Route("/a")\n */\nfunction f() {}\n'),
    ("A.java", "/** A. «¦See {@link B}.\n * @since 2.0 »*/\nclass A {}\n"),
    ("a.rs", "/// «Adds¦Sums».\n/// ```\n/// a();\n/// ```\nfn f() {}\n"),
    ("a.go", "//go:build linux\n\n// Package p is «small¦tiny».\npackage p\n"),
    ("a.c", "int a; /* «one¦one\n   or two» */\n"),
    ("tsconfig.json", '{\n  // «Strict¦Very strict».\n  "a": 1\n}\n'),
]

REASONS = [
    ("a.py", "#!/usr/bin/env python3«¦\r»\nx = 1«¦\r»\n", "line ends became CRLF in a script"),
    ("a.php", '<?php«¦\r»\n$a = "b«¦\r»\nc";«¦\r»\n', "line ends became CRLF inside a string"),
    ("a.toml", "«¦\ufeff»a = 1\n", "a BOM was added"),
    ("a.yml", "a: |\n  b«\n¦»", "the final newline was removed after a block scalar"),
    ("a.js", "a\nfunction f() { return« ¦\n»(1) }\n", "ends the statement (line 2)"),
    ("a.py", "a\n«¦ »b\n", "the indentation changed"),
    ("a.py", "if a:\n  b\n«  ¦»c\n", "how the code is read (line 3)"),
    ("a.py", 'x = "a«¦ » b"\n', "inside a string"),
    ("a.py", "f(a,« ¦\n  »b)  # noqa\n", "a line that a directive is bound to"),
    ("a.py", "«¦# Licensed.\n»#!/usr/bin/env python3\n", "a shebang"),
    ("a.json", '{«¦ // Pinned.»\n"a": 1}\n', "a strict JSON parser refuses"),
    ("a.md", "- # a\n«¦\n»- b\n", "Python-Markdown"),
    ("a.md", '[a](b "c«¦ » d")\n', "a CommonMark parser"),
    ("a.d", "void f() {\n«¦  »a;\n}\n", "d has no profile"),
    ("a.d", "// «old¦new»\n", "d has no profile"),
    ("a.c", "int a = 1 @«¦ » $ @ 2;\n", "does not parse"),
]


def reviewed(path, before, after, **options):
    change = hostlib.FileChange(path, before, after)
    return hostlib.review_diff(files=[change], jobs=0, generated=True, **options)


@pytest.mark.parametrize(
    ("path", "edit"), [(path, edit) for path, edits in HARMFUL.items() for edit in edits]
)
def test_a_harmful_edit_is_a_change_on_the_wire_too(path, edit):
    before, after = sides(edit)
    [file] = reviewed(path, before, after).files
    assert (file.classification, file.structural_diff.changed) == ("changed", True)
    assert_nothing_missed(before, after, file.structural_diff)


@pytest.mark.parametrize(
    ("path", "edit", "expected"),
    [(*each, "formatting_only") for each in LAYOUT] + [(*each, "comments_only") for each in PROSE],
)
def test_a_harmless_edit_is_approved_both_ways(path, edit, expected):
    for before, after in (sides(edit), reversed(sides(edit))):
        [file] = reviewed(path, before, after).files
        assert (file.classification, file.reason) == (expected, None)
        assert file.structural_diff.changed == (expected == "comments_only")


@pytest.mark.parametrize(("path", "edit", "reason"), REASONS)
def test_a_refusal_says_why(path, edit, reason):
    review = reviewed(path, *sides(edit))
    assert review.classification == "changed"
    assert review.files[0].structural_diff.changed
    assert reason in review.to_dict()["files"][0]["reason"]
    assert reason in hostlib.render_review(review, "terminal")


def test_the_forge_formats_put_whitespace_in_words():
    review = reviewed("a.sh", "a\n", "\ufeffa\r\n")
    told = hostlib.render_review(review, "rdjsonl", expand=True)
    for words in ("Inserted a BOM.", "Replaced a line break with a CRLF.", "line ends became CRLF"):
        assert words in told
    assert "{+<BOM>+}a" in hostlib.render_review(review, "terminal")


def test_an_ordinary_edit_needs_no_reason():
    assert reviewed("a.py", "x = 1  # noqa\n", "x = 2\n").files[0].reason is None


def test_unproven_whitespace_is_marked_beside_other_edits():
    before, after = sides("function f() { return« ¦\n»(a) }\nb = «1¦2»\n")
    assert describe(checked_diff("js", before, after)) == ["  -> \n", "1 -> 2"]
    before, after = sides("«¦\n»#!/bin/sh\na «1¦2»\n")
    assert describe(checked_diff("bash", before, after)) == ["+\n", "1 -> 2"]


def test_a_line_break_is_layout_in_the_brackets_that_came_with_it():
    before, after = sides("x = «¦(»a« ¦\n     »+ b«¦)»\n")
    assert describe(checked_diff("python", before, after)) == ["+(", "+)"]


def test_a_property_of_the_whole_file_is_one_change():
    before = "a\n" * 50
    assert describe(checked_diff("bash", before, before.replace("\n", "\r\n"))) == ["\n -> \r\n"]
    assert describe(checked_diff("toml", "a = 1\n", "\ufeffa = 1\n")) == ["+\ufeff"]


def test_one_line_end_among_mixed_ones_is_found():
    [change] = checked_diff("bash", "a\r\nb\nc\n", "a\r\nb\nc\r\n").changes
    assert change.after.start_row == 2
    assert describe(checked_diff("bash", "a\r\nb\nc\n", "a\r\nb\nd\nc\n")) == ["+d"]


def test_the_rules_hold_where_the_real_parser_has_no_opinion():
    too_old = "print 'a'\n"
    assert checked_diff("python", too_old + "b=1\n", too_old + "b = 1\n").formatting_only
    assert checked_diff("python", too_old + "b\n", too_old + " b\n").changed


def test_the_real_parser_warns_nobody():
    with warnings.catch_warnings(action="error"):
        assert checked_diff("python", r'x="\d"', r'x = "\d"').formatting_only


def test_what_is_too_deep_for_the_real_parser_is_not_approved():
    diff = checked_diff("python", "x=" + "1+" * 3000 + "1", "x = " + "1+" * 3000 + "1")
    assert diff.changed
    assert "too deeply nested" in diff.reason


@pytest.mark.parametrize("edit", ["f()«¦ »{a;}\n", "// «Old¦New» words.\nf(){a;}\n"])
def test_a_users_profile_approves_nothing_until_it_has_a_rule(tmp_path, monkeypatch, edit):
    profile = 'layout = "free"\ntokens.comment = ["comment"]\n'
    for folder, rules in (("bare", ""), ("ruled", 'safe.anywhere.changes = "space"\n')):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "dart.toml").write_text(profile + rules)
        monkeypatch.setenv("HOSTLIB_GRAMMARS", str(tmp_path / folder))
        diff = checked_diff("dart", *sides(edit))
        assert (diff.classification == "changed") == (folder == "bare")
        assert ("no safe rule" in (diff.reason or "")) == (folder == "bare")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ('changes = "spaces"', "unknown change, 'spaces'"),
        ('behind = "a"', "unknown key, 'behind'"),
        ('after = "("', "bad pattern"),
    ],
)
def test_a_bad_rule_is_named(tmp_path, monkeypatch, rule, cause):
    (tmp_path / "dart.toml").write_text(f'layout = "free"\n[safe.here]\n{rule}\n')
    monkeypatch.setenv("HOSTLIB_GRAMMARS", str(tmp_path))
    with pytest.raises(hostlib.HostlibError, match=cause):
        hostlib.diff_text("a", "b", language="dart")


@pytest.mark.parametrize("form", ["terminal", "json"])
@pytest.mark.parametrize(("name", "status"), [("a.sh", 1), ("a.py", 0)])
def test_the_exit_code_follows_the_verdict(tmp_path, form, name, status):
    (tmp_path / "old").write_bytes(b"a\n")
    (tmp_path / "new").write_bytes(b"a\r\n")
    arguments = ("old", "new", "--name", name, "--exit-code", "--format", form)
    assert run_hostlib("diff", *arguments, cwd=tmp_path).returncode == status
