"""What other code can use of a file and how it calls that, as a profile's `[interface]` says."""

import re
from collections.abc import Mapping
from typing import Any, Final

from hostlib.syntax.bindings import PlaceSet
from hostlib.syntax.rules import pattern

_Pattern = re.Pattern[bytes]
_NEVER: Final = "(?!)"


class InterfaceRules:
    """`docs/profiles.md` describes every key."""

    # Which files are searched, and the names that need no definition there.
    files: frozenset[str]
    builtins: frozenset[str]

    # Who can use a definition.
    private: _Pattern
    package_private: _Pattern
    internal: _Pattern
    exports: PlaceSet
    reexports_all: _Pattern
    #: An import that serves every file, and the words by which to search for one.
    global_import: _Pattern
    global_import_words: frozenset[str]

    # Other ways to have a name.
    defines: list[_Pattern]
    keys: PlaceSet
    mentions: PlaceSet
    overrides: _Pattern
    #: A type may get members from a trait or a mixin, as well as from its base.
    mixins: bool
    #: A file may get names that no import shows, as from a header that includes another.
    includes: bool
    #: A package sees the names of the packages that enclose it.
    nested_packages: bool

    # Parameters.
    parameters: frozenset[str]
    before_parameters: _Pattern
    parameter_name: _Pattern
    receiver: _Pattern
    optional: _Pattern
    rest: _Pattern
    rest_keywords: _Pattern
    keyword_only: _Pattern
    uncounted: _Pattern
    constructor: _Pattern
    opaque: _Pattern
    overloads: bool
    #: A call may leave out any argument. A parameter is optional if the function tests for it.
    lenient: bool

    # Arguments.
    arguments: frozenset[str]
    before_arguments: _Pattern
    keyword: _Pattern
    spread: _Pattern
    trailing: frozenset[str]
    #: A name by itself is a call, and a method with no list of parameters has none.
    bare_calls: bool

    def __init__(self, table: Mapping[str, Any]) -> None:
        forms = InterfaceRules.__annotations__
        if unknown := table.keys() - forms.keys():
            raise ValueError(f"unknown key 'interface.{min(unknown)}'")
        self.has_keywords = "keyword" in table
        for key, form in forms.items():
            value: object
            if form is bool:
                value = bool(table.get(key))
            elif form is PlaceSet:
                value = PlaceSet(table.get(key, ""))
            elif form == frozenset[str]:
                value = frozenset(table.get(key, "").split())
            elif form == _Pattern:
                value = pattern(table.get(key, _NEVER), re.MULTILINE | re.VERBOSE)
            else:
                value = [pattern(each, re.MULTILINE | re.VERBOSE) for each in table.get(key, ())]
            setattr(self, key, value)
