"""Languages inside languages: scripts, styles, expressions, fenced code and front matter."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hostlib
from hostlib import FileChange
from hostlib.syntax import parsing
from tests.support import assert_nothing_missed, checked_diff, describe

TOTAL = "function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0)\n}\n"
COMPONENT = f"""<script setup lang="ts">
const count = ref(41)

{TOTAL}</script>

<template>
  <p :class="{{ on: count > 1 }}">{{{{ total(cart) }}}} in all</p>
</template>

<style>
p {{ color: red; }}
</style>
"""


def review(*files):
    return hostlib.review_diff(files=[FileChange(*file) for file in files], jobs=0)


@pytest.mark.parametrize("language", ["html", "vue", "svelte", "astro"])
@pytest.mark.parametrize(
    ("before", "after", "classification"),
    [
        ("<script>f(a,b)</script>", "<script>\n  f(a, b)\n</script>", "formatting_only"),
        (
            "<script>\nf() // Once.\n</script>",
            "<script>\nf() // Twice.\n</script>",
            "comments_only",
        ),
        ("<style>a{b:c}</style>", "<style>\n  a { b: c }\n</style>", "formatting_only"),
        (
            '<script lang="ts">let a:B</script>',
            '<script lang="ts">let a: B</script>',
            "formatting_only",
        ),
        (
            "<script>function f() { return (x) }</script>",
            "<script>function f() { return\n(x) }</script>",
            "changed",
        ),
        ("<script>\nf() // @ts-ignore\n</script>", "<script>\nf() // plain\n</script>", "changed"),
        ("<script>f(`a\n b`)</script>", "<script>f(`a\n  b`)</script>", "changed"),
        ("<style>a .b{}</style>", "<style>a.b{}</style>", "changed"),
        ('<style lang="sass">a\n  b: c</style>', '<style lang="sass">a\nb: c</style>', "changed"),
        ("<script>\n// a\n</script>", "<script>\n// a <!-- <script>\n</script>", "changed"),
    ],
)
def test_inner_code_has_its_own_layout_rules(language, before, after, classification):
    assert checked_diff(language, before, after).classification == classification


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<script>{{a}}</script>", "<script>{ {a} }</script>"),
        ('<script type="text/html">a (b)</script>', '<script type="text/html">a(b)</script>'),
        (
            "<meta content=\"'sha256-x'\"><script>a=1</script>",
            "<meta content=\"'sha256-x'\"><script>a = 1</script>",
        ),
    ],
)
def test_a_script_that_something_else_reads_is_not_approved(before, after):
    assert checked_diff("html", before, after).changed


def test_a_reason_names_the_line_of_the_file():
    after = COMPONENT.replace("return items", "return\n  items")
    assert checked_diff("vue", COMPONENT, after).reason.endswith("(line 6)")


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [("41", "42", "number"), ("red", "blue", "plain_value"), ("cart", "bag", "identifier")],
)
def test_an_edit_is_one_token_of_its_own_language(old, new, kind):
    [change] = checked_diff(
        "vue", COMPONENT, COMPONENT.replace(f"{old})", f"{new})").replace(f" {old};", f" {new};")
    ).changes
    assert (change.before_text, change.after_text, change.node_kind) == (old, new, kind)


def test_only_a_block_that_differs_is_parsed(monkeypatch):
    parsed, run = [], parsing.run_parser
    monkeypatch.setattr(
        parsing,
        "run_parser",
        lambda text, profile, *rest: parsed.append(profile.name) or run(text, profile, *rest),
    )
    checked_diff("vue", COMPONENT, COMPONENT.replace("red;", "blue;"))
    assert set(parsed) == {"vue", "css"}


@pytest.mark.parametrize("on_parse_error", ["fallback", "tolerate"])
def test_a_broken_block_costs_only_itself_its_structure(on_parse_error):
    after = COMPONENT.replace("ref(41)", "ref(41").replace("{ color: red; }", "{color:red;}")
    diff = checked_diff("vue", COMPONENT, after, on_parse_error=on_parse_error)
    assert describe(diff) == ["-)"]
    errors = [(error.line, error.introduced) for error in diff.syntax_errors]
    assert errors == [(2, True)] * (on_parse_error == "tolerate")


@pytest.mark.parametrize(("language", "nested"), [("yaml", "- "), ("perl", '"@{[ [[[[]]]], ')])
def test_a_block_that_would_crash_its_parser_is_text(language, nested):
    fence = f"```{language}\n{nested * 300}%s\n```\n"
    assert describe(checked_diff("markdown", fence % "a", fence % "b")) == ["a -> b"]


def test_a_block_that_runs_out_of_time_is_text(monkeypatch):
    # The parser looks at its deadline only now and then, so the block is not tiny.
    fence = "```lua\n" + "f(1)\n" * 500 + "g(%s)\n```\n"

    def kinds():
        diff = checked_diff("markdown", fence % "a", fence % "b")
        assert describe(diff) == ["a -> b"]
        return [change.node_kind for change in diff.changes]

    assert kinds() == ["identifier"]
    monkeypatch.setattr("hostlib.diff.attempt._BLOCK_SHARE", 1e-12)
    assert kinds() == ["code_fence_content"]


def test_nesting_is_bounded():
    def kind_at(depth):
        text = "```js\nf(%d)\n```\n"
        for level in range(1, depth):
            fence = "`" * (3 + level)
            text = f"{fence}md\n{text}{fence}\n"
        [change] = checked_diff("markdown", text % 1, text % 2).changes
        return change.node_kind

    assert (kind_at(3), kind_at(4), kind_at(200)) == ("number", *["code_fence_content"] * 2)


class TestMarkdown:
    def test_fenced_code_narrows_as_code(self):
        before = "1. Run:\n\n   ```python\n   if a:\n       f('x y', 41)\n   ```\n"
        [change] = checked_diff("markdown", before, before.replace("41", "42")).changes
        assert (change.node_kind, change.before_text) == ("integer", "41")

    @pytest.mark.parametrize("after", ["a = 1 # One.\n", "a=1  # One.\n", "a=1 # Two.\n"])
    def test_what_a_reader_sees_of_it_is_not_approved(self, after):
        diff = checked_diff("markdown", "```py\na=1 # One.\n```\n", f"```py\n{after}```\n")
        assert diff.classification == "changed" and "a fenced block" in diff.reason

    @pytest.mark.parametrize("opening", ["```", "```nonsense", "> ```py\n> b\n>"])
    def test_other_fences_narrow_to_words(self, opening):
        assert describe(
            checked_diff("markdown", f"{opening}\nsay a b\nnow\n", f"{opening}\nsay c b\nnow\n")
        ) == ["a -> c"]

    @pytest.mark.parametrize(
        ("before", "after", "classification"),
        [
            (
                "---\ntags: [a,b]\n---\nText.\n",
                "---\ntags:\n  [a, b]\n---\nText.\n",
                "formatting_only",
            ),
            ("+++\na=1\n+++\nText.\n", "+++\na = 1\n+++\nText.\n", "formatting_only"),
            ("---\na:\n  b: 1\n---\n", "---\na:\nb: 1\n---\n", "changed"),
            ("---\n# One title\n---\n", "---\n# Other title\n---\n", "changed"),
            ("---\na:  1\n---\nb\nc\n", "---\na: 1\n---\nb  \nc\n", "changed"),
        ],
    )
    def test_front_matter_is_its_own_language(self, before, after, classification):
        assert checked_diff("markdown", before, after).classification == classification


@pytest.mark.parametrize(
    ("language", "tag"), [("php", "<?= $a ?>"), ("embeddedtemplate", "<%= a %>")]
)
def test_a_templates_output_narrows_as_html_and_is_not_approved(language, tag):
    before = f'<a href="/old" class="on">Go</a>{tag}'
    assert describe(checked_diff(language, before, before.replace('"on"', '"off"'))) == [
        "on -> off"
    ]
    assert checked_diff(language, before, before.replace(" class", "  class")).changed


@pytest.mark.parametrize(
    ("language", "tag"), [("php", "<?= f(%d) ?>"), ("embeddedtemplate", "<%%= f(%d) %%>")]
)
def test_a_new_tag_does_not_mark_the_output_that_it_cuts_in_two(language, tag):
    top, bottom = (
        f"<div>\n<h2>{tag % 1}</h2>\n</div>\n",
        f'<article class="long wide">\n{tag % 3}\n</article>\n',
    )
    diff = checked_diff(language, top + bottom, f"{top}{tag % 2}\n{bottom}")
    assert describe(diff) == ["+" + tag % 2]


class TestInAReview:
    def test_a_function_goes_from_a_component_to_a_module(self):
        edited = "export " + TOTAL.replace("price", "cost")
        found = review(
            ("Cart.vue", COMPONENT, COMPONENT.replace(TOTAL, "")), ("sum.ts", None, edited)
        )
        [move] = found.cross_file_moves
        assert COMPONENT[move.before.start_byte : move.before.end_byte] == TOTAL.strip()
        [change] = move.changes
        assert (move.name, change.before_text, change.after_text) == ("total", "price", "cost")

    def test_a_function_goes_to_a_new_component(self):
        found = review(("sum.js", TOTAL + "f()\n", "f()\n"), ("Cart.vue", None, COMPONENT))
        assert [(move.name, move.after.start_row) for move in found.cross_file_moves] == [
            ("total", 3)
        ]

    def test_a_function_goes_from_one_script_to_another(self):
        page = "<script>\nfirst()\n%s</script>\n<script setup>\nsecond()\n%s</script>\n"
        diff = checked_diff("vue", page % (TOTAL, ""), page % ("", TOTAL.replace("0)", "1)")))
        assert describe(diff) == [">function total(items) {", "0 -> 1"]

    def test_a_change_has_its_inner_definition(self):
        [file] = review(("Cart.vue", COMPONENT, COMPONENT.replace("price", "cost"))).files
        assert [note.definition for note in file.notes] == ["total"]

    def test_a_rename_reaches_the_template(self):
        [rename] = review(("Cart.vue", COMPONENT, COMPONENT.replace("total", "sum_up"))).renames
        assert (rename.old_name, rename.count) == ("total", 2)


DOCUMENTS = {
    "vue": COMPONENT,
    "svelte": f"<script>\n{TOTAL}</script>\n{{#if a}}\n  <b c={{ d(1) }}>{{e}}</b>\n{{/if}}\n",
    "astro": f"---\n{TOTAL}---\n<p a={{b}}>{{c.map((d) => <i>{{d}}</i>)}}</p>\n",
    "markdown": f"---\na: [1, 2]\n---\n\n- Run:\n\n  ```py\n  if a:\n      b()\n  ```\n\n```js\n{TOTAL}```\n",
    "php": f"<p class='a'>b c</p>\n<?php if ($a): ?>\n<script>\n{TOTAL}</script>\n<?php endif ?>\n",
}


@settings(max_examples=150)
@given(st.sampled_from(list(DOCUMENTS)), st.sampled_from(["fallback", "tolerate"]), st.data())
def test_no_edit_is_missed(language, on_parse_error, data):
    before = after = DOCUMENTS[language]
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(after)))
        added = data.draw(st.sampled_from(["", " ", "\n", "x", "(", ")", '"', "é", TOTAL]))
        after = after[:start] + added + after[start + data.draw(st.integers(0, 9)) :]
    diff = hostlib.diff_text(before, after, language=language, on_parse_error=on_parse_error)
    assert_nothing_missed(before, after, diff)


def test_a_paragraph_that_is_cut_in_two_keeps_both_halves():
    first, second = "One line of it,\nand the next.\n", "Then some other\nwords to end on.\n"
    assert describe(checked_diff("markdown", first + second, f"{first}\n{second}")) == ["+\n"]


def test_a_changed_margin_in_a_text_marks_only_its_own_line():
    before = "```\nfirst line\n  second line\n```\n"
    assert describe(checked_diff("markdown", before, before.replace("  s", "\ts"))) == ["   -> \t"]


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        (
            "erb",
            '<span>\n<details"Archive.org/a></li><%comments_count%>\n</span>',
            '<details"Archive.org/a></li></details>\n<span<%comments_count%>\n</span>',
        ),
        ("make", "inc:\n\tt o1\\\n\t-e's\\\nsrc", "inc:\n\tt o1\\\n \n\t-e's\\\n's\nsrc"),
    ],
)
def test_a_move_holds_the_edit_of_the_whitespace_at_its_end(language, before, after):
    checked_diff(language, before, after, on_parse_error="tolerate")
