"""The profiles whose oracles are in `benches/oracle/parsers/components.py`, and masks."""

import pytest

import hostlib
from tests.support import checked_diff, describe

CELL = '{"cells": [{"cell_type": "code", "source": "%s"}]}'
# For each oracle: a text, the same laid out otherwise, another meaning, and an invalid text.
TEXTS = {
    "vue": (
        "<template><a>b</a></template>",
        "<template>\n  <a>b</a>\n</template>",
        "<template><a>b </a></template>",
        "<template><a>b< /a></template>",
    ),
    "svelte": (
        "<p><b>{a+1}</b>c</p>",
        "<p>\n<b>{a + 1}</b>c\n</p>",
        "<p><b>{a+1}</b> c</p>",
        "{#if a}",
    ),
    "astro": (
        "---\nf(a)\n---\n<p><b>{a}</b>c</p>",
        "---\nf( a )\n---\n<p>\n<b>{ a }</b>c</p>",
        "---\nf(a)\n---\n<p><b>{a}</b> c</p>",
        "---\nf(\n---\n",
    ),
    "mdx": ("a <B c={1} />\n", "a  <B c={ 1 } />\n\n", "a<B c={1} />\n", "a {b c}\n"),
    "erb": ("<p><%= a -1 %>b</p>", "<p>\n<%=a  -1%>b</p>", "<p><%= a -1 %> b</p>", "<% if %>"),
    "ipynb": (CELL % "a=1\\n!b c", CELL % "a = 1\\n\\n!b c", CELL % "a=1\\n!bc", CELL % "a\\n b"),
    "jsonc": ('{"a": 1}', '{ // b\n"a":1,}', '{"a ": 1}', '{"a": 1,,}'),
    "jsonl": ("[1]\n[2]\n", "[ 1 ]\r\n[2]", "[1]\n", "[1\n]\n"),
}
VUE = "<template>%s</template>\n"


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("vue", VUE % "<p><b/><i/></p>", VUE % "\n  <p>\n    <b />\n    <i />\n  </p>\n"),
        ("vue", VUE % "<p>{{a<b}}</p>", VUE % "<p>\n  {{ a < b }}\n</p>"),
        (
            "vue",
            VUE % '<p :a="{b:c}" d>e f</p>',
            VUE % '<p\n  :a="{\n    b: c\n  }"\n  d\n>e\nf</p>',
        ),
        (
            "svelte",
            "<div><p a={b+1} {...c(d)}>{@render e?.(f)}</p></div>",
            "<div>\n  <p a={b + 1}\n {...c( d )}>{@render e?.( f )}</p>\n</div>",
        ),
        (
            "astro",
            "---\nf(a,b)\n---\n<p a={b+1}>{c(d)}</p>",
            "---\nf(a, b)\n---\n<p a={b + 1}>{c(\n  d\n)}</p>",
        ),
        ("astro", "<p>{/* A note. */}</p>", "<p>{\n  /* A note. */\n}</p>"),
        (
            "erb",
            "<ul>\n<% a.each do |b| %>\n<li><%= b %></li>\n<% end %>\n</ul>\n",
            "<ul>\n  <% a.each do |b| %>\n    <li><%= b %></li>\n  <% end %>\n</ul>\n",
        ),
        ("mdx", "Some plain words.\n\n<A />\n", "Some plain\nwords.\n\n<A />\n"),
        ("jsonc", "[1,2,]", "[\n  1,\n  2,\n]"),
        ("css", "@layer a.b{c{d:url(../e.png)}}", "@layer a.b {\n  c { d: url(../e.png) }\n}"),
        ("toml", 'a = """b \\\n  c"""', 'a = """b \\\n      c"""'),
    ],
)
def test_layout_is_approved(language, before, after):
    assert checked_diff(language, before, after).formatting_only


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("vue", VUE % "<p><b/> <i/></p>", VUE % "<p><b/>\n<i/></p>"),
        ("vue", VUE % "<p><b/><i/></p>", VUE % "<p><b/> <i/></p>"),
        ("vue", VUE % "<p>{{ a }}<i/></p>", VUE % "<p>{{ a }}\n<i/></p>"),
        ("vue", VUE % "<p><br>{{ a }}</p>", VUE % "<p><br>\n{{ a }}</p>"),
        ("vue", VUE % "<p>a</p>", VUE % "<p>\na\n</p>"),
        ("vue", VUE % "<p>{{ 'a b' }}</p>", VUE % "<p>{{ 'a  b' }}</p>"),
        ("vue", VUE % '<p title="a b"/>', VUE % '<p title="a  b"/>'),
        (
            "vue",
            '<template lang="pug">\na\n  b\n</template>\n',
            '<template lang="pug">\na\nb\n</template>\n',
        ),
        (
            "vue",
            VUE % "<a/>" + "<i18n>\na:\n  b: c\n</i18n>\n",
            VUE % "<a/>" + "<i18n>\na:\nb: c\n</i18n>\n",
        ),
        ("vue", VUE % '<p v-for="(a) in b"/>', VUE % '<p v-for="(a)in b"/>'),
        ("vue", VUE % '<p v-for="a in [b]"/>', VUE % '<p v-for="a in[b]"/>'),
        ("vue", VUE % "<p>{{ a /* b */ }}</p>", VUE % "<p>{{ a // b\n}}</p>"),
        ("svelte", "<p>{a /* b */}</p>", "<p>{a // b}</p>"),
        ("astro", "<p a={b /* c */}/>", "<p a={b // c\n}/>"),
        ("svelte", "<p>{a}{b}</p>", "<p>{a} {b}</p>"),
        ("svelte", "{#if (a)}b{/if}", "{#if(a)}b{/if}"),
        ("svelte", '<script lang="ts"></script>', '<script lang= "ts"></script>'),
        ("astro", "<p><b>a</b> <i>c</i></p>", "<p><b>a</b>\n<i>c</i></p>"),
        ("astro", "<p>{a && <b>c</b>}</p>", "<p>{a && <b>c </b>}</p>"),
        ("erb", '<p><%= f "a b" %></p>', '<p><%= f "a  b" %></p>'),
        ("erb", "<p>a <% b %>\nc</p>", "<p>a\n<% b %>\nc</p>"),
        (
            "erb",
            "<%= tag.pre do %>\n<b>a</b>\n<% end %>\n",
            "<%= tag.pre do %>\n  <b>a</b>\n<% end %>\n",
        ),
        ("mdx", "import a from 'a'\nimport b from 'b'\n", "import a from 'a' import b from 'b'\n"),
        ("mdx", "Some {'a b'} words.\n", "Some {'a  b'} words.\n"),
        ("toml", 'a = """b \\\\\n  c"""', 'a = """b \\\\\n    c"""'),
        ("toml", "a = '''b \\\n  c'''", "a = '''b \\\n    c'''"),
    ],
)
def test_a_hazard_is_not(language, before, after):
    diff = hostlib.diff_text(before, after, language=language, on_parse_error="tolerate")
    assert (diff.mode, diff.classification) == ("structural", "changed")


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("jsonc", '{"a": ",]"}', '{"a": ",]", /* b */}', ["+,", "+/* b */"]),
        ("css", "@layer a.b { c {} }", "@layer a.d { c {} }", ["a.b -> a.d"]),
        (
            "css",
            "@media (a: 1px) { b {} }",
            "@media (a: 1px) { b {} }\n@layer c.d;",
            ["+@layer c.d;"],
        ),
        (
            "scss",
            "a { b: $link-color 1.5rem; }",
            "a { b: $text-muted 2.25rem; }",
            ["$link-color 1.5rem -> $text-muted 2.25rem"],
        ),
        ("dockerfile", "FROM a\nRUN b c\n", "FROM a\nRUN b c \\\n  d\n", ["+d"]),
        (
            "vue",
            '<style lang="scss">a { b: $c }</style>',
            '<style lang="scss">\na {\n  b: $d\n}\n</style>',
            ["$c -> $d"],
        ),
        (
            "css",
            "@import 'a' layer(b);\nc { .d & { @apply e:f!; } }",
            "@import 'a' layer(b);\nc { .g & { @apply e:f!; } }",
            ["d -> g"],
        ),
        (
            "erb",
            '<a b="<%= c > 1 ? "d" : "e" %>">f</a>',
            '<a b="<%= c > 1 ? "d" : "e" %>">g</a>',
            ["f -> g"],
        ),
        (
            "markdown",
            "1. a\n\n   <B>\n\n   c\n\n   </B>\n",
            "1. a\n\n   <B>\n\n   d\n\n   </B>\n",
            ["c -> d"],
        ),
    ],
)
def test_masked_text_is_still_compared(language, before, after, expected):
    assert describe(checked_diff(language, before, after)) == expected


def test_plain_json_still_refuses_a_trailing_comma():
    assert hostlib.diff_text("[1]", "[1,]", path_b="a.json").fallback_reason == "parse_error"
    assert hostlib.diff_text("[1]", "[1,]", path_b="tsconfig.json").language == "json"


def test_yaml_that_is_a_template_keeps_its_structure_and_is_never_approved():
    chart = "{{- if .on }}\nspec:\n  name: {{ .name }}-web\n  {{ toYaml .more }}\n  port: 41\n{{- end }}\n"
    diff = hostlib.diff_text(chart, chart.replace("41", "42"), path_b="a.yaml")
    assert (diff.language, describe(diff)) == ("yaml", ["41 -> 42"])
    for old, new in (
        ("  {{ to", "    {{ to"),
        (".on", ".off"),
        ("toYaml ", "toYaml  "),
        ("spec:", "spec:\n"),
    ):
        diff = hostlib.diff_text(chart, chart.replace(old, new), path_b="a.yaml")
        assert diff.classification == "changed"
    assert hostlib.diff_text('a: "{{ b }}"', 'a:  "{{ b }}"', path_b="a.yaml").formatting_only


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ('<template lang="pug">\np Hi\n</template>\n', "changed"),
        ("<docs>\nHi\n</docs>\n", "changed"),
        ("<template>\n  <p>Hi</p>\n</template>\n<script>\nf()\n</script>\n", "formatting_only"),
    ],
)
def test_line_ends_count_where_vue_passes_a_block_on(text, verdict):
    diff = hostlib.diff_text(text, text.replace("\n", "\r\n"), language="vue")
    assert diff.classification == verdict
