"""A lock file's warning reaches every reader, whatever the file's size and the format's room."""

import json

import pytest

import hostlib
from hostlib import FileChange
from hostlib.render.screen import Style
from hostlib.render.stat import stat_lines
from tests.review.analysis.lock_samples import FORMATS, Pkg, cargo, npm, pnpm, yarn

PATH = "package-lock.json"
VICTIM = Pkg("victim", "1.0.0")
WARNING = "victim 1.0.0 has another checksum under the same version"
READERS = {
    **{
        name: lambda review, name=name: hostlib.render_review(review, name)
        for name in ("terminal", "markdown", "html", "github", "rdjsonl", "llm")
    },
    "stat": lambda review: "\n".join(stat_lines(review, Style())),
    "every comment": lambda review: hostlib.render_review(review, "github", all_comments=True),
    "every diagnostic": lambda review: hostlib.render_review(review, "rdjsonl", expand=True),
    "a small budget": lambda review: hostlib.render_review(review, "llm", max_chars=200),
    "json": lambda review: json.dumps(review.to_dict()["files"][0]["lock_warnings"]),
}
each_reader = pytest.mark.parametrize("read", READERS.values(), ids=READERS)


def reviewed(*files, **options):
    return hostlib.review_diff(files=files, jobs=0, **options)


def packages(count, **fields):
    return [Pkg(f"package-{number:04}", "1.0.0")._replace(**fields) for number in range(count)]


def tampered(before=(), after=(), write=npm, path=PATH):
    return FileChange(path, write([*before, VICTIM]), write([*after, VICTIM._replace(salt="x")]))


def warnings_of(change, **options):
    return [warning.text for warning in reviewed(change, **options).files[0].lock_warnings]


@pytest.fixture(scope="module")
def among_bumps():
    return reviewed(tampered(packages(1500), packages(1500, version="1.0.1")))


@pytest.fixture(scope="module")
def among_warnings():
    moved = [p._replace(host=f"https://{p.name}.example") for p in packages(700, version="1.0.1")]
    return reviewed(tampered(packages(700), moved), FileChange("z.py", "a = 1\n", "a = 2\n"))


@each_reader
def test_bumps_crowd_out_no_warning(among_bumps, read):
    assert WARNING in read(among_bumps)


@each_reader
def test_warnings_of_one_kind_crowd_out_none_of_another(among_warnings, read):
    assert WARNING in read(among_warnings)


@pytest.mark.parametrize("name", ["terminal", "stat", "html", "llm", "json", "every diagnostic"])
def test_a_format_with_no_limit_has_every_warning(among_warnings, name):
    assert READERS[name](among_warnings).count("comes from a new source") >= 700


def test_markdown_cuts_code_before_a_warning_and_counts_what_it_cut(among_warnings):
    text = hostlib.render_review(among_warnings, "markdown")
    assert f"{701 - text.count('**Warning**')} warnings" in text.partition("**Cut to fit:**")[2]
    assert "a = " not in text


def test_no_comment_is_too_long_for_github(among_warnings):
    posted = json.loads(hostlib.render_review(among_warnings, "github"))
    assert max(len(each["body"]) for each in (posted, *posted["comments"])) < 65_536


def test_any_budget_is_kept_and_spent_on_the_warning_first(among_warnings):
    for budget in (*range(1, 400, 13), 5000):
        text = hostlib.render_review(among_warnings, "llm", max_chars=budget)
        assert len(text) <= budget
        assert "! Warning"[:budget] in text
        assert WARNING in text or budget < 120
        assert "Left out" in text or budget < 40


def test_one_files_warnings_crowd_out_none_of_anothers():
    moved = [p._replace(host=f"https://{p.name}.example") for p in packages(30)]
    review = reviewed(
        FileChange(f"a/{PATH}", npm(packages(30)), npm(moved)), tampered(path=f"z/{PATH}")
    )
    assert WARNING in hostlib.render_review(review, "terminal").split("\n")[2]


def test_packages_with_one_fault_share_a_warning():
    change = FileChange(PATH, npm(packages(50)), npm(packages(50, host="https://mirror.example")))
    [warning] = reviewed(change).files[0].lock_warnings
    assert warning.text.startswith("package-0000 1.0.0 has another source under the same version")
    assert warning.text.endswith("package-0007 1.0.0 and 42 more)")
    assert len(warning.packages) == 50


def test_a_comment_stands_on_the_line_that_it_is_about(among_bumps):
    [comment] = json.loads(hostlib.render_review(among_bumps, "github"))["comments"]
    line = among_bumps.files[0].after.decode().split("\n")[comment["line"] - 1]
    assert VICTIM._replace(salt="x").integrity in line


def test_a_warning_of_a_line_that_went_stands_on_an_edited_line_of_its_entry():
    change = FileChange(PATH, npm([VICTIM]), npm([VICTIM._replace(version="1.1.0", salt=None)]))
    lock = FileChange(
        "Cargo.lock", cargo([VICTIM]), cargo([VICTIM._replace(version="1.1.0", salt=None)])
    )
    assert len(json.loads(hostlib.render_review(reviewed(change, lock), "github"))["comments"]) == 2


@pytest.mark.parametrize("limit", [{"max_bytes": 1}, {"max_nodes": 1}, {"max_seconds": 1e-9}])
def test_no_limit_costs_the_warning(limit):
    [file] = reviewed(tampered(), **limit).files
    assert (file.remark, file.structural_diff.fallback_code) == (WARNING, "lock_file")


def test_a_file_that_is_too_long_for_its_grammar_is_read():
    change = tampered(packages(6000), packages(6000), pnpm, "pnpm-lock.yaml")
    assert change.before.count("\n") > 32_768
    assert warnings_of(change) == [WARNING]


@pytest.mark.parametrize("attribute", ["linguist-generated", "-diff", "binary"])
def test_no_attribute_costs_the_warning(repo, attribute):
    change = tampered()
    repo.commit({".gitattributes": f"{PATH} {attribute}\n", PATH: change.before})
    repo.write({PATH: change.after})
    assert hostlib.review_diff(repo=repo.path, jobs=0).files[0].remark == WARNING


def reindented(text, old, new):
    assert old in text
    return text.replace(old, new)


ONE = [VICTIM]
UNREADABLE = {
    "minified": (PATH, json.dumps(json.loads(npm(ONE))), "the file is not as its tool writes it"),
    "a conflict": (PATH, f"<<<<<<< ours\n{npm(ONE)}", "line 1 has a conflict marker"),
    "a NUL": (PATH, f"{npm(ONE)}\0", ""),
    "not UTF-8": (PATH, npm(ONE).encode().replace(b"MIT", b"\xff"), "the file"),
    "a key that is escaped": (
        PATH,
        reindented(npm(ONE), '"packages"', '"p\\u0061ckages"'),
        "the file",
    ),
    "entries at another depth": (PATH, reindented(npm(ONE), '\n    "', '\n     "'), "the file"),
    "a second section": (
        PATH,
        reindented(npm(ONE), "\n  }\n}", '\n  },\n  "packages": {}\n}'),
        "the file",
    ),
    "a spaced table": (
        "Cargo.lock",
        reindented(cargo(ONE), "[[package]]", "[[ package ]]"),
        "the file",
    ),
    "a comment": (
        "Cargo.lock",
        reindented(cargo(ONE), "\nsource", "\n#\nsource"),
        "the entry at line 3",
    ),
    "a quoted section": (
        "pnpm-lock.yaml",
        reindented(pnpm(ONE), "\npackages:", "\n'packages':"),
        "the file",
    ),
    "entries below a comment": (
        "pnpm-lock.yaml",
        reindented(pnpm(ONE), "packages:\n", "packages:\n#"),
        "the file",
    ),
    "lone CRs": ("yarn.lock", reindented(yarn(ONE), "\n", "\r"), "the file"),
    "an entry in the head": ("yarn.lock", reindented(yarn(ONE), "\n\n\n", "\n"), "the file"),
    **{
        f"a later {name}": (
            FORMATS[name][0],
            reindented(FORMATS[name][1](ONE), old, new),
            "unknown format",
        )
        for name, old, new in (
            ("npm 3", 'Version": 3', 'Version": 4'),
            ("bun", 'Version": 1', 'Version": 9'),
            ("pnpm 9", "'9.0'", "'10.0'"),
            ("yarn", "v1", "v2"),
            ("berry", "version: 8", "version: 20"),
            ("cargo 3", "version = 3", "version = 5"),
            ("uv", "version = 1", "version = 2"),
            ("poetry 2", "[metadata]\n", '[metadata]\nlock-version = "3.0"\n'),
        )
    },
}


@pytest.mark.parametrize(("path", "after", "reason"), UNREADABLE.values(), ids=UNREADABLE)
def test_a_file_that_cannot_be_read_says_why_and_folds_nothing(path, after, reason):
    write = next(write for name, write in FORMATS.values() if name == path)
    review = reviewed(FileChange(path, write([VICTIM._replace(version="0.9.0")]), after))
    [warning] = review.files[0].lock_warnings
    assert warning.text.startswith("its packages were not checked: ")
    assert reason in warning.text
    assert not review.groups


@each_reader
@pytest.mark.parametrize("case", ["minified", "a NUL"])
def test_every_format_says_that_a_file_was_not_checked(read, case):
    assert "were not checked" in read(reviewed(FileChange(PATH, npm(ONE), UNREADABLE[case][1])))


def test_an_old_side_that_cannot_be_read_is_told_as_such():
    [text] = warnings_of(FileChange(PATH, UNREADABLE["a conflict"][1], npm(ONE)))
    assert text.endswith("before the change, line 1 has a conflict marker")
    assert warnings_of(FileChange(PATH, UNREADABLE["minified"][1], None)) == []


def test_a_lock_file_that_was_renamed_is_read_as_before():
    change = tampered()
    renamed = FileChange("web/npm-shrinkwrap.json", change.before, change.after, old_path=PATH)
    assert warnings_of(renamed) == [WARNING]


@each_reader
def test_a_file_that_becomes_a_lock_file_by_its_name_is_not_passed_over(read):
    review = reviewed(FileChange(PATH, npm(ONE), npm(ONE), old_path="fixtures/sample.json"))
    assert "were not checked" in read(review)


def test_an_added_file_warns_once_of_its_private_registry():
    [text] = warnings_of(FileChange(PATH, None, npm(packages(50, host="https://corp.example"))))
    assert "comes from a new source: https://corp.example/" in text


@pytest.mark.parametrize("name", ["terminal", "llm", "markdown", "html"])
def test_what_is_left_stands_under_its_packages_name(name):
    change = tampered(write=cargo, path="Cargo.lock")
    text = hostlib.render_review(reviewed(change), name, context=0)
    assert "victim 1.0.0" in text.replace(WARNING, "")


def test_packages_leave_the_top_to_the_code_and_the_telling_ones_come_first():
    before, after = packages(28, version="2.0.0"), packages(28, version="2.1.0")
    after[20] = after[20]._replace(version="1.0.0")
    before, after = ([side[9], *side[:9], *side[10:]] for side in (before, after))
    lock, code = FileChange(PATH, npm(before), npm(after)), FileChange("a.py", "a = 1\n", "a = 2\n")
    top, *_, end = hostlib.render_review(reviewed(lock, code), "terminal").split("\n\n")
    assert top.split("\n")[1:3] == ["package-0020: 2.0.0 → 1.0.0", "package-0009: 2.0.0 → 2.1.0"]
    assert top.split("\n")[6:] == ["At the end: 23 more packages."]
    assert end.count("→") == 23
    assert "At the end" not in hostlib.render_review(reviewed(lock), "terminal")
