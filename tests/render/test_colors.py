"""Syntax colours: what gets them, and what they must never cost."""

import json
import os
import re
from dataclasses import replace

import pytest

import hostlib
from hostlib.diff.options import Options
from hostlib.errors import HostlibError
from hostlib.render.painter import SYNTAX_COLORS
from hostlib.render.syntax import colored_segments, syntax_colors
from hostlib.render.terminal import Style, review_lines
from hostlib.review.assembly import review_entries
from hostlib.review.runner import Runner
from hostlib.sources.entry import from_memory
from hostlib.syntax.grammar import load_grammar
from hostlib.syntax.languages import GRAMMARS_VARIABLE, all_languages, resolve
from hostlib.view import AlignedView, coloring
from tests.render.helpers import review_of
from tests.samples import SAMPLES
from tests.support import ROOT, run_hostlib

TOKEN = re.compile(r"([knlc])«(.*?)»")


def view_of(language, after, before="", **options):
    diff = hostlib.diff_text(
        before, after, language=language, **{"on_parse_error": "tolerate", **options}
    )
    return AlignedView(before, after, diff)


def drawn(view, side=1):
    """A side, with each token written as `k«def»`: its colour's initial, and its text."""
    wanted = [[view.line(each, row) for row in range(len(view.lines(each)))] for each in (0, 1)]
    colors = syntax_colors(view, *wanted)[side]
    return "\n".join(
        "".join(
            f"{kind[0]}«{text}»" if kind else text
            for *_, pieces in colored_segments(replace(line, marks=()), colors.get(line.row, ""))
            for text, kind in pieces
        )
        for line in wanted[side]
    )


def plain(marked):
    return TOKEN.sub(r"\2", marked) + "\n"


def shown(*file, **style):
    return "\n".join(review_lines(review_of(file), Style(color=True, **style)))


def colored(kind, *file, **style):
    return re.findall(rf"\x1b\[{SYNTAX_COLORS[kind]}m(.*?)\x1b", shown(*file, **style))


CODE = [
    ("python", 'n«@cache»\nk«def» n«f»(a):\n    c«"""Doc."""»\n    g(b=l«None», c=l«f"x»{a}l«"»)'),
    ("javascript", "k«const» n«f» = (a) => l«`x»${a + l«1»}l«`»; c«// if»"),
    ("tsx", 'k«let» a: n«B» = <n«p» id=l«"c"»>if it\'s</n«p»>;'),
    ("go", "k«package» a\nk«func» n«f»(a k«string») B { k«return» l«nil» }"),
    ("rust", "k«#[cfg(a = »l«\"b\"»k«)]»\nk«fn» n«f»<'a>(k«mut» b: k«u8») { n«log»!(l«'c'») }"),
    ("java", "k«class» n«A» { n«@Test»(b = l«1.5») k«void» n«f»() {} }"),
    ("c", 'k«#include» l«<a.h>»\nk«#define» k«A» k«do» f(l«"b"») c«// c»\nk«int» n«f»(k«void»);'),
    ("ruby", 'k«def» n«f»(a: l«1») = g(l«:b», l«"c»#{d}l«"»)'),
    ("elixir", 'c«@doc "a"»\nk«def» n«f»(a) k«do» n«B».g(l«:c») k«end»'),
    ("bash", 'k«if» f l«"a »$bl«"»; k«then» k«exit» l«1»; k«fi»'),
    ("sql", "k«grant» k«all» k«on» a k«to» l«'b -- c'»; c«-- it's»"),
    ("css", "n«.a» { k«color»: l«red»; k«top»: l«1px» }"),
    ("json", '{n«"a"»: [l«"b"», l«1», l«null»]}'),
    ("yaml", "n«a»: if b c«# c»\nn«d»: [l«'e'», l«1»]"),
    ("toml", '[k«a.b»]\nn«c» = l«"d"»'),
    ("markdown", 'k«# A»\n\nSay "if" in l«`b`», n«[c]»(d).'),
]
BLOCKS = [
    ("html", '<n«p» a=l«"b"»>if</n«p»><n«script»>k«if» (l«1») f()</n«script»>'),
    ("vue", '<n«template»><n«p» :a="b + l«1»">{{ l«"c"» }}</n«p»></n«template»>'),
    ("vue", '<n«script» lang=l«"ts"»>\nk«type» n«A» = k«string»\n</n«script»>'),
    ("svelte", "{#k«if» a > l«1»}<n«b»>if</n«b»>{/k«if»}"),
    ("php", "<n«b»>k«<?php» k«echo» l«1»; k«?>»<n«br»>"),
    ("markdown", 'k«- »a\n\n  l«```python»\n  k«if» l«"é"»: f(l«1»)\n  l«```»'),
    ("markdown", 'l«```nonesuch»\nif "a": 1\nl«```»'),
]
MASKED = [
    ("helm", 'k«{{-» k«if» .A k«}}»\nn«b»: k«{{» f l«"c"» k«}}» c«# if»'),
    ("erb", '<n«a» b=l«"c»k«<%=» d(l«:e») k«%>»l«"»>if k«<%» k«end» k«%>»</n«a»>'),
    ("scss", "n«a» { k«top»: n«f»(n«$b», l«1px») k«!default»; } c«// c»"),
    ("dockerfile", 'k«RUN» k«if» a l«"b"»; k«then» c; k«fi»'),
    ("groovy", 'k«def» a = f(l«"if"», l«1»)'),
    ("jsonc", '{n«"a"»: l«1», c«/* b */»}'),
    ("ipython", "%time if\nk«import» a"),
]
BROKEN = [
    ("python", 'k«def» n«f»(a):\n    g(l«1», l«"b"» $)\nk«import» c'),
    ("yaml", 'n«a»: n«b»: c\nn«d»: l«"e"» c«# f»'),
]


@pytest.mark.parametrize(("language", "marked"), [*CODE, *BLOCKS, *MASKED, *BROKEN])
def test_tokens(language, marked):
    assert drawn(view_of(language, plain(marked))) == marked


@pytest.mark.parametrize("language", sorted(SAMPLES.keys() - {"markdown"}))
def test_a_comment_is_one_in_every_language_and_no_text_changes(language):
    text = SAMPLES[language][0]
    marked = drawn(view_of(language, text))
    assert plain(marked) == text
    comments = [token for kind, token in TOKEN.findall(marked) if kind == "c"]
    assert any("note" in comment for comment in comments) == ("note" in text)


def test_a_table_names_only_kinds_and_fields_that_a_grammar_of_its_family_has():
    named, known = set(), set()
    for profile in (resolve(each.name) for each in all_languages()):
        if profile.colors.rules:
            grammar = load_grammar(profile)
            kinds = map(grammar.node_kind_for_id, range(grammar.node_kind_count))
            fields = map(grammar.field_name_for_id, range(1, grammar.field_count + 1))
            known |= {(profile.family, word) for word in (*kinds, *fields, "ERROR")}
            words = re.findall(r"\w[\w-]+", " ".join(profile.colors.rules))
            named |= {(profile.family, word) for word in words}
    assert not named - known


@pytest.mark.parametrize(
    ("encoding", "options"),
    [("utf-8-sig", {}), ("utf-16", {}), ("cp1252", {"encoding": "cp1252"})],
)
def test_how_a_file_is_saved_moves_no_colour(encoding, options):
    marked = 'f(l«"é€"», l«1»)\nk«if» é: k«pass» c«# é»'
    data = plain(marked).replace("\n", "\r\n").rstrip().encode(encoding)
    assert drawn(view_of("python", data, b"", **options)) == marked


def test_a_byte_that_does_not_decode_moves_no_colour():
    assert drawn(view_of("python", b'f("\xe9", 1)\n')) == r'f(l«"\xe9"», l«1»)'


def test_the_new_side_has_its_own_colours():
    lines = "a = b\n" * 9
    view = view_of("python", f'{lines}"""\nf(1)\n"""\n', f"{lines}f(1)\n")
    assert (drawn(view, 0).split("\n")[9], drawn(view).split("\n")[10]) == ("f(l«1»)", "c«f(1)»")


def test_a_comment_that_began_above_the_hunk_is_one():
    text = "/* a\n" + "b\n" * 9 + "if 😀 */ int x = 1;\n"
    file = "a.c", text, text.replace("1", "2")
    assert colored("comment", *file, context=0) == ["if 😀 */"] * 2
    assert colored("keyword", *file, context=0) == ["int"] * 2


def test_an_edit_has_no_syntax_colour():
    assert colored("literal", "a.py", "f(1, 2)\n", "f(1, 3)\n") == ["1", "1"]


def test_a_grammar_with_no_profile_is_coloured_by_its_kinds():
    assert drawn(view_of("gleam", 'fn f() { "a" } // b\n')) == 'k«fn» f() { l«"a"» } c«// b»'


@pytest.mark.parametrize("limit", [{"on_parse_error": "fallback"}, {"max_nodes": 1}])
def test_a_line_diff_has_colours(limit):
    view = view_of("python", "import a\n)\n", "import a\n", **limit)
    assert (view.diff.mode, drawn(view)) == ("line", "k«import» a\n)")


def test_a_notebooks_cells_are_each_in_their_language():
    cells = [("markdown", 'if """'), ("raw", "if"), ("code", "%time a\nreturn 1")]
    kernel = {"kernelspec": {"name": "python3"}}
    cells = [{"cell_type": kind, "source": [source]} for kind, source in cells]
    text = json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4}, indent=1)
    file = "a.ipynb", text, text.replace("return 1", "return 2")
    assert colored("keyword", *file, expand=True) == ["return"] * 2


class TestLimits:
    def test_long_lines_and_late_lines_are_plain(self):
        lines = drawn(view_of("python", "1" * 501 + "\n" + "1\n" * 5001)).split("\n")
        assert [line.startswith("l«") for line in lines] == [False, *[True] * 5000, False]

    def test_deep_nodes_are_plain(self):
        marked = drawn(view_of("json", "[1,\n" * 300 + "2" + "]" * 300 + "\n"))
        assert marked.startswith("[l«1»,") and "\n[1,\n2]" in marked

    def test_a_large_block_is_plain(self):
        text = "```python\n" + ("a" * 99 + " = 1\n") * 1300 + "```\n"
        assert "l«1»" not in drawn(view_of("markdown", text))


def crash(*_):
    os.abort()


def hang(*_):
    return re.fullmatch("(a+)+", "a" * 99 + "b")


class TestSafety:
    @pytest.mark.parametrize("task", [crash, hang])
    def test_a_lost_worker_costs_only_the_colours(self, monkeypatch, task):
        monkeypatch.setattr("hostlib.render.syntax.MAX_SECONDS", 0.1)
        monkeypatch.setattr(coloring, "colors_by_row", task)
        assert drawn(view_of("python", "import a\n", max_nodes=1)) == "import a"

    @pytest.mark.parametrize(
        ("language", "text", "parsed_here"),
        [
            ("python", "import a\n", ["python"]),
            ("markdown", "```python\nimport a\n```\n", ["markdown"]),
        ],
    )
    def test_a_block_is_never_parsed_here(self, monkeypatch, language, text, parsed_here):
        view, parse, names = view_of(language, text), coloring.parse, []

        def watched(text, profile, deadline):
            names.append(profile.name)
            return parse(text, profile, deadline)

        monkeypatch.setattr(coloring, "parse", watched)
        assert "k«import»" in drawn(view) and names == parsed_here

    @pytest.mark.parametrize("code", ["parser_crashed", "time_limit_exceeded"])
    def test_what_harmed_the_diff_is_not_parsed_again(self, code):
        view = view_of("python", "import a\n", max_nodes=1)
        view.diff = replace(view.diff, fallback_code=code)
        assert drawn(view) == "import a"


class TestOwnProfile:
    def use(self, table, folder, monkeypatch):
        (folder / "python.toml").write_text(f'extends = "python"\n[colors]\n{table}\n')
        monkeypatch.setenv(GRAMMARS_VARIABLE, str(folder))

    def test_its_table_adds_to_the_one_that_it_extends(self, tmp_path, monkeypatch):
        self.use('"call.function" = "name"', tmp_path, monkeypatch)
        assert drawn(view_of("python", '"a"\nf(b)\n')) == 'c«"a"»\nn«f»(b)'

    @pytest.mark.parametrize("rule", ['"red"', '{ red = "a" }', '{ name = "(" }', "1"])
    def test_a_bad_rule_is_an_error(self, rule, tmp_path, monkeypatch):
        self.use(f"call = {rule}", tmp_path, monkeypatch)
        with pytest.raises(HostlibError, match="bad grammar profile"):
            view_of("python", "f()\n")


@pytest.mark.parametrize(
    ("options", "is_on"),
    [("--color always", True), ("--color always --no-syntax", False), ("", False)],
)
def test_their_code_is_loaded_only_for_them(options, is_on):
    folders = (ROOT / "examples" / side for side in ("before", "after"))
    done = run_hostlib("diff", *folders, *options.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert ("38;5;" in done.stdout, "view.coloring" in done.stderr) == (is_on, is_on)


@pytest.mark.parametrize("context", [3, 30])
def test_colours_that_a_review_kept_are_those_of_a_new_parse(monkeypatch, context):
    before = "".join(f"def f{n}():\n    return 'é' + {n}  # Why.\n" for n in range(40))
    entries = from_memory([hostlib.FileChange("a.py", before, before.replace("+ 20", "- 20"))])
    plain, kept = (
        review_entries(entries, Options(with_colors=each), Runner(0)) for each in (False, True)
    )
    style, parse, parses = Style(color=True, context=context), coloring.parse, []
    expected = list(review_lines(plain, style))
    monkeypatch.setattr(coloring, "parse", lambda *args: parses.append(args) or parse(*args))
    assert list(review_lines(kept, style)) == expected
    assert bool(parses) == (context > 3)
