"""What changed between two bodies of a memory, for a person."""

from collections.abc import Iterator
from typing import Final

from hostlib.diff.result import Change
from hostlib.memory.bodies.comparing import ComparedBodies, align_bodies
from hostlib.memory.bodies.counting import count_characters
from hostlib.records import NamedTuple
from hostlib.redaction import has_placeholder
from hostlib.render.screen import BOLD
from hostlib.render.terminal import Style, hunk_lines
from hostlib.render.text import visible
from hostlib.review.results.review import ChangeNote
from hostlib.sources.entry import FileChange
from hostlib.view import AlignedView
from hostlib.view.readable import ReadableDiff

_DATA_LANGUAGES: Final = ("json", "yaml", "toml")


class Bodies(NamedTuple):
    before: str
    after: str
    found: ComparedBodies

    @classmethod
    def compared(cls, before: str, after: str, language: str | None) -> "Bodies":
        return cls(before, after, align_bodies(before, after, language))

    def counts(self) -> str:
        return counts(*count_characters(self.found.alignment))

    def lines(self, style: Style, *, is_fact: bool = False) -> Iterator[str]:
        """Yield the diff, after any remarks on it.

        With `is_fact`, each text was redacted when it was written, so equal placeholders may stand
        for different values.
        """
        diff = self.found.diff
        is_redacted = is_fact and has_placeholder(self.before) and has_placeholder(self.after)
        if is_redacted and diff.identical:
            yield "  The redacted value changed, or was written again."
            yield from quoted(self.after)
        elif is_redacted:
            yield "  What is redacted may have changed too."
        elif diff.identical or diff.formatting_only:
            yield "  The text is the same." if diff.identical else "  Only the layout changed."
        if diff.reason:
            yield f"  More than layout: {visible(diff.reason)}."
        elif diff.fallback_reason:
            yield f"  Compared by line: {visible(diff.fallback_reason)}"
        if not (self.before and self.after):
            style = style._replace(layout="inline")  # Half of the screen would be empty.
        may_be_reordered = diff.language in _DATA_LANGUAGES and diff.summary.moves
        reordered = (
            list(self._reordered_keys(style)) if may_be_reordered and not style.expand else []
        )
        yield from reordered or hunk_lines(ReadableDiff(self._view()), style)

    def _view(self) -> AlignedView:
        diff, alignment, commas = self.found
        view = AlignedView(self.before, self.after, diff, alignment=alignment)
        view.unmark(commas)
        return view

    def _reordered_keys(self, style: Style) -> Iterator[str]:
        """Yield one sentence for a new order of keys, then the other changes. Or yield nothing."""
        from hostlib.review.diffing import review_diff  # Slow to import, and seldom wanted.

        change = FileChange("body", self.before, self.after, language=self.found.diff.language)
        review = review_diff(files=[change], ignore=["order"], generated=True, jobs=0)
        (file,) = review.files
        if not (review.left_out and file.structural_diff and (view := review.view(file))):
            return
        yield "  The order of keys changed."
        noted = zip(file.structural_diff.changes, file.notes, strict=True)
        values = [_new_value(change, note) for change, note in noted if note.aspect != "order"]
        yield from values if all(values) else hunk_lines(ReadableDiff(view), style, file)


def _new_value(change: Change, note: ChangeNote) -> str:
    """`retries: 3 → 5`, or nothing if the change is more than a plain value."""
    texts = f"{change.before_text} → {change.after_text}"
    is_value = change.kind == "replace" and note.definition and "\n" not in texts
    return visible(f"  {note.definition}: {texts}") if is_value else ""


def counts(added: int, removed: int) -> str:
    return f"+{added} -{removed} characters"


def title(style: Style, *parts: str) -> str:
    return style.paint(visible("  ".join(parts)), BOLD)


def quoted(text: str) -> Iterator[str]:
    """Yield a text's lines behind a bar, so that none can pass for hostlib's own output."""
    return (
        f"  │ {visible(line)}".rstrip() for line in text.rstrip().replace("\r\n", "\n").split("\n")
    )
