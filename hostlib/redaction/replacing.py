"""Running the finders over a text, and replacing what they find."""

from collections.abc import Iterator
from typing import Final

from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.redaction.plain import plain_copy

# pycontextdb can be told to redact names and addresses too.
_PLACEHOLDER: Final = regex(r"\[(?:EMAIL|SSN|CREDIT_CARD|PHONE|NAME|ADDRESS)\]")
_SEVEN_DIGITS: Final = regex(r"\d(?:\D{0,3}+\d){6}")
_AT_SIGN: Final = regex("[@＠]|%40")


class Redacted(NamedTuple):
    text: str
    #: The kind of each replacement, in the text's order, such as `("EMAIL", "PHONE")`.
    kinds: tuple[str, ...]


class _PersonalSpan(NamedTuple):
    start: int
    end: int
    kind: str


def has_placeholder(text: str) -> bool:
    return _PLACEHOLDER.search(text) is not None


def redact(text: str) -> Redacted:
    """Replace personal data with `[EMAIL]` and the like. Redacting the result changes nothing."""
    if not (_AT_SIGN.search(text) or _SEVEN_DIGITS.search(text)):
        return Redacted(text, ())
    held = [_PersonalSpan(*match.span(), match[0]) for match in _PLACEHOLDER.finditer(text)]
    plain = _blanked(plain_copy(text), held)
    found: list[_PersonalSpan] = []
    # Taking one thing out changes what stands before the next, so search until nothing is left.
    while spans := _personal_spans(text, plain):
        found += spans
        plain = _blanked(plain, spans)
    placeholders = {span: f"[{span.kind}]" for span in sorted(found)}
    return Redacted(_replaced(text, placeholders), tuple(span.kind for span in placeholders))


def _personal_spans(text: str, plain: str) -> list[_PersonalSpan]:
    """The spans of personal data, sorted. Of two that overlap, the one found first is kept."""
    spans, claimed = [], bytearray(len(text))
    for start, end, kind in _claims(text, plain):
        if not any(claimed[start:end]):
            claimed[start:end] = b"\1" * (end - start)
            spans.append(_PersonalSpan(start, end, kind))
    return sorted(spans)


def _claims(text: str, plain: str) -> Iterator[_PersonalSpan]:
    """Yield what each finder finds. A finder's module is slow to load, so it is imported late."""
    if "@" in plain:
        from hostlib.redaction.addresses import find_addresses

        yield from (_PersonalSpan(*span, "EMAIL") for span in find_addresses(text, plain))
    if _SEVEN_DIGITS.search(plain):
        from hostlib.redaction.numbers import FINDERS

        for kind, find in FINDERS:
            yield from (_PersonalSpan(*span, kind) for span in find(text, plain))


def _blanked(plain: str, spans: list[_PersonalSpan]) -> str:
    return _replaced(plain, {span: "█" * (span.end - span.start) for span in spans})


def _replaced(text: str, replacements: dict[_PersonalSpan, str]) -> str:
    parts: list[str] = []
    at = 0
    for span, replacement in replacements.items():
        parts += (text[at : span.start], replacement)
        at = span.end
    return "".join(parts) + text[at:]
