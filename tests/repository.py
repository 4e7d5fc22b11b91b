"""A scratch git repository, for tests and benchmarks."""

import os
import subprocess


class Repo:
    def __init__(self, path, *how):
        """`how` is the git command that makes it, such as `clone URL`. By default, `init`."""
        self.path = path
        path.mkdir()
        self.git(*(how or ("init", "-b", "main")), "-q", ".")
        self.git("config", "user.name", "test")
        self.git("config", "user.email", "test@example.invalid")
        self.git("config", "commit.gpgSign", "false")

    def git(self, *args, check=True, **env):
        done = subprocess.run(
            ["git", *map(str, args)],
            cwd=self.path,
            env={**os.environ, **env},
            capture_output=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == 0 or not check, done.stderr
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

    def configure(self, settings):
        for key, value in settings.items():
            self.git("config", key, value)

    def check_out_again(self):
        """Write every file anew, with the conversions that now apply."""
        self.git("rm", "-rqf", ".")
        self.git("reset", "-q", "--hard")
