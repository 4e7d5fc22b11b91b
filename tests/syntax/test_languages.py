import json
import re
import shutil
import subprocess
import tomllib
from importlib.util import find_spec

import pytest

import hostlib
from hostlib.syntax.grammar import load_grammar
from hostlib.syntax.kinds import unknown_kinds
from hostlib.syntax.languages import all_languages, resolve
from tests.samples import SAMPLES
from tests.support import ROOT, checked_diff, describe, run_hostlib

each_language = pytest.mark.parametrize("language", SAMPLES)


PROFILED = [found.name for found in all_languages() if found.has_profile]


def test_harns_languages_have_profiles():
    assert set(PROFILED) >= set(SAMPLES)
    assert len(SAMPLES) == 29


@each_language
def test_an_edit_is_one_replace(language):
    text, extension = SAMPLES[language]
    diff = hostlib.diff_text(text, text.replace("41", "42"), path_b=f"a.{extension}")
    assert diff.language == language
    assert describe(diff) == ["41 -> 42"]


@each_language
def test_indentation_blank_lines_and_line_ends_are_layout(language):
    text = SAMPLES[language][0]
    spread = re.sub(r"(?m)^ +", lambda margin: margin[0] * 2, text) + "\n\n"
    assert checked_diff(language, text, spread).formatting_only
    with_crlf = checked_diff(language, text, spread.replace("\n", "\r\n"))
    assert with_crlf.formatting_only == (language != "bash")


@each_language
def test_spacing_in_a_string_and_the_words_of_a_comment_count(language):
    text = SAMPLES[language][0]
    assert len(checked_diff(language, text, text.replace("one two", "one  two")).changes) == 1
    assert len(checked_diff(language, text, text.replace("note", "nota")).changes) == 1


@pytest.mark.parametrize("language", [name for name in PROFILED if name != "harn"])
def test_a_profile_names_only_kinds_that_its_grammar_has(language):
    table = tomllib.loads((ROOT / "grammars" / f"{language}.toml").read_text())
    unknown = unknown_kinds(table, load_grammar(resolve(language)))
    if language == "javascript":  # Its profile also serves TypeScript.
        unknown &= unknown_kinds(table, load_grammar(resolve("tsx")))
    if language == "csharp":  # The oldest grammar that we allow calls it a comment.
        unknown -= {"documentation_comment"}
    assert not unknown


def test_every_other_grammar_of_the_pack_answers():
    generic = [found for found in all_languages() if not found.has_profile and found.name != "harn"]
    assert len(generic) > 90
    for found in generic:
        diff = checked_diff(found.name, "a 1\n", "a 2\n", on_parse_error="tolerate")
        assert diff.changed, found.name
        for name in (*found.filenames, *(f"a{extension}" for extension in found.extensions)):
            assert hostlib.diff_text("", "", path_a=name).language == found.name


@pytest.mark.parametrize(
    ("options", "language"),
    [
        ({"language": "  PY "}, "python"),
        ({"language": "c++"}, "cpp"),
        ({"language": "golang", "path_a": "a.py"}, "go"),
        ({"language": " ", "path_a": "a.py"}, "python"),
        ({"path_a": "A.PY"}, "python"),
        ({"path_a": "a.tmp", "path_b": "dir.rs/a.h"}, "c"),
        ({"path_b": "src/Gemfile"}, "ruby"),
        ({"path_b": "Cargo.lock"}, "toml"),
    ],
)
def test_the_language_is_resolved(options, language):
    assert hostlib.diff_text("", "", **options).language == language


@pytest.mark.parametrize(
    ("line", "language"),
    [("#!/bin/sh", "bash"), ("#!/usr/bin/env -S python3.12 -u", "python"), ("#!/bin/cat", None)],
)
def test_a_shebang_names_the_language(line, language):
    assert hostlib.diff_text(line, line + "\n").language == language


@pytest.mark.parametrize(
    "options", [{"language": "cobol"}, {"language": "../x"}, {"path_a": "a.nothing"}]
)
def test_no_grammar_means_a_line_diff(options):
    diff = hostlib.diff_text("x", "y", **options)
    assert (diff.fallback_reason.partition(":")[0], diff.language) == ("unsupported_language", None)


def diff_with_own_grammar(folder, monkeypatch, parser, **options):
    (folder / "harn.toml").write_text(f'extensions = [".harn"]\nparser = {parser}\n')
    monkeypatch.setenv("HOSTLIB_GRAMMARS", str(folder))
    diff = hostlib.diff_text("[1]", "[2]", path_a="a.harn", **options)
    return diff.language, describe(diff)


@pytest.mark.parametrize("isolate", [False, True])
def test_a_user_adds_a_grammar_from_a_module(tmp_path, monkeypatch, isolate):
    parser = '{ module = "tree_sitter_yaml" }'
    assert diff_with_own_grammar(tmp_path, monkeypatch, parser, isolate=isolate) == (
        "harn",
        ["1 -> 2"],
    )


# The packages export no C symbol for a grammar, so this asks the worker's Python for one.
BORROWED_GRAMMAR = """
int PyGILState_Ensure(void);
void PyGILState_Release(int);
void *PyImport_ImportModule(const char *);
void *PyObject_CallMethod(void *, const char *, const char *, ...);
void *PyCapsule_GetPointer(void *, const char *);

void *tree_sitter_harn(void) {
    int state = PyGILState_Ensure();
    void *capsule = PyObject_CallMethod(PyImport_ImportModule("tree_sitter_yaml"), "language", 0);
    void *grammar = PyCapsule_GetPointer(capsule, "tree_sitter.Language");
    PyGILState_Release(state);
    return grammar;
}
"""


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_a_user_adds_a_grammar_from_a_library(tmp_path, monkeypatch):
    (tmp_path / "harn.c").write_text(BORROWED_GRAMMAR)
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "harn.so", "harn.c"], cwd=tmp_path, check=True)
    assert diff_with_own_grammar(tmp_path, monkeypatch, '{ library = "harn.so" }') == (
        "harn",
        ["1 -> 2"],
    )


def test_a_grammar_that_fails_to_load_gives_the_reason(tmp_path, monkeypatch):
    (tmp_path / "own.toml").write_text('parser = { library = "absent.so" }')
    monkeypatch.setenv("HOSTLIB_GRAMMARS", str(tmp_path))
    diff = hostlib.diff_text("a", "b", language="own")
    assert diff.mode == "line"
    assert "absent.so" in diff.fallback_reason


@pytest.mark.parametrize(
    ("profile", "cause"),
    [
        ("a = ", "line 1|end of document"),
        ("colour = 1", "colour"),
        ('extends = "own"', "extend"),
        ("[text]\nodd = []", "odd"),
        ("incremental = 1", "incremental"),
        ("[conventions]\nodd = ''", r"\[conventions\] has an unknown key, 'odd'"),
        ("[conventions]\nchain_link = '('", "bad pattern"),
        ("[conventions]\nbody_suffixes = 'body'", "a list as its 'body_suffixes'"),
        ("[safe.here]\nhas_bom = 'false'", "a boolean as its 'has_bom'"),
        ("[interface]\nlenient = 'no'", "a boolean as its 'lenient'"),
        ("[modules]\nimports = 'use'", "a list as its 'imports'"),
        ("[masks.comma]\npattern = '(,)'\nalways = 'no'", "a boolean as its 'always'"),
        ("[guards]\nmax_indent_level = 9", "unknown key, 'max_indent_level'"),
        ("[guards.refuse]\nodd = '('", "bad pattern"),
        ("parser = { libary = 'own.so' }", "unknown key, 'libary'"),
    ],
)
def test_a_bad_profile_is_named(tmp_path, monkeypatch, profile, cause):
    (tmp_path / "own.toml").write_text(profile)
    monkeypatch.setenv("HOSTLIB_GRAMMARS", str(tmp_path))
    with pytest.raises(hostlib.HostlibError, match=rf"own\.toml.*({cause})"):
        hostlib.diff_text("a", "b", language="own")


def test_a_profile_extends_the_built_in_one_of_its_name(tmp_path, monkeypatch):
    (tmp_path / "toml.toml").write_text('extends = "toml"\n[unsafe]\n"in ours" = { before = "b" }')
    monkeypatch.setenv("HOSTLIB_GRAMMARS", str(tmp_path))
    assert checked_diff("toml", "a=1", "a = 1").formatting_only
    assert "in ours" in checked_diff("toml", "b=1", " b=1").reason


def test_a_profile_overrides_a_convention(tmp_path, monkeypatch):
    profile = 'extends = "json"\nparser = { pack = "json" }\n[conventions]\n'
    (tmp_path / "own.toml").write_text(profile + """record_name = '"sku": (\\d+)'""")
    monkeypatch.setenv("HOSTLIB_GRAMMARS", str(tmp_path))
    sides = (
        '[{"sku": 1, "a": 5, "b": 5}, {"sku": 2, "a": 7, "b": 7}]',
        '[{"sku": 2, "a": 5, "b": 5}]',
    )
    assert "1 -> 2" in describe(checked_diff("json", *sides))
    assert describe(checked_diff("own", *sides))[1:] == ["7 -> 5"] * 2


def test_the_command_lists_them():
    assert re.search(r"(?m)^python +profile +\.py", run_hostlib("languages").stdout)
    listed = {
        row["name"]: row["available"]
        for row in json.loads(run_hostlib("languages", "--json").stdout)
    }
    missing = [name for name, available in listed.items() if not available]
    assert missing == ([] if find_spec("tree_sitter_harn") else ["harn"])


def test_the_command_checks_a_users_profiles_against_their_grammars(tmp_path):
    misspelt = (
        '[tokens]\nverbatim = ["strng", "string"]\n[unsafe.here]\nunless = { within = "blok" }'
    )
    (tmp_path / "gleam.toml").write_text(misspelt)
    (tmp_path / "own.toml").write_text('parser = { library = "absent.so" }')
    (tmp_path / "javascript.toml").write_text('extends = "javascript"')
    done = run_hostlib("languages", env={"HOSTLIB_GRAMMARS": str(tmp_path)})
    gleam, own = done.stderr.splitlines()
    assert gleam == "hostlib: the gleam profile names kinds that its grammar lacks: blok, strng"
    assert "absent.so" in own


@pytest.mark.parametrize(
    ("language", "is_named"), [("pyhton", True), ("PY", False), ("text", False)]
)
def test_the_command_names_a_language_that_it_does_not_know(tmp_path, language, is_named):
    (tmp_path / "a").write_text("x = 1\n")
    (tmp_path / "b").write_text("x = 2\n")
    done = run_hostlib("diff", "a", "b", "--language", language, cwd=tmp_path)
    assert "x = {+2+}" in done.stdout
    assert (f"no language is named '{language}'" in done.stderr) == is_named


def test_a_profiles_extension_may_be_in_capitals(tmp_path, monkeypatch):
    (tmp_path / "Own.TOML").write_text('extends = "json"\nparser = { pack = "json" }')
    monkeypatch.setenv("HOSTLIB_GRAMMARS", str(tmp_path))
    assert hostlib.diff_text("[1,2]", "[1, 2]", language="own").formatting_only
