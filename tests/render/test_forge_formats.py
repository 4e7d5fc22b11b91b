"""What the `github` and `rdjsonl` formats choose to say."""

import dataclasses
import json

import pytest

import hostlib
from hostlib import FileChange, LeftOut
from hostlib.render.github import github_review
from hostlib.render.rdjsonl import diagnostics
from tests.forge import commentable, objection
from tests.support import run_hostlib, sides

FILLER = "".join(f"value_{n} = {n}\n" for n in range(12))
PARSE = (
    "def parse(text):\n    rows = text.splitlines()\n    return [row.split(',') for row in rows]\n"
)
CALLS = "".join(f"client.«fetch_one¦load»(key_{n})\n" for n in range(12))
SPACED = "".join(f"x{n}«=¦ = »f({n})\n" for n in range(12))


def review_of(files):
    return hostlib.review_diff(
        files=[FileChange(path, *sides(text)) for path, text in files.items()], jobs=0
    )


def comments(review):
    request = json.loads(hostlib.render_review(review, "github"))
    return [(each["path"], each["line"], each["body"]) for each in request["comments"]]


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "«import io\n¦»x = «1¦2»\n«¦y = f(x)\n»", "b.txt": "«one¦two»\n"},
        {"a.py": "f(«a, b¦b, a»)\n"},
        {"a.py": "«import os\n¦»import re\nimport sys\n«¦import os\n»"},
        {"a.py": "def f(a):\n«¦    if a:\n    »    log(a)\n«¦    »    send(a)\n"},
        {"a.py": CALLS, "b.py": SPACED},
        {"a.py": 'x = """«¦zero »one two«¦\n»« ¦»three«\n¦ »four"""\n'},
    ],
    ids=["edits", "arguments", "imports", "wrapped", "mechanical", "rewrapped"],
)
def test_what_the_forge_shows_gets_no_comment(files):
    assert comments(review_of(files)) == []


@pytest.mark.parametrize(
    ("files", "line", "told"),
    [
        (
            {"a.py": f"«{PARSE}¦»{FILLER}«¦{PARSE}»"},
            15,
            "Moved `def parse(text): …` here from line 1. It is unchanged",
        ),
        ({"a.py": f"«{PARSE}¦»{FILLER}«¦{PARSE.replace(',', ';')}»"}, 15, "Line 15: Replaced"),
        (
            {"a.py": f"x = 1\n«¦{PARSE.replace(',', ';')}»", "b.py": f"y = 1\n«{PARSE}¦»"},
            4,
            "from `b.py` line 2. It has 1 edit",
        ),
        (
            {
                "a.py": "«check(user, token)\n¦»delete(user, everything)\nlog(user, now)\n«¦check(user, token)\n»"
            },
            3,
            "Moved `check",
        ),
        ({"a.py": "if a:\n    log(«a¦b»)\n«    ¦»send(a)\n"}, 3, "Dedented `send(a)`"),
        (
            {"a.yaml": "a:\n  b: 1\n«¦  »c:\n«¦  »  d: 2\n".replace("b: 1", "b:\n    e: 1")},
            5,
            "another block",
        ),
        ({"a.py": "x = 'a« ¦  »b'\n"}, 1, "Whitespace"),
        ({"a.js": "function f() {\n  return« ¦\n    »total\n}\n"}, 3, "Whitespace"),
        ({"a.sh": "#!/bin/sh«¦\r»\nmake«¦\r»\n"}, 1, "CRLF"),
        ({"a.py": SPACED.replace("f(7)", "f(«7¦8»)")}, 8, "Replaced `7` with `8`"),
        ({"a.py": CALLS.replace("key_7", "«key_7¦admin»")}, 8, "with `admin`"),
        ({"a.py": "limit = «10¦99»\n", "b.py": SPACED}, 1, "Replaced `10` with `99`"),
        (
            {
                "a.txt": "".join(f"«Copyright 2025¦Copyright 2026»\n{n}\n" for n in range(9))
                + "«a¦b»\n"
            },
            19,
            "real edit",
        ),
        (
            {"a.py": FILLER.replace("\n", "«¦\r»\n").replace("= 7", "= «7¦8»")},
            8,
            "Replaced `7` with `8`",
        ),
        ({"a.py": "a = 1\nb = «2¦= 2»\n"}, 2, "syntax error"),
    ],
)
def test_what_it_cannot_show_gets_one(files, line, told):
    [(path, at, body)] = comments(review_of(files))
    assert (path, at) == (min(files), line) and told in body


def test_an_extracted_function_is_a_move():
    body = (
        "    rows = read(path, strict=True)\n    rows.sort(key=by_date)\n    check(rows, limit)\n"
    )
    text = f"def main(path):\n«{body}¦    rows = load(path)\n»    show(rows, wide=True)\n    save(rows, path)\n    done(rows)\n    finish(path)\n{FILLER}«¦def load(path):\n{body}    return rows\n»"
    [(_, _, told)] = comments(review_of({"a.py": text}))
    assert "Extracted `load` from `main`" in told


def test_a_split_is_in_the_summary_but_an_edit_in_it_is_a_comment():
    one, two = (
        PARSE,
        "def total(items):\n    prices = [item.price for item in items]\n    return sum(prices)\n",
    )
    files = [
        FileChange("all.py", one + two),
        FileChange("a.py", None, one),
        FileChange("b.py", None, two.replace("sum", "max")),
    ]
    [(path, _, told)] = comments(hostlib.review_diff(files=files, jobs=0))
    assert path == "b.py" and "Replaced `sum` with `max`" in told


def test_thirty_at_most_and_the_most_telling_first(repo):
    files = {f"f{n:03}{'x' * 200}.py": f"x = 'a« ¦  »b{n}'\n" for n in range(300)} | {
        "z.py": "b = «2¦= 2»\n"
    }
    for side in (0, 1):
        repo.commit({path: sides(text)[side] for path, text in files.items()})
    review = hostlib.review_diff("HEAD^!", repo=repo.path, jobs=0)
    request = github_review(review, None)
    assert objection(request, commentable(review.git_patch().decode())) is None
    assert len(request["comments"]) == 30 and request["comments"][-1]["path"] == "z.py"
    assert "271 findings" in request["body"]


@pytest.mark.parametrize("all_comments", [False, True])
def test_since_an_earlier_head_nothing_is_on_the_left_and_no_old_line_is_named(all_comments):
    review = review_of({"a.py": f"«{PARSE}¦»{FILLER}«¦{PARSE}»", "b.py": SPACED + "«gone()\n¦»"})
    request = github_review(dataclasses.replace(review, since="0" * 40), None, all_comments)
    assert [(each["side"], each["line"]) for each in request["comments"]] == [
        ("RIGHT", 15),
        ("RIGHT", 12),
    ]
    assert "from line" not in str(request)


def test_what_was_left_out_is_only_counted():
    review = review_of(
        {"a.py": SPACED + "y = «1¦2»  # «old¦new»\n", "b.py": "z = «1¦1»  # «old¦new»\n"}
    )
    files = tuple(
        dataclasses.replace(
            file,
            notes=(
                *file.notes[:-1],
                dataclasses.replace(file.notes[-1], aspect="comments", group=None),
            ),
        )
        for file in review.files
    )
    review = dataclasses.replace(review, files=files, left_out=(LeftOut("comments", 2),))
    for told in (
        github_review(review, None),
        github_review(review, None, True),
        list(diagnostics(review)),
    ):
        assert "Replaced `1` with `2`" in str(told) and "new" not in str(told)
        assert "2 changes to comments" in str(told)


def test_rdjsonl_tells_a_group_once_unless_it_is_expanded():
    review = review_of({"a.py": CALLS + "x = «1¦2»\n", "b.py": CALLS})
    [edit, group] = diagnostics(review)
    assert edit["message"] == "Replaced `1` with `2`."
    assert (
        group["message"].startswith("Replaced `fetch_one` with `load`")
        and "24 changes in 2 files" in group["message"]
    )
    assert group["location"] == {"path": "a.py", "range": {"start": {"line": 1}}}
    assert len(list(diagnostics(review, expand=True))) == 25


def test_rdjsonl_paths_start_from_the_working_directory(repo):
    for number in (1, 2):
        repo.commit({"src/a.py": f"a = {number}\n", "b.py": f"b = {number}\n"})
    for command in (("review", "HEAD^!"), ("show",)):
        lines = run_hostlib(*command, "--format=rdjsonl", cwd=repo.path / "src").stdout.splitlines()
        assert [json.loads(line)["location"]["path"] for line in lines] == ["../b.py", "a.py"]
