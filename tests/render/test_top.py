"""The top of a review, which groups fold their lines, and what is kept when room runs out."""

import re

import pytest

import hostlib
from hostlib.render.markdown import MAX_BYTES
from tests.render.helpers import review_of
from tests.repository import Repo
from tests.support import sides

GAP = "".join(f"keep_{n}()\n" for n in range(8))
SCREEN_LINES = 35


def reviewed(files):
    return review_of(*((path, *sides(edit)) for path, edit in files.items()))


def terminal(files):
    return hostlib.render_review(reviewed(files), "terminal")


def repeated(count, name="send", new="safe"):
    return {f"{name}{n}.py": f"{name}(job_{n}, «fast¦{new}»=True)\n" for n in range(count)}


def lock(versions, checksum="aaaa"):
    packages = (
        f'[[package]]\nname = "p{n}"\nversion = "{version}"\n'
        f'source = "registry+https://github.com/rust-lang/crates.io-index"\n'
        f'checksum = "{(checksum if n == 0 else version.replace(".", "") + "f") * 16}"\n'
        for n, version in enumerate(versions)
    )
    return "version = 3\n\n" + "\n".join(packages)


@pytest.fixture(scope="module")
def large():
    """700 version bumps, a changed checksum, many groups, much prose, and one edit to code."""
    files = {f"docs/{n}.md": "«¦" + f"Some words on page {n}.\n\n" * 90 + "»" for n in range(30)}
    for name in "abcdefghijkl":
        files |= repeated(3, f"call_{name}", f"mode_{name}")
    files["z/auth.py"] = 'LOGO = "«¦' + "QUJD" * 20_000 + '»"\nVERIFY = «True¦False»\n'
    bumps = "Cargo.lock", lock(["1.0.0"] * 700), lock(["1.0.0"] + ["1.0.1"] * 699, checksum="bbbb")
    return review_of(bumps, *((path, *sides(edit)) for path, edit in files.items()))


class TestFolding:
    def test_a_group_of_many_places_is_shown_once(self):
        text = terminal(repeated(3))
        assert text.count("{+safe+}") == 1 and text.count("explained by G1") == 3

    def test_a_group_that_spares_little_keeps_its_lines_and_stays_in_the_result(self):
        review = reviewed({"a.py": "def f(«amt¦net»):\n    return «amt¦net» + 1\n"})
        text = hostlib.render_review(review, "terminal")
        assert [group.kind for group in review.groups] == ["rename"]
        assert "\nRenamed `amt` to `net`" in text and text.count("{+net+}") == 2

    def test_a_grouped_line_right_beside_an_edit_is_shown_with_it(self):
        text = terminal(repeated(3) | {"z.py": "send(last, «fast¦safe»=True)\nlimit = «1¦2»\n"})
        assert "1 + send(last, {+safe+}=True)" in text

    @pytest.mark.parametrize(
        ("format", "line"), [("terminal", "G1 1 ~ send(last"), ("markdown", "~ G1 1 send(last")]
    )
    def test_a_grouped_line_in_the_context_has_a_quiet_sign_and_its_group(self, format, line):
        files = repeated(3) | {"z.py": "send(last, «fast¦safe»=True)\nx()\nlimit = «1¦2»\n"}
        assert f"\n{line}, safe=True)\n" in hostlib.render_review(reviewed(files), format)

    def test_the_lines_of_a_file_with_no_grammar_name_their_own_group(self):
        files = {
            f"{n}.log": f"Copyright «2025¦2026» Acme\n{GAP}Built on «jammy¦noble» hosts\n"
            for n in range(4)
        }
        files["0.log"] += "end\n«¦One more line\n»"
        text = terminal(files)
        name = re.search(r"(?m)^(G\d) .*noble", text)[1]
        assert re.search(rf"(?m)^{name} +10 ~ Built on noble", text)


class TestTop:
    def test_it_has_warnings_then_files_then_groups_in_about_a_screen(self, large):
        text = hostlib.render_review(large, "terminal")
        top = text.partition("\n\n")[0].splitlines()
        assert len(top) <= SCREEN_LINES and top[1].startswith("Warning in Cargo.lock: ")
        assert re.fullmatch(r"  \+2 -2 +z/auth.py", top[3])
        assert top.index("  and 20 more files to read") < min(
            index for index, line in enumerate(top) if line.startswith("G1 ")
        )

    def test_the_groups_that_it_has_no_room_for_are_at_the_end(self, large):
        text = hostlib.render_review(large, "terminal")
        assert all(group.summary in text for group in large.groups)
        assert "At the end: " in text.partition("\n\n")[0]

    def test_the_largest_group_comes_first(self):
        text = terminal(repeated(3, "early") | repeated(5, "late", "slow"))
        assert re.findall(r"(?m)^G\d .*\((\d) changes", text) == ["5", "3"]

    def test_a_syntax_error_is_a_warning_only_in_a_file_that_parsed_before(self):
        text = terminal({"a.py": "x = «1¦= 1»\n", "b.py": f"y = = 1\n{GAP}z = «2¦= 2»\n"})
        assert re.findall("Warning in (.*)", text) == ["a.py: a new syntax error at line 1"]

    def test_one_warning_of_many_files_takes_one_line(self):
        text = terminal({f"{n}.rb": "«¦# frozen_string_literal: true\n»run\n" for n in range(9)})
        assert re.findall("Warning in (.*?):", text) == ["0.rb, 1.rb, 2.rb and 6 more"]

    @pytest.mark.parametrize("format", ["terminal", "markdown"])
    def test_the_moves_of_a_split_are_under_it(self, format):
        parts = [
            f"def {name}(rows):\n    return [{name}_of(row, rows) for row in rows if row.{name}]\n"
            for name in ("price", "weight", "size", "age")
        ]
        review = review_of(
            ("all.py", "".join(parts), None),
            ("a.py", None, "".join(parts[:2]) + "A = 1\n"),
            ("b.py", None, "".join(parts[2:]) + "B = 1\n"),
        )
        text = hostlib.render_review(review, format).replace("`", "")
        assert re.search(r"Split .*\n +(- )?all.py to a.py: price, weight\n", text)
        assert "Moved" not in text

    def test_a_part_of_a_split_that_was_edited_keeps_its_label(self):
        parts = [
            f"def {name}(rows):\n    own = [{name}_of(row, rows) for row in rows]\n    return own\n"
            for name in ("price", "weight", "size")
        ]
        review = review_of(
            ("all.py", "".join(parts), None),
            ("a.py", None, parts[0].replace("(rows)", "(rows, tax)") + "A = 1\n"),
            ("b.py", None, "".join(parts[1:]) + "B = 1\n"),
        )
        labels = re.findall("┌ (.*)", hostlib.render_review(review, "terminal"))
        assert labels == ["moved from all.py:1, with 1 edit", "moved to a.py:1, with 1 edit"]


class TestRoom:
    def test_markdown_keeps_warnings_and_code_before_prose_and_bumps(self, large):
        text = hostlib.render_review(large, "markdown")
        top = text.partition("<details>")[0]
        assert len(text.encode()) <= MAX_BYTES and "VERIFY = {+False+}" in text
        assert top.index("**Warning** in `Cargo.lock`") < top.index("**Cut to fit:**") < 1000
        assert re.search(r"Cut to fit:.* \d+ packages\. To see all, run `hostlib diff", top)

    def test_llm_keeps_the_line_after_a_long_one_and_says_first_what_it_cut(self, large):
        text = hostlib.render_review(large, "llm", max_chars=8000)
        assert "VERIFY = [-True-]{+False+}" in text and "characters left out" in text
        assert text.splitlines()[1].startswith("! Left out: ")
        assert text.splitlines()[2].startswith("! Warning in Cargo.lock: p0 ")


def test_a_review_of_commits_has_their_subjects_and_names_the_command_for_the_rest(tmp_path):
    repo = Repo(tmp_path / "repo")
    base = repo.commit({"a.txt": ""})
    heads = [repo.commit({"a.txt": "a line of text\n" * count}) for count in (1, 9000)]
    review = hostlib.review_diff(base, heads[1], repo=repo.path, jobs=0)
    assert review.commits == ((heads[1], "step"), (heads[0], "step"))
    command = f"`hostlib review {base[:12]} {heads[1][:12]}`"
    assert command in hostlib.render_review(review, "markdown")
