"""The examples in the docs run, and their links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, run_hostlib

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text("utf-8"))


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pages_with("python")
def test_python_examples_hold(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    code = "\n".join(blocks(page, "python"))
    assert "assert " in code
    exec(compile(code, page.name, "exec"), {})


@pages_with("console")
def test_commands_print_what_is_shown(page):
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"(?m)^\$ hostlib (.*)\n((?:[^$].*\n)*)", block):
            done = run_hostlib(*shlex.split(command), cwd=ROOT)
            assert done.returncode == 0, done.stderr
            assert done.stdout and done.stdout.startswith(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_tour_of_memories_goes_as_it_is_told(tmp_path):
    def anonymous(text):
        """Times are dropped. Ids are numbered, so that each must recur where it does on the page."""
        text, numbers = re.sub(r"\d{4}-\d\d-\d\dT[\d:+Z]+", "TIME", text), {}
        ids = r"[-0-9a-f]{36}|(?:mem|pack)_\w{26}"
        return re.sub(ids, lambda found: f"#{numbers.setdefault(found[0], len(numbers))}", text)

    told = "".join(blocks(ROOT / "docs/memory-tour.md", "shell-session"))
    commands = re.findall(r"(?m)^\$ (.*)", told)
    python = shlex.quote(sys.executable)
    script = [
        f'set -eo pipefail; python() {{ {python} "$@"; }}; hostlib() {{ python -m hostlib "$@"; }}'
    ]
    script += [f"echo {shlex.quote('$ ' + command)}; {command}" for command in commands]
    folder = shutil.copytree(ROOT / "examples/memory", tmp_path / "memory")
    seen = subprocess.check_output(["bash", "-c", "\n".join(script)], cwd=folder, encoding="utf-8")
    assert len(commands) > 5
    assert anonymous(seen) == anonymous(told)
