"""A diff reads as what the author did."""

import pytest

from tests.support import checked_diff, describe


def function(name, number=1):
    return f"def {name}(rows):\n    found = search_{name}(rows, {number})\n    return found or {name.upper()}\n\n"


def functions(*names, number=1):
    return "".join(function(name, number) for name in names)


def changes(language, before, after, **options):
    return describe(checked_diff(language, before, after, **options))


def test_a_function_that_passes_five_edited_ones_is_what_moved():
    others = ["b", "c", "d", "e", "f"]
    found = changes("python", functions("a", *others), functions(*others, number=2) + function("a"))
    assert found == ["1 -> 2"] * 5 + [">def a(rows):"]


def test_a_moved_function_with_a_new_header_is_still_one_move():
    body = "".join(f"    step_{n}(rows, {n})\n" for n in range(40))
    moved = f"def run(rows):\n{body}"
    after = functions("b", "c") + moved.replace("run", "go")
    assert changes("python", moved + functions("b", "c"), after) == [">def run(rows):", "run -> go"]


def test_comments_and_attributes_move_with_their_function():
    first = "/// Adds.\n/// Twice.\n#[inline]\nfn add() { plus(1, 2); }\n"
    others = "fn b() { one(); }\nfn c() { two(); }\n"
    [move] = checked_diff("rust", first + others, others + first).changes
    assert (move.kind, move.node_kind, move.before_text) == ("move", "function_item", first.strip())


def test_a_new_test_keeps_its_own_attribute():
    old = "#[test]\nfn old() {}\n"
    assert changes("rust", old, "#[test]\nfn new() { run(); }\n" + old) == [
        "+#[test]",
        "+fn new() { run(); }",
    ]


def test_a_stock_line_is_not_a_move():
    check = "\tif err != nil {\n\t\treturn wrap(err)\n\t}\n"
    source = "package a\n" + "".join(f"func f{n}() {{\n\tstep{n}()\n%s}}\n" for n in range(4))
    diff = checked_diff(
        "go", source % (check, check, check, ""), source % ("", check, check, check)
    )
    assert [change.kind for change in diff.changes] == ["delete", "insert"]


def test_a_lone_token_is_not_a_move():
    assert {c.kind for c in checked_diff("python", "f(a, b, c, d)", "f(b, c, d, a)").changes} == {
        "delete",
        "insert",
    }


def test_two_alike_imports_are_not_one_moved():
    kept = "import a.B;\nimport a.C;\n"
    before, after = (
        "import com.shop.core.util.Money;\n" + kept,
        kept + "import static com.shop.core.util.Rates.of;\n",
    )
    assert [c.kind for c in checked_diff("java", before, after).changes] == ["delete", "insert"]


def test_mapping_entries_pair_by_key():
    before, after = '{"a": 1, "b": 2, "c": 3}', '{"z": 1, "a": 2, "c": 3}'
    assert changes("json", before, after) == ['+"z": 1,', "1 -> 2", '-"b": 2,']


def test_a_member_added_to_a_chain_shifts_no_other():
    assert changes(
        "ts", "type A = 'a' | 'b' | 'd' | 'e';", "type A = 'a' | 'b' | 'c' | 'd' | 'e';"
    ) == ["+'c' |"]


def test_a_call_added_to_a_chain_is_one_insert():
    assert changes(
        "js", "rows.filter(isOpen).map(toName);", "rows.filter(isOpen).sort().map(toName);"
    ) == ["+.sort()"]


@pytest.mark.parametrize(
    ("language", "statement"),
    [
        ("js", "const a = %s;"),
        ("python", "a = (%s)"),
        ("ruby", "a = %s"),
        ("rust", "fn f() { %s; }"),
        ("kotlin", "val a = %s"),
        ("csharp", "var a = %s;"),
        ("swift", "let a = %s"),
    ],
)
def test_a_link_of_a_chain_moves_whole(language, statement):
    before, after = (
        "rows.sort(key, 1).take(3).only(open).list()",
        "rows.take(3).only(open).sort(key, 2).list()",
    )
    assert changes(language, statement % before, statement % after) == [">.sort(key, 1)", "1 -> 2"]


@pytest.mark.parametrize(
    ("language", "whole", "record"),
    [
        ("json", "[%s,\n%s]", '{"name": "%s", "port": %d}'),
        ("js", "x = [%s,\n%s]", "{id: '%s', port: %d}"),
        ("python", "x = [%s,\n%s]", "{'name': '%s', 'port': %d}"),
        ("yaml", "%s%s", "- name: %s\n  port: %d\n"),
        ("toml", "%s%s", '[[host]]\nname = "%s"\nport = %d\n'),
    ],
)
def test_records_pair_by_name(language, whole, record):
    before = whole % (record % ("shop", 1), record % ("cache", 2))
    found = changes(language, before, whole % (record % ("cache", 1), record % ("shop", 2)))
    assert {"1 -> 2", "2 -> 1"} < set(found)
    assert not [change for change in found if "shop ->" in change or "cache ->" in change]


def test_a_list_of_dotted_items_is_no_chain():
    items = [f".field_{n} = {n}," for n in range(30)]
    swapped = [items[1], items[0], *items[2:-2], items[-1], items[-2]]
    before, after = ("\n".join(["struct s a = {", *each, "};"]) for each in (items, swapped))
    assert [change.kind for change in checked_diff("c", before, after).changes] == ["move"] * 2


def test_a_macro_with_two_edits_is_no_chain():
    assert changes("c", "#define V (A * 10 + B)\n", "#define V (C * 10 + D)\n") == [
        "A -> C",
        "B -> D",
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            'a:\n  text:\n  count: 41\n  count: 41\n    - "one two"\n',
            'a:\n  count: 41\n  text:\n    - "one two"\nb:\n  count: 41\n  text:\n    - "one two"\n',
        ),
        (
            "news:\n  - date: 15 May\n" + "      one two three four five six\n" * 2,
            "news:\nb: |\n\n      a page.\n    c: |\n" + "      one two three four five six\n" * 2,
        ),
    ],
)
def test_a_move_keeps_something(before, after):
    found = checked_diff("yaml", before, after, on_parse_error="tolerate").changes
    replaced = {change.before for change in found if change.kind == "replace"}
    assert not [change for change in found if change.kind == "move" and change.before in replaced]


def test_a_dedented_block_is_one_move():
    before = "if a:\n    b()\n    c()\n    d()\n"
    [move] = checked_diff("python", before, "if a:\n    b()\nc()\nd()\n").changes
    assert (move.kind, move.after_text) == ("move", "c()\nd()")


def test_a_keyword_is_not_replaced_by_itself():
    assert changes("ruby", "return nil unless a\n", "return unless a\n") == ["-nil"]


def test_a_moved_string_takes_its_quotes():
    text = '"The first of the three panels"'
    found = changes(
        "js", f"go();\nshow(page, 1, {text});", f"const A = {text};\ngo();\nshow(page, 1, A);"
    )
    assert f">{text}" in found


def test_a_branch_put_first_moves_nothing():
    branch = "plugin.is_installed():\n    registry.add(plugin.name)\n    count += 1\n"
    found = checked_diff("python", "if " + branch, "if virtual:\n    skip()\nelif " + branch)
    assert {change.kind for change in found.changes} == {"insert"}


def test_a_rewrite_is_one_replace():
    before, after = "total = price(a, b[0])\n", "log.warn(codes[1], c)\n"
    assert changes("python", before, after) == [f"{before.strip()} -> {after.strip()}"]


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("python", "if ok:\n    run(job)\n", "log(user)\nrun(job)\n", ["-if ok:", "+log(user)"]),
        ("python", "log(user)\nrun(job)\n", "if ok:\n    run(job)\n", ["-log(user)", "+if ok:"]),
        (
            "typescript",
            "if (ok) {\n  run(job);\n}\n",
            "log(user);\nrun(job);\n",
            ["-if (ok) {", "+log(user);", "-}"],
        ),
    ],
)
def test_a_head_and_an_unrelated_line_are_no_replace(language, before, after, expected):
    assert changes(language, before, after) == expected


def test_a_mistyped_keyword_is_replaced():
    before = "module A\n  module B\n    x = 1\n  end\nend\n"
    assert "module -> nodule" in changes("ruby", before, before.replace("module B", "nodule B"))


def test_a_value_is_replaced_by_one_of_another_shape():
    assert changes("yaml", "a: 1\n", "a:\n  - x\n  - y\n") == ["1 -> - x\n  - y"]


def test_a_loosely_edited_line_moves_if_it_keeps_a_rare_word():
    def method(*calls):
        return "def build(self):\n" + "".join(f"    self.panel.{call}\n" for call in calls)

    before = method("label(title)", "add(body)", "add(footer)")
    after = method("add(body)", "add(footer)", "label(upper(4))")
    assert changes("python", before, after) == [">self.panel.label(title)", "title -> upper(4)"]


def test_a_signature_does_not_move_from_a_deleted_function_to_one_that_stays():
    head = "def %s(\n    path,\n    mode,\n    encoding,\n%s):\n"
    gone = head % ("peek", "    errors,\n") + "    yield buffer[0]"
    before = head % ("read", "") + f"    return text\n{gone}\n"
    after = head % ("read", "    errors,\n") + "    return text\n"
    assert changes("python", before, after) == ["+errors,", f"-{gone}"]


def test_a_rename_is_a_replace_at_each_use():
    assert changes("python", "x = x + x\n", "y = y + y\n") == ["x -> y"] * 3
    assert changes("js", "foo();", "bar();") == ["foo -> bar"]


def test_an_empty_statement_is_not_replaced_by_itself():
    assert changes("js", "for (;;) { a(); }", "for (; ;) { b(); }") == ["a -> b"]


def test_new_statements_are_one_change_each():
    assert changes("c", "void f() { }", "void f() { a(); b(); }") == ["+a();", "+b();"]


def test_a_short_token_is_replaced_whole():
    assert changes("python", "# a short note\nf('to be')", "# a short memo\nf('to do')") == [
        "# a short note -> # a short memo",
        "to be -> to do",
    ]


@pytest.mark.parametrize(
    ("language", "template", "kind"),
    [
        ("python", '"""The first line.\n\nIt waits for ten %s."""', "string_content"),
        ("java", "/* The first line.\n * It waits for ten %s. */", "block_comment"),
        ("json", '"' + "It waits. " * 25 + '%s"', "string_content"),
        ("yaml", "a: |\n  The first line.\n  It waits for ten %s.\n", "block_scalar"),
        ("markdown", "It waits for ten %s.", "inline"),
    ],
)
def test_a_long_token_narrows_to_words(language, template, kind):
    diff = checked_diff(language, template % "seconds", template % "minutes")
    assert describe(diff) == ["seconds -> minutes"]
    assert diff.changes[0].node_kind == kind


def test_a_rewrapped_comment_shows_the_new_word():
    before = "# The cache drops its oldest entry when\n# it has grown past the limit.\n"
    after = "# The cache drops its oldest unpinned entry\n# when it has grown past the limit.\n"
    assert sorted(changes("python", before, after)) == ["+#", "+unpinned", "-#"]


def test_a_line_that_sets_a_new_margin_marks_no_other():
    script = '<script lang="coffee">\n    first();\n    second();\n    third();\n</script>'
    assert len(checked_diff("html", script, script.replace("    second", "second")).changes) == 1


def test_text_without_spaces_narrows_to_characters():
    assert changes("markdown", "会议在星期三举行。", "会议在星期五举行。") == ["三 -> 五"]


def test_a_moved_section_is_a_move():
    one, two, three = (
        f"## {name}\n\nAll about the {name} of it.\n\n" for name in ("start", "middle", "end")
    )
    assert changes("markdown", one + two + three, two + three + one) == [">## start"]


def test_a_new_heading_moves_nothing():
    assert changes("markdown", "# A\n\nOne.\n\nTwo.\n", "# A\n\nOne.\n\n## B\n\nTwo.\n") == [
        "+## B"
    ]


class TestTolerance:
    def tolerated(self, language, before, after):
        diff = checked_diff(language, before, after, on_parse_error="tolerate")
        assert diff.errors_tolerated
        return diff

    def test_half_typed_code_marks_only_what_was_typed(self):
        before = "class A:\n" + "".join(
            "    " + line for line in functions("a", "b", "c").splitlines(True)
        )
        after = before.replace(
            "        return found or A", "        log(found,\n        return found or A"
        )
        assert describe(self.tolerated("python", before, after)) == ["+log(found,"]

    def test_whitespace_counts_where_no_tree_vouches_for_it(self):
        assert self.tolerated("yaml", "{{ if a }}\nb:\n  c: 1\n", "{{ if a }}\nb:\nc: 1\n").changed
        assert self.tolerated("python", "x = 'a b\n", "x = 'a  b\n").changed

    def test_a_free_form_language_is_spared_but_not_approved(self):
        before, after = "int a = 1 @ $ @ 2;\nint b = 1;", "int a = 1 @  $\n@ 2;\nint b = 1;"
        assert describe(self.tolerated("c", before, after.replace("b = 1", "b = 2"))) == ["1 -> 2"]
        diff = self.tolerated("c", before, after)
        assert (len(diff.changes), diff.formatting_only) == (1, False)
        assert self.tolerated("c", 'char *a = @ "x y;', 'char *a = @ "x  y;').changed

    def test_a_last_backslash_is_no_continuation(self):
        assert self.tolerated("ruby", "def a(\nend\n", "def a(\nend\n\\").changed

    def test_nothing_is_replaced_by_itself(self):
        before = "".join(f"- name: Step number {n}\n  run: make\n" for n in range(20))
        after = "{{ x\n" + before.replace("run: make", "run: just")
        assert not [
            c
            for c in self.tolerated("yaml", before, after).changes
            if c.before_text == c.after_text
        ]

    def test_a_continuation_is_not_a_plain_backslash(self):
        found = describe(self.tolerated("toml", 'a = """\\\nb c\n"""\n', 'a = """\\ x\nb c\n'))
        assert found[0].startswith("\\\n -> ")

    def test_layout_beside_an_unchanged_error_is_formatting(self):
        assert self.tolerated("c", "int a = @;\nint b=1;", "int a = @;\nint b = 1;").formatting_only


def test_a_pair_whose_new_side_is_all_marked_is_no_move():
    diff = checked_diff("markdown", "))\n-\n# /pinia--14\n##", "))\n# /pinia")
    assert "move" not in [change.kind for change in diff.changes]
