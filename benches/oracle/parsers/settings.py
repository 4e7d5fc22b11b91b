"""Oracles for settings, tables and other files that are not programs."""

import configparser
import csv
import io
from typing import Any, Final
from xml.etree import ElementTree

from benches.oracle.parsers import served
from benches.oracle.parsers.language import HASH, MARKUP, Comments, Language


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


def rst(name: str, text: str) -> object:
    from docutils import core, nodes

    def plain(node: Any, is_kept: bool) -> object:
        if isinstance(node, nodes.Text):
            return str(node) if is_kept else node.split()
        is_kept = isinstance(node, nodes.literal_block | nodes.doctest_block)
        shown = [child for child in node if child.tagname not in ("system_message", "comment")]
        return node.tagname, node.get("refuri"), [plain(child, is_kept) for child in shown]

    safe = {"file_insertion_enabled": False, "report_level": 5, "halt_level": 5}
    return plain(core.publish_doctree(text.removeprefix("\ufeff"), settings_overrides=safe), False)


LANGUAGES: Final = {
    "xml": Language("*.xml *.svg", xml, MARKUP),
    "csv": Language("*.csv", table, None),
    "ini": Language("*.ini *.cfg", ini, HASH),
    "properties": Language("*.properties", served.java, HASH),
    "rst": Language("*.rst", rst, Comments("..")),
}
