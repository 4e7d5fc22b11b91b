"""What the `github` and `rdjsonl` formats choose to say."""

import dataclasses
import json
import re

import pytest

import hostlib
from hostlib import FileChange, LeftOut
from hostlib.render.github import github_review
from hostlib.render.rdjsonl import diagnostics
from hostlib.review.results.ignoring import ignoring
from tests.forge import commentable, objection
from tests.support import run_hostlib, sides

FILLER = "".join(f"value_{n} = {n}\n" for n in range(12))
PARSE = (
    "def parse(text):\n    rows = text.splitlines()\n    return [row.split(',') for row in rows]\n"
)
CHECKED = "def save(user):\n    check(user)\n    row = pack(user)\n    store(row)\n    log(row)\n"
CALLS = "".join(f"client.«fetch_one¦load»(key_{n})\n" for n in range(12))
SPACED = "".join(f"x{n}«=¦ = »f({n})\n" for n in range(12))


def review_of(files):
    return hostlib.review_diff(
        files=[FileChange(path, *sides(text)) for path, text in files.items()], jobs=0
    )


def comments(review):
    request = json.loads(hostlib.render_review(review, "github"))
    return [(each["path"], each["line"], each["body"]) for each in request["comments"]]


def moved(text, edited=None):
    return f"«{text}¦»{FILLER}«¦{edited or text}»"


def indented(text):
    return "".join(f"«¦    »{line}\n" for line in text.splitlines())


SHOWN_BY_THE_FORGE = {
    "edits": {"a.py": "«import io\n¦»x = «1¦2»\n«¦y = f(x)\n»", "b.txt": "«one¦two»\n"},
    "arguments": {"a.py": "f(«a, b¦b, a»)\n"},
    "imports": {"a.py": "«import os\n¦»import re\nimport sys\n«¦import os\n»"},
    "wrapped": {"a.py": "«¦if ready:\n»" + indented(FILLER * 3) + "done()\n"},
    "mechanical": {"a.py": CALLS, "b.py": SPACED},
    "import of a repeat": {"a.py": "«¦import loading\n»" + CALLS * 3},
    "rewrapped": {"a.py": 'x = """«¦zero »one two«¦\n»« ¦»three«\n¦ »four"""\n'},
    "plain move": {"a.py": moved(PARSE)},
    "plain move between files": {"a.py": f"x = 1\n«¦{PARSE}»", "b.py": f"y = 1\n«{PARSE}¦»"},
    "moved with a new comment": {"a.py": moved(PARSE, PARSE.replace(":\n", ":\n    # Why.\n"))},
    "moved and rewritten": {
        "a.py": moved(
            PARSE, PARSE.replace("rows", "r").replace("','", "d, 1").replace("lines()", "()")
        )
    },
    "edit in a file of its own": {"a.py": "limit = «10¦99»\n", "b.py": SPACED},
    "many edits in a reformat": {"a.py": re.sub(r"f\(([1357])\)", r"f(«\1¦-1»)", SPACED)},
    "indentation with no meaning": {"a.js": "if (a)\n  log(a);\n«  ¦»send(a);\n"},
    "early return": {
        "a.c": "void f() {\n  if (a) {\n    log(a);\n«¦  }\n»«  ¦»  send(a);\n«  }\n¦»}\n"
    },
    "split string": {"a.py": SPACED * 3 + 'say(«"one two"¦"one"\n    + " two"»)\n'},
    "edit in moved prose": {"a.txt": moved(CHECKED, CHECKED.replace("pack", "zip"))},
    "a linter's directive": {"a.py": "x = f()  # noqa: «E501¦E731»\n"},
    "old syntax error": {"a.py": "a = = 1\nb = «2¦3»\n"},
    "emoji and Persian": {"a.py": "x = '«¦👩\u200d💻 ❤\ufe0f می\u200cروم»'\n"},
    "old invisible character": {"a.py": "x = 'one\u200btwo', «1¦2»\n"},
    "no-break space in prose": {"a.md": "It is «¦10\xa0km »far.\n"},
}


@pytest.mark.parametrize("name", SHOWN_BY_THE_FORGE)
def test_what_the_forge_shows_gets_no_comment(name):
    review = review_of(SHOWN_BY_THE_FORGE[name])
    assert comments(review) == [] and list(diagnostics(review)) == []


ENUM = "enum Shape {\n    Circle(Radius),\n    #[serde(skip)]\n    Square(Side),\n}\n"
CONSTANTS = "".join(f"const C{n}: u8 = {n};\n" for n in range(12))
SWITCHES = "".join(f"run({n}, verbose=«True¦False»)\nstep_{n}()\n" for n in range(12))
ORDINARY = "".join(f"a{n} = «{n}¦g({n})[{n}]»\nstep_{n}()\n" for n in range(5))
HIDDEN = {
    "edit in a move": (
        {"a.py": moved(PARSE, PARSE.replace("','", "';'"))},
        15,
        "moved here from line 1",
        "+return [row.split(';')",
    ),
    "edit in a move between files": (
        {"a.py": f"x = 1\n«¦{PARSE.replace(',', ';')}»", "b.py": f"y = 1\n«{PARSE}¦»"},
        4,
        "moved here from `b.py`",
        "-return [row.split(',')",
    ),
    "attribute in a move": (
        {"a.rs": f"«{ENUM}¦»{CONSTANTS}«¦{ENUM.replace('skip', 'flatten')}»"},
        15,
        "+#[serde(flatten)]",
    ),
    "line lost in a move": (
        {"a.py": moved(CHECKED, CHECKED.replace("    check(user)\n", ""))},
        13,
        "moved here",
        "-check(user)",
    ),
    "edit in a move of lines": (
        {"a.unknown": moved(CHECKED, CHECKED.replace("pack", "zip"))},
        15,
        "moved here",
        "+row = zip(user)",
    ),
    "edit in wrapped code": (
        {"a.py": "«¦if ready:\n»" + indented(FILLER).replace("= 7", "= «7¦8»")},
        9,
        "`7` became `8`",
    ),
    "dedent": (
        {"a.py": "if «a¦b»:\n    log(«a¦b»)\n«    ¦»send(a)\n"},
        3,
        "takes it out of `if a:`",
        "-    send(a)\n+send(a)",
    ),
    "dedent in a move": (
        {
            "a.py": moved(
                *(
                    f"def f(a):\n    if a:\n        log(a)\n{margin}send(a)\n"
                    for margin in (" " * 8, " " * 4)
                )
            )
        },
        16,
        "takes it out of `if a:`",
    ),
    "indent": ({"a.yaml": "a:\n  b:\n    e: 1\n«¦  »c:\n«¦  »  d: 2\n"}, 4, "puts it in `a:`"),
    "edit in a reformat": (
        {"a.py": SPACED.replace("f(7)", "f(«7¦8»)")},
        8,
        "among 11 lines",
        "`7` became `8`",
    ),
    "edit among new line ends": (
        {"a.py": FILLER.replace("\n", "«¦\r»\n").replace("= 7", "= «7¦8»")},
        8,
        "`7` became `8`",
    ),
    "edit beside a large reformat": (
        {"a.py": "limit = «10¦99»\n", "b.py": SPACED * 3},
        1,
        "`10` became `99`",
    ),
    "one more edit": (
        {"a.py": CALLS.replace("key_7", "«key_7¦admin»") + ORDINARY},
        8,
        "`fetch_one` becomes `load`",
        "`key_7` became `admin`",
    ),
    "another new name": (
        {"a.py": CALLS.replace("load»(key_7", "lode»(key_7") + ORDINARY},
        8,
        "`fetch_one` became `lode`",
    ),
    "another switch": (
        {"a.py": SWITCHES.replace("7, verbose", "7, verify") + ORDINARY},
        15,
        "+run(7, verify=False)",
    ),
    "space in a string": ({"a.py": "x = 'a« ¦  »b'\n"}, 1, "inside a string", "+x = 'a  b'"),
    "break after return": (
        {"a.js": "function f() {\n  return« ¦\n    »total\n}\n"},
        3,
        "looks like formatting",
    ),
    "line ends of a script": ({"a.sh": "#!/bin/sh«¦\r»\nmake«¦\r»\n"}, 1, "CRLF"),
    "syntax error": ({"a.py": "a = 1\nb = «2¦= 2»\n"}, 2, "syntax error"),
    "override": (
        {"a.py": "a = 1\n«¦b = 'é\u202e'\n»"},
        2,
        "U+202E RIGHT-TO-LEFT OVERRIDE",
        "+b = 'é<U+202E>'",
    ),
    "zero width": ({"a.txt": "role: ad«¦\u200b»min\n"}, 1, "ad<U+200B>min"),
    "far along a line": ({"a.py": f"x = '{'a' * 900}«¦\xa0»b'\n"}, 1, "a<U+00A0>b"),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_what_it_hides_gets_one_on_the_very_line(name):
    files, line, *told = HIDDEN[name]
    review = review_of(files)
    [(path, at, body)] = comments(review)
    assert (path, at) == (min(files), line) and all(words in body for words in told)
    [diagnostic] = diagnostics(review)
    assert diagnostic["message"] == body
    assert diagnostic["location"] == {"path": path, "range": {"start": {"line": line}}}


def test_an_edit_is_hidden_only_where_the_forge_shows_its_code_as_moved():
    review = review_of({"a.py": moved(CHECKED, CHECKED.replace("pack", "zip"))})
    old, new = CHECKED.splitlines(), FILLER.splitlines()
    lines = (
        [f"+{line}" for line in new] + [f" {line}" for line in old] + [f"-{line}" for line in new]
    )
    lines[14:15] = [f"-{old[2]}", f"+{old[2].replace('pack', 'zip')}"]
    patch = "--- a/a.py\n+++ b/a.py\n@@ -1,17 +1,17 @@\n" + "\n".join(lines) + "\n"
    assert len(comments(review)) == 1
    assert github_review(review, patch.encode())["comments"] == []


def test_many_edits_in_one_move_share_a_comment_of_bounded_size():
    body = "".join(f"    step_{n}(a, '{'x' * 300}')\n" for n in range(120))
    text = f"def run(a):\n{body}"
    edited = re.sub(r"(step_\d*0)\(a", r"\1(b", text)
    [(_, line, told)] = comments(
        review_of({"a.py": f"x = 1\n«¦{edited}»", "b.py": f"y = 1\n«{text}¦»"})
    )
    assert line == 3 and "12 edits" in told and "+step_90(b" in told and len(told) < 5000


def test_the_same_hidden_edit_is_told_once():
    dedent = "if a:\n    log(a)\n«    ¦»send(a)\n"
    [(path, _, told)] = comments(review_of({"a.py": dedent, "b.py": dedent}))
    assert path == "a.py" and "The same is in `b.py` line 3." in told


def test_a_line_deleted_in_a_reformat_is_on_the_left_or_else_beside_its_place():
    review = review_of({"a.py": SPACED * 2 + "«check()\n¦»" + SPACED})
    [comment] = github_review(review, None)["comments"]
    assert (comment["side"], comment["line"]) == ("LEFT", 25) and "-check()" in comment["body"]
    [diagnostic] = diagnostics(review)
    assert diagnostic["location"]["range"]["start"]["line"] in (24, 25)


def test_a_lock_files_warning_is_on_its_line_however_many_versions_changed():
    def entry(name, version, letter):
        return f"example.com/{name} {version} h1:{letter * 43}=\n"

    bumps = "".join(f"«{entry(n, 'v1.0.0', 'A')}¦{entry(n, 'v1.0.1', 'B')}»" for n in "abcd")
    review = review_of(
        {"go.sum": f"{bumps}«{entry('z', 'v1.0.0', 'A')}¦{entry('z', 'v1.0.0', 'B')}»"}
    )
    [(_, line, told)] = comments(review)
    assert line == 5 and "another checksum" in told
    assert "another checksum" in str(list(diagnostics(review, expand=True)))


def test_a_split_is_in_the_summary_but_an_edit_in_it_is_a_comment():
    total = (
        "def total(items):\n    prices = [item.price for item in items]\n    return sum(prices)\n"
    )
    files = [
        FileChange("all.py", PARSE + total),
        FileChange("a.py", None, PARSE),
        FileChange("b.py", None, total.replace("sum", "max")),
    ]
    [(path, line, told)] = comments(hostlib.review_diff(files=files, jobs=0))
    assert (path, line) == ("b.py", 3) and "`sum` became `max`" in told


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
    assert "271 comments could not be posted" in request["body"][:200]


@pytest.mark.parametrize("all_comments", [False, True])
def test_since_an_earlier_head_nothing_is_on_the_left_and_no_old_line_is_named(all_comments):
    edited = moved(PARSE, PARSE.replace("','", "';'"))
    review = review_of({"a.py": edited, "b.py": SPACED * 2 + "«gone()\n¦»"})
    request = github_review(dataclasses.replace(review, since="0" * 40), None, all_comments)
    places = [(each["side"], each["line"]) for each in request["comments"]]
    assert places == [("RIGHT", 15), ("RIGHT", 24)]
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
    review = ignoring(dataclasses.replace(review, files=files), ["comments"])
    for told in (github_review(review, None, True), list(diagnostics(review, expand=True))):
        assert "Replaced `1` with `2`" in str(told) and "new" not in str(told)
        assert "2 changes to comments" in str(told)
    assert "2 changes to comments" in str(list(diagnostics(review)))


def test_rdjsonl_tells_what_was_left_out_on_a_file_that_stays():
    files = [FileChange("a.py", "gone = 0\n"), FileChange("b.py", "x = 1\n", "x = 2\n")]
    review = hostlib.review_diff(files=files, jobs=0)
    [notice] = diagnostics(dataclasses.replace(review, left_out=(LeftOut("excluded", 1),)))
    assert notice["location"] == {"path": "b.py"}


def test_rdjsonl_tells_every_change_if_it_is_expanded():
    review = review_of({"a.py": CALLS + "x = «1¦2»\n", "b.py": CALLS})
    assert len(list(diagnostics(review, expand=True))) == 25


def test_rdjsonl_paths_start_from_the_working_directory(repo):
    for number in (1, 2):
        repo.commit({"src/a.py": f"a = {number}\n", "b.py": f"b = {number}\n"})
    for command in (("review", "HEAD^!"), ("show",)):
        lines = run_hostlib(
            *command, "--format=rdjsonl", "--expand", cwd=repo.path / "src"
        ).stdout.splitlines()
        assert [json.loads(line)["location"]["path"] for line in lines] == ["../b.py", "a.py"]
