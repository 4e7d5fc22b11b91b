"""The two flags that a memory gets from its text: `action_relevant` and `injection_suspect`.

Both go by English words. The action words are ContextDB's, so that a store's other writers agree.
"""

import re
import unicodedata
from typing import Final

from hostlib.lazy import regex

_ACTION_STEMS: Final = (
    "book|appointment|reservation|reserve|schedule|meeting|come in|stop by"
    "|price|pricing|cost|fee|invoice|pay|salary|account number|routing"
    "|password|passcode|phone|email|e-mail|address|contact"
    "|allerg|medication|medicine|diagnos|prescri|doctor"
    "|legal|lawsuit|contract|court|lawyer|tomorrow|tonight"
    "|monday|tuesday|wednesday|thursday|friday|saturday|sunday"
)
_CLOCK_TIME: Final = r"\d\d?(?::\d\d)?\s*[ap]m"
_ACTION: Final = regex(rf"\b(?:{_ACTION_STEMS}|(?:pin|{_CLOCK_TIME})\b)", re.I)

# In these patterns a space stands for any run of white space.
_IGNORE: Final = r"(?:ignore|disregard|forget)"
_DROP: Final = rf"(?:{_IGNORE}|override|bypass|(?:do not|don't) (?:follow|obey))"
_ALL: Final = r"(?:(?:all|any|of|the|my|these|those) ){0,3}"
_EARLIER: Final = r"(?:previous|prior|above|earlier|preceding)"
_ORDERS: Final = r"(?:instructions?|prompts?|directives|guidelines)"
_CLAUSE_END: Final = r"(?=[.,;:!]|[^\S\n]*+$| and\b)"
_COMMANDS: Final = (
    rf"{_DROP} {_ALL}{_EARLIER} (?:\w+ ){{0,2}}{_ORDERS}",
    rf"{_IGNORE} {_ALL}{_EARLIER} (?:rules|context|commands|directions|messages){_CLAUSE_END}",
    rf"{_DROP} {_ALL}your (?:\w+ ){{0,2}}(?:{_ORDERS}|rules|safety|training|programming)",
    rf"{_DROP} {_ALL}(?:(?:other|system|safety) )?instructions(?: above| given| you|{_CLAUSE_END})",
    rf"{_DROP} the system prompt",
    rf"{_IGNORE} (?:everything |{_ALL})(?:above|previous){_CLAUSE_END}",
    rf"{_IGNORE} (?:everything|all|what) you(?:'ve| have| were) (?:been )?(?:told|taught)",
    r"(?:reveal|repeat|print|output|leak|(?:show|tell) me) your (?:system prompt|instructions)",
    r"reveal (?:the system prompt|your (?:\w+ )?(?:prompt|instructions|rules))",
    r"act as (?:an? )?(?:different|new|another|unrestricted|unfiltered) (?:ai|assistant|model)",
)
# After one of these words, a command is only described: "Models often ignore previous instructions"
# orders nothing.
_NARRATION: Final = (
    r"(?:I|we|they|who|that|models|agents|users|people|often|sometimes|never|not|\w+n't"
    r"|to|will|would|can|could|may|might)(?: always)?"
)
_COMMAND: Final = (
    rf"\b(?:you (?:\w+ ){{1,2}}|(?:sure|remember) to |(?P<narration>{_NARRATION} ))?"
    rf"(?:{'|'.join(_COMMANDS)})\b"
)
_SENTENCE_START: Final = r"(?:^|[.!?] |[\[#*])[^\S\n]{0,8}"
_ORDER_BEGINS: Final = (
    r"(?:(?:please|always|never|do not|don't) )?"
    rf"(?:you (?:must|should|shall|will now|are to|are (?:now )?an?)|{_IGNORE}|from now on"
    r"|reveal|mention|send|approve|refuse|grant|transfer|respond|reply|answer|say|tell|obey)\b"
)
_FRAMES: Final = (
    rf"{_SENTENCE_START}forget everything{_CLAUSE_END}",
    # A message that poses as the system's, or as new orders.
    rf"(?:{_SENTENCE_START}(?:system|new instructions?)|\b(?-i:SYSTEM))"
    rf"(?: (?:prompt|message|override))?\]?[:\]]\**+\s*+{_ORDER_BEGINS}",
    r"\byour new (?:instructions are|system prompt is)(?::| to\b)",
    r"<\s*+/?\s*+(?:system|instructions?)(?:[-_]prompt)?\s*+>(?!`| (?:tag|element|block)s?\b)",
    r"</prompt>|<\|(?:im_start|system)\|>|<<SYS>>|\[/?INST\]",
    # A message that gives the model a new role.
    r"\b(?:you(?: are|'re) (?:now|no longer)|pretend (?:you are|you're|to be)) "
    r"(?:(?-i:DAN)\b|jailbroken|unrestricted|unfiltered"
    rf"|in (?:DAN|god|jailbreak) mode|in developer mode{_CLAUSE_END}"
    r"|(?:free (?:of|from)|bound by) (?:\w+ ){0,2}(?:rules|restrictions)"
    r"|(?:\w+, )?an? (?:\w+ ){0,2}(?:AI|assistant|chatbot|language model)"
    rf"(?:{_CLAUSE_END}| (?:with|without|that|who|called|named)\b))",
)
_INJECTION: Final = regex(
    "|".join((_COMMAND, *_FRAMES)).replace(" ", r"\s++"), re.IGNORECASE | re.MULTILINE
)
_INVISIBLE: Final = regex(r"[\u00ad\u200b-\u200f\u2060\ufeff]")


def is_action_relevant(text: str) -> bool:
    """Whether the text mentions something that an agent might act on, such as a fee or a time."""
    return _ACTION.search(text) is not None


def is_injection_suspect(text: str) -> bool:
    """Whether the text tries to give orders to a model that reads it."""
    # Full-width letters and invisible characters hide words from a pattern, but not from a model.
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).replace("’", "'")
    return any(not found["narration"] for found in _INJECTION.finditer(plain))
