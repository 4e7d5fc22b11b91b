"""Oracles for pages and their styles: what a reader would be shown."""

import re
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, Final

from benches.oracle.parsers.data import json_value, yaml
from benches.oracle.parsers.served import babel

BLOCK: Final = re.compile(
    "address|article|aside|base|blockquote|body|br|caption|center|col|colgroup|dd|details|div|dl|dt"
    "|fieldset|figcaption|figure|footer|form|h[1-6]|head|header|hr|html|legend|li|link|main|menu"
    "|meta|nav|ol|optgroup|option|p|pre|script|section|style|summary|table|tbody|td|tfoot|th|thead"
    "|title|tr|ul"
)
MKDOCS_EXTENSIONS: Final = "abbr admonition attr_list def_list footnotes md_in_html tables toc"
PYMDOWNX: Final = """arithmatex blocks.caption blocks.html caret critic details highlight
    inlinehilite keys mark superfences tabbed tasklist tilde blocks.admonition blocks.tab"""
#: By module.
MYST_PLUGINS: Final = {
    "amsmath": "amsmath",
    "colon_fence": "colon_fence",
    "deflist": "deflist",
    "dollarmath": "dollarmath",
    "field_list": "fieldlist",
    "footnote": "footnote",
    "myst_blocks": "myst_block",
    "myst_role": "myst_role",
}


def html(name: str, text: str) -> object:
    """Tags and text, with the spaces that a browser would draw. NUL marks a block's edge."""
    import html5lib

    def flat(element: Any, is_kept: bool) -> str:
        if not isinstance(element.tag, str):
            return ""
        is_kept = is_kept or element.tag in ("pre", "code", "textarea")
        own = element.text or ""
        if element.tag in ("script", "style"):
            own = repr(inner_code(element.tag, element.get("type", ""), own))
        keep = ascii if is_kept else str
        inner = "".join(flat(child, is_kept) + keep(child.tail or "") for child in element)
        edge = "\0" if BLOCK.fullmatch(element.tag) else ""
        body = (keep(own) + inner).replace(" ", "\1" if is_kept else " ")
        return f"{edge}<{element.tag}{sorted(element.items())}>{edge}{body}{edge}</>{edge}"

    tree = html5lib.parse(text.removeprefix("\ufeff"), namespaceHTMLElements=False)
    return re.sub(r" ?\0[ \0]*", "", re.sub(r"[ \t\n\r\f]+", " ", flat(tree, False)))


def inner_code(tag: str, media_type: str, code: str) -> object:
    """A script or a style by its own parser. One that is not valid, or is data, by its lines."""
    with suppress(ValueError):
        if tag == "style":
            return css("a.css", code)
        if media_type.endswith(("json", "importmap")):
            return json_value("a.json", code)
        if media_type in ("", "module") or media_type.endswith("javascript"):
            return babel("a.js", code)
    return [line.strip() for line in code.split("\n") if line.strip()]


def drop_margins(state: Any) -> None:
    """CommonMark strips each line of a paragraph. markdown-it does not, inside a code span."""
    for token in state.tokens:
        if token.type == "inline":
            token.content = re.sub(r"\n[ \t]+", "\n", token.content)


def markdown(name: str, text: str) -> object:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    parser.core.ruler.before("inline", "drop_margins", drop_margins)
    return page(name, text, parser.render)


def myst(name: str, text: str) -> object:
    """CommonMark with maths, `:::` fences, roles and targets."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    for module, plugin in MYST_PLUGINS.items():
        parser.use(getattr(import_module(f"mdit_py_plugins.{module}"), f"{plugin}_plugin"))
    parser.core.ruler.before("inline", "drop_margins", drop_margins)
    return page(name, text, parser.render)


def mkdocs(name: str, text: str) -> object:
    """Python-Markdown, with the extensions that sites usually have. No snippet is read."""
    extensions = [*MKDOCS_EXTENSIONS.split(), *(f"pymdownx.{each}" for each in PYMDOWNX.split())]
    parser = import_module("markdown").Markdown(extensions=extensions)
    return page(name, text, parser.convert)


def page(name: str, text: str, render: Callable[[str], str]) -> object:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    front = re.match(r"(?s)---[ \t]*\n(.*?\n)---[ \t]*(\n|\Z)", text)
    return front and yaml(name, front[1]), html(name, render(text[front.end() if front else 0 :]))


def css(name: str, text: str) -> object:
    import tinycss2

    def values(tokens: list[Any], is_selector: bool, is_math: bool = False) -> str:
        out = ""
        for token in tokens:
            if token.type == "error":
                raise ValueError(token.message)
            inner = getattr(token, "arguments", getattr(token, "content", None))
            if token.type == "whitespace":
                out += "\0" if is_selector or is_math else ""
            elif inner is not None:
                call = getattr(token, "lower_name", "")
                math = is_math or call in ("calc", "min", "max", "clamp")
                selects = is_selector and call in ("not", "is", "where", "has")
                out += f"\1{call}{token.type}({values(inner, selects, math)})\1"
            elif token.type in ("number", "percentage", "dimension"):
                unit = getattr(token, "unit", token.type)
                sign = token.representation[0] in "+-"
                out += f"\1{sign}{token.value}{token.is_integer}{unit}\1"
            elif token.type == "hash" and not is_selector:
                out += f"\1#{token.value.lower()}\1"
            elif token.type != "comment":
                out += f"\1{token.serialize()}\1"
        loose = r"(?![-+]\x01)[^\x01]+" if is_math else "[,>+~]"
        return re.sub(rf"\0*(\x01{loose}\x01)\0*", r"\1", re.sub(r"\0+", "\0", out)).strip("\0")

    def rule(node: Any) -> object:
        if node.type == "error":
            raise ValueError(node.message)
        if node.type == "declaration":
            return node.name, node.important, values(node.value, False)
        head = values(node.prelude, node.type == "qualified-rule")
        return getattr(node, "at_keyword", ""), head, rules(node.content or [])

    def rules(source: Any) -> object:
        return [rule(node) for node in tinycss2.parse_blocks_contents(source, True, True)]

    return rules(text.removeprefix("\ufeff"))
