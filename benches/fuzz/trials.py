"""Each trial makes a change from a real edit, and then checks what hostlib says of it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import NamedTuple

import hostlib
from benches.fuzz.damage import damaged, damaged_notebook
from benches.shown import read_back
from hostlib import FileChange
from tests.readback import READERS, can_be_read_back
from tests.support import assert_nothing_missed

_FORMATS = ("terminal", "markdown", "html", "github", "rdjsonl", "llm")
_PLANTED = "zq9planted"
_WORD = re.compile(r"[A-Za-z_]\w{2,}")
_HOST = re.compile(r"(?<=https://)[\w.-]+")
_LAYOUT = re.compile(r"[\s\\\ufeff]")
# A cell that changes is written anew, with the quotes, commas and escapes that it then needs.
_CELL_LAYOUT = re.compile(r"\\u....|\\[nrtf]|[^A-Za-z0-9]")


class Trial(NamedTuple):
    make: Callable[[FileChange, Random], list[FileChange]]
    #: Raises AssertionError, or anything else, at a fault.
    check: Callable[[list[FileChange], Random], None]


def _reviewed(files: list[FileChange]) -> hostlib.Review:
    review = hostlib.review_diff(files=files, jobs=0, generated=True)
    for file in review.files:
        if diff := file.structural_diff:
            assert diff.fallback_code != "internal_error", diff.fallback_reason
            assert_nothing_missed(file.before, file.after, diff)
    return review


def _damage(file: FileChange, chance: Random) -> list[FileChange]:
    before, after = file.before, chance.choice((file.before, file.before, file.after))
    is_sound = file.path.endswith(".ipynb") and before.startswith("{") and chance.random() < 0.9
    sides = [before, (damaged_notebook if is_sound else damaged)(after, chance)]
    chance.shuffle(sides)
    if chance.random() < 0.15:
        saved = [chance.choice(("", "\ufeff")) + side.replace("\n", "\r\n") for side in sides]
        sides = [chance.choice(forms) for forms in zip(sides, saved, strict=True)]
    return [replace(file, before=sides[0], after=sides[1])]


def _check_formats(files: list[FileChange], chance: Random) -> None:
    """Rule 1, and that a format can be drawn."""
    review = _reviewed(files)
    hostlib.render_review(review, chance.choice(_FORMATS), syntax=False)
    for file in review.files:
        for note in file.notes:
            hostlib.definition_text(file, note)


def _check_shown(files: list[FileChange], chance: Random) -> None:
    """Nothing is hidden: a format's text and the after file give back the before file."""
    [file] = files
    if can_be_read_back(file.path, file.before, file.after):
        read_back(_reviewed(files), file, chance.choice(list(READERS)))


def _reverted(
    file: FileChange, diff: hostlib.StructuralDiff, changes: Sequence[hostlib.Change]
) -> str | None:
    """None for a refusal."""
    try:
        return hostlib.revert_changes(file.before, file.after, diff, changes)
    except hostlib.HostlibError as error:
        assert error.kind == "conflict", error.message
        return None


def _check_reverts(files: list[FileChange], chance: Random) -> None:
    """Nothing is lost: the result has just the characters that the chosen changes call for."""
    [file] = files
    before, after = file.before, file.after
    diff = hostlib.diff_text(
        before, after, path_b=file.path, language=file.language, on_parse_error="tolerate"
    )
    if diff.mode == "line":
        return
    undone = _reverted(file, diff, diff.changes)
    # In prose, a margin that is layout on one side may have a meaning on the other.
    may_refuse = diff.errors_tolerated or diff.language in ("markdown", "rst")
    assert undone is not None or may_refuse, "all of sound code reverted, and refused"
    is_old_text = undone is None or _LAYOUT.sub("", undone) == _LAYOUT.sub("", before)
    assert is_old_text, "all reverted, and not the old text"
    chosen = [change for change in diff.changes if chance.random() < 0.5]
    if (result := _reverted(file, diff, chosen)) is None:
        return
    edits = [change for change in chosen if change.kind != "move"]
    gone, back = (
        "".join(text.encode()[s.start_byte : s.end_byte].decode() for s in spans if s)
        for text, spans in ((after, [e.after for e in edits]), (before, [e.before for e in edits]))
    )
    layout = _CELL_LAYOUT if diff.language == "ipynb" else _LAYOUT
    have, want = (sorted(layout.sub("", text)) for text in (result + gone, after + back))
    assert have == want, "some reverted, and text was lost or made up"


def _planted(text: str, places: list[re.Match[str]], chance: Random) -> str:
    with suppress(IndexError):
        start, end = chance.choice(places).span()
        return text[: chance.choice((start, end))] + _PLANTED + text[end:]
    return text


def _mechanical(file: FileChange, chance: Random) -> list[FileChange]:
    """The same sweeping edit to three copies of a file, and one word planted in the last."""
    word = chance.choice(_WORD.findall(file.before) or ["word"])
    old, new = chance.choice(((rf"\b{word}\b", f"{word}_new"), ("'", '"'), (r"\)", ", 1)")))
    after = re.sub(old, new, file.before)
    edited = [found for found in _WORD.finditer(after) if new in after[found.start() :][:60]]
    planted = _planted(after, chance.choice((edited, list(_WORD.finditer(after)))), chance)
    texts = enumerate((after, after, planted))
    return [replace(file, path=f"{n}/{file.path}", after=text) for n, text in texts]


def _tampered(file: FileChange, chance: Random) -> list[FileChange]:
    """A real bump, with another host anywhere, or another word in a package that it left alone."""
    entries = re.finditer(r"(?s).+?(?:\n\n|\n {4,8}\},?\n|\Z)", file.after)
    # The hash of the manifest may become anything, and has a summary of its own.
    old_entries = [each for each in entries if each[0] in file.before and "-hash" not in each[0]]
    entry = chance.choice(old_entries) if old_entries else None
    words = list(_WORD.finditer(file.after, *entry.span())) if entry else []
    hosts = [
        host
        for host in _HOST.finditer(file.after)
        if re.search(
            r"(resolved|source =|registry|remote)\W+\S*\Z",
            file.after[host.start() - 30 : host.start()],
        )
    ]
    planted = _planted(file.after, chance.choice((words, hosts)), chance)
    return [FileChange(file.path, file.before, planted)]


def _check_planted(files: list[FileChange], chance: Random) -> None:
    """Nothing is hidden: a word that no group can explain is in the text that a reader gets."""
    review = _reviewed(files)
    if _PLANTED in files[-1].after:
        text = hostlib.render_review(review, chance.choice(("terminal", "llm")))
        # A notebook's outputs and metadata are summed up in a sentence.
        is_summed_up = files[-1].path.endswith(".ipynb") and " changed in " in text
        assert _PLANTED in text or is_summed_up, "the planted word is not shown"


TRIALS = {
    "diffs": Trial(_damage, _check_formats),
    "shown": Trial(_damage, _check_shown),
    "reverts": Trial(_damage, _check_reverts),
    "groups": Trial(_mechanical, _check_planted),
    "locks": Trial(_tampered, _check_planted),
}
