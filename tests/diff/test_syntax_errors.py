"""Which side fails to parse, on which line, and whether the change brought that about."""

import json

import pytest

import hostlib
from hostlib import SyntaxProblem
from tests.support import checked_diff, describe, sides

GOOD = "def f():\n    return 1\n\n\ndef g():\n    return 2\n"
BAD = GOOD.replace("return 2", "return 2 +* 3 $")


def errors(before, after, **options):
    return hostlib.diff_text(before, after, language="python", **options).syntax_errors


@pytest.mark.parametrize("mode", ["fallback", "tolerate"])
def test_an_error_that_was_introduced_or_mended(mode):
    assert errors(GOOD, BAD, on_parse_error=mode) == (SyntaxProblem("after", 6, True, True),)
    assert errors(BAD, GOOD, on_parse_error=mode) == (SyntaxProblem("before", 6, False, True),)


def test_an_old_error_is_followed_to_its_new_line():
    assert errors(BAD, "import a\n" + BAD) == (
        SyntaxProblem("after", 7, False),
        SyntaxProblem("before", 6, False),
    )


def test_a_new_error_comes_before_an_old_one():
    first, second, _ = errors(BAD + "\n\nx = 1\n", BAD + "\n\nx = = 1\n")
    assert (first, second) == (SyntaxProblem("after", 9, True), SyntaxProblem("after", 6, False))


def test_the_wire_stays_as_it_is():
    response = hostlib.diff_text(GOOD, BAD, language="python").to_dict()
    assert response["fallback_reason"] == "parse_error"
    assert "syntax_errors" not in response


def test_a_review_lists_them_and_says_the_first():
    review = hostlib.review_diff(files=[hostlib.FileChange("a.py", GOOD, BAD)], jobs=0)
    listed = review.to_dict()["files"][0]["syntax_errors"]
    assert listed == [{"side": "after", "line": 6, "introduced": True, "confirmed": True}]
    assert "a new syntax error at line 6" in hostlib.render_review(review, "terminal")


@pytest.mark.parametrize(
    ("before", "after", "has_errors"),
    [(None, "<a/>\n", False), ("<a/>\n", None, False), ("<a/>\n", "", True), (None, "<a\n", True)],
)
def test_an_absent_side_has_none(before, after, has_errors):
    [file] = hostlib.review_diff(files=[hostlib.FileChange("a.xml", before, after)], jobs=0).files
    assert (file.errors_tolerated, bool(file.syntax_errors)) == (has_errors, has_errors)


HEADER = '#ifdef __cplusplus\nextern "C" {\n#endif\nAPI void clear(int id);\n%s#ifdef __cplusplus\n}\n#endif\n'

SHARED = [
    ("a.h", HEADER % "int size(«int¦long» x);\n"),
    ("a.h", HEADER % "API void «fill¦flush»(int id);\n"),
    ("a.py", "x = = 1\n\n\ndef f():\n    return «1¦2»\n"),
    ("a.rs", "«¦use a;\n»fn f() { let = ; }\n"),
    ("a.sql", "PRAGMA a = ON;\nselect «1¦2»;\n"),
]

DIFFERENT = [
    ("a.h", HEADER % "int size(int x«)¦»;\n"),
    ("a.h", HEADER % "int size(void) {\n  return 1;\n«}\n¦»"),
    ("a.h", HEADER % "int size(void) {\n  return 1 +« 2¦»;\n}\n"),
    ("a.h", HEADER % "#define MAX 4\nint size = MAX +« 2¦»;\n"),
    ("a.h", HEADER % "int size(void) {\n  clear(1)«;¦»\n  return 1;\n}\n"),
    ("a.h", HEADER % 'const char *name = "a«"¦»;\n'),
    ("a.py", "x = = 1\n\n\ndef f():\n    return 1« ¦ +* $»\n"),
    ("a.rs", "fn f() { let = ; }\n\nfn g() { let a = «1¦»; }\n"),
]


@pytest.mark.parametrize(("path", "text"), SHARED)
def test_errors_that_both_sides_share_cause_no_fallback(path, text):
    diff = hostlib.diff_text(*sides(text), path_b=path)
    assert (diff.mode, diff.errors_tolerated, len(diff.changes)) == ("structural", True, 1)
    assert not any(error.introduced for error in diff.syntax_errors)


@pytest.mark.parametrize(("path", "text"), DIFFERENT)
def test_an_error_that_came_or_went_beside_shared_ones_does(path, text):
    for pair in (sides(text), sides(text)[::-1]):
        assert hostlib.diff_text(*pair, path_b=path).fallback_reason == "parse_error"


@pytest.mark.parametrize("after", [HEADER % "int a;\n", HEADER % "int  a;\n"])
def test_shared_errors_and_no_change_are_never_called_unchanged_by_syntax(after):
    diff = hostlib.diff_text(HEADER % "int a;\n", after, path_b="a.h")
    assert (diff.fallback_reason, diff.changed) == ("parse_error", "int  a" in after)


def test_shared_errors_in_a_script_cost_it_no_structure():
    text = "<script>\nlet = = 1;\nf(«41¦42»);\n</script>\n"
    assert describe(checked_diff("vue", *sides(text))) == ["41 -> 42"]


def review_of(path, text):
    return hostlib.review_diff(files=[hostlib.FileChange(path, *sides(text))], jobs=0)


# The path, the edit, and the line that is named.
SURE = [
    ("a.py", "a = 1\nif a«:¦»\n    b()\n", 2),
    ("a.py", "type A = int\n\nb = f(1«)¦»\n", 3),
    ("a.json", '{\n  "a": 1«,¦»\n  "b": 2\n}\n', 2),
    ("a.toml", "a = 1\nb = «2¦= 2»\n", 2),
    ("a.rs", "fn f() {\n    if a {\n        b();\n    «}¦d();»\n    c();\n}\n", 4),
    ("a.go", 'package a\n\nvar b = "c«"¦»\nvar d = 1\n', 3),
    ("a.ts", "const a = 1;\nconst b = f«(¦»a);\n", 2),
    ("a.js", "// It's one.\nconst a = 'b«'¦»;\n", 2),
    ("a.h", HEADER % "int size(int x«)¦»;\n", 5),
    ("A.java", "class A {\n«¦<<<<<<< HEAD\n»  int a;\n«¦=======\n  int b;\n>>>>>>> topic\n»}\n", 2),
]

# The grammar refuses each after side. All but the last are valid.
UNSURE = [
    ("a.py", "a = «1¦*[1], *(2,)»\n"),
    ("a.py", "«¦type A = int\n»a = «1¦*[1], *(2,)»\n"),
    ("a.json", '{"a": «1¦1e+5»}\n'),
    ("a.toml", "a = {«¦\n » b = 1«¦,\n» }\n"),
    ("a.rs", 'fn f() {}\n«¦pub macro a($b:expr) { ":(" }\n»'),
    ("a.jsx", "a = <p>{b}«¦ & it's » {c}</p>;\n"),
    ("a.c", "void f() {\n«¦#ifdef A\n  if (a) {\n#else\n»  if (b) {\n«¦#endif\n»  }\n}\n"),
    (
        "a.c",
        "void f() {\n#ifdef A\n  «a();¦if (a) {»\n#else\n  «b();¦if (b) {»\n#endif\n«  if (c) {\n¦»  }\n}\n",
    ),
    ("a.sql", "select 1;\n«¦# 1) It's one.\n»"),
    ("A.java", "class A { int a = 1«;¦» }\n"),
]


@pytest.mark.parametrize(("path", "text", "line"), SURE)
def test_a_sure_error_is_warned_of_and_gets_a_comment(path, text, line):
    review = review_of(path, text)
    assert f"a new syntax error at line {line}" in hostlib.render_review(review, "llm")
    comments = json.loads(hostlib.render_review(review, "github"))["comments"]
    assert sum("syntax error" in comment["body"] for comment in comments) == 1


@pytest.mark.parametrize(("path", "text"), UNSURE)
def test_any_other_is_only_said_not_to_parse(path, text):
    review = review_of(path, text)
    assert "could not parse line" in hostlib.render_review(review, "terminal")
    for name in ("terminal", "llm", "markdown", "github", "rdjsonl", "html"):
        assert "syntax error" not in hostlib.render_review(review, name)


@pytest.mark.parametrize(("path", "text"), SHARED)
def test_a_reader_is_not_told_of_old_errors(path, text):
    shown = hostlib.render_review(review_of(path, text), "terminal")
    assert "syntax" not in shown
    assert "parse" not in shown


def symbols(path, text):
    change = hostlib.FileChange(path, *sides(text))
    summaries = (
        hostlib.changeset_summary([change]),
        hostlib.signature_changes(review_of(path, text), jobs=0),
    )
    first, second = (
        (
            [(each.kind, (each.after or each.before).name) for each in found.changes],
            [w.reason for w in found.warnings],
        )
        for found in summaries
    )
    assert first == second
    return first


@pytest.mark.parametrize(
    ("path", "text", "changes"),
    [
        (
            "a.rs",
            "fn f(«¦a: u8») {}\n«¦pub macro a($b:expr) { 1 }\n»",
            [("signature_changed", "f")],
        ),
        ("a.h", HEADER % "«¦int size(void) { return 1; }\n»", [("added", "size")]),
        # The parser loses the class, and with it the methods.
        ("A.kt", "class A {\n  fun f() {\n«¦    (val a, val b) = c\n»  }\n\n  fun g() {}\n}\n", []),
        ("a.ts", "«class¦clas» A {\n  f() {}\n  g(a) {}\n}\n", []),
        ("a.rs", "fn f(«¦a: u8») {«}¦»\nfn g() {}\n", []),
    ],
)
def test_symbols_are_listed_as_far_as_they_are_sure(path, text, changes):
    assert symbols(path, text) == (changes, ["parse_error"])


def test_an_empty_side_that_the_real_parser_refuses_is_no_trouble():
    diff = hostlib.diff_text("", '{"a": 1 "b": 2}', language="json")
    assert diff.syntax_errors == (SyntaxProblem("after", 1, True, False),)
