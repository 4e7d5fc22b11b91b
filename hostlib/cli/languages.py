"""List the languages, with their other names and the files that each is chosen for."""

import argparse

from hostlib.cli.output import write, write_json
from hostlib.errors import Fallback
from hostlib.syntax.grammar import load_grammar
from hostlib.syntax.languages import Language, all_languages, resolve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    found = [(language, _loads(language)) for language in all_languages()]
    if args.json:
        write_json([{**language._asdict(), "available": loads} for language, loads in found])
        return 0
    for language, loads in found:
        support = "not installed" if not loads else "profile" if language.has_profile else "generic"
        patterns = " ".join((*language.extensions, *language.filenames))
        aliases = f"  (also: {', '.join(language.aliases)})" if language.aliases else ""
        write(f"{language.name:<17} {support:<14} {patterns}{aliases}".rstrip() + "\n")
    return 0


def _loads(language: Language) -> bool:
    try:
        load_grammar(resolve(language.name))
    except Fallback:
        return False
    return True
