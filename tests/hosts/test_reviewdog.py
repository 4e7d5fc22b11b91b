import json
import subprocess

import pytest

from tests.hosts.programs import needs
from tests.support import run_hostlib

pytestmark = needs("reviewdog")


def reported(folder, *options, flags=("--expand",)):
    diagnostics = run_hostlib("review", "HEAD", "--format", "rdjsonl", *flags, cwd=folder).stdout
    command = ["reviewdog", "-f=rdjsonl", "-reporter=rdjsonl", "-diff=git diff HEAD", *options]
    done = subprocess.run(
        command, cwd=folder, input=diagnostics, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    found = [json.loads(line) for line in done.stdout.splitlines()]
    return {
        (each["location"]["path"], *each["location"]["range"]["start"].values()) for each in found
    }


@pytest.mark.parametrize(("folder", "prefix"), [(".", "src/"), ("src", "")])
def test_reviewdog_keeps_each_change(repo, folder, prefix):
    repo.commit({"src/é a.py": 's = "😀"; x = 1\n', "src/b.py": "a()\nimport gone\nb()\n"})
    repo.write({"src/é a.py": 's = "😀"; x = 2\n', "src/b.py": "a()\nb()\n"})
    edit, deletion = (f"{prefix}é a.py", 1, 17), (f"{prefix}b.py", 1)
    assert reported(repo.path / folder) == {edit}
    assert reported(repo.path / folder, "-filter-mode=file") == {edit, deletion}


def test_by_default_it_gets_only_what_a_line_diff_hides(repo):
    repo.commit({"a.py": "x = 1\nif x:\n    log(x)\n    send(x)\n"})
    repo.write({"a.py": "x = 2\nif x:\n    log(x)\nsend(x)\n"})
    assert reported(repo.path, flags=()) == {("a.py", 4)}


def test_a_file_outside_the_folder_keeps_a_true_path(repo):
    repo.commit({"src/a.py": "a\n", "b.py": "x = 1\n"})
    repo.write({"b.py": "x = 2\n"})
    [(path, *_)] = reported(repo.path / "src", "-filter-mode=nofilter")
    assert (repo.path / "src" / path).resolve() == repo.path / "b.py"
