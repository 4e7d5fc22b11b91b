"""Oracles for settings, tables and other files that are not programs."""

import configparser
import csv
import io
import re
import tempfile
from collections.abc import Callable
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any, Final
from xml.etree import ElementTree

from benches.oracle.parsers import served
from benches.oracle.parsers.language import HASH, MARKUP, Comments, Language
from benches.oracle.parsers.server import Server
from benches.oracle.parsers.tools import built, finished, installed, pipe

XML_SPACE: Final = "{http://www.w3.org/XML/1998/namespace}space"
#: SVG and XAML draw the space between the children of these.
RUNNING_TEXT: Final = ("text", "tspan", "textPath", "TextBlock", "Paragraph", "Span")


def go_program() -> Path:
    modules = installed("go-settings/go.sum")
    copy = ("cp", modules, modules.with_suffix(".mod"), ".")
    return built("settings.go", copy, ("go", "build", "settings.go")) / "settings"


def go_parser(language: str) -> Server:
    return Server(lambda: (go_program(), language))


hcl: Final = go_parser("hcl")
gomod: Final = go_parser("gomod")
dockerignore: Final = go_parser("ignore")


def xml(name: str, text: str) -> object:
    """Blanks are layout in an element that holds other elements and no text."""

    def plain(element: ElementTree.Element, is_kept: bool) -> object:
        texts: list[Any] = [element.text or "", *(child.tail or "" for child in element)]
        is_resx = [child.tag for child in element][:1] == ["value"]
        is_kept |= element.get(XML_SPACE) == "preserve" and not is_resx
        if len(element) and not is_kept and not "".join(texts).strip(" \t\n\r"):
            is_drawn = element.tag.rpartition("}")[2] in RUNNING_TEXT
            texts = [is_drawn and bool(each) for each in texts]
        return element.tag, element.attrib, texts, [plain(each, is_kept) for each in element]

    return plain(ElementTree.fromstring(text.encode()), False)


def xmllint(name: str, text: str) -> str:
    """It rewrites the declaration, so the file's own is put back."""
    declaration = re.match(r"\ufeff?(?:<\?xml\s.*?\?>\s*)?", text)
    formatted = pipe(("xmllint", "--nonet", "--format", "--encode", "utf-8", "-"), text)
    return (declaration[0] if declaration else "") + formatted.partition("\n")[2]


def go_formatter(language: str) -> Callable[[str, str], str]:
    """Most files already obey it. Those are made untidy instead, in a way that it would undo."""

    def reformat(name: str, text: str) -> str:
        command = go_program(), language, "format"
        untidy = re.sub(r"(?m)^[ \t]+| +(?= [=#])|(?<=[=,]) +", "", text)
        return untidy if pipe(command, untidy) == text else pipe(command, text)

    return reformat


def ini(name: str, text: str) -> object:
    """git reads its own files. Settings above the first section are put in one."""
    if name.startswith(".git"):
        return pipe(("git", "config", "--file=-", "--no-includes", "--null", "--list"), text)
    parser = configparser.RawConfigParser()
    top = "[top]\n" * (name in (".editorconfig", ".npmrc"))
    parser.read_file(io.StringIO(top + text, newline=None))
    return {section: dict(parser[section]) for section in parser}


def table(name: str, text: str) -> object:
    delimiter = "\t" if name.endswith(".tsv") else ","
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    return [row for row in rows if row]


def gosum(name: str, text: str) -> object:
    """The go command does not export its reader, which wants three words on each line."""
    rows = [line.split() for line in text.split("\n")]
    return [(module, version, digest) for module, version, digest in filter(None, rows)]


def ignore(name: str, text: str) -> object:
    """The patterns as Docker reads them, and as git does: a sparse checkout has the same reader."""
    with tempfile.TemporaryDirectory() as folder:
        finished(("git", "init", "--quiet", "--template="), folder, "", {})
        Path(folder, ".git/info").mkdir()
        Path(folder, ".git/info/sparse-checkout").write_bytes(text.encode())
        settings = ("-c", "core.sparseCheckout=true", "-c", "core.sparseCheckoutCone=false")
        listed = finished(("git", *settings, "sparse-checkout", "list"), folder, "", {}).stdout
    return [line for line in listed.split(b"\n") if line], dockerignore(name, text)


def attributes(name: str, text: str) -> object:
    """What git gives to a path like each pattern. It prints no rule, so the paths are guessed."""
    with tempfile.TemporaryDirectory() as folder:
        finished(("git", "init", "--quiet", "--template="), folder, "", {})
        Path(folder, ".gitattributes").write_bytes(text.encode())
        rules = re.sub(r"(?m)^[ \t]*#.*", "", text)
        words = sorted(set(re.findall(r"\.?\w[\w./-]*", rules)))
        paths = "".join(f"{word}\0{word}/a\0" for word in words if ".." not in word)
        asked = ("git", "check-attr", "--all", "--stdin", "-z")
        done = finished(asked, folder, f"a\0{paths}", {})
    if done.stderr:
        raise ValueError(done.stderr)
    return done.stdout


def requirements(name: str, text: str) -> object:
    """pip's reader of lines. Its reader of files would follow each `-r`."""
    from pip._internal.req.req_file import get_line_parser, preprocess
    from pip._vendor.packaging.requirements import Requirement

    def plain(line: str) -> object:
        with redirect_stderr(io.StringIO()):  # It prints its usage at a bad option.
            wanted, options = get_line_parser(None)(line)
        is_path = not wanted or ("/" in wanted and not re.match(r"[^/:]*@", wanted))
        return wanted if is_path else str(Requirement(wanted)), vars(options)

    return [plain(line) for _, line in preprocess(text.removeprefix("\ufeff"))]


def dotenv(name: str, text: str) -> object:
    from dotenv.parser import parse_stream

    bindings = list(parse_stream(io.StringIO(text)))
    if any(each.error for each in bindings):
        raise ValueError(name)
    return [(each.key, each.value) for each in bindings if each.key]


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


XML_FILES: Final = "*.xml *.svg *.csproj *.props *.targets *.xaml *.resx *.plist *.xsd *.xsl"
HCL_COMMENTS: Final = Comments("#", "/*", "*/")
LANGUAGES: Final = {
    "xml": Language(XML_FILES, xml, MARKUP, {"xmllint": xmllint}),
    "hcl": Language("*.hcl *.tf *.tfvars", hcl, HCL_COMMENTS, {"hclwrite": go_formatter("hcl")}),
    "ini": Language("*.ini *.cfg .editorconfig .npmrc .gitconfig .gitmodules", ini, HASH),
    "properties": Language("*.properties", served.java, HASH),
    "csv": Language("*.csv", table, None),
    "tsv": Language("*.tsv", table, None),
    "gomod": Language("go.mod go.work", gomod, Comments("//"), {"modfile": go_formatter("gomod")}),
    "gosum": Language("go.sum", gosum, None),
    "gitignore": Language(".gitignore .dockerignore .npmignore", ignore, HASH),
    "gitattributes": Language(".gitattributes", attributes, HASH),
    "requirements": Language("requirements.txt *requirements*.txt", requirements, HASH),
    "dotenv": Language(".env .env.example", dotenv, HASH),
    "rst": Language("*.rst", rst, Comments("..")),
}
