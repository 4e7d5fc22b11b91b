"""The example workflow's scripts against a stand-in for GitHub, and the example bot."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap

import pytest

from tests.forge import commentable, objection
from tests.support import HOSTLIB, ROOT

WORKFLOW = (ROOT / "examples/github-workflow.yml").read_text("utf-8")
SCRIPTS = [textwrap.dedent(each) for each in re.findall(r"run: \|\n((?: {10}.*\n|\n)+)", WORKFLOW)]
HOSTILE = "$(touch hacked) `x` <b>@name.py"


class Job:
    def __init__(self, repo, folder):
        self.folder = folder
        body = "def f(a):\n    if a:\n        log(a)\n{}send(a)\n"
        base = repo.commit({HOSTILE: body.format(" " * 8)})
        head = repo.commit({HOSTILE: body.format(" " * 4)})
        (folder / "diff").write_text(repo.git("diff", base, head) + "\n")
        for name, command in (
            ("gh", [sys.executable, f"{ROOT}/tests/forge.py"]),
            ("hostlib", HOSTLIB),
        ):
            (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
            (folder / name).chmod(0o755)
        self.env = {
            **os.environ,
            "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": ROOT,
            "BASE": base,
            "HEAD": head,
            "NUMBER": "1",
            "GITHUB_REPOSITORY": "owner/name",
            "FORGE": folder,
            "RUNNER_TEMP": folder,
            "GITHUB_WORKSPACE": repo.path,
            "GITHUB_STEP_SUMMARY": folder / "summary",
        }

    def run(self, scripts, *failures):
        for failure in failures:
            (self.folder / failure).touch()
        shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]
        return [
            subprocess.run([*shell, each], env=self.env, cwd=self.folder, timeout=120).returncode
            for each in scripts
        ]

    def posted(self):
        return list(map(json.loads, (self.folder / "posted").read_text().splitlines()))


@pytest.mark.skipif(not shutil.which("jq") or os.name == "nt", reason="needs bash and jq")
class TestWorkflow:
    @pytest.fixture
    def job(self, repo, tmp_path):
        return Job(repo, tmp_path)

    @pytest.mark.parametrize("failures", [(), ("406",), ("cut",)])
    def test_it_posts_with_or_without_githubs_diff(self, job, failures):
        assert job.run(SCRIPTS, *failures) == [0, 0]
        [review] = job.posted()
        assert [(each["path"], each["line"]) for each in review["comments"]] == [(HOSTILE, 4)]
        assert not list(job.folder.rglob("hacked")) and "${{" not in "".join(SCRIPTS)

    def test_a_fork_gets_the_comments_in_the_summary(self, job):
        assert job.run(SCRIPTS[:1], "403") == [0]
        summary = (job.folder / "summary").read_text()
        assert (
            "takes it out of `if a:`" in summary and "<b>" not in summary and "@name" not in summary
        )
        assert (
            "if: github.event.pull_request.head.repo.full_name ==" in WORKFLOW.split("Post the")[1]
        )

    def test_after_a_422_all_is_posted_as_text(self, job):
        job.run(SCRIPTS[:1])
        request = json.loads((job.folder / "review.json").read_text())
        request["body"] = "é" * 30_000
        request["comments"] = [
            {**request["comments"][0], "body": f"finding {n} " + "x" * 4000} for n in range(30)
        ]
        (job.folder / "large.json").write_text(json.dumps(request))
        again = re.sub(r"review\(\) \{.*", "review() { cat large.json; }", SCRIPTS[0])
        assert job.run([again, SCRIPTS[1]], "422") == [0, 0]
        text = "".join(review["body"] for review in job.posted())
        assert all(each["body"] in text for each in (request, *request["comments"]))

    def test_any_other_refusal_fails_the_job(self, job):
        assert job.run(SCRIPTS, "403") == [0, 1]


MODEL = """
import json, sys
assert "total" in sys.stdin.read()
print("```json")
for path, line, body in [("b/a.py", 2, "Adds twice."), ("a.py", 90, "Far off."), ("a.py", "2", "Odd.")]:
    print(json.dumps({"path": path, "line": line, "body": body}))
print("```", "In short, no.", sep="\\n")
"""


def run_bot(repo, *model):
    return subprocess.run(
        [sys.executable, ROOT / "examples/bot.py", "HEAD^!", "--model", shlex.join(model)],
        cwd=repo.path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_the_bot_anchors_what_it_can_and_loses_nothing(repo):
    repo.commit({"a.py": "def total(a):\n    return a\n"})
    head = repo.commit({"a.py": "def total(a):\n    return a + a\n"})
    request = json.loads(run_bot(repo, sys.executable, "-c", MODEL).stdout)
    assert objection(request, commentable(repo.git("show"))) is None
    assert request["commit_id"] == head
    assert request["comments"] == [
        {"path": "a.py", "body": "Adds twice.", "line": 2, "side": "RIGHT"}
    ]
    assert all(text in request["body"] for text in ("Far off.", "Odd.", "In short, no."))
    failed = run_bot(repo, "no-such-model")
    assert failed.returncode == 1 and "no-such-model" in failed.stderr
    assert "Traceback" not in failed.stderr
