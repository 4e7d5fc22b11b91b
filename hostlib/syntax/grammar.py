"""Loading the tree-sitter grammar that a profile names."""

import os
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Final

from tree_sitter import Language, Parser

from hostlib.errors import Fallback
from hostlib.syntax.profile import Profile

_PACK: Final = "tree_sitter_language_pack"
#: The pack takes these grammars from packages of their own.
_OUTSIDE_PACK: Final = {
    "csharp": "tree_sitter_c_sharp",
    "embeddedtemplate": "tree_sitter_embedded_template",
    "yaml": "tree_sitter_yaml",
}


@cache
def load_grammar(profile: Profile) -> Language:
    try:
        language = Language(_binding(profile.name, profile.parser))
        Parser(language)  # Only a parser checks the grammar's ABI version.
    except Exception as error:  # A user's module may raise anything.
        raise Fallback(
            "unsupported_language",
            f"the {profile.name} grammar failed to load ({error}); "
            "see docs/profiles.md for how to add one",
        ) from None
    return language


def package_of(profile: Profile) -> str | None:
    """The Python module that holds a profile's grammar. None for a compiled library."""
    if "library" in profile.parser:
        return None
    return _module_of(profile.parser) or _OUTSIDE_PACK.get(profile.parser["pack"], _PACK)


def _module_of(parser: Mapping[str, str]) -> str | None:
    """The profile's `module`, or None if it has none or the pack's grammar must stand in for it."""
    module = parser.get("module")
    return None if module and "pack" in parser and not find_spec(module) else module


def _binding(name: str, parser: Mapping[str, str]) -> object:
    if module := _module_of(parser):
        return getattr(import_module(module), parser.get("function", "language"))()
    if "library" in parser:
        return library_binding(parser["library"], parser.get("symbol", f"tree_sitter_{name}"))
    return _pack_binding(parser["pack"])


def _pack_binding(name: str) -> object:
    """Load one grammar without importing the pack, which would add a tenth to a small diff."""
    pack = find_spec(_PACK)
    folders = [
        os.path.join(folder, "bindings")
        for folder in (pack and pack.submodule_search_locations) or ()
    ]
    spec = PathFinder.find_spec(f"{_PACK}.bindings.{name}", folders)
    if spec is None:
        return import_module(_PACK).get_binding(name)
    return module_from_spec(spec).language()


def library_binding(path: str, symbol: str) -> object:
    """Wrap a compiled grammar in the capsule that the binding takes."""
    import ctypes

    entry = ctypes.CDLL(path)[symbol]
    entry.restype = ctypes.c_void_p
    new_capsule = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
    )(("PyCapsule_New", ctypes.pythonapi))
    return new_capsule(entry(), b"tree_sitter.Language", None)
