"""The HTML page, as text and in a browser."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from hostlib.render.html import html_page
from hostlib.review.results.review import LeftOut
from tests.render.helpers import (
    Page,
    example_review,
    hostile_groups,
    nasty_review,
    renamed_review,
    review_of,
)


def page_of(review, **options):
    return html_page(review, 3, **options)


@pytest.mark.parametrize("review", [nasty_review, hostile_groups])
def test_content_stays_text_and_nothing_is_fetched(review):
    text = page_of(review())
    page = Page(text)
    assert "</pre><script>alert(1)</script>" in page.text and "\u202e" not in text
    assert [tag for tag, _ in page.tags if tag in ("script", "link", "img")] == ["script"]
    assert text.partition("<script>")[2] == page_of(review_of()).partition("<script>")[2]


@pytest.mark.parametrize("expand", [False, True])
def test_every_link_has_its_target(expand):
    attributes = [found for _, found in Page(page_of(example_review(), expand=expand)).tags]
    ids = [found["id"] for found in attributes if "id" in found]
    links = {found["href"] for found in attributes if "href" in found}
    assert len(ids) == len(set(ids)) == 11
    assert links == {f"#{name}" for name in ids} - {"#split", "#unified"}


def test_the_summary_is_first_with_what_was_left_out():
    review = replace(renamed_review(), left_out=(LeftOut("excluded", 2),))
    header = Page(re.search("(?s)<body>\n<header>.*</header>", page_of(review))[0]).text
    assert all(each in header for each in ("3 files", "2 excluded files", "Renamed load to fetch"))


def test_grouped_changes_are_in_the_folds_unless_expanded():
    folded, expanded = (page_of(renamed_review(), expand=each) for each in (False, True))
    assert (folded.count('class="hunk"'), expanded.count('class="hunk"')) == (1, 3)
    assert (
        folded.count('"edit">fetch<') == 6 and folded.count('<code class="differs grouped">') == 4
    )


def test_a_full_page_keeps_its_edits_and_says_what_it_dropped(monkeypatch):
    monkeypatch.setattr("hostlib.render.page_blocks._MAX_PAGE_ROWS", 1)
    page = page_of(renamed_review())
    assert "--expand shows every change" in page and ">42<" in page


def test_syntax_colours_can_be_turned_off():
    assert "<b class=k>return</b>" in page_of(example_review())
    assert "<b " not in page_of(example_review(), syntax=False)


_FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --allow-file-access-from-files --virtual-time-budget=20000 --dump-dom"
_PROBE = """<body><script>
let view, page;
const one = (selector) => page.querySelector(selector);
const shown = (selector) => one(selector).checkVisibility();
const press = (key, more) => page.body.dispatchEvent(new view.KeyboardEvent("keydown", {key, bubbles: true, ...more}));
const load = (name, options) => new Promise((done) => {
  const frame = Object.assign(document.createElement("iframe"), {src: name, width: 1300, height: 300}, options);
  frame.onload = () => done(page = (view = frame.contentWindow).document);
  document.body.replaceChildren(frame);
});
(async () => { BODY })().catch(String).then((found) => document.body.textContent = JSON.stringify(found));
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Gives what some JavaScript returns, which may `load` the pages in a frame."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")

    def run(body, *flags, **reviews):
        for name, review in reviews.items():
            (tmp_path / f"{name}.html").write_text(page_of(review), "utf-8")
        (tmp_path / "probe.html").write_text(_PROBE.replace("BODY", body))
        command = ["chromium", *_FLAGS.split(), *flags, *["--no-sandbox"] * (os.geteuid() == 0)]
        command += [f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "probe.html").as_uri()]
        done = subprocess.run(command, capture_output=True, text=True, timeout=100, check=True)
        return json.loads(Page(done.stdout).text)

    return run


@pytest.mark.parametrize(
    ("scheme", "background"), [(1, "rgb(255, 255, 255)"), (0, "rgb(17, 21, 27)")]
)
def test_it_reads_in_light_and_dark(browse, scheme, background):
    body = """
        await load("a.html");
        const folded = one(".fold .row"), wasShown = folded.checkVisibility();
        folded.parentNode.firstElementChild.click();
        return [view.getComputedStyle(page.body).backgroundColor, wasShown, folded.checkVisibility(),
                page.documentElement.scrollWidth <= view.innerWidth];"""
    found = browse(body, f"--blink-settings=preferredColorScheme={scheme}", a=example_review())
    assert found == [background, False, True, True]


def test_the_layout_and_the_viewed_mark_work_without_script(browse):
    body = """
        const lines = () => Object.values(Object.groupBy(
          [...page.querySelectorAll(".hunk code")].filter((each) => each.checkVisibility() && each.textContent),
          (each) => Math.round(each.getBoundingClientRect().top + view.scrollY),
        )).map((line) => line.map((each) => each.textContent).join("|"));
        const found = [];
        for (const [width, other] of [[1300, "#unified"], [600, "#split"]]) {
          await load("a.html", {width, sandbox: "allow-same-origin"});
          found.push(lines());
          one(other).click();
          found.push(lines());
        }
        one(".viewed").click();
        return [...found, shown(".hunk"), shown(".keys")];"""
    review = review_of(("a.txt", "top\nport 80\nhost a\nhe\nit\n", "top\nport 81\nhost b\nx\nz\n"))
    split = ["top", "port 80|port 81", "host a|host b", "he|x", "it|z"]
    unified = ["top", "port 80", "port 81", "host a", "host b", "he", "it", "x", "z"]
    assert browse(body, a=review) == [split, unified, unified, split, False, False]


def test_keys_step_through_changes_and_files(browse):
    body = """
        await load("a.html");
        const stops = [...page.querySelectorAll(".file, .hunk")];
        const found = [..."jjjjkpnnvk"].map((key) => (press(key), stops.indexOf(one(".current"))));
        press("k", {ctrlKey: true});
        press("u");
        const top = one(".current").getBoundingClientRect().top;
        return [found, stops.indexOf(one(".current")), 0 <= top && top < 300, one("#unified").checked, shown(".keys")];"""
    filler = "".join(f"line {n}\n" for n in range(20))
    review = review_of(("a.txt", f"a\n{filler}b\n", f"c\n{filler}d\n"), ("b.txt", "e\n", "f\n"))
    assert browse(body, a=review) == [[1, 2, 4, 4, 2, 0, 3, 3, 3, 2], 2, True, True, True]


def test_a_file_stays_viewed_until_it_changes(browse):
    body = """
        const state = () => [...page.querySelectorAll(".file")].map((file) => [file.open, file.querySelector("input").checked]);
        await load("a.html");
        press("v");
        one("#file-2 .viewed").click();
        const first = state();
        await load("b.html");
        return [first, state()];"""
    a, b = (review_of(("a.txt", "a\n", "b\n"), ("b.txt", "c\n", last)) for last in ("d\n", "e\n"))
    viewed, fresh = [False, True], [True, False]
    assert browse(body, a=a, b=b) == [[viewed, viewed], [viewed, fresh]]
