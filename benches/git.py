"""Reading git repositories that may be partial clones, without fetching what they lack."""

import subprocess


def git(repository: str, *args: str, check: bool = False) -> bytes:
    """The output, which is empty for a file that the clone lacks."""
    command = ["git", "-C", repository, "-c", "protocol.allow=never", *args]
    return subprocess.run(command, capture_output=True, check=check).stdout


def read_blob(repository: str, name: str) -> bytes:
    return git(repository, "cat-file", "blob", name)
