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
from hostlib.diff.matching.recognition import Distance
from tests.support import ROOT, run_hostlib

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "benches/oracle/README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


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


def links(text):
    return re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text)


def section(page, path, anchor):
    """The text that a link leads to: a page, or a heading's text with that of its subheadings."""
    text = (page.parent / path if path else page).read_text("utf-8")
    if not anchor:
        return text
    for found in re.finditer(r"(?m)^(#+) (.*)", text):
        if anchor == re.sub(r"[^\w -]", "", found[2]).lower().replace(" ", "-"):
            return re.split(rf"(?m)^#{{2,{len(found[1])}}} ", text[found.end() :])[0]
    pytest.fail(f"{path or page.name} has no heading '{anchor}'")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in links(page.read_text("utf-8")):
        assert section(page, path, anchor) if anchor else (page.parent / path).exists(), path


def test_the_readme_has_the_diff_that_git_gives():
    files = "examples/reformat/old.py", "examples/reformat/new.py"
    done = subprocess.run(
        ["git", "diff", "--no-index", *files], cwd=ROOT, capture_output=True, text=True, check=False
    )
    [shown] = blocks(ROOT / "README.md", "diff")
    assert done.stdout.endswith(f"@@\n{shown}")


def test_the_table_of_moves_has_the_matchers_numbers():
    rows = section(ROOT / "docs/architecture.md", "", "what-makes-a-move").split("\n|")[3:]
    shown = [[float(number) for number in re.findall(r"\| ([\d.]+) ", row)] for row in rows]
    assert shown == [
        [
            d.value.words,
            d.value.statement_bytes,
            d.value.fragment_bytes,
            d.value.edited_bytes,
            d.value.likeness,
        ]
        for d in Distance
    ]


def test_the_worked_profile_is_the_one_that_is_run():
    example = (ROOT / "examples/profile/grammars/gleam.toml").read_text("utf-8")
    assert example in blocks(ROOT / "docs/languages.md", "toml")


def members(public):
    """A function's parameters, or a class's own fields and methods."""
    if not inspect.isclass(public):
        return set(inspect.signature(public).parameters)
    names = {*vars(public), *getattr(public, "__dataclass_fields__", ())}
    names |= set(getattr(public, "model_fields", ()))
    return {name for name in names if not name.startswith(("_", "model_"))}


#: The manual says that these are no part of the API.
INTERNAL = {
    "AlignedView": {"rows"},
    "EvolveState": {"value_key"},
    "FileReview": {"alignment", "entry", "side"},
    "Group": {"companions", "phrase"},
    "Rename": {"old_addresses"},
    "Review": {"choice", "is_from_patch", "kinds_of", "left_out_rows"},
    "WrittenMemory": {"text_hash", "value_hash"},
}


def words_in_code(text):
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))


@pytest.mark.parametrize(
    ("module", "page"),
    [(hostlib, "api.md"), (hostlib.memory, "memory.md"), (hostlib.pack, "packs.md")],
    ids=lambda each: getattr(each, "__name__", each),
)
def test_each_public_name_is_described_where_its_table_says(module, page):
    page, missing, listed = ROOT / "docs" / page, [], set()
    for row in re.findall(r"(?m)^\| `.*", section(page, "", "public-names")):
        described = words_in_code("".join(section(page, *link) for link in links(row)))
        for name in words_in_code(row):
            listed.add(name)
            # The page says once that every result has `to_dict`.
            own = members(getattr(module, name)) - INTERNAL.get(name, set()) - {"to_dict"}
            missing += [f"{name}.{m}" for m in own if described.isdisjoint((m, to_camel(m)))]
    assert listed == set(module.__all__)
    assert not sorted(missing)


@pytest.mark.parametrize("page", ["memory.md", "packs.md"])
def test_the_sessions_with_memories_go_as_shown(page, tmp_path):
    def anonymous(text):
        """Times are dropped. Ids are numbered, so that each must recur where it does on the page."""
        text, numbers = re.sub(r"\d{4}-\d\d-\d\dT[\d:+Z]+", "TIME", text), {}
        ids = r"[-0-9a-f]{36}|(?:mem|pack)_\w{26}"
        return re.sub(ids, lambda found: f"#{numbers.setdefault(found[0], len(numbers))}", text)

    told = "".join(blocks(ROOT / "docs" / page, "shell-session"))
    commands = re.findall(r"(?m)^\$ (.*)", told)
    python = shlex.quote(sys.executable)
    script = [
        f'set -eo pipefail; python() {{ {python} "$@"; }}; hostlib() {{ python -m hostlib "$@"; }}'
    ]
    script += [f"echo {shlex.quote('$ ' + command)}; {command}" for command in commands]
    folder = shutil.copytree(ROOT / "examples/memory", tmp_path / "memory")
    seen = subprocess.check_output(["bash", "-c", "\n".join(script)], cwd=folder, encoding="utf-8")
    assert len(commands) >= 3
    assert anonymous(seen) == anonymous(told)
