"""List the languages, with their other names and the files that each is chosen for."""

import argparse
from collections.abc import Mapping
from typing import Any

from hostlib.cli.output import complain, write, write_json
from hostlib.errors import Fallback
from hostlib.syntax.catalogue import catalogue
from hostlib.syntax.grammar import load_grammar
from hostlib.syntax.kinds import unknown_kinds
from hostlib.syntax.languages import Language, all_languages, resolve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    found = [(language, _loads(language)) for language in all_languages()]
    if args.json:
        write_json([{**language._asdict(), "available": loads} for language, loads in found])
    else:
        write("".join(_row(language, loads) for language, loads in found))
    for name, table in catalogue().own_tables.items():
        if problem := _problem_with(name, table):
            complain(f"hostlib: {problem}")
    return 0


def _row(language: Language, loads: bool) -> str:
    support = "not installed" if not loads else "profile" if language.has_profile else "generic"
    patterns = " ".join((*language.extensions, *language.filenames))
    aliases = f"  (also: {', '.join(language.aliases)})" if language.aliases else ""
    return f"{language.name:<17} {support:<14} {patterns}{aliases}".rstrip() + "\n"


def _problem_with(name: str, table: Mapping[str, Any]) -> str | None:
    """Check a user's profile against its grammar."""
    try:
        unknown = sorted(unknown_kinds(table, load_grammar(catalogue().profile(name))))
    except Fallback as failure:
        return str(failure)
    if unknown:
        return f"the {name} profile names kinds that its grammar lacks: {', '.join(unknown)}"
    return None


def _loads(language: Language) -> bool:
    try:
        load_grammar(resolve(language.name))
    except Fallback:
        return False
    return True
