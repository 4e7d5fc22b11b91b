"""Groups explain many changes at once, and hide none that they do not describe."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hostlib
from tests.review.analysis.samples import MECHANICAL, reviewed
from tests.support import run_hostlib, sides

READABLE = ("terminal", "markdown", "llm")


def summaries(review):
    return [group.summary for group in review.groups]


def left(review):
    """The new lines that still have a mark, or the old one where there is no new."""
    views = filter(None, (review.view(file, folded=True) for file in review.files))
    rows = (row for view in views for row in view if row.kind in ("changed", "moved"))
    return [(row.after or row.before).text.strip() for row in rows]


def test_a_rename_is_one_group_across_files():
    review = reviewed(
        a_py="def «load¦fetch»(x):\n    return x\n",
        b_py="from a import «load¦fetch»\n«load¦fetch»(rows, «1¦2»)\n",
    )
    [group] = review.groups
    assert (group.kind, group.summary, group.count) == ("rename", "Renamed `load` to `fetch`", 3)
    assert group.example == hostlib.Example("a.py", 1, "def load(x):", "def fetch(x):")
    assert [file.explained_by for file in review.files] == [(0,), ()]
    assert [file.classification for file in review.files] == ["changed", "changed"]
    assert left(review) == ["fetch(rows, 2)"]


@pytest.mark.parametrize(
    ("lines", "summary"),
    [
        (
            [
                "# Copyright 2019-«2024¦2025» A",
                "# Copyright 2021-«2024¦2025»",
                "# Copyright «2024¦2025»",
            ],
            "Replaced `2024` with `2025` after `Copyright`",
        ),
        (
            [
                f"«self.assertEqual({a}, {b})¦assert {a} == {b}»"
                for a, b in [("f(1)", 3), ("x", "'a'"), ("y.z", "[]")]
            ],
            "Replaced `self.assertEqual($1, $2)` with `assert $1 == $2`",
        ),
        (
            [f"check(«{a}, {b}¦{b}, {a}»)" for a, b in [("f(1)", 3), ("x", "'a'"), ("y.z", "[]")]],
            "Replaced `$1, $2` with `$2, $1` in `check`",
        ),
        (
            ["send(a«¦, ctx»)", "x = send(b, 1«¦, ctx»)", "send(f(c)«¦, ctx»)"],
            "Inserted `, ctx` in `send`",
        ),
        (
            [
                "a.«iteritems¦items»()",
                "b.«iteritems¦items»()",
                "c.«iteritems¦items»() + d.«iteritems¦items»()",
            ],
            "Replaced `iteritems` with `items` after `a`, `b`, `c`",
        ),
        (
            [f"«from __future__ import annotations\n¦»import {name}" for name in "abc"],
            "Deleted the line `from __future__ import annotations`",
        ),
    ],
    ids=["year", "holes", "swap", "argument", "twice in a line", "line"],
)
def test_a_repeated_edit_is_described_exactly(lines, summary):
    review = reviewed(**{f"f{n}_py": f"{line}\nx = {n}\n" for n, line in enumerate(lines)})
    assert summaries(review) == [summary]
    assert all(file.explained_by == (0,) for file in review.files) and not left(review)


def test_swapped_arguments_are_shown_among_sorted_imports():
    imports = "".join(
        f"use lib{n}::{{«run{n}, Kind{n}¦Kind{n}, run{n}»}};\nmod a{n};\n" for n in range(12)
    )
    review = reviewed(a_rs=imports + "fn f() {\n    copy(«from, to¦to, from»);\n}\n")
    assert summaries(review) == ["Replaced `$1, $2` with `$2, $1` in `use`"]
    assert left(review) == ["copy(to, from);"]


def test_an_example_is_the_same_code_on_both_sides_though_it_was_wrapped_anew():
    before = "x = f(\n    a\n) & 0xff\n"
    [group] = reviewed(a_py=(before, "x = f(\n    a\n)  \\\n    & 0xFF\n")).groups
    assert "0xff" in group.example.before and "0xFF" in group.example.after


def test_a_replaced_header_is_one_group_whose_example_is_whole():
    old = "".join(f"# Line {n} of a long licence\n" for n in range(6))
    review = reviewed(**{f"f{n}_py": f"«{old}¦# See LICENSE\n»x = {n}\n" for n in range(3)})
    [group] = review.groups
    assert (group.example.before, group.example.after) == (old.strip(), "# See LICENSE")


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_files_that_are_compared_by_line_join_a_group(saved):
    line = "Copyright «2024¦2025» A\n"
    review = reviewed(a_py=f"# {line}", b_txt=saved(f"{line}\nend\n"), c_txt=f"{line}\n«x¦y»\n")
    assert [(group.count, len(group.paths)) for group in review.groups] == [(3, 3)]
    assert [bool(file.explained_by) for file in review.files] == [True, True, False]
    assert left(review) == ["y"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("timeout = «2024¦2025»\n", "timeout = 2025"),
        ("get(verify=«True¦False»)\n", "get(verify=False)"),
        ("# Copyright «2024¦2052»\n", "# Copyright 2052"),
        ("run(«1¦2», verbose=«True¦False»)\n", "run(2, verbose=False)"),
        ("if a:\n    b()\n«    ¦»run(verbose=«True¦False»)\n", "run(verbose=False)"),
    ],
)
def test_a_place_that_differs_from_the_pattern_is_shown(text, shown):
    review = reviewed(**MECHANICAL, z_py=text)
    assert left(review) == [shown] and not review.files[-1].explained_by


@pytest.mark.parametrize(
    "text",
    [
        "a = «1¦2»\nb = «1¦2»\nc = «1¦2»\n",
        "a = «True¦False»\nb = «True¦False»\nc = «True¦False»\n",
        "«old¦new»(1)\n«old¦new»(2)\n",
        "".join(f"«¦with lock:\n    »{call}()\n«¦    »more()\nx = 1\n" for call in "abc"),
        "".join(f"if {name}:\n    a()\n«    ¦»b()\n" for name in "xyz"),
    ],
    ids=["numbers", "switches", "only twice", "a new block", "a dedent"],
)
def test_what_is_alike_by_chance_or_needs_its_place_is_no_group(text):
    assert reviewed(a_py=text).groups == ()


def each(template, names=("docs", "logo", "backups")):
    return "".join(template.replace("NAME", name) + "\n\n" for name in names)


ALL = "`docs`, `logo`, `backups`"


@pytest.mark.parametrize(
    ("path", "template", "summary"),
    [
        ("a_yml", "NAME: «private¦public»", f"Replaced `private` with `public` for {ALL}"),
        (
            "a_yml",
            "NAME:\n  acl: «private¦public»",
            f"Replaced `private` with `public` after `acl` for {ALL}",
        ),
        ("a_txt", "NAME = «private¦public»", f"Replaced `private` with `public` for {ALL}"),
        (
            "a_py",
            "NAME = Acl.«private¦public»",
            f"Replaced `private` with `public` after `Acl` for {ALL}",
        ),
        (
            "a_py",
            "NAME = Bucket(acl='«private¦public»')",
            f"Replaced `private` with `public` after `acl` for {ALL}",
        ),
        (
            "a_py",
            "check(NAME.«is_admin¦is_active»)",
            f"Replaced `is_admin` with `is_active` after {ALL}",
        ),
        ("a_py", "NAME(url, «verify¦stream»=True)", f"Replaced `verify` with `stream` in {ALL}"),
        ("a_js", "«¦export »const NAME = 1;", f"Inserted `export ` before {ALL}"),
        (
            "a_kt",
            "«private¦public» fun NAME() {}",
            f"Replaced `private` with `public` before {ALL}",
        ),
        (
            "a_py",
            "def NAME():\n«    check_owner()\n¦»    run()",
            f"Deleted the line `check_owner()` in {ALL}",
        ),
        (
            "a_py",
            "«@login_required\n¦»@cached\ndef NAME():\n    run()",
            f"Deleted the line `@login_required` in {ALL}",
        ),
        (
            "a_py",
            "def NAME(\n    host,\n«    client_key: KeyFile = None,\n    tls: Choice¦    tls: Context» = True,\n):\n    run()",
            f"Replaced `client_key: KeyFile = None, ⏎ tls: Choice = True,` with `tls: Context = True,` in {ALL}",
        ),
        (
            "a_py",
            "check.«Equal(t, '', ¦Empty(t, »NAME)",
            "Replaced `Equal($1, ''…)` with `Empty($1…)`",
        ),
    ],
)
def test_a_title_names_what_went_and_where(path, template, summary):
    assert summaries(reviewed(**{path: each(template)})) == [summary]


def test_every_key_is_named_however_many_there_are():
    keys = [f"bucket_{number}" for number in range(90)]
    review = reviewed(a_yml=each("NAME: «private¦public»", keys))
    assert re.findall(r"bucket_\d+", " ".join(summaries(review))) == keys
    assert [group.count for group in review.groups] == [40, 40, 10]


def test_a_title_names_what_went_from_the_end_of_long_code():
    gone = "".join(f"    record_{step}(request.user, request.path)\n" for step in ("start", "size"))
    text = each(f"def NAME():\n«{gone}    verify_token(request)\n¦»    run()")
    [summary] = summaries(reviewed(a_py=text))
    assert summary.startswith("Deleted the 3 lines `record_start(") and "`verify_token`" in summary


def test_a_title_does_not_say_that_a_name_went_which_stays():
    old = "    fields = parse_the_request(environment, strict=True)\n    fields['a long enough key'].must_equal(1)\n"
    text = each(f"def NAME():\n«{old}¦    read(environment).must_equal(1)\n»    run()")
    titles = " ".join(summaries(reviewed(a_txt=text)))
    assert "Replaced" in titles and "`must_equal`" not in titles


def test_a_title_quotes_long_texts_where_they_differ():
    words = (
        "# The cache is emptied whenever the settings change, and also when the process starts\n"
    )
    text = each(
        f"«{words}# up, or stops.¦{words.replace(' process starts', '')}# process starts\n# up, or idles.»\nNAME()"
    )
    [summary] = summaries(reviewed(a_txt=text))
    assert "stops" in summary and "idles" in summary


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("a_txt", "NAME {\n«}¦  };»"),
        ("a_txt", "NAME(a)«,¦»"),
        ("a_txt", "NAME\n«#¦»\nmore"),
        ("a_txt", "«3¦1». NAME"),
        ("a_txt", "NAME = «Union[¦(»\n  a\n«]¦)»"),
        ("a_txt", "NAME do\n  a\n«¦end\n»more"),
        ("a_txt", "NAME\n«¦if ready\n»  a"),
    ],
)
def test_an_edit_that_no_title_could_tell_of_is_no_group(path, template):
    assert reviewed(**{path: each(template)}).groups == ()


def test_a_rename_with_no_uses_is_still_named():
    assert summaries(reviewed(a_py="def «load¦fetch»():\n    pass\n")) == [
        "Renamed `load` to `fetch`"
    ]


def test_a_file_with_more_than_its_lines_show_is_not_explained(repo):
    old, new = sides("Copyright «2024¦2025»\nend\n")
    repo.commit(dict.fromkeys(("a.txt", "b.txt", "c.txt"), old))
    repo.write({"a.txt": new, "b.txt": new.replace("\n", "\r\n"), "c.txt": new})
    (repo.path / "c.txt").chmod(0o755)
    review = hostlib.review_diff(repo=repo.path)
    assert [file.explained_by for file in review.files] == [(0,), (), ()]
    assert "Line ends changed" in hostlib.render_review(review, "llm")


CHECKS = """\
    if not order.items:
        raise ValueError("an empty order")
    total = sum(item.price * item.count for item in order.items)
    if total > order.customer.limit:
        raise ValueError("over the limit")
"""
WHOLE = f"def submit(order):\n{CHECKS}    save(order)\n"
HELPER = f"def validate(order):\n{CHECKS.replace(' > ', ' >= ')}"
CALLER = "def submit(order):\n    validate(order)\n    save(order)\n"


@pytest.mark.parametrize(
    ("files", "summary"),
    [
        ({"a_py": (WHOLE, f"{HELPER}\n{CALLER}")}, "Extracted `validate` from `submit`"),
        ({"a_py": (f"{HELPER}\n{CALLER}", WHOLE)}, "Inlined `validate` into `submit`"),
        ({"a_py": (WHOLE, CALLER), "b_py": (None, HELPER)}, "Extracted `validate` from `submit`"),
        ({"a_py": (CALLER, WHOLE), "b_py": (HELPER, None)}, "Inlined `validate` into `submit`"),
    ],
    ids=["extract", "inline", "to another file", "from another file"],
)
def test_an_extraction_is_named_and_what_differs_inside_is_shown(files, summary):
    review = reviewed(**files)
    assert summaries(review) == [summary]
    assert not any(file.explained_by for file in review.files)
    assert all(">=" in hostlib.render_review(review, format) for format in READABLE)


def test_code_moved_into_a_function_that_nothing_calls_is_no_extraction():
    after = HELPER + CALLER.replace("    validate(order)\n", "")
    assert reviewed(a_py=(WHOLE, after)).groups == ()


GUARD = '\tif err != nil {\n\t\treturn nil, fmt.Errorf("could not read the whole reply: %w", err)\n\t}\n'
HABIT = "\tmetrics.Requests.WithLabelValues(request.Method, request.Route).Increment()\n"


def go(**bodies):
    functions = (f"func {name}() {{\n{body}}}\n" for name, body in bodies.items())
    return "package p\n" + "".join(functions)


@pytest.mark.parametrize("stock", [GUARD, "\tif err != nil {\n\t\treturn err\n\t}\n", HABIT])
@pytest.mark.parametrize("is_same_file", [True, False])
def test_boilerplate_is_no_evidence_of_a_move_or_an_extraction(stock, is_same_file):
    others = {"one": f"\ta()\n{HABIT}", "two": f"\tb()\n{HABIT}"}
    before = go(**others, save=f"\topen()\n{stock}\tflush()\n")
    caller, audit = "\topen()\n\tflush()\n\taudit()\n", f"\tconnect(server)\n{stock}\tsend(entry)\n"
    if is_same_file:
        review = reviewed(a_go=(before, go(**others, save=caller, audit=audit)))
    else:
        review = reviewed(a_go=(before, go(**others, save=caller)), b_go=(None, go(audit=audit)))
    assert review.groups == review.cross_file_moves == ()


def test_boilerplate_goes_along_with_code_that_moved():
    work = "\treply, err := client.Fetch(request.Address, request.Headers, defaultTimeout)\n"
    review = reviewed(
        a_go=(go(save=f"\topen()\n{work}{GUARD}\tflush()\n"), go(save="\topen()\n\tflush()\n")),
        b_go=(go(load="\tstart()\n"), go(load=f"\tstart()\n{work}{GUARD}")),
    )
    assert [move.node_kind for move in review.cross_file_moves] == [
        "short_var_declaration",
        "if_statement",
    ]


def test_stock_definitions_make_no_split():
    stock = "def main():\n    return sys.exit(0)\n\nclass A:\n    def __init__(self, *args):\n        pass\n"
    review = reviewed(a_py=(stock + A, A), b_py=(None, stock.replace("A", "B") + B))
    assert review.groups == review.cross_file_moves == ()


def function(name, limit=10):
    return f"def {name}(rows):\n    return [row.{name} for row in rows if row.{name}_size < {limit}]\n\n"


A, B, C = map(function, ("parse", "render", "store"))


@pytest.mark.parametrize(
    ("files", "summary"),
    [
        (
            {"all_py": (A + B + C, None), "a_py": (None, A + B), "c_py": (None, C)},
            "Split `all.py` into `a.py`, `c.py`",
        ),
        ({"all_py": (A + B + C, A), "b_py": (None, B + C)}, "Split `b.py` off `all.py`"),
        (
            {"all_py": (None, A + B + C), "a_py": (A + B, None), "c_py": (C, None)},
            "Merged `a.py`, `c.py` into `all.py`",
        ),
        ({"all_py": (A, A + B + C), "b_py": (B + C, None)}, "Merged `b.py` into `all.py`"),
    ],
)
def test_a_split_or_a_merge_says_what_went_where(files, summary):
    review = reviewed(**files)
    assert summaries(review) == [summary]
    assert all(file.explained_by for file in review.files) and not left(review)
    for text in (hostlib.render_review(review, format) for format in READABLE):
        assert "store" in text and "for row in rows" not in text


def test_an_edit_inside_a_split_is_shown():
    review = reviewed(all_py=(A + B + C, A), b_py=(None, B + function("store", 4242)))
    assert review.groups[0].kind == "split" and not any(f.explained_by for f in review.files)
    assert all("4242" in hostlib.render_review(review, format) for format in READABLE)


LINES = [
    "# Copyright «2024¦2025» The authors",
    "from base import «load¦fetch»",
    "rows = «load¦fetch»(«'¦\"»users«'¦\"», 10)",
    "«self.assertEqual(len(rows), 10)¦assert len(rows) == 10»",
    "for key, value in rows.«iteritems¦items»():",
    "    send(key, value«¦, ctx»)",
    "limits = [\n    1,\n    20«¦,»\n]",
    "unchanged = compute(30)",
]


@given(st.integers(0, 4), st.integers(0, len(LINES) - 1), st.data())
def test_one_real_edit_in_a_mechanical_change_is_always_shown(number, row, data):
    files = {f"m{n}_py": sides("\n".join([*LINES, f"x = {n}\n"])) for n in range(5)}
    news = [sides(line)[1] for line in LINES]
    line = news[row]
    word = data.draw(st.sampled_from(list(re.finditer(r"\w+", line))))
    news[row] = data.draw(
        st.sampled_from(
            [
                f"{line[: word.start()]}planted{line[word.end() :]}",
                f"{line[: word.end()]}.planted{line[word.end() :]}",
                f"{line}  # planted",
                f"{line}\n{'    ' * (row in (4, 5))}planted()",
            ]
        )
    )
    files[f"m{number}_py"][1] = "\n".join([*news, f"x = {number}\n"])
    review = reviewed(base_py="def «load¦fetch»(name, limit):\n    pass\n", **files)
    assert {"rename", "repeat"} <= {group.kind for group in review.groups}
    assert not review.files[number + 1].explained_by
    assert any("planted" in line for line in left(review))
    assert all("planted" in hostlib.render_review(review, format) for format in READABLE)


@pytest.mark.parametrize("format", READABLE)
def test_a_group_is_shown_once_unless_expanded(format):
    review = reviewed(**MECHANICAL)
    once, every = (hostlib.render_review(review, format, expand=on) for on in (False, True))
    assert once.count("run(") <= 2 < 4 <= every.count("run(")


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_summary_of_hostile_text_stays_text(format):
    review = reviewed(**{f"f{n}_txt": f"«old¦`<img src=x>` @all» {n}\n" for n in range(3)})
    text = hostlib.render_review(review, format)
    assert review.groups and "<img" not in re.sub(r"(?s)```diff.*?```", "", text)


class TestIgnore:
    @pytest.fixture
    def folders(self, tmp_path):
        files = {
            "a.py": "# An «old¦new» remark\nname = «'¦\"»ab«'¦\"»\nsize = «41¦42»\n",
            "b.json": '{\n«"first": 1,\n"second": 2,\n"third": 3¦"second": 2,\n"third": 3,\n"first": 1»\n}\n',
        }
        for side in (0, 1):
            (tmp_path / str(side)).mkdir()
            for name, text in files.items():
                (tmp_path / str(side) / name).write_text(sides(text)[side])
        return tmp_path / "0", tmp_path / "1"

    @pytest.mark.parametrize("format", READABLE)
    @pytest.mark.parametrize(
        ("aspect", "gone"), [("comments", "remark"), ("style", "name ="), ("order", "first")]
    )
    def test_it_says_how_much_it_left_out(self, folders, format, aspect, gone):
        everything, less = (
            run_hostlib("diff", *folders, "-U0", f"--format={format}", *more).stdout
            for more in ([], ["--ignore", aspect])
        )
        assert gone in everything and gone not in less
        assert "Left out, and not approved: " in less and "42" in less

    def test_what_was_left_out_is_never_approved(self, folders):
        files = [folder / "b.json" for folder in folders]
        assert run_hostlib("diff", *files, "--ignore=order,style", "--exit-code").returncode == 1

    def test_an_unknown_aspect_is_named(self, folders):
        done = run_hostlib("diff", *folders, "--ignore", "comments,tests")
        assert done.returncode == 2 and "'tests'" in done.stderr
