"""Tests against the real programs that call hostlib. `make test-hosts` installs those."""

import os
import shlex

import pytest

from tests.support import HOSTLIB, ROOT


@pytest.fixture(autouse=True)
def hostlib_on_the_path(tmp_path, monkeypatch):
    command = tmp_path / "bin/hostlib"
    command.parent.mkdir()
    command.write_text(
        f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(ROOT))} exec {shlex.join(HOSTLIB)} "$@"\n'
    )
    command.chmod(0o755)
    monkeypatch.setenv("PATH", f"{command.parent}{os.pathsep}{os.environ['PATH']}")
