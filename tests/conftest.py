import os
import subprocess

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


class Repo:
    """A scratch git repository."""

    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "-q", "-b", "main")

    def git(self, *args, **env):
        done = subprocess.run(
            ["git", *map(str, args)],
            cwd=self.path,
            env={**os.environ, **env},
            capture_output=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode(errors="replace").strip()

    def write(self, files):
        """Write each file, or remove it if its content is None."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-qm", "step", "--allow-empty")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    return Repo(tmp_path / "repo")


@pytest.fixture
def unsafe_grammars(tmp_path, monkeypatch):
    """Two languages whose grammar kills its process (`.crash`) or never returns (`.hang`)."""
    for name in ("crash", "hang"):
        profile = f'extensions = [".{name}"]\nparser = {{ module = "tests.unsafe_grammars", function = "{name}" }}\n'
        (tmp_path / f"{name}.toml").write_text(profile)
    monkeypatch.setenv("HOSTLIB_GRAMMARS", str(tmp_path))
