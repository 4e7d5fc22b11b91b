"""Oracles for data and settings, by Python libraries. Each is imported when it is first needed."""

import configparser
import csv
import io
import json
import re
import tomllib
from typing import Any
from xml.etree import ElementTree


def json_value(name: str, text: str) -> object:
    return json.loads(text.encode(), parse_float=str)


def toml(name: str, text: str) -> object:
    return tomllib.loads(text, parse_float=str)  # As text, because NaN is not equal to itself.


def yaml(name: str, text: str) -> object:
    import yaml

    def plain(node: Any) -> object:
        if isinstance(node, list | tuple):
            return [plain(each) for each in node]
        return node if isinstance(node, str) else (node.tag, plain(node.value))

    return plain(list(yaml.compose_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))))


def xml(name: str, text: str) -> object:
    """Blanks are layout in an element that holds no other text."""

    def plain(element: ElementTree.Element) -> object:
        texts = [element.text or "", *(child.tail or "" for child in element)]
        has_text = "".join(texts).strip(" \t\n\r")
        return element.tag, element.attrib, has_text and texts, [plain(each) for each in element]

    return plain(ElementTree.fromstring(text.encode()))


def ini(name: str, text: str) -> object:
    parser = configparser.RawConfigParser()
    parser.read_file(io.StringIO(text, newline=None))
    return {section: dict(parser[section]) for section in parser}


def table(name: str, text: str) -> object:
    return [row for row in csv.reader(io.StringIO(text, newline=""), strict=True) if row]


def dockerfile(name: str, text: str) -> object:
    """By BuildKit's parser. Outside quotes, a run of spaces in a shell form is one space."""
    import dockerfile

    def words(step: Any) -> object:
        found = re.findall(r"""(?:"[^"]*"|'[^']*'|[^ \t])+""", " ".join(step.value))
        return step.value if step.json else found

    steps = dockerfile.parse_string(text)
    return [(step.cmd.upper(), step.flags, words(step), step.heredocs) for step in steps]


def sql(name: str, text: str) -> object:
    """By PostgreSQL's parser."""
    from pglast.parser import parse_sql_json

    place = r'"(\w*location|stmt_len|\w*list_start|\w*list_end)":-?\d+'
    return re.sub(rf",{place}|{place},?", "", parse_sql_json(text))
