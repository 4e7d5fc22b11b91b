"""What the HTML page says, read as text."""

import json
import re
from dataclasses import replace

import pytest

from hostlib.render.page import html_page
from hostlib.review.results.review import Commit, Group, LeftOut
from tests.render.helpers import (
    NASTY,
    Page,
    example_review,
    hostile_groups,
    nasty_review,
    renamed_review,
    review_of,
)
from tests.render.page.reviews import function, numbered, one_edit_in, tangled_review


def page_of(review, **options):
    return html_page(review, 3, **{"syntax": False, **options})


def part(page, tag):
    return re.search(rf"(?s)<{tag}\b.*?</{tag}>", page)[0]


def words(html):
    return " ".join(Page(html).text.split())


def top_of(review):
    return words(part(page_of(review), "header"))


def lines_of(page):
    """By id: the number with any group's sign, and the text with its labels."""
    cells = re.findall(r"<i id=(\w+) [^>]*>(.*?)</i>(<code.*?</code>)", page)
    return {id: (words(number), Page(code).text) for id, number, code in cells}


def linked_lines(html, page):
    return [lines_of(page)[id][1] for id in re.findall(r'href="#(\w+[LR]\d+)"', html)]


@pytest.fixture
def room(monkeypatch):
    def set_to(**limits):
        for name, rows in limits.items():
            monkeypatch.setattr(f"hostlib.render.page.room._{name.upper()}_ROWS", rows)

    return set_to


def hostile_commits():
    return replace(
        nasty_review(), base=NASTY, head='"><img>', commits=(Commit('"><img>', NASTY),) * 2
    )


def hostile_loss():
    kept, text = function("ship"), "</noscript></code><img src=x>"
    unchanged = f"# {text}\n" * 9
    return review_of(
        (f'"><img>/{text}.py', f'{unchanged}{kept}    log("{text}")\n', unchanged),
        ("b.py", "", f'{kept}x = "{NASTY}"\n'),
    )


@pytest.mark.parametrize("review", [nasty_review, hostile_groups, hostile_commits, hostile_loss])
def test_content_stays_text_and_nothing_is_fetched(review):
    text = page_of(review())
    page = Page(text)
    assert "</pre><script>alert(1)</script>" in page.text and "\u202e" not in text
    assert [tag for tag, _ in page.tags if tag in ("script", "link", "img")] == ["script"]
    assert text.count("<noscript>") == text.count("</noscript>")
    assert text.partition("<script>")[2] == page_of(review_of()).partition("<script>")[2]


def test_syntax_colours_can_be_turned_off():
    assert "<b class=k>return</b>" in page_of(example_review(), syntax=True)
    assert "<b " not in page_of(example_review())


class TestTop:
    def test_it_has_the_revisions_and_the_commits(self):
        commits = tuple(Commit(f"{n}" * 40, f"Step {n}") for n in (5, 4, 3, 2, 1))
        review = replace(
            example_review(), base="a" * 40, head="5" * 40, since="b" * 40, commits=commits
        )
        top = top_of(review)
        assert "aaaaaaaaaa → 5555555555, only the edits since bbbbbbbbbb" in top
        assert "5555555555 Step 5 4444444444 Step 4 3 more commits 3333333333 Step 3" in top

    @pytest.mark.parametrize(
        ("facts", "title"),
        [
            ({"commits": (Commit("1", "Round the tax"),)}, "Round the tax"),
            ({"commits": (Commit("2", "Two"), Commit("1", "One"))}, "Two, and earlier commits"),
            ({"base": "abc"}, "orders.py and 2 other files since abc"),
            ({}, "orders.py and 2 other files"),
            ({"files": (), "groups": (), "cross_file_moves": ()}, "No changes"),
        ],
    )
    def test_the_title_tells_one_page_from_another(self, facts, title):
        assert words(part(page_of(replace(example_review(), **facts)), "title")) == title

    def test_warnings_come_first_then_files_with_their_sizes_then_groups(self):
        renamed = [(file.path, file.before, file.after) for file in renamed_review().files]
        review = review_of(
            *renamed,
            ("README.md", "One.\n", "One.\n\nTwo.\n"),
            ("z.py", "f(1)\n", "f(1)\ng(2)\nimport os\nx = 3\n"),
            ("zz.py", "a = [1]\nb = 2\n", "a = [1\nb = 2\n"),
        )
        pattern = r"Warnings zz.py: a new syntax error.*To read.* zz.py.* z.py \+3 c.py \+1 −1 README.md \+2 Groups G1 Renamed load"
        assert re.search(pattern, top_of(review))

    def test_all_but_the_first_groups_are_behind_a_disclosure(self):
        groups = [Group("rename", f"edit {n}", n, ("a.py",), None) for n in range(6, 0, -1)]
        groups.insert(0, Group("dependency", "lib: 1 to 2", 50, ("a.py",), None))
        top = top_of(replace(review_of(("a.py", "a\n", "b\n")), groups=tuple(groups)))
        assert re.findall(r"edit \d|\d more groups", top) == [
            "edit 6",
            "edit 5",
            "edit 4",
            "3 more groups",
            "edit 3",
            "edit 2",
            "edit 1",
        ]
        assert "Dependencies lib: 1 to 2" in top

    def test_the_moves_of_a_split_are_under_it(self):
        groups, others = top_of(tangled_review()).split("Moves between files")
        assert re.search(
            "Split all.py .* 4 moves .*Moved pack from all.py:1 to parts/parcels.py:1", groups
        )
        assert re.findall(r"Moved (\w+)", others) == ["ship"]

    def test_what_the_caller_left_out_is_said(self):
        assert "2 excluded files" in top_of(
            replace(renamed_review(), left_out=(LeftOut("excluded", 2),))
        )

    def test_the_tree_joins_folders_that_hold_just_one(self):
        paths = "src/main/java/a/X.txt", "src/main/java/b/Y.txt", "src.txt"
        tree = part(page_of(review_of(*((path, "a\n", path) for path in paths))), "nav")
        assert re.findall("<bdi>(.*?)</bdi>", tree) == [
            "src.txt",
            "src/main/java",
            "a",
            "X.txt",
            "b",
            "Y.txt",
        ]


class TestLinks:
    @pytest.mark.parametrize("expand", [False, True])
    @pytest.mark.parametrize("rows", [None, 5, 0])
    def test_every_link_has_its_target_however_little_fits(self, room, rows, expand):
        if rows is not None:
            room(edit=rows, differing=rows, linked=rows, near=rows, far=rows)
        attributes = [found for _, found in Page(page_of(tangled_review(), expand=expand)).tags]
        ids = [found["id"] for found in attributes if "id" in found]
        assert len(ids) == len(set(ids))
        assert {found["href"][1:] for found in attributes if "href" in found} <= set(ids)

    def test_what_the_top_names_is_on_the_page_though_nothing_else_fits(self, room):
        room(edit=0, differing=0, near=0, far=0)
        page = page_of(tangled_review())
        assert "<a>" not in page
        lines = "\n".join(linked_lines(part(page, "header"), page))
        assert [lines.count(text) for text in ("def weigh(", "check_0(", "def ship(")] == [2, 2, 2]
        assert "fetch(" in lines

    def test_a_line_keeps_its_id_when_other_files_come(self):
        alone, both = (
            review_of(*more, ("b.txt", "a\n", "b\n")) for more in ([], [("a.txt", "", "c\n")])
        )
        assert lines_of(page_of(alone)).items() < lines_of(page_of(both)).items()

    def test_a_move_into_a_notebook_leads_to_its_line_of_the_cell(self):
        def notebook(source):
            cell = {
                "cell_type": "code",
                "metadata": {},
                "outputs": [],
                "source": source.splitlines(True),
            }
            return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)

        first, rest = function("ship"), function("pack", 9) + function("bill", 9)
        page = page_of(review_of(("a.ipynb", notebook(first + rest), notebook(rest + first))))
        targets = linked_lines(part(page, "main"), page)
        assert len(targets) == 2 and all(text.endswith("def ship(order):") for text in targets)


class TestLines:
    def test_a_line_that_a_group_explains_has_its_number(self):
        folded, expanded = (page_of(renamed_review(), expand=each) for each in (False, True))
        grouped = [text for number, text in lines_of(folded).values() if number.endswith("G1")]
        assert len(grouped) == 12 and all(re.search("load|fetch", text) for text in grouped)
        assert "G1" not in part(expanded, "main")
        assert [len(re.findall(r'class="file.* open>', page)) for page in (folded, expanded)] == [
            1,
            3,
        ]

    def test_a_line_that_is_wholly_new_has_no_marks(self):
        page = page_of(review_of(("a.py", "f(1)\n", "f(2)\nimport os\n")))
        assert re.findall("<ins>(.*?)</ins>", part(page, "main")) == ["2"]

    def test_lines_that_a_new_block_takes_in_have_a_sign_and_a_label(self):
        page = page_of(
            review_of(("a.py", "pay(1)\nship(2)\n", "if ok:\n    pay(1)\n    ship(2)\n"))
        )
        assert page.count('data-sign="&gt;"') == 2 and "2 lines indented" in page

    def test_a_file_that_was_only_respaced_shows_both_forms(self):
        page = page_of(review_of(("a.py", "a=1\n", "a = 1\n")))
        assert re.findall(r'data-sign="~">1</i><code[^>]*>(.*?)<', page) == ["a=1", "a = 1"]

    @pytest.mark.parametrize("is_one_file", [False, True])
    @pytest.mark.parametrize(
        ("gone", "told"),
        [
            ("    ship_15(order, 15)\n", "    ship_14(order, 14)removed: ship_15(order, 15)"),
            (", 15", "    ship_15(order)removed: , 15"),
            (
                "    ship_28(order, 28)\n    ship_29(order, 29)\n",
                "    ship_27(order, 27)removed from 2 lines: ship_28(order, 28) … ship_29(order, 29)",
            ),
        ],
        ids=["a line", "a part of one", "its end"],
    )
    def test_moved_code_says_at_its_new_end_what_it_lost(self, gone, told, is_one_file):
        old, rest = function("ship", 30), function("pack", 40) + function("bill", 40)
        new = old.replace(gone, "")
        files = (
            [("a.py", old + rest, rest + new)]
            if is_one_file
            else [("a.py", old, ""), ("b.py", "", new)]
        )
        page = page_of(review_of(*files))
        hunks = "".join(re.findall(r'(?s)<section class="hunk">.*?</section>', page))
        assert [text for _, text in lines_of(hunks).values() if "removed" in text] == [told]
        [old_line] = linked_lines(re.search("<a class=loss.*?>", page)[0], page)
        assert gone.splitlines()[0] in old_line


class TestRoom:
    def shown(self, page, word):
        return sum(text.startswith(word) for _, text in lines_of(page).values())

    def test_importance_decides_and_the_top_says_what_was_cut(self, room):
        room(edit=60, first_share=10)
        files = ("a.md", None, numbered(50, "prose")), ("z.py", None, numbered(50, "code ="))
        page = page_of(replace(review_of(*files), base="abc", head="def"))
        assert (self.shown(page, "code"), self.shown(page, "prose")) == (50, 10)
        told = "40 lines of changes{} did not fit. hostlib review abc def -- a.md shows them."
        assert told.format(" in 1 file") in words(part(page, "header"))
        assert told.format("") in words(part(page, "main"))

    def test_one_file_does_not_take_all_the_room(self, room):
        room(most_file=30)
        page = page_of(review_of(("a.log", None, numbered(50))))
        assert self.shown(page, "line") == 30
        assert (
            "20 lines of changes in 1 file did not fit. hostlib diff BEFORE AFTER shows them."
            in words(part(page, "header"))
        )

    def test_a_long_line_starves_nothing(self, room):
        room(edit=100)
        page = page_of(
            review_of(("a.log", None, "x" * 25_000 + "\nshort\n"), ("b.md", None, numbered(50)))
        )
        assert [self.shown(page, word) for word in ("x", "short", "line")] == [0, 1, 50]

    def test_a_huge_line_is_cut_short_and_that_is_said(self):
        page = page_of(review_of(("a.log", None, "x" * 2_000_000)))
        assert len(page) < 120_000 and "1,950,000 more characters did not fit" in page
        assert "1 line of changes in 1 file did not fit" in words(part(page, "header"))

    def test_grouped_lines_that_did_not_fit_are_said_at_the_top(self, room):
        room(differing=0, far=0)
        assert re.search("in a group, did not fit. .*--expand", top_of(renamed_review()))

    def test_every_change_keeps_a_step_of_context_when_the_rest_has_no_room(self, room):
        room(far=0)
        page = page_of(review_of(("a.txt", *one_edit_in(500, 26))))
        # The two lines at the start are not worth leaving out.
        assert {int(number) for number, _ in lines_of(page).values()} == set(range(1, 50))
        assert "451 lines not in this page" in page and "did not fit" not in page
