"""What the parser and hostlib each say of an edit, and where they disagree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final, Literal

import hostlib
from benches.oracle.parsers import meaning
from benches.oracle.sampling import Sample

#: Stands for the class of a changed file in which each change is style, a comment or key order.
COSMETIC: Final = "cosmetic"
APPROVED: Final = ("formatting_only", "comments_only", COSMETIC)
#: Sampled files are small, so a grammar that takes longer has hung.
MAX_SECONDS: Final = 3

Truth = Literal["same", "changed", "invalid"]
Fault = Literal["miss", "broke", "wire", "noise"]


@dataclass(frozen=True)
class Judgement:
    edit: str
    after: str
    #: What the edit did, by the language's own parser.
    truth: Truth
    classification: str
    #: The `changed` of `diff_text`, with syntax errors tolerated.
    wire_changed: bool

    @property
    def faults(self) -> list[Fault]:
        is_approved = self.classification in APPROVED
        if self.truth == "same":
            return [] if is_approved else ["noise"]
        found: list[Fault] = []
        if is_approved:
            found.append("miss" if self.truth == "changed" else "broke")
        if not self.wire_changed:
            found.append("wire")
        return found


def reviews(sample: Sample, afters: Sequence[str]) -> list[hostlib.FileReview]:
    """One review of all the texts: its supervised worker outlives a grammar that hangs."""
    changes = [
        hostlib.FileChange(f"{index}/{sample.name}", before=sample.text, after=after)
        for index, after in enumerate(afters)
    ]
    review = hostlib.review_diff(files=changes, generated=True, max_seconds=MAX_SECONDS, jobs=1)
    by_path = {file.path: file for file in review.files}
    return [by_path[change.path] for change in changes]


def wire_changed(entry: hostlib.FileReview) -> bool:
    return entry.structural_diff is None or entry.structural_diff.changed


def class_of(entry: hostlib.FileReview) -> str:
    is_cosmetic = entry.notes and all(note.aspect for note in entry.notes)
    return COSMETIC if is_cosmetic and entry.classification == "changed" else entry.classification


def truth(sample: Sample, after: str) -> Truth:
    if (found := meaning(sample.language, sample.name, after)) is None:
        return "invalid"
    return "same" if found == sample.meaning else "changed"


def judge(sample: Sample, edits: Mapping[str, str]) -> Iterator[Judgement]:
    """`edits` maps each edited text to the name of its edit."""
    for after, entry in zip(edits, reviews(sample, list(edits)), strict=True):
        yield Judgement(
            edits[after], after, truth(sample, after), class_of(entry), wire_changed(entry)
        )
