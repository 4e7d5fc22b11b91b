"""Loading the tree-sitter grammar that a profile names."""

import ctypes
from collections.abc import Mapping
from functools import cache
from importlib import import_module

from tree_sitter import Language, Parser

from hostlib.errors import Fallback
from hostlib.syntax.profile import Profile


@cache
def load_grammar(profile: Profile) -> Language:
    try:
        language = Language(_binding(profile.name, profile.parser))
        Parser(language)  # Only a parser checks the grammar's ABI version.
    except Exception as error:  # A user's module may raise anything.
        raise Fallback(
            f"unsupported_language: the {profile.name} grammar failed to load ({error}); "
            "see docs/languages.md for how to add one"
        ) from None
    return language


def _binding(name: str, parser: Mapping[str, str]) -> object:
    if "module" in parser:
        return getattr(import_module(parser["module"]), parser.get("function", "language"))()
    if "library" in parser:
        return _library_binding(parser["library"], parser.get("symbol", f"tree_sitter_{name}"))
    return import_module("tree_sitter_language_pack").get_binding(parser["pack"])


def _library_binding(path: str, symbol: str) -> object:
    """Wrap a compiled grammar in the capsule that the binding takes."""
    entry = ctypes.CDLL(path)[symbol]
    entry.restype = ctypes.c_void_p
    new_capsule = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
    )(("PyCapsule_New", ctypes.pythonapi))
    return new_capsule(entry(), b"tree_sitter.Language", None)
