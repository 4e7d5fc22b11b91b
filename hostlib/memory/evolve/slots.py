"""Slots: the entity and attribute under which one user's memories are compared."""

import re
import unicodedata
from typing import Final, NamedTuple

_WORD: Final = re.compile(r"[^-\s_./]+")
_ASCII_WORD: Final = re.compile("[a-z0-9]+")

_ENTITY_ALIASES: Final = {
    **dict.fromkeys(("appt", "booking"), "appointment"),
    **dict.fromkeys(("customer", "client", "patient", "person", "guest"), "user"),
}
_ATTRIBUTE_ALIASES: Final = {
    **dict.fromkeys(("when", "datetime"), "time"),
    **dict.fromkeys(("party", "seats", "covers", "headcount"), "party_size"),
    **dict.fromkeys(("e-mail", "mail"), "email"),
    **dict.fromkeys(("telephone", "mobile"), "phone"),
    **dict.fromkeys(("allergies", "allergic"), "allergy"),
    "date": "day",
    "invoice_email": "billing_email",
    "office_phone": "work_phone",
    "office_address": "work_address",
}

#: Health and identity, where acting on a wrong fact costs the most.
_SENSITIVE: Final = {
    "user": {"allergy", "medication", "peanut_allergy", "name", "garage_code"},
    "account": {"number", "pin"},
}
#: Money, contact details and bookings.
_EVERYDAY: Final = {
    "account": {"tier"},
    "appointment": {"day", "time", "status"},
    "caller": {"balance", "preferred_visit_day", "preferred_visit_time"},
    "deploy": {"window"},
    "invoice": {"number", "amount"},
    "meeting": {"time", "day", "location"},
    "office": {"location"},
    "reservation": {"party_size", "time", "day"},
    "user": {"email", "billing_email", "phone", "work_phone", "address", "work_address"},
}


class Slot(NamedTuple):
    entity: str
    attribute: str

    @property
    def is_sensitive(self) -> bool:
        return self.attribute in _SENSITIVE.get(self.entity, ())

    @property
    def is_classified(self) -> bool:
        family = "appointment" if self.entity.endswith("_appointment") else self.entity
        return self.is_sensitive or self.attribute in _EVERYDAY.get(family, ())


def fold_slot(entity: str | None, attribute: str | None) -> Slot | None:
    """The slot that two keys name, or None if either is absent or holds only separators.

    Case, Unicode normal form and separators are folded, and every other character is kept.
    """
    return _folded(entity, attribute, _WORD)


def written_slot(entity: str | None, attribute: str | None) -> Slot | None:
    """A store folds a write's keys twice, which is how `office phone` reaches its alias."""
    slot = fold_slot(entity, attribute)
    return slot and fold_slot(*slot)


def ascii_slot(entity: str | None, attribute: str | None) -> Slot | None:
    """Where pycontextdb, or a version 1 state, keeps these keys: `Müller` becomes `m_ller`."""
    slot = _folded(entity, attribute, _ASCII_WORD, is_composed=False)
    return slot and fold_slot(*slot)


def _folded(
    entity: str | None, attribute: str | None, word: re.Pattern[str], *, is_composed: bool = True
) -> Slot | None:
    def fold(key: str, aliases: dict[str, str]) -> str:
        key = _caseless(key) if is_composed else key.casefold()
        return "_".join(word.findall(aliases.get(key.strip(), key)))

    slot = Slot(fold(entity or "", _ENTITY_ALIASES), fold(attribute or "", _ATTRIBUTE_ALIASES))
    return slot if all(slot) else None


def _caseless(key: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", key).casefold())


def lossy_slots(entity: str | None, attribute: str | None) -> set[Slot]:
    """Where the ASCII folding may have put these keys, if it lost something of them.

    An accent was folded one way when it was a character of its own, and another when it was not.
    """
    spellings = (
        ascii_slot(*(unicodedata.normalize(form, key or "") for key in (entity, attribute)))
        for form in ("NFC", "NFD")
    )
    return {slot for slot in spellings if slot and slot != written_slot(entity, attribute)}
