"""Card, social security and phone numbers, and the times, ids and tables that look like them."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Final

from hostlib.records import NamedTuple
from hostlib.redaction.plain import any_case, lead_in, pattern

_NumberFinder = Callable[[str, str], Iterator[tuple[int, int]]]

# Matches at the start of a word, also that of `ssn` in `customer_ssn` or `Phone` in `homePhone`.
_WORD_START: Final = r"(?-i: (?<![0-9A-Za-z]) | (?<=[a-z]{2})(?=[A-Z]) )"


class _NumberWords:
    """Patterns for the words that name one kind of number, such as "card" or "visa"."""

    def __init__(self, names: str) -> None:
        link = "numbers?|num|no|nr|is|was|are|of|at|on|to|me|us|him|her|them"
        #: Matches if such a word comes directly before the number: `card no. is "`.
        self.label = any_case(
            rf"{_WORD_START} (?:{names}) (?:[\W_]{{0,3}}(?:{link})){{0,3}} [\W_]{{0,5}} \Z"
        )
        #: Matches if such a word is anywhere earlier in the sentence.
        self.mention = any_case(rf"{_WORD_START} (?:{names}) (?-i:(?![0-9a-z]))")


_CARD_WORDS: Final = _NumberWords(r"""
    (?:credit|debit)?cards? | cc | pan | visa | mastercard | amex | diners | jcb | maestro
    | unionpay | kreditkarte | carte | tarjeta | 卡号 | 信用卡 | カード | 카드
""")
_SSN_WORDS: Final = _NumberWords(r"ssns? | ss\# | itin | social[\W_]?security | my\ social")
_PHONE_NOUNS: Final = r"""
    (?:tele|cell)?phones? | tel | mobile | cell | fax | caller\ id | whatsapp | sms | hotline
    | telefon[eo]? | teléfono | tél(?:éphone)? | [Тт]ел(?:ефон)?
    | 电话 | 電話 | 手机 | 手機 | 携帯 | 전화
"""
_PHONE_WORDS: Final = _NumberWords(_PHONE_NOUNS)
_CALL_WORDS: Final = _NumberWords(rf"""{_PHONE_NOUNS}
    | call(?:ed|back)? | dial | ring | text | reach(?:ed)? | contact
    | (?:my|his|her|their|our|your)\ (?:new\ )?number
""")
_OTHER_LABEL: Final = any_case(rf"""
    {_WORD_START} (?: order | invoice | ticket | tracking | serial | part | sku | ref | build | job
                    | version | port | size | isbn | ean | imei | seed | hash )s?
    (?:[\W_]{{1,2}}(?:numbers?|no|id|is|are))* [^\w\n]{{0,4}} \Z
""")
_ID_LABEL: Final = any_case(rf"{_WORD_START} ids? [^\w\n]{{0,4}} \Z")
# A number that runs on into a word, a decimal, a time or a longer number is part of that.
_JOINED_BEFORE: Final = pattern(r"(?: [0-9A-Za-zé█][-_]{0,2} | [\d█]\. | \$ ) \Z")
_JOINED_AFTER: Final = pattern(r"_?[0-9A-Za-zé█] | [-.:][\d█] | %(?!\w)")
_NEIGHBOUR_CHARS: Final = 20


class _Number(NamedTuple):
    """Digits that are spelt like a personal number, and their surroundings."""

    spelling: str
    #: The words before the number, from the original text.
    lead_in: str
    #: The characters on either side of the number, from the plain copy.
    before: str
    after: str

    @classmethod
    def at(cls, text: str, plain: str, start: int, end: int) -> "_Number":
        before = plain[max(start - _NEIGHBOUR_CHARS, 0) : start]
        after = plain[end : end + _NEIGHBOUR_CHARS]
        return cls(
            spelling=plain[start:end],
            lead_in=lead_in(text, plain, start),
            before=before,
            after=after,
        )

    @property
    def groups(self) -> list[str]:
        return re.findall(r"\d+", self.spelling)

    @property
    def digits(self) -> str:
        return "".join(self.groups)

    def follows(self, words: re.Pattern[str]) -> bool:
        return words.search(self.lead_in) is not None

    def stands_alone(self, names: _NumberWords) -> bool:
        """Whether the number is no part of a longer token, but for a label: `SSN123-45-6789`."""
        if _JOINED_AFTER.match(self.after):
            return False
        return not _JOINED_BEFORE.search(self.before) or self.follows(names.label)

    def is_called_something_else(self) -> bool:
        return self.follows(_OTHER_LABEL) or self.follows(_ID_LABEL)

    def is_in_row_of(self, cell: str) -> bool:
        """Whether a number that matches `cell`, and is no date or time, is next to this one."""
        return bool(
            re.search(rf"(?<![-:/.\d])({cell}|█+) +\Z", self.before)
            or re.match(rf" +({cell}|█+)(?![-:/.]?\w)", self.after)
        )

    def is_series(self) -> bool:
        """Whether the groups are numbers in their own right: 8080 8081 8082, or 256 512 1024."""
        values = [int(group) for group in self.groups]
        steps = {b - a for a, b in pairwise(values)}
        if len(values) < 3 or not (min(steps) > 0 or max(steps) < 0):
            return False
        is_round = all(value % 10 == 0 or value.bit_count() <= 2 for value in values)
        return is_round or len(steps) == 1 or max(values) - min(values) < 100


# This is a lookahead, so that matches can overlap: a card may begin at the second group of a match
# that turns out to be no card.
_CARD: Final = pattern(r"""
    (?<!\d) (?= (?P<card> \d{12,19}
                        | \d{4} (?P<gap>[-.]|\s\s?|\ -\ )
                          (?: \d{6} (?P=gap) \d{4,5} | \d{4} (?P=gap) \d{4} (?P=gap) \d{1,4} ) )
                (?P<fifth> (?P=gap) \d{3} )? (?!\d) )
""")
_EXPIRY: Final = pattern(r"[-:\ ] (?:0[1-9]|1[0-2]|20) [-:/]? [2-4]\d (?! \d | [-\ ]\d{4} )")


def _cards(text: str, plain: str) -> Iterator[tuple[int, int]]:
    for match in _CARD.finditer(plain):
        # A fifth group ends a card of 19 digits, or is the security code of a shorter one.
        for end in [match.end(part) for part in ("card", "fifth") if match[part]]:
            if _is_card(_Number.at(text, plain, match.start(), end)):
                yield match.start(), end
                break


def _is_card(number: _Number) -> bool:
    if _EXPIRY.match(number.after):
        number = number._replace(after="")
    digits = number.digits
    if not number.stands_alone(_CARD_WORDS) or number.is_series():
        return False
    if number.follows(_CARD_WORDS.mention) and _is_issued_card(digits):
        return True
    if number.spelling == digits:
        # Of other lengths, bar codes and 64-bit ids are far more common than cards.
        is_likely = 14 <= len(digits) <= 16 and not number.before.endswith("/")
        return is_likely and not number.is_called_something_else() and _is_issued_card(digits)
    if re.fullmatch(r"(\d{4}\s+)+\d+", number.spelling) and number.is_in_row_of(r"\d{4}"):
        beside = (side.replace(" ", "") for side in (number.before, number.after))
        if not any(len(each) == 16 and _is_issued_card(each) for each in beside):
            return False  # The groups are cells of a table, and not one card in a list of cards.
    # A number that is labelled as a card is redacted even if its check digit is wrong, since one
    # typo does not hide the card.
    is_mistyped = number.follows(_CARD_WORDS.label) and len(digits) in (15, 16)
    return is_mistyped or _is_issued_card(digits)


def _is_issued_card(digits: str) -> bool:
    """Whether the digits have an issuer's prefix, one of its lengths, and a right check digit."""
    if digits.startswith("1"):
        return False  # Unix times start with 1, and are too common to load a library for.
    from pydantic_extra_types.payment import PaymentCardBrand, PaymentCardNumber

    try:
        return PaymentCardNumber(digits).brand != PaymentCardBrand.other
    except ValueError:
        return False


_SSN: Final = pattern(r"(?<!\d) \d{3} (?P<gap>[-.\ ]?|\ -\ ) \d\d (?P=gap) \d{4} (?!\d)")
# These were printed on specimen cards and in advertisements, so they are void, and much quoted.
_SPECIMEN_SSN: Final = pattern(r"078051120 | 219099999 | 457555462 | 98765432\d")


def _ssns(text: str, plain: str) -> Iterator[tuple[int, int]]:
    for match in _SSN.finditer(plain):
        if _is_ssn(_Number.at(text, plain, *match.span())):
            yield match.span()


def _is_ssn(number: _Number) -> bool:
    if not number.stands_alone(_SSN_WORDS) or number.follows(_OTHER_LABEL):
        return False
    if number.follows(_SSN_WORDS.label):
        return True
    is_expected = number.follows(_SSN_WORDS.mention) and not number.follows(_ID_LABEL)
    if "-" not in number.spelling and not is_expected:
        return False
    from stdnum.us import itin, ssn

    digits = number.digits
    return ssn.is_valid(digits) or itin.is_valid(digits) or bool(_SPECIMEN_SSN.match(digits))


_PHONE_GROUPS: Final = r"""
    (?: \d{9,15}+ | \d{1,8}+ (?: (?:\ ?[-./]\ ?|\ |\ ?\(|\)[-.\ ]?) \d{1,12}+ ){0,7} )
"""
_INTERNATIONAL: Final = pattern(rf"""
    (?: \( (?=\+[\ \d]{{1,8}}\)) )? \+\ ?\(? (?=[1-9]) {_PHONE_GROUPS}
""")
_NORTH_AMERICAN: Final = pattern(r"""
    (?<!\d) (?:1[-.\ ]?)? (?: \(\d{3}\)[-.\ ]? | \d{3}(?:[-./\ ]|\ -\ )? )
    \d{3} (?:[-.\ ]|\ -\ )? \d{4} (?!\d)
""")
_NATIONAL: Final = pattern(rf"""
    (?<!\d) (?<!\d[-./\ ]) (?=[-./()\ \d]{{7}}) (?: \( (?=\d{{2,5}}\)) )? {_PHONE_GROUPS}
""")
_MIN_PHONE_DIGITS: Final = 7
# Longer phone numbers are rare. Unless `phonenumbers` finds one valid, it is taken for a shorter
# number that is followed by other digits.
_MAX_UNCHECKED_DIGITS: Final = 12
_EXTENSION: Final = any_case(r"(?: \ ?x | ,?\ ?ext\.?\ ? ) \d{1,5}\b")
_NO_PHONE: Final = pattern(r"""
    \W* (?: (?:19|20)\d\d[-./]\d\d?[-./]\d\d?\b | \d\d?[-./]\d\d?[-./](?:19|20)\d\d\b  # A date
          | \d+\.\d+\Z | \d{1,3}(?:\.\d{1,3}){3}\Z  # A decimal, an IP address
          | 1\d{9}\Z )                              # A time in seconds
""")
# 555 is the exchange of numbers in fiction, and examples use it as an area code too.
_SPECIMEN_PHONE: Final = pattern(r"1? (?: 555\d{7} | \d{3}555\d{4} | 1234567890 ) \Z")


def _phones(
    layout: re.Pattern[str], is_phone: Callable[[_Number], bool], text: str, plain: str
) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each match of `layout` that `is_phone` accepts."""
    at = 0
    while match := layout.search(plain, at):
        start, at = match.start(), match.start() + 1
        # The last groups may belong to the sentence: "+1 415 555 0132 24 hours a day".
        for group in reversed(list(re.finditer(r"\d+", match[0]))):
            spelling = match[0][: group.end()]
            if len(spelling) < _MIN_PHONE_DIGITS or spelling.count("(") != spelling.count(")"):
                continue
            extension = _EXTENSION.match(plain, start + len(spelling))
            end = extension.end() if extension else start + len(spelling)
            number = _Number.at(text, plain, start, end)._replace(spelling=spelling)
            if number.stands_alone(_PHONE_WORDS) and is_phone(number):
                yield start, end
                at = end
                break


def _is_international(number: _Number) -> bool:
    digits, groups = number.digits, number.groups
    is_expected = number.follows(_CALL_WORDS.mention)
    # Domain registrars write +1.4155550132, but other numbers with one dot are decimals. And `a +
    # 1234` is a sum.
    is_doubtful = _NO_PHONE.match(number.spelling) or number.spelling.startswith("+ ")
    if len(digits) <= _MIN_PHONE_DIGITS or (is_doubtful and not is_expected and groups[0] != "1"):
        return False
    import phonenumbers

    try:
        parsed = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return False
    if phonenumbers.is_valid_number(parsed):
        return True
    # An invalid number of the right length may be an example, or be newer than the library.
    length = phonenumbers.is_possible_number_with_reason(parsed)
    if length != phonenumbers.ValidationResult.IS_POSSIBLE or len(digits) > _MAX_UNCHECKED_DIGITS:
        return False
    is_laid_out = len(groups) > 2 and groups[0] == str(parsed.country_code)
    return is_expected or is_laid_out or _SPECIMEN_PHONE.match(digits) is not None


def _is_north_american(number: _Number) -> bool:
    spelling = number.spelling
    if not _NORTH_AMERICAN.fullmatch(spelling):
        return False
    if "(" in spelling or (not spelling.isdigit() and number.follows(_CALL_WORDS.label)):
        return True
    if not number.follows(_CALL_WORDS.label) and not _reads_as_phone(number):
        return False
    if _SPECIMEN_PHONE.match(number.digits):
        return True
    import phonenumbers

    return phonenumbers.is_valid_number(phonenumbers.parse(f"+1{number.digits[-10:]}"))


def _reads_as_phone(number: _Number) -> bool:
    """Whether ten unlabelled digits have a phone number's layout, or follow talk of calling."""
    if number.is_called_something_else() or number.is_series():
        return False
    if re.search(r"\d{3}([-/ ]\d{3}-|\.\d{3}\.| - \d{3} - )\d{4}", number.spelling):
        return True
    is_led_up_to = re.search(r"(\b(at|on|is|or|and)|,) \Z", number.lead_in)
    if is_led_up_to and number.follows(_CALL_WORDS.mention):
        return True
    if number.lead_in.endswith(": ") and number.follows(_PHONE_WORDS.mention):
        return True
    is_spaced = re.search(r"\d{3}[- ]\d{3} \d{4}", number.spelling) is not None
    return is_spaced and not number.is_in_row_of(r"\d+")


def _is_national(number: _Number) -> bool:
    """Whether a number with no country code is a phone number. It must be labelled as one."""
    digits = re.sub("^(00|011)(?=.{10})", "", number.digits)  # These prefixes stand for `+`.
    is_right_length = _MIN_PHONE_DIGITS <= len(digits) <= _MAX_UNCHECKED_DIGITS
    if not is_right_length or _NO_PHONE.match(number.spelling):
        return False
    # A verb such as "call" is label enough for a number that starts with 0, or for one like
    # 555-0132. Round numbers such as 400-5000 are ranges.
    if re.fullmatch(r"\(?00?[1-9].{8,}|(?!..0-...0)[2-9]\d\d-\d{4}", number.spelling):
        return number.follows(_CALL_WORDS.label)
    is_amount = re.fullmatch(r"\d{1,6}000", number.spelling) or number.is_series()
    return not is_amount and number.follows(_PHONE_WORDS.label)


#: The kind and the finder of each sort of number. Where two matches overlap, the earlier finder
#: wins. A finder takes the text and its plain copy, and yields starts and ends.
FINDERS: Final[tuple[tuple[str, _NumberFinder], ...]] = (
    ("PHONE", partial(_phones, _INTERNATIONAL, _is_international)),
    ("CREDIT_CARD", _cards),
    ("SSN", _ssns),
    ("PHONE", partial(_phones, _NORTH_AMERICAN, _is_north_american)),
    ("PHONE", partial(_phones, _NATIONAL, _is_national)),
)
