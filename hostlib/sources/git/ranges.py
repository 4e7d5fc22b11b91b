"""Resolving the revisions that a caller names to the two commits that are compared."""

from typing import Final

from hostlib.errors import HostlibError
from hostlib.files import path_label
from hostlib.lazy import regex
from hostlib.sources.git.repository import Repository

_WITH_PARENT: Final = regex(r"(?s)(?P<commit>.+)\^(?:!|-(?P<parent>[0-9]{0,9}))")


def resolve(
    repository: Repository, base: str | None, head: str | None, *, staged: bool, tips: bool = False
) -> tuple[str, str | None]:
    """The hashes of the two sides. The second is None for the index or the work tree.

    With `tips`, `A...B` gives `A` itself, and not the merge base.
    """
    base = "HEAD" if base is None else base
    dots = next((dots for dots in ("...", "..") if dots in base), None)
    with_parent = None if dots else _WITH_PARENT.fullmatch(base)
    if (dots or with_parent) and head is not None:
        form = f"A{dots}B" if dots else "A^! or A^-"
        raise HostlibError("invalid_parameter", f"a range such as {form} takes no second revision")
    if staged and (dots or with_parent or head is not None):
        raise HostlibError(
            "invalid_parameter", "`staged` compares with the index, not with a second revision"
        )
    if with_parent:
        return _parent_and_commit(repository, with_parent["commit"], with_parent["parent"])
    if dots:
        base, head = (part or "HEAD" for part in base.split(dots, 1))
    before = repository.commit_or_nothing(base)
    after = None if head is None else repository.commit(head)
    if after and dots == "..." and not tips:
        return _merge_base(repository, before, after), after
    return before, after


def commit_and_parents(repository: Repository, name: str) -> tuple[str, list[str]]:
    commit, label = repository.commit(name), path_label(name)
    listed = repository.attempt("rev-parse", f"{commit}^@")
    if not listed.returncode and (parents := listed.stdout.decode().split()):
        return commit, parents
    stored = repository.attempt("cat-file", "commit", commit)
    if stored.returncode:
        raise HostlibError("invalid_parameter", f"'{label}' is not a commit")
    if b"\nparent " in stored.stdout.partition(b"\n\n")[0]:
        raise HostlibError("not_found", f"the parent of '{label}' is not in this shallow clone")
    return commit, []


def earlier_and_fork(repository: Repository, base: str, head: str, since: str) -> tuple[str, str]:
    """Return the hash of `since`, and that of the merge base of `base` and `head`."""
    label = path_label(since)
    try:
        earlier = repository.commit(since)
    except HostlibError:
        raise HostlibError(
            "not_found",
            f"the earlier head '{label}' is not in this clone: "
            "fetch it by its full hash, as in `git fetch origin HASH`",
        ) from None
    old, new = (_merge_base(repository, base, each) for each in (earlier, head))
    if old == earlier != head == new:
        raise HostlibError(
            "invalid_parameter",
            f"the base already holds both the head and '{label}', so no edit is the branch's own: "
            "name the base as it was before the branch was merged",
        )
    return earlier, new


def _parent_and_commit(repository: Repository, name: str, number: str | None) -> tuple[str, str]:
    """Resolve `name^-number`, or `name^!` if `number` is None."""
    (commit, parents), label = commit_and_parents(repository, name), path_label(name)
    if number is None:
        if len(parents) > 1:
            raise HostlibError(
                "invalid_parameter",
                f"'{label}' is a merge: name the parent to compare it with, as in '{label}^-1'",
            )
        return parents[0] if parents else repository.empty_tree, commit
    if not 1 <= (position := int(number or 1)) <= len(parents):
        raise HostlibError("not_found", f"'{label}' has no parent {position}")
    return parents[position - 1], commit


def _merge_base(repository: Repository, one: str, other: str) -> str:
    try:
        return repository.run("merge-base", one, other).decode().strip()
    except HostlibError:
        raise HostlibError(
            "not_found", f"{one[:12]} and {other[:12]} have no merge base; is the clone shallow?"
        ) from None
