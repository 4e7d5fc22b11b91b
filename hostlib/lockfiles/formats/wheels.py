"""What uv and Poetry share: Python's distribution files."""

import re
from collections.abc import Iterable
from itertools import product
from typing import Final

from hostlib.lazy import regex
from hostlib.lockfiles.model import LockEntry, checksum

FILE: Final = r"(?P<file>[\w.+!%-]+?(?P<built>\.whl)?)"
HASH: Final = checksum(
    "sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}|md5:[0-9a-f]{32}"
)

_SEPARATORS: Final = str.maketrans("_.", "--")
_WHEEL: Final = regex(r"([^-]+)-([^-]+)(?:-\d[^-]*)?-([^-]+)-([^-]+)-([^-]+)\.whl")
_ARCHIVE: Final = regex(r"(.+?)-([^-]+?)(?:\.tar\.gz|\.tar\.bz2|\.zip|-py\d\.\d+\.egg)")
# A summary reports a lost wheel only for these systems. Those for rarer ones often come and go.
_SYSTEMS: Final = {
    "Linux on x86-64": r"manylinux[\d_]{0,9}_x86_64",
    "Linux on ARM": r"manylinux[\d_]{0,9}_aarch64",
    "musl Linux": r"musllinux[\d_]{0,9}_x86_64",
    "macOS on ARM": r"macosx[\d_]{0,9}_(?:arm64|universal2)",
    "macOS on x86-64": r"macosx[\d_]{0,9}_(?:x86_64|universal2?|intel)",
    "Windows": "win_amd64",
}
# This stands for each minor version of Python that no wheel names.
_LATER: Final = 99


def normalized_name(name: str) -> str:
    return name.lower().translate(_SEPARATORS)


def name_and_version(file: str) -> tuple[str, str]:
    found = _WHEEL.fullmatch(file) or _ARCHIVE.fullmatch(file)
    return (normalized_name(found[1]), found[2].replace("%2B", "+")) if found else ("", "")


def is_own_file(file: str, entry: LockEntry) -> bool:
    return name_and_version(file) == (normalized_name(entry.name), entry.version)


def lost_wheels(gone: list[LockEntry], come: list[LockEntry]) -> str:
    """Word a note on where a new version has lost its wheel. A build runs the package's code."""
    files = [[f.part("file") for e in entries for f in e.artifacts] for entries in (gone, come)]
    olds, news = ({w.group(3, 4, 5) for f in own if (w := _WHEEL.fullmatch(f))} for own in files)
    if not news:
        return "built from source" if any(files[1]) else ""
    if olds <= news:
        return ""
    named = {int(n) for python, *_ in olds | news for n in re.findall(r"cp3(\d\d?)\b", python)}
    before, after = (set(_targets(tags, {*named, _LATER})) for tags in (olds, news))
    minors, systems = {minor for minor, _ in after}, {system for _, system in after}
    lost = []
    for minor, system in sorted(before - after):
        if system not in systems:
            lost.append(system)
        elif minor not in minors:
            lost.append(_python(minor))
        else:
            lost.append(f"{_python(minor)} on {system}")
    return f"no wheel for {', '.join(dict.fromkeys(lost))}" if lost else ""


def _targets(wheels: Iterable[tuple[str, ...]], minors: set[int]) -> Iterable[tuple[int, str]]:
    """Yield each minor version of CPython 3 and system that some wheel's tags serve."""
    for python, abi, platform in wheels:
        if cpython := re.fullmatch(r"cp3(\d\d?)", python):
            least = int(cpython[1])
            served = {n for n in minors if n >= least} if abi == "abi3" else {least}
        else:
            served = minors if "py3" in python else set()
        systems = [s for s, form in _SYSTEMS.items() if re.search(f"^any$|{form}", platform)]
        # A wheel for the free-threaded build does not install on the usual one.
        if not abi.endswith("t"):
            yield from product(served, systems)


def _python(minor: int) -> str:
    return "later Pythons" if minor == _LATER else f"Python 3.{minor}"
