"""Setting up repositories, and reading their reviews."""

import shutil

import pytest

import hostlib

TEXT = "# $Id$ é\n" + "".join(f"x{n} = {n}\n" for n in range(20))
EDITED = TEXT.replace("x7 = 7", "x7 = 77")
ROT13 = "tr a-zA-Z n-za-mN-ZA-M"
#: Attributes, settings, and the codec of the checkout.
CONVERSIONS = {
    "autocrlf": ("", {"core.autocrlf": "true", "core.safecrlf": "warn"}, "utf-8"),
    "eol": ("eol=crlf", {}, "utf-8"),
    "core.eol": ("text=auto", {"core.eol": "crlf"}, "utf-8"),
    "ident": ("ident", {}, "utf-8"),
    "utf-16": ("working-tree-encoding=UTF-16 eol=crlf", {}, "utf-16"),
    "utf-16le": ("working-tree-encoding=UTF-16LE", {}, "utf-16-le"),
    "latin-1": ("working-tree-encoding=ISO-8859-1", {}, "latin-1"),
    "filter": ("filter=rot", {"filter.rot.clean": ROT13, "filter.rot.smudge": ROT13}, "utf-8"),
    "all": (
        "filter=copy ident eol=crlf working-tree-encoding=UTF-16LE-BOM",
        {"filter.copy.clean": "cat", "filter.copy.smudge": "cat"},
        "utf-16",
    ),
}
each_conversion = pytest.mark.parametrize("conversion", CONVERSIONS)
needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")


def check_out(repo, conversion):
    """Commit `a.py`, and check it out under a conversion. Gives its text and its codec."""
    attributes, settings, codec = CONVERSIONS[conversion]
    repo.commit({"a.py": TEXT})
    repo.write({".gitattributes": f"*.py {attributes}\n"})
    repo.git("add", ".gitattributes")
    repo.git("commit", "-qm", "attributes")
    repo.configure(settings)
    repo.check_out_again()
    return (repo.path / "a.py").read_bytes().decode(codec), codec


def review(repo, *args, **options):
    return hostlib.review_diff(*args, repo=repo.path, jobs=0, **options)


def listed(found):
    return [(file.path, file.status, file.kind) for file in found.files]


def paths(found):
    return [file.path for file in found.files]


def state_of(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in folder.rglob("*")}


def text(name="x", **values):
    """Twenty lines, of which `text(x3="a")` changes one, and `text(x3=None)` drops it."""
    lines = {f"{name}{n}": n for n in range(20)} | values
    return "".join(f"{key} = {value}\n" for key, value in lines.items() if value is not None)


def diverge(repo, start, ours, upstream):
    """Leaves `topic` checked out, and gives its head."""
    repo.commit(start)
    repo.git("branch", "topic")
    repo.commit(upstream)
    repo.git("checkout", "-q", "topic")
    return repo.commit(ours)


def catch_up(repo, how="rebase", by_hand=None):
    repo.git(how, "main", check=False, GIT_EDITOR="true")
    repo.commit(by_hand)
    repo.git(how, "--continue", check=False, GIT_EDITOR="true")
