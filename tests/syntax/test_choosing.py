"""Which language a file gets: by its name, by its text, and by a user's mappings."""

import json
import re
from collections import Counter

import pytest

import hostlib
from hostlib.diff import inputs
from hostlib.syntax.catalogue import catalogue
from hostlib.syntax.choosing import detect
from hostlib.syntax.languages import profile_called
from tests.support import run_hostlib

C = "#include <stddef.h>\n/* A class of errors: see a::b. */\nint f(int *x);\n"
CPP = "class A {\n public:\n  bool done() const;\n  A(const A& other);\n};\n"
OBJC = "@interface A : NSObject\n- (void)run;\n@end\n"


def language_of(path, before, after, **options):
    return hostlib.diff_text(before, after, path_a=path, path_b=path, **options).language


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("pkg/BUILD", "starlark"),
        ("script/build", None),
        ("C:\\src\\BREWFILE", "ruby"),
        ("tsconfig.base.json", "jsonc"),
        ("app/.vscode/settings.json", "jsonc"),
        ("app/settings.json", "json"),
        ("requirements-dev.txt", "requirements"),
        ("notes.txt", None),
        ("app.min.js.map", "json"),
        ("Dockerfile.dev", "dockerfile"),
        ("dockerfile.go", "go"),
        ("Dockerfile.j2", None),
        ("config.h.in", None),
        ("x.json.example", "json"),
        ("Gemfile.orig", "ruby"),
        ("x" + ".bak" * 2000, None),
        (".bak", None),
        ("=py", None),
        ("", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_name_decides(path, language):
    assert detect(path, b"") == language


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("run", "#!/usr/bin/env pwsh\n", "powershell"),
        ("run.in", "#!/bin/sh\n", "bash"),
        ("Makefile.gen", "#!/bin/sh\n", "bash"),
        ("run", "#!/bin/false\n# -*- coding: utf-8; mode: Python; tab-width: 4 -*-\n", "python"),
        ("run", "/* -*-C++-*- */\n", "cpp"),
        ("run", "# -*- coding: utf-8 -*-\n", None),
        ("run", "x\n" * 20 + "# vim: set sw=2 ft=ruby :\n", "ruby"),
        ("run", "x\n" * 20 + "# vim: ft=ruby\n" + "x\n" * 20, None),
        ("run.py", "# vim: ft=ruby\n", "python"),
        ("a.yml.j2", "# vim: ft=yaml\n", None),
        ("a.odd", '<?xml version="1.0"?>', "xml"),
        ("a.txt", '<?xml version="1.0"?>', None),
        ("a.ts", '<?xml version="1.0"?>', "xml"),
        ("a.m", "% Doubles.\nfunction y = f(x)\n", "matlab"),
        ("a.m", '#import "a.h"\nint x = 7\n  % 2;\n', "objc"),
        ("a.m.orig", "function y = f(x)\n", "matlab"),
        ("a.pl", "parent(X) :- child(X).\n", None),
        ("a.v", "Require Import List.\n", None),
        ("a.cls", "\\ProvidesClass{a}\n", "latex"),
        ("a.d", "out/a.o: a.c\n", "make"),
        ("a.conf", "# Note\n[main]\nport = 1\n", "ini"),
        ("a.conf", "server {\n}\n", None),
        ("Web.config", "<configuration/>", "xml"),
        (".prettierrc", '{"semi": false}', "jsonc"),
        (".prettierrc", "semi: false", "yaml"),
    ],
)
def test_the_text_decides(path, text, language):
    assert detect(path, text.encode()) == language


@pytest.mark.parametrize(
    ("before", "after", "language"),
    [
        (C, C + CPP, "cpp"),
        (CPP, "", "cpp"),
        ("", OBJC, "objc"),
        (C, "#include <vector>\n", "c"),
        (CPP, CPP + "}}(", "cpp"),
        (C, C + "}}(", "c"),
    ],
)
def test_a_header_is_c_unless_it_fails_as_c_and_reads_as_another(before, after, language):
    assert language_of("a.h", before, after) == language


def test_a_c_header_gets_no_trial(monkeypatch):
    monkeypatch.delattr(inputs, "parse")
    assert language_of("a.h", C, C + "int g(void);\n") == "c"


def test_two_versions_of_a_file_have_one_language():
    assert language_of("run", "#!/bin/sh\n", "#!/usr/bin/python\n") == "python"
    assert language_of("a.m", "function y = f(x)\n", "") == "matlab"
    assert hostlib.diff_text("1", "2", path_a="a.json", path_b="tsconfig.json").language == "json"
    two_files = hostlib.diff_text("#!/bin/sh\n", "#!/usr/bin/python\n", path_a="a", path_b="b")
    assert two_files.fallback_reason.startswith("language_mismatch: bash and python")


def test_the_words_of_a_fence():
    names = {"sh": "bash", "R": "r", "py3": "python", "tf": "terraform", "postcss": "css"}
    assert {word: profile_called(word).name for word in names} == names
    assert not any(map(profile_called, ["console", "text", "txt", "bak", ""]))


def test_the_tables_agree():
    index = catalogue().index
    entries = Counter(entry.lower() for each in index.entries.values() for entry in each)
    assert [entry for entry, count in entries.items() if count > 1] == []
    for language, pattern in (clue for clues in index.clues.values() for clue in clues):
        assert language.removesuffix("?") in {*index.entries, "text"}
        assert not re.search(pattern.encode(), b"\n")


def test_a_users_profile_comes_before_the_built_in_names(tmp_path, monkeypatch):
    names = 'aliases = ["Mine"]\nextensions = [".m"]\nfilenames = ["Own*"]\ninterpreters = ["ruby"]'
    (tmp_path / "own.toml").write_text(names)
    monkeypatch.setenv("HOSTLIB_GRAMMARS", str(tmp_path))
    files = ("a.m", b"% a\n"), ("Ownfile", b""), ("run", b"#!/bin/ruby")
    assert {detect(*file) for file in files} == {profile_called("mine").name} == {"own"}


@pytest.mark.parametrize("isolate", [False, True])
def test_a_mapping_reaches_a_worker_that_is_already_running(monkeypatch, isolate):
    assert language_of("a.tpl", "1", "2", isolate=isolate) is None
    monkeypatch.setenv("HOSTLIB_MAP", "*.TPL = py, data/*=json, old*=text,")
    paths = "a.tpl", "x/data/y/a.py", "mydata/a.py", "old.py", "old/a.py"
    found = [language_of(path, "1", "2", isolate=isolate) for path in paths]
    assert found == ["python", "json", "python", None, "python"]


def test_the_flag_comes_before_the_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("HOSTLIB_MAP", "*.tpl=python")
    (path := tmp_path / "a.tpl").write_text("1")
    flags = "--map", "*.x=c", "--map", "*.tpl=json", "--format", "json"
    assert json.loads(run_hostlib("diff", path, path, *flags).stdout)["language"] == "json"


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [("*.x", "PATTERN=LANGUAGE"), ("=c", "PATTERN=LANGUAGE"), ("*.x=klingon", "named 'klingon'")],
)
def test_a_bad_mapping_is_named(monkeypatch, mapping, cause):
    monkeypatch.setenv("HOSTLIB_MAP", mapping)
    with pytest.raises(hostlib.HostlibError, match=f"HOSTLIB_MAP.*{cause}"):
        hostlib.diff_text("a", "b")
