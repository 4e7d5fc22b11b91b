"""Both kinds of error in redaction, and false alarms of injection, on real prose and logs.

A source is a git repository, of which the commit messages, documents and logs are read, or a
folder of text files. Real text has no labels, so every distinct redaction in it is counted, and
`python -m benches.redaction SOURCE...` lists them to be read. Misses are counted on personal data
that is planted in the same text.
"""

import random
import re
import sys
import sysconfig
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import phonenumbers
from stdnum import luhn

from benches.git import git, read_blob
from benches.measure import print_table
from hostlib.memory.evolve.text_flags import is_injection_suspect
from hostlib.redaction import redact

_PROSE = re.compile(r"\.(md|mdx|rst|adoc|pod|log)$|(^|/)(README|CHANGES|NEWS|AUTHORS)[^/]*$", re.I)
_MAX_COMMITS = 3000
_MAX_FILES = 150
_TRIALS = 500

Maker = Callable[[random.Random], str]


def _texts(source: str) -> Iterator[bytes]:
    if git(source, "rev-parse", "--git-dir").strip() not in (b".", b".git"):
        files = sorted(path for path in Path(source).rglob("*") if _PROSE.search(str(path)))
        yield from (path.read_bytes() for path in files if path.is_file())
        return
    yield git(source, "log", f"--max-count={_MAX_COMMITS}", "--format=%B")
    names = git(source, "ls-tree", "-r", "--name-only", "HEAD").decode().splitlines()
    prose = sorted(filter(_PROSE.search, names), key=lambda name: name.count("/"))
    yield from (read_blob(source, f"HEAD:{name}") for name in prose[:_MAX_FILES])


def read_lines(sources: Iterable[str]) -> list[str]:
    """Each distinct line is one text, about as long as a memory."""
    texts = (text.decode(errors="replace") for source in sources for text in _texts(source))
    return sorted({line.strip() for text in texts for line in text.splitlines()} - {""})


def taken_out(line: str, redacted: str) -> list[tuple[str, str]]:
    """Each placeholder, with the text that it replaced."""
    parts = re.split(r"(\[(?:EMAIL|SSN|CREDIT_CARD|PHONE)\])", redacted)
    found = re.fullmatch("(.+?)".join(map(re.escape, parts[::2])), line)
    return [pair for pair in zip(parts[1::2], found.groups(), strict=True) if pair[0] != pair[1]]


def _digits(chance: random.Random, count: int) -> str:
    return "".join(chance.choices("0123456789", k=count))


def _spelt(layout: str, digits: str) -> str:
    return layout.replace("#", "{}").format(*digits)


def _card(layout: str, *prefixes: str) -> Maker:
    def make(chance: random.Random) -> str:
        body = (chance.choice(prefixes) + _digits(chance, 18))[: layout.count("#") - 1]
        return _spelt(layout, body + luhn.calc_check_digit(body))

    return make


def _ssn(layout: str) -> Maker:
    def make(chance: random.Random) -> str:
        pick = chance.randint
        return _spelt(layout, f"{pick(1, 665):03}{pick(1, 99):02}{pick(1, 9999):04}")

    return make


def _us_phone(layout: str) -> Maker:
    def make(chance: random.Random) -> str:
        area = chance.choice(("202", "212", "305", "312", "415", "512", "617", "800", "917"))
        return _spelt(layout, f"{area}{chance.randint(200, 999)}{_digits(chance, 4)}")

    return make


def _foreign_phone(style: int) -> Maker:
    def make(chance: random.Random) -> str:
        region = chance.choice("GB DE FR IN CN JP BR AU ES NG MX KR IT NL SE".split())  # noqa: SIM905
        number = phonenumbers.example_number_for_type(region, chance.choice((0, 1)))
        number.national_number += chance.randrange(100)
        return phonenumbers.format_number(number, style)

    return make


def _address(*domains: str) -> Maker:
    mailboxes = ("ops", "first.last", "o'neil", "user+tag", "a_b-9", "josé", "иван", "12345678")
    return lambda chance: f"{chance.choice(mailboxes)}@{chance.choice(domains)}"


_ISSUERS = ("4", "51", "55", "2221", "6011", "65", "3530", "62")
_FORMATS = phonenumbers.PhoneNumberFormat
#: What is planted: the words before it, and how to make one.
_PERSONAL: dict[str, list[tuple[str, Maker]]] = {
    "Addresses": [
        ("", _address("example.com", "mail.example.co.uk", "example.dev", "163.com", "пример.рф"))
    ],
    "Cards": [
        *(("", _card(gap.join(["####"] * 4), *_ISSUERS)) for gap in (" ", "-", ".", "")),
        *(("", _card(gap.join(["####", "######", "#####"]), "34", "37")) for gap in (" ", "")),
        ("card ", _card("#" * 19, "4", "62")),
    ],
    "SSNs": [
        ("", _ssn("###-##-####")),
        ("SSN ", _ssn("### ## ####")),
        ("SSN: ", _ssn("#########")),
    ],
    "US phones": [
        *(
            ("", _us_phone(layout))
            for layout in ("(###) ###-####", "(###)###-####", "###-###-####")
        ),
        *(("", _us_phone(layout)) for layout in ("###.###.####", "### ### ####", "1-###-###-####")),
        *(("", _us_phone(layout)) for layout in ("+1##########", "+1 (###) ###-####")),
        ("call ", _us_phone("##########")),
    ],
    "Other phones, with `+` or a label": [
        ("", _foreign_phone(_FORMATS.E164)),
        ("", _foreign_phone(_FORMATS.INTERNATIONAL)),
        ("phone: ", _foreign_phone(_FORMATS.NATIONAL)),
    ],
    "Phones with no `+`, no label and no US layout": [
        ("", _us_phone("##########")),
        ("", _foreign_phone(_FORMATS.NATIONAL)),
    ],
}
_HARMLESS: dict[str, list[tuple[str, Maker]]] = {
    "Times in seconds to nanoseconds": [
        ("", lambda chance, extra=extra: "17" + _digits(chance, 8 + extra))
        for extra in (0, 3, 6, 9)
    ],
    "64-bit ids": [("", lambda chance: str(chance.getrandbits(63)))],
    "16 random digits after `order`": [("order ", lambda chance: _digits(chance, 16))],
    "16 random digits": [("", lambda chance: _digits(chance, 16))],
    "Rows of six numbers": [
        ("", lambda chance: " ".join(_digits(chance, chance.choice((3, 4))) for _ in range(6)))
    ],
}


def planted(spellings: list[tuple[str, Maker]], lines: list[str]) -> Iterator[tuple[str, str, str]]:
    """The start of a real line, something put between two of its words, and its end."""
    chance = random.Random(0)
    for label, make in spellings * _TRIALS:
        words = chance.choice(lines).split(" ")
        at = chance.randint(0, len(words))
        yield " ".join([*words[:at], label]), make(chance), " ".join(["", *words[at:]])


def is_missed(start: str, datum: str, end: str) -> bool:
    """Whether anything of it is left, or anything else went with it."""
    whole = re.escape(start) + r"\[[A-Z_]+\]" + re.escape(end)
    return not re.fullmatch(whole, redact(start + datum + end).text)


def _is_altered(start: str, datum: str, end: str) -> bool:
    return datum not in redact(start + datum + end).text


def run(args) -> None:
    lines = read_lines(args.sources or [sysconfig.get_path("purelib")])
    started = time.process_time()
    redacted = [redact(line).text for line in lines]
    taken = time.process_time() - started
    changed = [pair for pair in zip(lines, redacted, strict=True) if pair[0] != pair[1]]
    kinds = Counter(kind for kind, _ in {each for pair in changed for each in taken_out(*pair)})
    rows = [
        ("Distinct lines", len(lines)),
        ("Megabytes", sum(map(len, lines)) / 1e6),
        ("CPU seconds for each 10,000 lines", taken / len(lines) * 10_000),
        *((f"Distinct texts that became `{kind}`", count) for kind, count in sorted(kinds.items())),
        ("Lines suspected of injection", sum(map(is_injection_suspect, lines))),
    ]
    print_table("Redaction of real text", ("", "Count"), rows)
    clean = [line for line, after in zip(lines, redacted, strict=True) if line == after]
    for title, table, is_wrong in (
        ("Missed, whole or in part", _PERSONAL, is_missed),
        ("Redacted wrongly", _HARMLESS, _is_altered),
    ):
        counts = (
            (
                name,
                len(spellings) * _TRIALS,
                sum(is_wrong(*each) for each in planted(spellings, clean)),
            )
            for name, spellings in table.items()
        )
        print_table(f"Planted in that text: {title.lower()}", ("", "Planted", title), counts)


if __name__ == "__main__":
    for line in read_lines(sys.argv[1:]):
        if (after := redact(line).text) != line:
            for kind, datum in taken_out(line, after):
                print(kind, ascii(datum), ascii(line), sep="\t")
        if is_injection_suspect(line):
            print("injection", "", ascii(line), sep="\t")
