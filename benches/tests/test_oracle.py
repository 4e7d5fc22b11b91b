"""The oracle can fail: each parser tells texts apart, and a wrong approval ends a run with 1."""

import random
import re
import sys
from collections import Counter
from dataclasses import replace

import pytest

import hostlib
from benches.oracle import formatters, report
from benches.oracle.__main__ import main
from benches.oracle.comments import comment_edits
from benches.oracle.mutations import mutants
from benches.oracle.parsers import (
    LANGUAGES,
    ParserFailedError,
    UnavailableError,
    meaning,
    served,
    tools,
)
from benches.oracle.parsers.server import Server
from benches.oracle.reformatting import FORMATTERS, Formatter
from benches.oracle.sampling import Sample
from benches.oracle.whitespace import whitespace_edits
from tests.syntax.profiles import test_building, test_components, test_programming, test_settings

# For each language: a text, the same laid out otherwise, another meaning, and an invalid text.
TEXTS = {
    "python": ("if a:\n  b\n  c\n", "if a:  # d\n    b\n    c", "if a:\n  b\nc\n", "a\n b\n"),
    "javascript": (
        "function f() { return (x) }",
        "function f(){\n// a\nreturn(x)}",
        "function f() { return\n(x) }",
        "x\n=> y",
    ),
    "typescript": ("type A = B", "type A=\n/* c */B", "type\nA = B", "type A = B[ ]C"),
    "jsx": ("<a>b <c/></a>", "<a>\n  b <c />\n</a>", "<a>b\n<c/></a>", "<a b-c/>;<a b -c/>"),
    "ruby": ("f - x\n", "f  -\n  x # y\n", "f -x\n", "def\n"),
    "php": ("<?php f(1) ?>a", "<?php\nf( 1 ) /* b */ ?>a", "<?php f(1) ?> a", "<?php $ a;"),
    "go": (
        "package a\nfunc f() { return g() }",
        "package a // b\n\nfunc f() {\n\treturn g()\n}",
        "package a\nfunc f() { return\ng() }",
        "package a\nfunc f()\n{}",
    ),
    "java": (
        "class A { int a = - -b; }",
        "/** C. */\nclass A {\n  int a=- -b;\n}",
        "class A { int a = --b; }",
        "class A {} // \\u000a x",
    ),
    "c": ("#define F(x) x\n", "# define F( x )  x // y\n", "#define F (x) x\n", "/* a\n"),
    "cpp": (
        'A<B<C>> a = R"(" b)"_s;',
        'A<B<C> > a=R"(" b)"_s; // c',
        'A<B<C>> a = R"("  b)"_s;',
        'auto a = R" (b)";',
    ),
    "csharp": (
        "#if A\nint a = - -b;\n#endif\n",
        "/// C\n#if  A\n  int a=- -b;\n#endif",
        "#if A\nint a = --b;\n#endif\n",
        "int a = b > > c;",
    ),
    "kotlin": (
        "fun f() { a - b }",
        "/** C */\r\nfun f() {\r\n  a -\r\n b\r\n}",
        "fun f() { a\n- b }",
        "val a = b ? : c",
    ),
    "scala": (
        "import a.{b => c, _}\ndef f =\n  if a then\n    b\n    c\n",
        "// D\nimport a.{b=>c,_}\ndef f =\n if a then\n  b\n  c",
        "import a.{b => c, _}\ndef f =\n  if a then\n    b\n  c\n",
        "class A { valA = b c) }",
    ),
    "swift": (
        "func f() { g(x) }",
        "/// A\nfunc f() {\n  g( x )\n}\n",
        "func f() { g\n(x) }",
        "let a =b",
    ),
    "elixir": ("f - x\n", "# a\nf  -\n  x", "f -x\n", "[a:b]"),
    "haskell": (
        "import Absent\nf = do\n  a\n  b\n",
        "import Absent -- c\n\nf = do a\n       b",
        "import Absent\nf = do\n  a\n   b\n",
        "f = a\n g = b\n",
    ),
    "r": (
        "f <- function() a<-1\n",
        "f<-function()\n  a <- 1 # b",
        "f <- function() a< -1\n",
        "if (a) b\nelse c\n",
    ),
    "zig": (
        "const a = b.*;",
        "/// C\nconst a =\n    b.*;\n",
        "const a = \\\\b.*\n;",
        "const a = b +c;",
    ),
    "rust": (
        "fn f() { a && b; }",
        "/** C */\nfn f() {\n    a&&b;\n}",
        "fn f() { a & &b; }",
        "/// a\rb\nfn f() {}",
    ),
    "lua": ("a = b - -c", "-- d\na=b- -c\n", "a = b --c", "a = b . . c"),
    "bash": ("a=b c\n", "# d\n  a=b   c\n\n", "a= b c\n", "if a; then b;fi c\n"),
    "sql": ("select 1 - -2", "select\n  1- -2 /* a */", "select 1 --2", "select 'a' 'b'"),
    "yaml": ("a:\n  b: 1\n", "a: # c\n    b:  1", "a:\nb: 1\n", "a:\n\tb: 1\n"),
    "toml": ('a = ["b", nan]\n', 'a=[ # c\n"b", nan]', 'a = ["b ", nan]\n', "a =\n1\n"),
    "json": ('{"a": 1}', '{\n"a":1}\n', '{"a ": 1}', '{"a":\f1}'),
    "markdown": ("a `b c`\n", "a\n`b\n  c`\n\n", "a  \n`b c`\n", "---\na: b: c\n---\n"),
    "mkdocs": ("- a\n    - b", "- a\n     - b", "- a\n  - b", None),
    "myst": ("(a)=\nb c", "(a)=\nb\nc", "(a)= b c", None),
    "html": ("<p>a <b>c</b></p>", "<p>\n  a\n  <b>c</b></p><!-- d -->", "<p>a<b>c</b></p>", None),
    "css": ("a :b { c: d }", "a  :b{/* e */c:d}", "a:b { c: d }", 'a { b: "c\nd" }'),
    **test_settings.TEXTS,
    **test_building.TEXTS,
    **test_programming.TEXTS,
    **test_components.TEXTS,
}
SETTINGS = 'name = "a b"  # Shown to the user.\n\n[limits]\nsizes = [1, 2]\n'


@pytest.mark.skipif(sys.platform != "linux", reason="needs GNU's bash, make and gcc")
@pytest.mark.parametrize("language", LANGUAGES)
def test_parser_tells_layout_from_meaning_and_from_errors(language):
    name = LANGUAGES[language].patterns.split()[0].replace("*", "a")
    text, harmless, changed, invalid = TEXTS[language]
    try:
        original = meaning(language, name, text)
    except UnavailableError:
        pytest.skip("a parser of `make oracle` is not installed")
    assert original is not None
    if invalid is not None:  # Any text is valid HTML, and valid reST.
        assert meaning(language, name, invalid) is None
    assert meaning(language, name, harmless) == original
    assert meaning(language, name, changed) not in (None, original)


def test_a_shebang_is_meaning():
    assert meaning("python", "a.py", "#!/bin/x\r\n") != meaning("python", "a.py", "#!/bin/x\n")


def test_darts_version_comment_counts_but_its_line_end_does_not():
    text = "// @dart = 3.3\nvar a = 1;\n"
    try:
        original = meaning("dart", "a.dart", text)
    except UnavailableError:
        pytest.skip("a parser of `make oracle` is not installed")
    assert meaning("dart", "a.dart", text.replace("\n", "\r\n")) == original
    assert meaning("dart", "a.dart", text.replace("3.3", "3.4")) != original


def test_a_parser_that_dies_gives_no_verdict():
    with pytest.raises(ParserFailedError, match="out of luck"):
        Server(lambda: (sys.executable, "-c", "input(); exit('out of luck')"))("a.py", "")


def test_whitespace_edits_keep_all_other_text():
    found = mutants(SETTINGS, whitespace_edits("toml"), 100, random.Random(0))
    assert len(found) > 50 and SETTINGS not in found
    visible = {"".join(filter(str.isprintable, text)).replace(" ", "") for text in found}
    assert visible == {"".join(SETTINGS.split())}


def test_comment_edits_are_harmless_unless_hazardous():
    assert not comment_edits("csv")
    found = mutants(SETTINGS, comment_edits("toml"), 200, random.Random(0))
    assert set(found.values()) == set(comment_edits("toml"))
    original = meaning("toml", "a.toml", SETTINGS)
    harmful = {edit for text, edit in found.items() if meaning("toml", "a.toml", text) != original}
    assert harmful == {"hazard-lone-cr", "line-comment-in-line"}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "a.toml").write_text(SETTINGS)
    return str(tmp_path)


def answer_always(monkeypatch, classification, changed):
    """Make hostlib give one verdict, whatever the edit."""
    review_diff = hostlib.review_diff

    def biased(**options):
        review = review_diff(**options | {"jobs": 0})
        files = [
            replace(
                file,
                classification=classification,
                errors_tolerated=False,
                structural_diff=replace(file.structural_diff, changed=changed),
            )
            for file in review.files
        ]
        return replace(review, files=tuple(files))

    monkeypatch.setattr(hostlib, "review_diff", biased)


@pytest.mark.parametrize(
    ("classification", "changed", "status", "faults"),
    [
        ("changed", True, 0, {"NOISE"}),
        ("comments_only", True, 1, {"MISS", "BROKE"}),
        ("changed", False, 1, {"NOISE", "WIRE"}),
    ],
)
def test_run_fails_on_a_wrong_approval_and_not_on_noise(
    source, monkeypatch, capsys, classification, changed, status, faults
):
    answer_always(monkeypatch, classification, changed)
    assert main(["--only", "toml", "--mutations", "150", source]) == status
    first_words = {line.split(" ")[0] for line in capsys.readouterr().out.split("\n")}
    assert first_words & {"MISS", "BROKE", "WIRE", "NOISE"} == faults


@pytest.mark.parametrize(("invalid", "fails"), [(100, True), (101, False)])
def test_one_broken_file_in_a_hundred_is_too_many(invalid, fails):
    assert bool(report.failures(Counter(broke=1, invalid=invalid))) == fails


@pytest.mark.parametrize(("other", "reason"), [("json", "no valid file"), ("kotlin", "jars")])
def test_require_turns_a_skip_into_an_error(source, tmp_path, monkeypatch, capsys, other, reason):
    answer_always(monkeypatch, "changed", True)
    (tmp_path / "a.kt").write_text("val a = 1\n" * 5)
    monkeypatch.setattr(tools, "TOOLS", tmp_path)
    served.kotlin.stop()
    arguments = ["--only", f"toml,{other}", "--mutations", "1", source]
    assert main(arguments) == 0
    assert re.search(f"skipped: {other}: .*{reason}", capsys.readouterr().out)
    assert main(["--require", *arguments]) == 2


def test_a_run_that_judges_nothing_does_not_pass(source):
    assert main(["--only", "json", source]) == 2


@pytest.mark.parametrize(
    ("formatter", "name", "text"),
    [
        ("black", "a.py", "def f( a ):\n  return a\n"),
        ("prettier", "a.js", "if (a) {b( 'c' );\n}\n"),
        ("gofmt", "a.go", "package a\n\nvar (\n\tb  = `\n\t`\n\tcd = 1\n)\n"),
        ("rustfmt", "a.rs", "fn f() { g( 1 ); }\n"),
        ("clang-format", "a.c", "int f() { g(); return 1; }\n"),
        ("shfmt", "a.sh", "f() {\n  a >b\n}\n"),
    ],
)
def test_formatter_changes_only_the_layout(formatter, name, text):
    language = FORMATTERS[formatter].languages.split()[0]
    try:
        sample = Sample(language, name, name, text, meaning(language, name, text))
        before, after = FORMATTERS[formatter].reformat(sample)
    except UnavailableError:
        pytest.skip("a parser of `make oracle` is not installed")
    assert before != after and "".join(before.split()) == "".join(after.split())
    assert meaning(language, name, before) == meaning(language, name, after) == sample.meaning


@pytest.mark.parametrize(
    ("old", "new", "classification", "status", "shown"),
    [("1, 2", "1,2", "changed", 0, "REFUSED"), ("a b", "a  b", "formatting_only", 1, "MISS")],
)
def test_formatter_check_shows_refusals_and_fails_on_a_miss(
    source, monkeypatch, capsys, old, new, classification, status, shown
):
    answer_always(monkeypatch, classification, True)
    respace = Formatter("toml", lambda sample: (sample.text, sample.text.replace(old, new)))
    monkeypatch.setitem(FORMATTERS, "respace", respace)
    assert formatters.main(["--only", "respace", "--show", source]) == status
    assert capsys.readouterr().out.startswith(f"{shown} toml")


@pytest.mark.parametrize(("after", "blank"), [("a = '''b\n  c'''", 1), ("a = '''b\nd'''", 0)])
def test_a_blank_change_has_only_whitespace_on_each_side(after, blank):
    text = "a = '''b\nc'''"
    sample = Sample("python", "a.py", "a.py", text, meaning("python", "a.py", text))
    assert formatters.check(sample, after, show=False)["blank"] == blank
