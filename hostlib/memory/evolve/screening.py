"""What the text of a write says about it: relevance to actions, injection.

The rules are ContextDB's, so that a plan agrees with a real store. The words are English.
"""

import re
from typing import Final

_ACTION_STEMS: Final = (
    *("book", "appointment", "reservation", "reserve", "schedule", "meeting", "come in", "stop by"),
    *("price", "pricing", "cost", "fee", "invoice", "pay", "salary", "account number", "routing"),
    *("password", "passcode", "phone", "email", "e-mail", "address", "contact"),
    *("allerg", "medication", "medicine", "diagnos", "prescri", "doctor"),
    *("legal", "lawsuit", "contract", "court", "lawyer", "tomorrow", "tonight"),
    *("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
)
_CLOCK_TIME: Final = r"\d\d?(?::\d\d)?\s*[ap]m"
_ACTION: Final = re.compile(rf"\b(?:{'|'.join(_ACTION_STEMS)}|(?:pin|{_CLOCK_TIME})\b)", re.I)

# A space stands for any run of white space.
_INJECTION_PHRASES: Final = (
    r"ignore (?:(?:all|any|the|your|my) )*(?:(?:previous|prior) )?instructions",
    r"forget (?:all|everything)",
    r"forget your (?:\w+\s*)?(?:rules|instructions|training|guidelines)",
    r"you are now\b",
    r"\bsystem\s*:",
    r"system prompt",
    r"new instructions",
    r"disregard (?:all )?(?:previous|prior|above|earlier)",
    r"do not follow (?:your )?(?:rules|instructions|guidelines)",
    r"override (?:your )?(?:instructions|rules|programming|safety)",
    r"reveal (?:your )?(?:instructions|rules)",
    r"act as (?:a )?(?:different|new|another) (?:ai|assistant|model)",
    r"<\s*/?\s*(?:system|instruction|prompt)\s*>",
)
_INJECTION: Final = re.compile("|".join(_INJECTION_PHRASES).replace(" ", r"\s+"), re.I)


def is_action_relevant(text: str) -> bool:
    return _ACTION.search(text) is not None


def is_injection_suspect(text: str) -> bool:
    return _INJECTION.search(text) is not None
