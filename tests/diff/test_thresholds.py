"""Each threshold of the matcher, with an edit that reads worse, or costs more, without it."""

import importlib
import inspect
import itertools
import pkgutil
import sys
import textwrap
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock

import pytest

import hostlib
from hostlib import FileChange
from hostlib.diff import edits, matching, reparsing, words
from hostlib.diff.matching.recognition import Distance
from hostlib.diff.matching.similarity import likeness
from hostlib.diff.options import MatchBudget
from hostlib.syntax.languages import resolve
from hostlib.syntax.parsing import Deadline, parse
from tests.support import checked_diff, describe

NO_LIMIT = 10**9
MODULES = [
    words,
    reparsing,
    *(
        importlib.import_module(module.name)
        for package in (matching, edits)
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    ),
]


def remove(monkeypatch, name, neutral_value):
    holders = [module for module in MODULES if name in vars(module)]
    assert holders
    for module in holders:
        monkeypatch.setattr(module, name, neutral_value)


class Case(NamedTuple):
    threshold: str
    #: The value at which the threshold does nothing.
    without: float
    language: str
    before: str
    after: str
    expected: list[str]


def numbered(template, numbers):
    return "".join(template.replace("N", str(number)) for number in numbers)


def python(*functions):
    """Each function is its name and its lines."""
    return "".join(
        f"def {name}():\n" + "".join(f"    {line}\n" for line in lines)
        for name, *lines in functions
    )


CHECK = "\tif err != nil {\n\t\treturn wrap(err)\n\t}\n"
GO = "package a\n" + numbered("func fN() {\n\tstepN()\n%s}\n", range(4))
FILLER = " ".join(["and so on"] * 12)
PANEL = "self.panel.add(body)", "self.panel.add(footer)"
LOOP = (
    "for user in users:\n        reply = client.get(user.url, timeout=%d)\n        assert reply.ok"
)

CASES = [
    Case(
        "_PLAINLY_ALIKE",
        0,
        "python",
        python(("build", "self.panel.add(title)", *PANEL)),
        python(("build", *PANEL, "self.panel.add(spacer(4))")),
        ["-self.panel.add(title)", "+self.panel.add(spacer(4))"],
    ),
    Case(
        "_COPIED_LIKENESS",
        1,
        "python",
        python(("test_get", LOOP % 5)),
        python(("test_get", LOOP % 9), ("test_slow", LOOP % 5)),
        ["5 -> 9", f"+def test_slow():\n    {LOOP % 5}"],
    ),
    Case(
        "_SURE_LIKENESS",
        0,
        "python",
        python(("a", "x = 1", "send(mail, user)", "y = 2"), ("b", "z = 3")),
        python(("a", "x = 1", "drop(table, key)", "y = 2"), ("b", "z = 3", "send(mail, user, cc)")),
        ["send(mail, user) -> drop(table, key)", "+send(mail, user, cc)"],
    ),
    Case(
        "_FRAGMENT_LIKENESS",
        0.001,
        "python",
        "x = [a.b + c(d), 1]",
        "x = [g(e, 0) + f, 1]",
        ["a.b + c(d) -> g(e, 0) + f"],
    ),
    Case(
        "_SIGNATURE_SLACK",
        1,
        "java",
        "class A {\n void f(int a) { open(a); read(a); }\n}",
        "class A {\n void f(long a) { stop(); }\n void f(int a, Mode mode) { open(a); read(a); }\n}",
        ["+void f(long a) { stop(); }", "+, Mode mode"],
    ),
    Case(
        "EDITED_LIKENESS",
        0.001,
        "python",
        "send(mail, user)\n",
        "drop(table)\n",
        ["send(mail, user) -> drop(table)"],
    ),
    Case(
        "_ONE_WORD_SWAPPED",
        0,
        "python",
        "x = x + x\n",
        "y = y + y\n",
        ["x -> y", "x -> y", "x -> y"],
    ),
    Case(
        "WORD_WEIGHT",
        1,
        "python",
        "a.b(c[0], d)\n",
        "e.f(g[1], h)\n",
        ["a.b(c[0], d) -> e.f(g[1], h)"],
    ),
    Case(
        "COMMON_COUNT",
        NO_LIMIT,
        "go",
        GO % (CHECK, CHECK, CHECK, ""),
        GO % ("", CHECK, CHECK, CHECK),
        [
            "-if err != nil {\n\t\treturn wrap(err)\n\t}",
            "+if err != nil {\n\t\treturn wrap(err)\n\t}",
        ],
    ),
    Case(
        "_FAR_WORTH",
        1,
        "python",
        python(("a", "x = 1", "save(record, path, mode)"), ("b", "y = 2")),
        python(
            ("a", "x = 1", "save(record, path, mode, 1)"),
            ("b", "y = 2", "save(record, path, mode)"),
        ),
        ["+, 1", "+save(record, path, mode)"],
    ),
    Case(
        "_SURROUNDING_BYTES",
        0,
        "python",
        "if ready:\n    close(file, path)\nwork()\nrest()\nmore()\n",
        "work()\nrest()\nmore()\nfor x in y:\n    close(file, path)\nwhile x.ready:\n    close(file, path)\n",
        [
            "-if ready:",
            "+for x in y:\n    close(file, path)",
            "+while x.ready:",
            ">close(file, path)",
        ],
    ),
    Case(
        "_SURE_RUN_WORDS",
        NO_LIMIT,
        "python",
        "del one.two[three].four[five].six[seven].eight[nine], a, b, c, d\n",
        "print(k + l + m + n + o + p + q + r + s + t + u + v, a, b, c, d)\n",
        [
            "del one.two[three].four[five].six[seven].eight[nine] -> print(k + l + m + n + o + p + q + r + s + t + u + v",
            "+)",
        ],
    ),
    Case(
        "_KEPT_SHARE",
        0,
        "python",
        "total = price(a, b[0]) + tax\n",
        "log.warn(codes[1], c, tax)\n",
        ["total = price(a, b[0]) + tax -> log.warn(codes[1], c, tax)"],
    ),
    Case(
        "_VISIBLE_SHARE",
        0,
        "python",
        "del rows\n",
        "print(one, two, three, four, five, six, seven, eight, rows, nine)\n",
        ["del rows -> print(one, two, three, four, five, six, seven, eight, rows, nine)"],
    ),
    Case(
        "_MIN_KEPT_SHARE",
        0,
        "markdown",
        "Open the settings page before starting.",
        "Nobody reads the manual these days.",
        ["Open the settings page before starting. -> Nobody reads the manual these days."],
    ),
    Case(
        "_CHANCE_LETTERS",
        99,
        "markdown",
        f"{FILLER} a b c d e f g h i project j k l m n o p q r {FILLER}",
        f"{FILLER} 1 2 3 4 5 6 7 8 9 project 9 8 7 6 5 4 3 2 1 {FILLER}",
        ["a b c d e f g h i -> 1 2 3 4 5 6 7 8 9", "j k l m n o p q r -> 9 8 7 6 5 4 3 2 1"],
    ),
    Case(
        "_MAX_SKIPPED",
        0,
        "python",
        python(("a", "load(config, path)", "check(config, rules)"), ("b", "x = 1")),
        python(
            ("a", "pass"), ("b", "x = 1", "load(config, path)", "log(1)", "check(config, rules)")
        ),
        ["+pass", ">load(config, path)", "+log(1)"],
    ),
    Case(
        "_NEARBY_LINES",
        0,
        "python",
        "# Reads the file.\nx = 1\n",
        "# Deprecated.\n# Reads the whole file.\nx = 1\n",
        ["+# Deprecated.", "# Reads the file. -> # Reads the whole file."],
    ),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.threshold)
def test_an_edit_reads_worse_without_the_threshold(case, monkeypatch):
    def changes():
        return describe(checked_diff(case.language, case.before, case.after))

    assert changes() == case.expected
    remove(monkeypatch, case.threshold, case.without)
    assert changes() != case.expected


def files_with(distance, old, new):
    """A change in which one line goes, and another comes, at some distance from it."""
    stay = [f"step_{n}(rows)" for n in range(3)]
    gone = ["if ready:", f"    {old}", "    return", *stay]
    left = ["if ready:", "    return", *stay]
    if distance is Distance.NEAR:
        return [FileChange("a.py", python(("a", *gone)), python(("a", *left, new)))]
    sides = python(("a", *gone)), python(("a", *left)), python(("b", "y")), python(("b", "y", new))
    if distance is Distance.FAR:
        return [FileChange("a.py", sides[0] + sides[2], sides[1] + sides[3])]
    return [FileChange("a.py", *sides[:2]), FileChange("b.py", *sides[2:])]


LONG = "write_report(current_account, first_of_the_month, last_of_the_month, currency)"
#: A field of `Distance`, and two lines that fall short of it alone.
TOO_LITTLE = [
    (Distance.NEAR, "words", "reconnect_everything()", "reconnect_everything()"),
    (Distance.NEAR, "statement_bytes", "i += 1", "i += 1"),
    (Distance.NEAR, "fragment_bytes", "del rows[at]", "print(1, 2, 3, rows[at])"),
    (Distance.NEAR, "edited_bytes", "x = f(a, 1)", "x = f(a, 2)"),
    (
        Distance.NEAR,
        "likeness",
        "write_report(account, first, last)",
        "write_report(customer, since, until)",
    ),
    (Distance.FAR, "words", "connection.reconnect()", "connection.reconnect()"),
    (Distance.FAR, "statement_bytes", "x = f(a, 1)", "x = f(a, 1)"),
    (
        Distance.FAR,
        "fragment_bytes",
        "del table.rows[index]",
        "print(1, 2, 3, 4, table.rows[index])",
    ),
    (Distance.FAR, "edited_bytes", "send(mail, to, cc, 1)", "send(mail, to, cc, 2)"),
    (Distance.FAR, "likeness", LONG, LONG.replace("first", "start").replace("last", "end")),
    (
        Distance.OTHER_FILE,
        "words",
        f"{'very_' * 9}long({'very_' * 9}long)",
        f"{'very_' * 9}long({'very_' * 9}long)",
    ),
    (
        Distance.OTHER_FILE,
        "statement_bytes",
        "write_report(account, first, last)",
        "write_report(account, first, last)",
    ),
    (
        Distance.OTHER_FILE,
        "edited_bytes",
        "write_report(account, first, last, 1)",
        "write_report(account, first, last, 2)",
    ),
    (
        Distance.OTHER_FILE,
        "likeness",
        f"a_{'very_' * 9}{LONG}",
        f"a_{'very_' * 9}{LONG}".replace("first", "start").replace("last", "end"),
    ),
]


def has_move(files):
    review = hostlib.review_diff(files=files, jobs=0)
    return bool(
        review.cross_file_moves or any(file.structural_diff.summary.moves for file in review.files)
    )


@pytest.fixture
def no_boilerplate(monkeypatch):
    """Between files, that rule would refuse some of these moves too, and so hide the threshold."""
    monkeypatch.setattr("hostlib.review.analysis.moves._is_boilerplate", lambda *_: False)


@pytest.mark.usefixtures("no_boilerplate")
@pytest.mark.parametrize(("distance", "field", "old", "new"), TOO_LITTLE)
def test_too_little_is_no_move(distance, field, old, new, monkeypatch):
    files = files_with(distance, old, new)
    assert not has_move(files)
    monkeypatch.setattr(distance, "_value_", distance.value._replace(**{field: 0}))
    assert has_move(files)


@pytest.mark.usefixtures("no_boilerplate")
@pytest.mark.parametrize("distance", [Distance.FAR, Distance.OTHER_FILE])
def test_a_name_alone_makes_no_move(distance, monkeypatch):
    old, new = (
        "def run(job):\n    open(job.path, 1)\n",
        "def run(a, b):\n    yield from [x for x in b]\n",
    )
    holder = "class %s:\n    size = 1\n%s"
    sides = [
        holder % (name, textwrap.indent(method, "    "))
        for name, method in (("A", old), ("A", ""), ("B", ""), ("B", new))
    ]
    files = [FileChange("a.py", *sides[:2]), FileChange("b.py", *sides[2:])]
    if distance is Distance.FAR:
        files = [FileChange("a.py", sides[0] + sides[2], sides[1] + sides[3])]
    assert not has_move(files)
    monkeypatch.setattr(distance, "_value_", distance.value._replace(namesake_likeness=0))
    assert has_move(files)


def calls_made(language, before, after):
    """A measure of work that is the same on any machine."""
    calls = itertools.count()
    sys.setprofile(lambda *_: next(calls))
    try:
        hostlib.diff_text(before, after, language=language, max_seconds=0)
    finally:
        sys.setprofile(None)
    return next(calls)


def edited(language, text, old, new):
    return language, text, text.replace(old, new)


ROWS = numbered("put(table, key_N, 1)\n", range(60))
NESTED = (
    "".join(f"if (a{n}) {{ f({n}); g({n}); h({n});\n" for n in range(12)) + "x(1);" + "}\n" * 12
)
CHAIN = "a(1)" + "(1).b" + "(1)" * 120 + "\n"
COSTLY = [
    ("_ALL_PAIRS", NO_LIMIT, edited("python", ROWS, "1)", "2)")),
    ("_BEST_CANDIDATES", NO_LIMIT, edited("python", ROWS, "1)", "2)")),
    (
        "_MAX_ENTRIES_PER_WORD",
        NO_LIMIT,
        edited("python", ROWS * 1 + numbered("put(table, key_N, 1)\n", range(60, 200)), "1)", "2)"),
    ),
    ("_REACH", NO_LIMIT, ("python", "log(a, b)\n" * 100, "while a:\n" + " log(a, b)\n" * 100)),
    ("_MAX_LINK_NODES", NO_LIMIT, ("js", *(CHAIN.replace("1", n) for n in "12"))),
    ("_MANY_CHILDREN", NO_LIMIT, edited("python", ROWS * 4 + "x = 1\n" + ROWS, "x = 1", "x = 2")),
    ("_LONG_BYTES", NO_LIMIT, edited("js", NESTED, "x(1)", "x(2)")),
    ("_CHANGED_SHARE", 0, edited("js", NESTED, "x(1)", "x(2)")),
    ("_CONTEXT_BYTES", NO_LIMIT, edited("c", f"/* {FILLER * 40} one */", "one", "two")),
    ("_MAX_WEIGHED_TOKENS", NO_LIMIT, ("js", "[%s]" % ("1, " * 3000), "f(%s)" % ("1, 2, " * 1500))),
]


@pytest.mark.parametrize(("threshold", "without", "edit"), COSTLY, ids=[row[0] for row in COSTLY])
def test_an_edit_costs_more_without_the_threshold(threshold, without, edit, monkeypatch):
    calls_made(*edit)  # Loads the grammar.
    usual = calls_made(*edit)
    remove(monkeypatch, threshold, without)
    assert calls_made(*edit) > 1.1 * usual


def short_text_is_not_searched_for():
    with mock.patch.object(MatchBudget, "may_search", return_value=False) as may_search:
        checked_diff(*edited("python", "get(a, 1)\nput(b, 1)\n", "1", "2"))
    return not may_search.called


def the_order_of_very_many_words_is_not_compared():
    words = [b"w%d" % n for n in range(4000)]
    old, new = (
        SimpleNamespace(key=b"".join(side), words=side, punctuation=b"")
        for side in (words, words[::-1])
    )
    return likeness(old, new) > 0.9


def many_overloads_are_not_compared_by_signature():
    others = "class A {\n" + numbered("void f(TN a) { g(%d); }\n", range(30))
    before = others % ((1,) * 30) + "void f(int a) { open(a, 1); read(a); }\n}"
    after = others % ((2,) * 30) + "void f(int a) { f(a, 1); }\n"
    after += "void f(int a, int b) { open(a, b); read(a); }\n}"
    return not checked_diff("java", before, after).summary.moves


def a_mostly_new_file_is_parsed_afresh():
    profile, old, new = resolve("python"), b"a = 1\n", b"a = 1\nb = 2\nc = 3\n"
    return reparsing.reparse(parse(old, profile, Deadline(0)), new, profile, Deadline(0)) is None


def an_element_keeps_its_tag_while_its_attributes_are_rewritten():
    page = '<main>\n  <button %s>\n    <i/>\n  </button>\n  <div %s>\n    <slot name="title" />\n  </div>\n</main>\n'
    gone = ':truncate="!hidden ? a : false" flex w-full class="native-mac:justify-start native-mac:text-center"'
    before, after = page % ('a="b"', gone), page % ("c", "flex w-full")
    return not any("</div>" in each for each in describe(checked_diff("vue", before, after)))


def many_changed_lines_are_no_half_typed_line():
    before = numbered("x_N = 1\n", range(8))
    after = "call(\n" + before.replace("= 1", "= 2")
    diff = checked_diff("python", before, after, on_parse_error="tolerate")
    return "integer" in {change.node_kind for change in diff.changes}


RULES = [
    ("_MIN_SEARCHED_BYTES", 0, short_text_is_not_searched_for),
    ("_MAX_ORDERED_TOKENS", NO_LIMIT, the_order_of_very_many_words_is_not_compared),
    ("_MAX_OVERLOADS", NO_LIMIT, many_overloads_are_not_compared_by_signature),
    ("_MAX_CHANGED_SHARE", 1, a_mostly_new_file_is_parsed_afresh),
    ("_ELEMENT_LIKENESS", 1, an_element_keeps_its_tag_while_its_attributes_are_rewritten),
    ("_MAX_UNFINISHED_LINES", NO_LIMIT, many_changed_lines_are_no_half_typed_line),
]


@pytest.mark.parametrize(("threshold", "without", "holds"), RULES, ids=[row[0] for row in RULES])
def test_a_rule_breaks_without_the_threshold(threshold, without, holds, monkeypatch):
    assert holds()
    remove(monkeypatch, threshold, without)
    assert not holds()


def test_every_threshold_has_a_row_that_is_run_with_and_without_it():
    numbers = {
        name
        for module in MODULES
        for name in inspect.get_annotations(module)
        if isinstance(getattr(module, name), int | float)
    }
    thresholds = numbers - {"BEFORE", "AFTER"}
    assert thresholds == {row[0] for row in (*CASES, *COSTLY, *RULES)}
