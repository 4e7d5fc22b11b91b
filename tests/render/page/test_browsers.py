"""The HTML page in real browsers, with a real mouse, keyboard and clipboard."""

import os
import re

import pytest

from hostlib.render.page import html_page
from tests.browser import CONTROL, ENTER, ESCAPE, PROGRAMS, SHIFT, is_installed, running
from tests.render.helpers import example_review, review_of
from tests.render.page.reviews import numbered, one_edit_in, tangled_review, with_mode_change

WIDTH, HEIGHT, PHONE_WIDTH = 1300, 600, 360

# What every script may use. `seen` is true only for what is drawn in the window, and not covered.
_HELPERS = """
    const one = (selector) => document.querySelector(selector);
    const all = (selector) => [...document.querySelectorAll(selector)];
    const drawn = async () => { for (const _ of [1, 2, 3, 4]) await new Promise(requestAnimationFrame); };
    const seen = (element) => {
      const {x, y, width, height} = element.getBoundingClientRect();
      return width > 0 && element.contains(document.elementFromPoint(x + width / 2, y + Math.min(height / 2, 8)));
    };
    const texts = (selector) => all(selector).filter((each) => each.checkVisibility()).map((each) => each.textContent);
    const pathOf = (element) => element.closest(".file").querySelector(".path").title;
"""


@pytest.fixture(scope="module", params=PROGRAMS)
def name(request):
    if not is_installed(request.param):
        assert not os.environ.get("HOSTLIB_REQUIRE_BROWSERS"), (
            f"{request.param} or its driver is missing"
        )
        pytest.skip(f"{request.param} or its driver is not installed")
    return request.param


@pytest.fixture(scope="module")
def browser(name):
    with running(name) as browser:
        browser.resize(WIDTH, HEIGHT)
        yield browser


class Reader:
    """Someone with a page open."""

    def __init__(self, browser, folder):
        self.browser, self.path = browser, folder / "review.html"
        self.click, self.press = browser.click, browser.press

    def write(self, review):
        self.path.write_text(html_page(review, 3, syntax=False), "utf-8")

    def open(self, review, fragment=""):
        self.write(review)
        self.browser.open("about:blank")
        self.browser.open(self.path.as_uri() + fragment)

    def open_framed(self, review, width, sandbox="allow-scripts allow-same-origin", scheme="light"):
        """A frame can be narrower than any window, and stands for the system's light or dark."""
        self.write(review)
        outer = self.path.with_name("frame.html")
        frame = f'<iframe src="{self.path.name}" width={width} height={HEIGHT - 20} sandbox="{sandbox}" style=color-scheme:{scheme}>'
        outer.write_text(f"<body style=margin:0>{frame}</iframe>")
        self.browser.open(outer.as_uri())
        self.browser.send("/frame", id=0)

    def run(self, script, *args):
        return self.browser.run(_HELPERS + script, *args)

    def value(self, expression, *args):
        return self.run(f"return {expression}", *args)

    def copy(self, first, last):
        """Drags from the start of one line to the end of another, copies, and gives a paste."""
        script = """
            const [first, last] = args.map((id) => one(`[id$=${id}] + code`).getBoundingClientRect());
            return [[first.left + 1, first.bottom - 8], [last.right - 3, last.bottom - 8]];"""
        start, end = self.run(script, first, last)
        self.browser.drag(start, (start[0] + 9, start[1]), end)
        with self.browser.holding(CONTROL):
            self.press("c")
            self.run(
                "document.body.appendChild(document.createElement('textarea')).focus({preventScroll: true})"
            )
            self.press("v")
        return self.run("const area = one('textarea'); area.remove(); return area.value")


@pytest.fixture
def reader(browser, tmp_path):
    yield Reader(browser, tmp_path)
    # Chromium gives all files one storage.
    browser.send("/frame", id=None)
    browser.run("try { localStorage.clear(); } catch {}")


def many_files(count=30):
    return review_of(
        *((f"{'ab'[n % 2]}/file{n:02}.txt", *one_edit_in(9, 5, n)) for n in range(count))
    )


def viewed(reader):
    return reader.value('all(".viewed :checked").map(pathOf)')


class TestCopying:
    OLD = "top\n\tkept\nold one\n\nold two\nend\n"
    NEW = "top\n\tkept\nnew 1 <b>\n\n\n  new 2\nnew 3\nend\n"

    def test_each_side_is_copied_alone_with_its_blank_lines(self, reader):
        reader.open(review_of(("a.txt", self.OLD, self.NEW)))
        assert reader.copy("R3", "R7") == "new 1 <b>\n\n\n  new 2\nnew 3"
        assert reader.copy("L1", "L6") == self.OLD.rstrip()
        assert reader.copy("R1", "R8") == self.NEW.rstrip()
        assert reader.copy("L2", "L2") == "\tkept"

    def test_one_column_is_copied_as_it_is_seen(self, reader):
        reader.open(review_of(("a.txt", "top\nport 80\nend\n", "top\nport 81\nend\n")))
        reader.press("u")
        assert reader.copy("R1", "R3") == "top\nport 80\nport 81\nend"

    def test_no_label_of_a_fold_or_a_move_is_copied(self, reader):
        review = example_review()
        reader.open(review)
        reader.run('one("[id$=L7]").scrollIntoView({block: "center"}); await drawn()')
        lines = (
            next(file for file in review.files if file.path == "orders.py")
            .before.decode()
            .split("\n")
        )
        assert reader.copy("L4", "L14").split("\n") == lines[3:10] + lines[12:14]


class TestLinks:
    @pytest.mark.parametrize("keys", ["", "u"], ids=["split", "unified"])
    def test_every_link_lands_on_its_target(self, reader, keys):
        reader.open(tangled_review())
        reader.press(keys)
        script = """
            const links = new Map(all("a[href]").map((link) => [link.hash, link])), missed = [];
            for (const [hash, link] of links) {
              link.click();
              await drawn();
              const target = one(hash), number = link.textContent.match(/(?:line |:)(\\d+)(,|$)/)?.[1];
              if (!seen(target) || (number && target.firstChild.data !== number)) missed.push(hash);
            }
            return [links.size, missed];"""
        count, missed = reader.run(script)
        assert count > 20 and not missed

    def test_a_link_opens_its_fold_just_around_its_line(self, reader):
        reader.open(tangled_review())
        reader.click(".groups small a")
        assert reader.value(
            'seen(one(".linked + code")) && one(".linked + code").textContent.includes("fetch")'
        )
        assert len(reader.value('texts(".here code.new")')) < 30

    def test_back_returns_to_the_line_that_was_left(self, reader):
        reader.open(tangled_review())
        reader.click(".to-read a")
        reader.click(".loss")
        assert not reader.value('seen(one(".loss"))')
        reader.browser.send("/back")
        reader.browser.settle()
        assert reader.value('seen(one(".loss"))')

    def test_an_address_made_by_clicking_numbers_leads_back_to_those_lines(self, reader):
        review = review_of(
            ("a.txt", None, numbered(200, "wide " * 60)), ("b.txt", *one_edit_in(300, 100))
        )
        reader.open(review)
        reader.click(".two-sided .fold [value=all]")
        reader.click(".two-sided [id$=R40]")
        with reader.browser.holding(SHIFT):
            reader.click(".two-sided [id$=R42]")
        reader.open(review, reader.value("location.hash"))
        assert reader.value(
            'all("code.new.linked").filter(seen).map((each) => each.textContent)'
        ) == [
            "line 40",
            "line 41",
            "line 42",
        ]


def test_a_fold_opens_twenty_lines_at_a_time(reader):
    def shown():
        numbers = [int(each) for each in reader.value('texts("i.new")')]
        return numbers[0], numbers[-1], len(numbers)

    reader.open(review_of(("a.txt", *one_edit_in(500, 200))))
    assert shown() == (197, 203, 7)
    reader.click(".fold .count")
    assert shown() == (177, 203, 27)
    reader.click(".fold:last-child [value=down]")
    assert shown() == (177, 223, 47)
    assert reader.value('texts(".count")') == ["176 lines", "277 lines"]
    reader.click(".fold:last-child [value=all]")
    assert shown() == (177, 500, 324)


def test_a_fold_shows_the_changes_of_its_groups_without_the_rest(reader):
    reader.open(tangled_review())
    reader.click(".file:last-child .differs")
    lines = reader.value('texts(".file:last-child code.new")')
    assert sum("fetch" in line for line in lines) == 5 and len(lines) < 20


class TestKeys:
    @pytest.mark.parametrize("key", "jk")
    def test_every_change_comes_into_view(self, reader, key):
        tall = numbered(30, "old " * 30), numbered(70, "NEW")
        review = review_of(
            ("a.txt", *tall),
            ("b.bin", b"\0a", b"\0b"),
            ("c.sh", "ls\n", "ls\n"),
            ("d.txt", None, numbered(30, "more")),
        )
        reader.open(with_mode_change(review, "c.sh"))
        if key == "k":
            reader.run("scrollTo(0, 1e6); await drawn(); scrollTo(0, 1e6); await drawn()")
        script = """
            window.unseen = (window.unseen ?? all("i.edited")).filter((each) => !seen(each));
            return [unseen.length, one(".current") && pathOf(one(".current"))];"""
        stops = set()
        for _ in range(16):
            unseen, path = reader.run(script)
            stops.add(path)
            reader.press(key)
        assert unseen == 0 and stops >= {"a.txt", "b.bin", "c.sh"}

    def test_j_goes_on_from_where_the_reader_scrolled_to(self, reader):
        reader.open(review_of(("a.txt", None, numbered(300))))
        reader.click("#tree a")
        reader.run('one("[id$=R200]").scrollIntoView(); await drawn()')
        reader.press("j")
        assert 200 < int(reader.value('all("i").find(seen).textContent')) < 230

    def test_v_marks_the_file_that_was_clicked_even_near_the_end(self, reader):
        reader.open(many_files())
        reader.click('#tree a[title^="b/file27"]')
        reader.press("v")
        assert viewed(reader) == ["b/file27.txt"]
        reader.press("nvppv")
        assert viewed(reader) == ["b/file25.txt", "b/file27.txt", "b/file29.txt"]
        assert reader.value('one("#progress").textContent.trim()') == "3 of 30 viewed"

    def test_j_passes_over_viewed_files_and_a_key_with_control_is_not_ours(self, reader):
        reader.open(many_files(3))
        reader.press("nnvp")
        with reader.browser.holding(CONTROL):
            reader.press("v")
        reader.press("jj")
        assert viewed(reader) == ["a/file02.txt"]
        assert reader.value('pathOf(one(".current"))') == "b/file01.txt"

    def test_the_legend_opens_and_closes(self, reader):
        reader.open(many_files(1))
        for key, is_open in (("?", True), (ESCAPE, False)):
            reader.press(key)
            assert reader.value('seen(one("#legend"))') == is_open


class TestTree:
    def test_it_follows_the_reader(self, reader):
        reader.open(many_files())
        reader.run('all(".file")[26].scrollIntoView(); await drawn()')
        assert reader.value(
            'all("[aria-current]").filter(seen).map((link) => link.firstChild.textContent)'
        ) == ["file23.txt"]

    def test_the_filter_narrows_the_tree_and_the_files_until_a_link_needs_one(self, reader):
        reader.open(many_files())
        reader.press("/B/ e2" + ENTER)
        assert reader.value('texts(".name .path")') == [f"b/file2{n}.txt" for n in (1, 3, 5, 7, 9)]
        assert len(reader.value('texts("#tree a")')) == 5 and reader.value(
            'texts("#tree summary")'
        ) == ["b"]
        assert reader.value('pathOf(one(".here"))') == "b/file21.txt"
        reader.click(".to-read a")
        assert len(reader.value('texts(".name .path")')) == 30


class TestReloading:
    def test_a_file_stays_viewed_until_it_changes(self, reader):
        first, second = (
            review_of(("a.txt", "a\n", "b\n"), ("b.txt", "c\n", last)) for last in ("d\n", "e\n")
        )
        reader.open(first)
        reader.press("v")
        reader.click(".file:last-child .viewed")
        assert viewed(reader) == ["a.txt", "b.txt"] and not reader.value('texts("main code")')
        reader.open(second)
        assert viewed(reader) == ["a.txt"] and reader.value('texts("main code")') == ["c", "e"]

    def test_the_layout_and_the_place_are_kept(self, reader):
        top_line = 'all("i.old").find(seen).textContent'
        reader.open(
            review_of(
                ("a.txt", numbered(400, "wide " * 30), "".join(f"{n * n}\n" for n in range(400)))
            )
        )
        reader.run('one("[id$=L300]").scrollIntoView(); await drawn()')
        line = int(reader.value(top_line))
        assert line > 250
        reader.click("[for=unified]")
        assert abs(int(reader.value(top_line)) - line) <= 1
        reader.browser.reload()
        assert abs(int(reader.value(top_line)) - line) <= 1 and reader.value(
            'one("#unified").checked'
        )


def test_a_phone_has_the_file_list_at_hand_and_nothing_wider_than_itself(reader):
    long = "very/" * 30 + "long" * 20 + ".txt", "x" * 300 + "\n", "y" * 300 + "\n"
    reader.open_framed(
        review_of(long, *((f"z{n}.txt", *one_edit_in(9, 5, n)) for n in range(9))), PHONE_WIDTH
    )
    assert reader.value("document.documentElement.scrollWidth <= innerWidth")
    assert reader.value(
        'all("main code, .path, .viewed, #bar > *").every((each) => each.getBoundingClientRect().right <= innerWidth)'
    )
    reader.run("scrollTo(0, 1500); await drawn()")
    assert reader.value('[seen(one("[popovertarget=files]")), seen(one("nav"))]') == [True, False]
    reader.click("[popovertarget=files]")
    reader.click("#tree [title^=z2]")
    assert reader.value('[pathOf(one(".here")), seen(one(".here .path")), seen(one("nav"))]') == [
        "z2.txt",
        True,
        False,
    ]


def test_a_page_that_may_store_nothing_still_works(reader):
    reader.open_framed(many_files(3), WIDTH - 50, sandbox="allow-scripts")
    reader.click("#tree a[title^=b]")
    reader.press("vu")
    assert viewed(reader) == ["b/file01.txt"] and reader.value('one("#unified").checked')


class TestWithoutScript:
    """The driver's own scripts still run in such a frame, but cannot wait there."""

    def click(self, reader, selector):
        [id] = reader.browser.find(selector).values()
        reader.browser.send(f"/element/{id}/click")

    def rows(self, reader):
        script = """
            const cells = all("main code").filter((each) => each.checkVisibility());
            const rows = Object.groupBy(cells, (each) => Math.round(each.getBoundingClientRect().top + scrollY));
            return Object.values(rows).map((row) => row.map((each) => each.textContent).join("|"));"""
        return reader.run(script)

    @pytest.mark.parametrize(("width", "other"), [(WIDTH - 50, "unified"), (600, "split")])
    def test_the_layout_follows_the_width_until_it_is_chosen(self, reader, width, other):
        review = review_of(("a.txt", "top\nport 80\nhe\nit\n", "top\nport 81\nx\nz\nmore\n"))
        layouts = {
            "split": ["top|top", "port 80|port 81", "he|x", "it|z", "more"],
            "unified": ["top", "port 80", "port 81", "he", "it", "x", "z", "more"],
        }
        reader.open_framed(review, width, sandbox="allow-same-origin")
        chosen = layouts.pop(other)
        assert [self.rows(reader)] == list(layouts.values())
        self.click(reader, f"[for={other}]")
        assert self.rows(reader) == chosen

    def test_folds_and_the_viewed_mark_work(self, reader):
        reader.open_framed(
            review_of(("a.txt", *one_edit_in(12, 9))), WIDTH - 50, sandbox="allow-same-origin"
        )
        assert self.rows(reader)[0] == "line 6|line 6" and not reader.value(
            'texts("#filter, #progress")'
        )
        self.click(reader, ".fold summary")
        assert self.rows(reader)[0] == "line 1|line 1"
        self.click(reader, ".viewed")
        assert not self.rows(reader)

    def test_a_link_opens_its_fold(self, reader):
        reader.open_framed(tangled_review(), WIDTH - 50, sandbox="allow-same-origin")
        self.click(reader, ".groups small a")
        assert reader.value(
            'seen(one(":target")) && one(":target + code").textContent.includes("fetch")'
        )


def _luminance(color):
    channels = [int(each) / 255 for each in re.findall(r"\d+", color)[:3]]
    linear = [
        each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels
    ]
    return sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def _assert_readable(reader):
    """By WCAG's ratio of contrast. Gives the luminance of the page."""
    script = """
        const behind = (each) => {
          const color = getComputedStyle(each).backgroundColor;
          return /^rgba.*, 0\\)$/.test(color) && each.parentElement ? behind(each.parentElement) : color;
        };
        return all("body, i.edited, code.edited, .same > *, main del, main ins, .move").map((each) => [getComputedStyle(each).color, behind(each)]);"""
    pairs = reader.run(script)
    for pair in pairs:
        dark, light = sorted(map(_luminance, pair))
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair
    return _luminance(pairs[0][1])


@pytest.mark.parametrize(("scheme", "luminance"), [("light", 1), ("dark", 0)])
def test_it_reads_in_light_and_dark(reader, scheme, luminance):
    reader.open_framed(example_review(), WIDTH - 50, scheme=scheme)
    assert _assert_readable(reader) == pytest.approx(luminance, abs=0.1)


def test_forced_colours_keep_both_sides_their_signs_and_their_marks(name, tmp_path):
    with running(name, forces_colors=True) as browser:
        browser.resize(WIDTH, HEIGHT)
        reader = Reader(browser, tmp_path)
        reader.open(review_of(("a.py", "top()\nport = 80\n", "top()\nport = 81\n")))
        assert reader.value('matchMedia("(forced-colors: active)").matches')
        assert reader.value('all("main code").filter(seen).map((each) => each.textContent)') == [
            "top()",
            "top()",
            "port = 80",
            "port = 81",
        ]
        assert (
            reader.value(
                'all("main del, main ins").map((each) => getComputedStyle(each).outlineStyle)'
            )
            == ["solid"] * 2
        )
        assert all(
            "none" not in each
            for each in reader.value(
                'all("i.edited").map((each) => getComputedStyle(each, "::after").content)'
            )
        )
        _assert_readable(reader)
