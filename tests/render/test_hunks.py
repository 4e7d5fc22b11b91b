"""What the lines of a hunk say: their signs, their order, their marks and their labels."""

import re

import pytest

import hostlib
from hostlib.render.screen import wrap
from hostlib.render.terminal import Style, review_lines
from hostlib.render.text import visible
from tests.render.helpers import review_of
from tests.support import sides

TEXT_FORMATS = ["terminal", "llm", "markdown"]
BODY = "".join(f"    step_{n}(order, {n})\n" for n in range(6))
EXTRACTED = (
    "def cost(parcel):\n«¦    weight = parcel.grams / 1000\n»"
    "    return tariff.lookup(«parcel.grams / 1000¦weight»)\n"
)


def hunk(name, edit, context=0):
    """The lines under the file's heading, without line numbers."""
    lines = review_lines(review_of((name, *sides(edit))), Style(context=context, expand=True))
    found = (re.fullmatch(r" *(?:\d+ ([-+<>~ ] .*)|(┌ .*))", line) for line in lines)
    return [each[1] or each[2] for each in found if each]


def rendered(format, name, edit):
    return hostlib.render_review(review_of((name, *sides(edit))), format, syntax=False)


class TestBothVersions:
    def test_a_line_that_only_gained_or_lost_something_has_both_forms(self):
        assert hunk("a.py", "send(a«¦, b»)\nlog(a«, b¦»)\n") == [
            "- send(a)",
            "+ send(a{+, b+})",
            "- log(a[-, b-])",
            "+ log(a)",
        ]

    def test_a_joined_statement_has_all_its_old_lines_and_marks_what_went(self):
        edit = "from shop import «(\n    Basket,\n    refunds,\n    prices,\n)¦Basket, prices»\n"
        lines = hunk("a.py", edit)
        assert [line[0] for line in lines] == ["-"] * 5 + ["+"]
        assert lines[1:3] == ["-     Basket,", "-     [-refunds,-]"]

    def test_a_line_that_is_wholly_new_or_gone_has_no_brackets(self):
        assert hunk("a.py", "«import os\n¦»x = 1\n«¦while x:\n\n    go()\n»") == [
            "- import os",
            "+ while x:",
            "+ ",
            "+     go()",
        ]

    def test_a_rewritten_block_is_not_cut_up_by_a_line_that_pairs(self):
        old = "  open(a);\n  a.lock = true;\n  total = 1;\n  while (a) wait();\n  delete a.b;\n"
        new = "  const rows = [];\n  yield rows;\n  total = 2;\n  throw new Stop;\n  return;\n"
        lines = hunk("a.js", f"function* f() {{\n«{old}¦{new}»}}\n")
        assert "".join(line[0] for line in lines) == "-----+++++"
        assert lines[7] == "+   total = {+2+};"

    def test_a_line_that_both_sides_have_is_context_though_its_token_was_replaced(self):
        edit = "/*\n * «Feed the cat¦Shut all windows»\n * @since 1\n * «at noon¦when it rains»\n */\nf();\n"
        assert "   * @since 1" in hunk("a.js", edit, context=1)

    def test_tokens_that_are_kept_by_chance_do_not_tie_new_lines_to_an_old_one(self):
        new = 'write!(out, "a") {\n    if e.kind() == std::io::Kind::Pipe {\n        exit(0);\n    }\n}\n'
        edit = f"m!{{\nif let Err(e) = «writeln!(std::io::out(), x)¦{new}if let Err(e) = writeln!(out, x)» {{}}\n}}\n"
        assert "+         exit(0);" in hunk("a.rs", edit)


class TestMoves:
    @pytest.mark.parametrize("format", TEXT_FORMATS)
    @pytest.mark.parametrize(
        ("name", "edit"),
        [
            ("a.py", EXTRACTED),
            (
                "a.py",
                'assert «(\n    "due" in bill.body\n), "a bill must say what is due"'
                '¦"due" in bill.body, (\n    "a bill must say what is due"\n)»\n',
            ),
            (
                "a.ts",
                "export «interface Card extends Box, Titled {\n  badge?: string;\n  foot: Part<Foot>;\n}"
                "¦type Card = Box &\n  Titled & {\n    badge?: string;\n    foot: Part<Foot>;\n  };»\n",
            ),
        ],
        ids=["extracted beside its use", "shifted brackets", "a new wrapper"],
    )
    def test_an_edit_in_place_has_no_label(self, format, name, edit):
        assert not re.search(r"(?m)\bmoved\b|^\d*[<>]\(", rendered(format, name, edit))

    def test_an_extracted_expression_reads_as_a_new_line_and_an_edit(self):
        assert hunk("a.py", EXTRACTED) == [
            "+     weight = parcel.grams / 1000",
            "-     return tariff.lookup([-parcel.grams / 1000-])",
            "+     return tariff.lookup({+weight+})",
        ]

    def test_a_statement_that_passed_others_is_labelled(self):
        edit = f"def f():\n«    check(user, token)\n¦»{BODY}«¦    check(user, token)\n»"
        assert hunk("a.py", edit) == [
            "┌ moved to line 8",
            "<     check(user, token)",
            "┌ moved from line 2",
            ">     check(user, token)",
        ]

    def test_moved_code_that_only_lost_something_has_a_sign_at_its_new_end(self):
        ship = f"def ship(order):\n{BODY}"
        edit = (
            f"«{ship}¦»def keep():\n{BODY.replace('step', 'hold') * 2}«¦{ship.replace(', 3', '')}»"
        )
        lines = hunk("a.py", edit)
        assert "┌ moved from line 1, with 1 edit" in lines and "+     step_3(order)" in lines

    def test_a_single_line_that_moved_and_was_much_edited_has_no_label(self):
        imports = "".join(f"import shop.internal.{name};\n" for name in ("Cart", "Order", "Tax"))
        edit = f"«import shop.internal.bind.DateAdapter;\n¦»{imports}«¦import shop.internal.sql.TypeSupport;\n»"
        assert [line[0] for line in hunk("A.java", edit)] == ["-", "+"]

    def test_a_line_that_left_its_block_has_its_margin_marked(self):
        edit = "for row in rows:\n    save(row)\n«    ¦»commit()\n"
        assert hunk("a.py", edit) == ["- [-    -]commit()", "+ commit()"]

    @pytest.mark.parametrize("format", TEXT_FORMATS)
    def test_the_lines_that_a_new_block_takes_in_are_counted(self, format):
        inner = "".join(f"    {line}\n" for line in BODY.splitlines())
        edit = f"def f(order):\n«{BODY}¦    if order:\n{inner}»    done()\n"
        assert "6 lines indented" in rendered(format, "a.py", edit)


class TestMarks:
    @pytest.mark.parametrize("format", TEXT_FORMATS)
    @pytest.mark.parametrize(
        "edit",
        [
            'q = "DELETE FROM carts WHERE state <> «ANY¦ALL»($2)"\n',
            'q = "of «ANY¦ALL»"\n',
            "# Drop «ANY¦ALL» of the carts\nq = 1\n",
        ],
    )
    def test_in_a_string_or_a_comment_the_word_is_marked(self, format, edit):
        text = rendered(format, "a.py", edit)
        assert "[-ANY-]" in text and "{+ALL+}" in text

    def test_a_tab_that_became_spaces_can_be_told_from_them(self):
        assert hunk("a.py", 'x = "a b«\t¦  »c"\n') == ['- x = "a b[-→-]c"', '+ x = "a b{+  +}c"']

    @pytest.mark.parametrize("format", [*TEXT_FORMATS, "html"])
    @pytest.mark.parametrize("char", "\xa0\u2009\u200b\u3164\ufe0f\u3000")
    def test_what_cannot_be_seen_is_spelled_out(self, format, char):
        assert f"U+{ord(char):04X}" in rendered(format, "a.sh", f"rm -r« ¦{char}»build\n")

    @pytest.mark.parametrize("text", ["⚠\ufe0f", "👩\u200d🔬", "1\ufe0f\u20e3", "日本\u3000語"])
    def test_what_is_a_part_of_something_seen_stays(self, text):
        assert visible(text) == text


def test_code_in_no_definition_is_headed_by_the_line_that_opens_its_block():
    checks = "".join(f"    check({n});\n" for n in range(5))
    edit = (
        f"describe('cart', () => {{\n  it('adds', () => {{\n{checks}    add(«1¦2»);\n  }});\n}});\n"
    )
    assert "\n@@ it('adds', () => {\n" in rendered("terminal", "a.js", edit)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("total = price(cart) + tax(cart)", ["total = price(cart) ", "+ tax(cart)"]),
        ("f(first_value,second_value)", ["f(first_value,", "second_value)"]),
        ("a " + "b" * 25, ["a " + "b" * 18, "b" * 7]),
    ],
)
def test_lines_are_wrapped_at_words(text, lines):
    assert ["".join(piece for piece, _ in runs) for runs, _ in wrap([(text, "")], 20)] == lines


class TestRewrapping:
    def test_the_line_breaks_of_a_rewrapped_string_have_no_marks(self):
        edit = 'x = """Keeps all of the« ¦\n    »upper case«\n    ¦ »keys.\n«¦\n»    Returns true.\n"""\n'
        assert hunk("a.py", edit) == [
            '- x = """Keeps all of the upper case',
            "-     keys.",
            '+ x = """Keeps all of the',
            "+     upper case keys.",
            "+ ",
        ]

    def test_nor_has_the_start_of_a_comments_line(self):
        edit = (
            "# The «¦many »parts of a request can use up«\n#¦» all the«¦\n#» file handles.\nx = 1\n"
        )
        assert re.findall(r"\[-.*?-\]|\{\+.*?\+\}", "".join(hunk("a.py", edit))) == ["{+many+}"]


def test_a_long_move_gives_its_size_and_says_what_is_folded():
    long = "def ship(order):\n" + "".join(f"    step_{n}(order)\n" for n in range(20))
    stays = "def keep():\n" + "".join(f"    hold_{n}()\n" for n in range(30))
    text = rendered("terminal", "a.py", f"«{long}¦»{stays}«¦{long}»")
    size = int(re.search(r"moved from line \d+, (\d+) lines\n", text)[1])
    assert size in (21, 31) and text.count(f"@@ {size - 8} more moved lines\n") == 2


def test_a_line_that_is_the_same_on_both_sides_is_context_whatever_it_now_closes():
    edit = (
        "«app.ready(err => {\n  check(err.code, 1)¦await rejects(app.ready(), {\n  code: 1»\n})\n"
    )
    assert hunk("a.js", edit, context=1)[-1] == "  })"


def test_a_statement_above_a_bare_block_does_not_head_it():
    checks = "".join(f"    check({n});\n" for n in range(5))
    edit = f"it('adds', () => {{\n  setUp();\n  {{\n{checks}    add(«1¦2»);\n  }}\n}});\n"
    assert "\n@@ it('adds', () => {\n" in rendered("terminal", "a.js", edit)


def test_a_files_size_counts_the_blank_lines_that_came_with_an_edit():
    assert rendered("terminal", "a.py", "«¦import os\n\n\n»x = 1\n").startswith("a.py  +3\n")


@pytest.mark.parametrize("format", TEXT_FORMATS)
@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("a.py", "def f(a):\n«¦    »  if a:\n«¦    »    log(a)\n  return a\n"),
        (
            "a.py",
            "with a:«\n    ¦ »check(a)\n    try:\n        go()\n    finally:\n        stop()\n",
        ),
        ("a.c", "#define ONE(name) \\\n  CALL(f_ ## name, 4),«\n¦ »#define TWO(name) ONE(name)\n"),
        ("a.md", "Links need a title. Here is how\n«¦\n»a link should look.\n"),
    ],
    ids=["a sibling's margin", "a joined head", "a joined macro", "a split paragraph"],
)
def test_a_change_whose_own_lines_are_as_they_were_is_still_shown(format, name, edit):
    assert re.search(r"(?m)^ *\d+ ?[-+~]|^[-+] +\d", rendered(format, name, edit))


def test_code_that_was_only_wrapped_anew_is_not_shown_for_an_edit_to_the_comment_above():
    lines = hunk("a.js", "// The «old¦new» price.\nrun(«\n  a,\n  b\n¦a, b»);\n")
    assert lines == ["- // The [-old-] price.", "+ // The {+new+} price."]


def test_a_bare_keyword_and_bracket_head_no_hunk():
    terms = "".join(f"    t{n} &&\n" for n in range(6))
    before = f"it('adds', () => {{\n  if (\n{terms}    last\n  ) go()\n}})\n"
    after = before.replace("last", "least")
    review = hostlib.review_diff(files=[hostlib.FileChange("a.js", before, after)], jobs=0)
    assert "\n@@ it('adds', () => {\n" in hostlib.render_review(review, "terminal")
