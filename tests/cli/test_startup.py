"""Most of a short command's time goes to imports, so each new one must be worth its wait."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT

OUTSIDE_STANDARD_LIBRARY = {"hostlib", "rapidfuzz", "tree_sitter", "webencodings"}
# Each takes several milliseconds.
SLOW = {"asyncio", "concurrent", "dataclasses", "hashlib", "inspect", "logging"}
COLOURED = ("--color", "always", "--width", "160")


def imported(*args, cwd):
    done = subprocess.run(
        [sys.executable, "-P", "-X", "importtime", *args],
        input="",
        capture_output=True,
        text=True,
        check=True,
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize(
    ("command", "most"),
    [
        (("--version",), 10),
        (("pager",), 25),
        (("diff", "a.py", "b.py", "--format", "json"), 115),
        (("diff", "a.py", "b.py", *COLOURED), 200),
        (("show", *COLOURED), 225),
    ],
)
def test_a_command_imports_only_what_it_needs(repo, command, most):
    repo.commit({"a.py": "x = 0\n", "b.py": "x = 'é'\n"})
    repo.commit({"a.py": "x = 1\n"})
    # The libraries try a few modules that may not be there.
    given = imported("-c", "import copy, pickle, rapidfuzz", cwd=repo.path)
    modules = imported("-m", "hostlib", *command, cwd=repo.path)
    packages = {name.partition(".")[0] for name in modules - given}
    assert packages - sys.stdlib_module_names <= OUTSIDE_STANDARD_LIBRARY
    assert not packages & SLOW
    assert 0 < sum(name.startswith("hostlib") for name in modules) <= most
