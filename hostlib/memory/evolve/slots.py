"""Slots: the entity and attribute under which one user's memories are compared.

Older states and pycontextdb store "folded" keys, in which synonyms are merged, or only ASCII is
kept. Several true keys can have the same folded one.
"""

import re
import unicodedata
from typing import Final

from hostlib.lazy import regex
from hostlib.records import NamedTuple

_WORD: Final = regex(r"[^-\s_./]+")
_ASCII_WORD: Final = regex("[a-z0-9]+")

# ContextDB's synonyms for keys. hostlib keeps such keys apart, and uses these tables only to find
# memories with folded keys, and to look a slot up in the two tables below.
_ENTITY_ALIASES: Final = {
    **dict.fromkeys(("appt", "booking"), "appointment"),
    **dict.fromkeys(("customer", "client", "patient", "person", "guest"), "user"),
}
_ATTRIBUTE_ALIASES: Final = {
    **dict.fromkeys(("when", "datetime"), "time"),
    **dict.fromkeys(("party", "seats", "covers", "headcount"), "party_size"),
    **dict.fromkeys(("e_mail", "mail"), "email"),
    **dict.fromkeys(("telephone", "mobile"), "phone"),
    **dict.fromkeys(("allergies", "allergic"), "allergy"),
    "date": "day",
    "invoice_email": "billing_email",
    "office_phone": "work_phone",
    "office_address": "work_address",
}

#: The attributes of each entity that are about health or identity, where acting on a wrong fact
#: costs the most.
_SENSITIVE: Final = {
    "user": {"allergy", "medication", "peanut_allergy", "name", "garage_code"},
    "account": {"number", "pin"},
}
#: The attributes of each entity that are about money, contact details or bookings.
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


class MemorySlot(NamedTuple):
    entity: str
    attribute: str

    @property
    def has_synonyms(self) -> bool:
        """Whether other keys are folded into either of these, as `patient` is into `user`."""
        entities, attributes = _ENTITY_ALIASES.values(), _ATTRIBUTE_ALIASES.values()
        return self.entity in entities or self.attribute in attributes

    @property
    def is_sensitive(self) -> bool:
        entity, attribute = _merged(self)
        return attribute in _SENSITIVE.get(entity, ())

    @property
    def is_classified(self) -> bool:
        """Whether the slot is a known one, either sensitive or everyday."""
        entity, attribute = _merged(self)
        family = "appointment" if entity.endswith("_appointment") else entity
        return self.is_sensitive or attribute in _EVERYDAY.get(family, ())


def slot_of(entity: str | None, attribute: str | None) -> MemorySlot | None:
    """The slot that two keys name, or None if either is absent or holds only separators.

    Case, Unicode normal form and separators are folded, and every other character is kept.
    """
    return _joined(_WORD, _caseless(entity or ""), _caseless(attribute or ""))


def merged_slot(entity: str | None, attribute: str | None) -> MemorySlot | None:
    """Where a version 2 state kept these keys: `Customer` and `Mobile` are `user` and `phone`."""
    slot = slot_of(entity, attribute)
    return slot and _merged(slot)


def ascii_slot(entity: str | None, attribute: str | None) -> MemorySlot | None:
    """Where pycontextdb, or a version 1 state, keeps these keys: `Müller` becomes `m_ller`."""
    slot = _joined(_ASCII_WORD, (entity or "").casefold(), (attribute or "").casefold())
    return slot and _merged(slot)


def ascii_slots(entity: str | None, attribute: str | None) -> set[MemorySlot]:
    """The ASCII slots of both Unicode spellings: `Müller` is `m_ller` or `mu_ller`."""
    spellings = (
        ascii_slot(*(unicodedata.normalize(form, key or "") for key in (entity, attribute)))
        for form in ("NFC", "NFD")
    )
    return {slot for slot in spellings if slot}


def _joined(word: re.Pattern[str], entity: str, attribute: str) -> MemorySlot | None:
    slot = MemorySlot("_".join(word.findall(entity)), "_".join(word.findall(attribute)))
    return slot if all(slot) else None


def _merged(slot: MemorySlot) -> MemorySlot:
    entity, attribute = slot
    return MemorySlot(
        _ENTITY_ALIASES.get(entity, entity), _ATTRIBUTE_ALIASES.get(attribute, attribute)
    )


def _caseless(key: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", key).casefold())
