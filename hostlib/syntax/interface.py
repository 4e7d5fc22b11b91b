"""What other code can use of a file and how it calls that, as a profile's `[interface]` says."""

import re
from collections.abc import Mapping
from typing import Any, Final

from hostlib.syntax.bindings import PlaceSet
from hostlib.syntax.rules import BytesPattern, pattern
from hostlib.syntax.tables import check_table

_NEVER: Final = "(?!)"
# How an attribute of each type is written in a profile. Any other is written as a string.
_TOML_TYPES: Final[dict[object, type]] = {bool: bool, list[BytesPattern]: list}


class InterfaceRules:
    """`docs/profiles.md` describes every key."""

    # Which files are searched, and the names that need no definition there.
    files: frozenset[str]
    builtins: frozenset[str]

    # Who can use a definition.
    private: BytesPattern
    package_private: BytesPattern
    internal: BytesPattern
    exports: PlaceSet
    reexports_all: BytesPattern
    #: An import that serves every file, and the words by which to search for one.
    global_import: BytesPattern
    global_import_words: frozenset[str]

    # Other ways to have a name.
    defines: list[BytesPattern]
    keys: PlaceSet
    mentions: PlaceSet
    overrides: BytesPattern
    #: A type may get members from a trait or a mixin, as well as from its base.
    mixins: bool
    #: A file may get names that no import shows, as from a header that includes another.
    includes: bool
    #: A package sees the names of the packages that enclose it.
    nested_packages: bool

    # Parameters.
    parameters: frozenset[str]
    before_parameters: BytesPattern
    parameter_name: BytesPattern
    receiver: BytesPattern
    optional: BytesPattern
    rest: BytesPattern
    rest_keywords: BytesPattern
    keyword_only: BytesPattern
    uncounted: BytesPattern
    constructor: BytesPattern
    opaque: BytesPattern
    overloads: bool
    #: A call may leave out any argument. A parameter is optional if the function tests for it.
    lenient: bool

    # Arguments.
    arguments: frozenset[str]
    before_arguments: BytesPattern
    keyword: BytesPattern
    spread: BytesPattern
    trailing: frozenset[str]
    #: A name by itself is a call, and a method with no list of parameters has none.
    bare_calls: bool

    def __init__(self, table: Mapping[str, Any]) -> None:
        forms = InterfaceRules.__annotations__
        types = {key: _TOML_TYPES.get(form, str) for key, form in forms.items()}
        check_table(table, types, "[interface]")
        self.has_keywords = "keyword" in table
        for key, form in forms.items():
            value: object
            if form is bool:
                value = table.get(key, False)
            elif form is PlaceSet:
                value = PlaceSet(table.get(key, ""))
            elif form == frozenset[str]:
                value = frozenset(table.get(key, "").split())
            elif form == BytesPattern:
                value = pattern(table.get(key, _NEVER), re.MULTILINE | re.VERBOSE)
            else:
                value = [pattern(each, re.MULTILINE | re.VERBOSE) for each in table.get(key, ())]
            setattr(self, key, value)
