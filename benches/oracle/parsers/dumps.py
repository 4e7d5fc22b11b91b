"""Oracles that read the tree which a compiler prints, less its positions."""

import ast
import re
import warnings
from typing import Final

from benches.oracle.parsers.preprocessor import C_TOKEN
from benches.oracle.parsers.tools import run

#: In rustc's tree, the body of an arm or a closure that is a plain block of one expression.
BRACED_BODY: Final = re.compile(
    r"""(?x) (?P<head> body:\ (?:Some\(\s+)? ) Expr\ \{ \s+id:.* \s+kind:\ Block\( \s+Block\ \{
    \s+stmts:\ \[ \s+Stmt\ \{ \s+id:.* \s+kind:\ Expr\(
    \n(?P<margin>\ +) (?P<own> Expr\ \{\n (?:(?P=margin)\ .*\n)*+ \ +\}, )
    \s+\), \s+span:.* \s+\}, \s+\], \s+id:.* \s+rules:\ Default, (?:\s+\w+:.*)* \s+\},
    \s+None, \s+\), \s+span:.* \s+attrs:\ \[\], \s+tokens:.* \s+\},"""
)


def python(name: str, text: str) -> object:
    with warnings.catch_warnings(action="ignore"):
        return ast.dump(ast.parse(text.encode()))


def bash(name: str, text: str) -> object:
    """`--pretty-print` parses without running. It leaves arithmetic and backquotes unread."""

    def words(match: re.Match[str]) -> str:
        is_sum = match[0].startswith("(")
        return " ".join(re.findall(C_TOKEN if is_sum else r"[|&;<>`]|[^ \t\n|&;<>`]+", match[0]))

    out = run("bash --pretty-print -O extglob", text)
    out = re.sub(r"(?s)\(\(.*?\)\)|`.*?`", words, out)
    heredocs = re.findall(r"(?sm)<<-?'?(\w+)(.*?)^\1$", out)
    return heredocs, [line for line in out.split("\n") if line]


def rust(name: str, text: str) -> object:
    """rustc's tree before macros expand, with doc comments read as plain ones."""
    # One with a lone CR stays as it is, because rustc refuses that only in a doc comment.
    plain = re.sub(r"//[/!](?![^\n]*\r(?!\n))", "// ", text)
    plain = re.sub(r"/\*[*!](?![*/])", "/* ", plain)
    out = run("rustc --edition=2021 -Zunpretty=ast-tree", plain, RUSTC_BOOTSTRAP="1")
    out = re.sub(r"input:[\d: ]+|no-location |\b(Joint|JointHidden|Alone)\b", "", out)
    out = re.sub(r"LazyAttrTokenStream\(.*", "", out)  # An item with attributes, once more.
    while (bare := BRACED_BODY.sub(r"\g<head>\g<own>", out)) != out:
        out = bare
    return re.sub(r"\n +", "\n", out)


def lua(name: str, text: str) -> object:
    return re.sub(r"\t\[\d+\]\t|0x[0-9a-f]{8,}|<input:\d+,\d+>", "", run("luac -l -l -p", text))
