"""Settings that turn a repository's filters off or make them required, and their error messages."""

from typing import Final, Literal

from hostlib.lazy import regex
from hostlib.sources.git.repository import Repository

_COMMAND_KEY: Final = regex(r"filter\.(.+)\.(clean|smudge|process)")
_GIT_ERRORS: Final = ("error: ", "fatal: ")
_FROM_GIT: Final = (*_GIT_ERRORS, "warning: ", "hint: ")
# How a missing command shows: the shell's status 127, git's "cannot run", or the shell's "not
# found".
_NOT_INSTALLED: Final = regex(
    rb"(?m)^error: external filter .* failed 127$|^error: cannot (run|fork to run) "
    rb"|: (command )?not found\nfatal: the remote end hung up"
    rb"|: (command )?not found\n(error: .*\n)*error: initialization for subprocess"
)


def filters_off(repository: Repository) -> list[str]:
    return [
        f"filter.{name}.{setting}"
        for name in dict(_commands(repository))
        for setting in ("clean=", "process=", "required=false")
    ]


def filters_required(repository: Repository, step: Literal["clean", "smudge"]) -> list[str]:
    """Return the settings that make each filter required.

    Without them, git uses the unfiltered file when a filter fails, and does not say which file.
    """
    return [
        f"filter.{name}.required=true"
        for name, key in _commands(repository)
        if key in (step, "process")
    ]


def _commands(repository: Repository) -> list[tuple[str, str]]:
    keys = (_COMMAND_KEY.fullmatch(key) for key, command in repository.config.items() if command)
    return [(key[1], key[2]) for key in keys if key]


def is_not_installed(stderr: bytes) -> bool:
    return bool(_NOT_INSTALLED.search(stderr))


def why_not_converted(stderr: bytes, filter_name: str | None) -> str:
    """Describe a failed conversion by the filter's last line, or else git's first error."""
    lines = [line for line in stderr.decode(errors="replace").splitlines() if line.strip()]
    own = [line for line in lines if not line.startswith(_FROM_GIT)]
    errors = [line.partition(": ")[2] for line in lines if line.startswith(_GIT_ERRORS)]
    if filter_name:
        return ": ".join([f"the filter '{filter_name}' failed", *(own[-1:] or errors[:1])])
    return ": ".join(["git cannot read it", *(errors[:1] or own[-1:])])
