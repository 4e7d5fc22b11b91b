"""No input hangs or kills the caller."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import hostlib
from hostlib.syntax import guards
from tests.samples import SAMPLES
from tests.support import ROOT, checked_diff, describe

# Each is an expression, so that a crash takes down a child process and not the test run.
TRAPS = [
    ("cobol", "'x'", "unsupported_language"),
    ("typst", "'[' * 10_000", "unsupported_language"),
    ("kotlin", r"'val a=1\n@a'", ""),
    ("kotlin", """'val a=' + '"${' * 1025""", ""),
    ("perl", "'a #'", ""),
    ("perl", """'"@{[' * 100 + '1' + ']}"' * 100""", "depth_limit_exceeded"),
    ("perl", """'"@{["}}".' * 1200""", ""),
    ("agda", "'do ' * 1200", "parser_crashed"),
    ("markdown", "'>' * 255", ""),
    ("markdown", r"''.join('  ' * n + '- a\n' for n in range(300))", ""),
    ("yaml", "'- ' * 254", "depth_limit_exceeded"),
    ("yaml", "'? ' * 254", "depth_limit_exceeded"),
    ("yaml", r"''.join(' ' * n + 'a:\n' for n in range(260))", "depth_limit_exceeded"),
    ("yaml", r"''.join('  ' * n + '- a:\r' for n in range(130))", "depth_limit_exceeded"),
    ("yaml", r"''.join(' ' * n + 'a:\n' for n in range(90))", ""),
    (
        "python",
        r"""''.join(' ' * n + 'if a:\n' for n in range(512)) + ' ' * 512 + 'f"{a}"'""",
        "depth_limit_exceeded",
    ),
    (
        "python",
        r"""''.join(' \\\n' * n + 'if a:\n' for n in range(512)) + ' \\\n' * 512 + 'f"{a}"'""",
        "depth_limit_exceeded",
    ),
    ("python", r"'a = [\n' + ' ' * 500 + 'b]'", ""),
    ("ruby", r"'<<' + 'A' * 1019 + '\n'", "depth_limit_exceeded"),
    ("ruby", r"""'<<~"' + 'a ' * 510 + '"\n'""", "depth_limit_exceeded"),
    ("json", "'[' * 100_000 + ']' * 100_000", ""),
    ("lua", """'{"a":[1,2]},' * 84_000""", "time_limit_exceeded"),
    ("bash", "'<div>' * 40_000", "time_limit_exceeded"),
]


@pytest.mark.parametrize(("language", "expression", "reason"), TRAPS)
def test_a_known_trap_gets_an_answer(language, expression, reason):
    seconds = 0.3 if reason == "time_limit_exceeded" else 0
    script = (
        f"import hostlib; diff = hostlib.diff_text('', {expression}, language='{language}', "
        f"on_parse_error='tolerate', max_seconds={seconds}); print(diff.changed, diff.fallback_reason or '')"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=ROOT, text=True, timeout=100
    )
    assert output.partition(":")[0].strip() == f"True {reason}".strip()


def test_a_cancelled_parse_leaves_nothing_behind():
    assert hostlib.diff_text("", "a = {\n" * 5000, language="lua", max_seconds=1e-9).mode == "line"
    assert describe(checked_diff("lua", "a = 1", "a = 2")) == ["1 -> 2"]


@pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")
def test_a_parse_that_takes_too_much_memory_is_stopped():
    script = (
        "import hostlib; from hostlib.syntax import guards; guards.MAX_PARSE_BYTES = 20 << 20; "
        "print(hostlib.diff_text('', '[' + '1,' * 400_000 + ']', language='yaml').fallback_reason)"
    )
    assert guards.WATCHED_INPUT_BYTES < 800_000
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).startswith(
        b"memory_limit_exceeded"
    )


@pytest.mark.parametrize(
    ("language", "reason"), [("crash", "parser_crashed"), ("hang", "time_limit_exceeded")]
)
def test_isolation_survives_any_grammar(unsafe_grammars, language, reason):
    diff = hostlib.diff_text("a\n", "b\n", language=language, isolate=True, max_seconds=0.5)
    assert (diff.fallback_reason.partition(":")[0], diff.language) == (reason, language)
    assert diff.line_diff.diff.endswith("-a\n+b\n")
    assert describe(hostlib.diff_text("1", "2", language="json", isolate=True)) == ["1 -> 2"]


def test_a_grammar_that_nobody_has_probed_never_runs_in_the_caller(unsafe_grammars):
    assert hostlib.diff_text("a", "b", language="crash").fallback_code == "parser_crashed"
    [file] = hostlib.review_diff(files=[hostlib.FileChange("a.crash", "a", "b")], jobs=0).files
    assert file.structural_diff.fallback_code == "parser_crashed"


@pytest.mark.parametrize(
    ("language", "text"), [("gleam", "const a = 1\n"), ("perl", "f([]);" * 70 + "g(1);\n")]
)
def test_what_needs_a_worker_is_diffed_and_reverted_as_all_else(language, text):
    diff = checked_diff(language, text, after := text.replace("1", "2"))
    assert describe(diff) == ["1 -> 2"]
    assert hostlib.revert_changes(text, after, diff, diff.changes) == text


def test_the_second_opinion_on_markdown_keeps_to_the_deadline(monkeypatch):
    checks = []
    monkeypatch.setattr("hostlib.syntax.parsing.Deadline.check", lambda *_: checks.append(1))
    assert hostlib.diff_text("[" * 500, "[" * 500 + "\n", language="md").formatting_only
    assert len(checks) > 1000


def test_threads_get_the_results_that_they_would_alone():
    def work(job):
        language, isolate = job
        text = SAMPLES[language][0] * 3
        return hostlib.diff_text(
            text,
            text.replace("41", "42, 7"),
            language=language,
            on_parse_error="tolerate",
            isolate=isolate,
        )

    jobs = [(language, isolate) for language in SAMPLES for isolate in (False, False, False, True)]
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(work, jobs)) == [work((language, False)) for language, _ in jobs]


def test_thousands_of_identical_siblings_stay_aligned():
    items = "- item\n" * 7000
    assert describe(checked_diff("markdown", items, f"- first\n{items}- last\n")) == [
        "+- first",
        "+- last",
    ]


def test_a_lock_file_too_long_for_the_grammar_gets_a_small_diff():
    before = "".join(f"pkg-{n}:\n  version: 1.{n}.0\n" for n in range(17_000))
    after = before.replace(" 1.5.0", " 2.5.0").replace(" 1.16900.0", " 2.16900.0")
    diff = hostlib.diff_text(before, after, language="yaml")
    assert [change.after.start_row for change in diff.changes] == [11, 33_801]
    dedented = before.replace("  version: 1.9.0", "version: 1.9.0")
    assert hostlib.diff_text(before, dedented, language="yaml", on_parse_error="tolerate").changed
