"""Slots: the entity and attribute under which one user's memories are compared."""

import re
from typing import Final, NamedTuple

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
    """The slot that two keys name, or None if either is absent or folds to nothing."""
    slot = Slot(_fold(entity or "", _ENTITY_ALIASES), _fold(attribute or "", _ATTRIBUTE_ALIASES))
    return slot if all(slot) else None


def _fold(key: str, aliases: dict[str, str]) -> str:
    key = key.casefold().strip()
    return "_".join(re.findall("[a-z0-9]+", aliases.get(key, key)))
