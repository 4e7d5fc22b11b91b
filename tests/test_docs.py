"""The examples in the docs run, and their links lead somewhere."""

import inspect
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from pydantic.alias_generators import to_camel

import hostlib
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
        runs = re.findall(r"(?m)^\$ (?:(\w+)=(\S+) )?hostlib (.*)\n((?:[^$].*\n)*)", block)
        assert len(runs) == len(re.findall(r"(?m)^\$ ", block))
        for variable, value, command, shown in runs:
            env = {variable: value} if variable else {}
            done = run_hostlib(*shlex.split(command), env=env, cwd=ROOT)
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


def test_the_worked_profile_is_the_one_that_is_run():
    example = (ROOT / "examples/profile/grammars/gleam.toml").read_text("utf-8")
    assert example in blocks(ROOT / "docs/profiles.md", "toml")


def members(public):
    """A function's parameters, or a class's own fields and methods."""
    if not inspect.isclass(public):
        return set(inspect.signature(public).parameters)
    names = {*vars(public), *getattr(public, "__dataclass_fields__", ())}
    names |= set(getattr(public, "model_fields", ()))
    return {name for name in names if not name.startswith(("_", "model_"))}


@pytest.mark.parametrize(
    "module", [hostlib, hostlib.memory, hostlib.pack], ids=lambda module: module.__name__
)
def test_every_public_name_is_in_the_manual(module):
    def words_in_code(*pages):
        spans = (re.findall(r"`([^`\n]+)`", page.read_text("utf-8")) for page in pages)
        return {word for each in spans for word in re.findall(r"\w+", " ".join(each))}

    assert not set(module.__all__) - words_in_code(ROOT / "docs/reference.md")
    told = words_in_code(*PAGES)
    assert not [
        f"{name}.{member}"
        for name in module.__all__
        for member in members(getattr(module, name))
        if told.isdisjoint((member, to_camel(member)))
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
