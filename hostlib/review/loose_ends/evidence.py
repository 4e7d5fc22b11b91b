"""What the after side says of one changed definition, and which uses may be a library's."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import Final, Literal

from hostlib.lazy import cached_property
from hostlib.review.definitions import DefinitionChange
from hostlib.review.interface import what_happened
from hostlib.review.loose_ends.mentions import Mentions
from hostlib.review.results.findings import Cause, LooseEnd
from hostlib.syntax.catalogue import shared_table
from hostlib.syntax.declarations import Declaration
from hostlib.syntax.languages import resolve
from hostlib.syntax.modules import Address, are_in_another_project
from hostlib.syntax.uses import Use

# A static member can be used through these words, as well as through its type's name.
_OWN_TYPE_WORDS: Final = ("self", "static", "parent", "this")


@cache
def _library_members() -> frozenset[str]:
    return frozenset(shared_table("libraries")["members"].split())


def is_common(name: str) -> bool:
    """True for a member that many libraries have, such as `close`."""
    is_special = name.startswith("__") and name.endswith("__")
    return is_special or len(name) < 3 or _normalized(name) in _library_members()


def _normalized(name: str) -> str:
    return name.replace("_", "").rstrip("?!").lower()


def _arities(declarations: Sequence[Declaration]) -> set[int]:
    return {len(one.parameters) for each in declarations for one in each.signatures or ()}


class Evidence:
    """The uses and the other declarations of a changed definition's name, on the after side."""

    def __init__(
        self,
        change: DefinitionChange,
        files: Mapping[str, Mentions],
        is_newly_written: Callable[[Use], bool],
        global_imports: Collection[Address],
    ) -> None:
        """`is_newly_written` tells whether the change under review wrote a use."""
        self.change, self.old = change, change.subject
        self.files, self.is_newly_written = files, is_newly_written
        #: The packages that every file imports, as by C#'s `global using`.
        self.global_imports = global_imports
        self.profile = resolve(change.outline.language)
        self.rules, name = self.profile.interface, change.subject.name
        self.addresses = frozenset[Address]().union(*(each.addresses for each in change.before))
        self.uses = [use for file in files.values() for use in file.uses if use.name == name]
        declared = [
            each
            for file in files.values()
            for each in file.declarations
            if each.name == name and (each.reach != "local" or each.is_member)
        ]
        #: In C and C++, a function's prototype or its body, if the change edited only the other.
        self.stale_declarations = self._stale_declarations(declared)
        #: The other declarations that have the name now, except local ones.
        self.namesakes = [each for each in declared if each not in self.stale_declarations]

    def _stale_declarations(self, declared: list[Declaration]) -> list[Declaration]:
        old, change = self.old, self.change
        if not (self.rules.includes and change.kind in ("renamed", "changed")):
            return []
        counterparts = [
            each
            for each in declared
            if (each.kind == "prototype") != (old.kind == "prototype")
            and each.owner.rpartition(".")[2] == old.owner.rpartition(".")[2]
            and (each.reach != "file" or each.path == change.path)
        ]
        lost = _arities(change.before)
        if change.kind == "changed":
            # If the prototype and the body both have the new form, one with the old form is an
            # overload.
            if _arities(counterparts) & (_arities(change.after) - lost):
                return []
            lost -= _arities(change.after)
        elif any(each.kind == old.kind and each.owner == old.owner for each in declared):
            return []  # It was one of several, such as one for each platform.
        return [each for each in counterparts if _arities([each]) & lost]

    def may_be_inherited(self, namesake: Declaration) -> bool:
        """False for a method that the old definition would have had to say it overrides."""
        old, rules = self.old, self.rules
        marks_overrides = rules.overloads and not rules.includes
        if not marks_overrides or old.overrides or self.change.kind not in ("renamed", "changed"):
            return True
        return not (old.is_member and old.signatures and namesake.signatures == old.signatures)

    def unless_delegated(self, uses: list[Use]) -> list[Use]:
        """Keep only the resolved uses, if the definition wraps a library's method of its name.

        A wrapper is known by a call on another object in its own body, such as
        `c.Flags().HasFlags()` in `HasFlags`. Any other unresolved use may then be of the library's
        method too.
        """
        names = {each.name for each in self.change.after}
        is_wrapper = any(
            use.form == "member"
            and use.owner.rpartition(".")[2] in names
            and not self.is_resolved(use)
            for use in uses
            if use.path == self.change.path
        )
        return list(filter(self.is_resolved, uses)) if is_wrapper else uses

    @cached_property
    def library_importers(self) -> set[str]:
        """The files that import the name from a library, as Kotlin does an extension."""
        imports = (use for use in self.uses if use.form == "import" and not self.is_resolved(use))
        has_extensions = self.rules.mixins and self.old.is_member
        return {use.path for use in imports if has_extensions and self.may_be_from_library(use)}

    @cached_property
    def _importers(self) -> set[str]:
        return {use.path for use in self.uses if use.form == "import" or use.is_alias}

    def is_resolved(self, use: Use) -> bool:
        """True if imports, scopes or declared types lead from a use to the old definition."""
        return not self.addresses.isdisjoint(use.addresses)

    def may_be_from_library(self, use: Use) -> bool:
        """True if a use that is not resolved may refer to something outside the project."""
        if self._leads_outside(use, use.addresses):
            return True
        if use.form == "imported" and use.path not in self._importers:
            return True  # The name is an alias, as in `import zstandard as zstd`.
        if use.form in ("member", "keyword"):
            # An object that is called `cart` is most likely a `Cart`, and no library's.
            owner = _normalized(self.old.owner.rpartition(".")[2])
            is_named_for_owner = _normalized(use.receiver).endswith(owner) and not is_common(owner)
            return is_common(use.name) and not is_named_for_owner
        is_open = any(self._leads_outside(use, [each]) for each in self.files[use.path].wildcards)
        return use.form == "bare" and (
            is_open
            or use.name in self.rules.builtins
            or (self.old.is_member and is_common(use.name))
        )

    def _leads_outside(self, use: Use, addresses: Collection[Address]) -> bool:
        package = self.files[use.path].package
        own = self.addresses | {package} if package else self.addresses
        return are_in_another_project(addresses, self.old.path, own, self.profile.modules)

    def has_fitting_form(self, use: Use) -> bool:
        """True if a use is written in a way that could refer to the old definition.

        For example, a method needs an object in front of it unless the language has an implicit
        `self`, and a keyword argument can only refer to a field.
        """
        if use.form == "keyword":
            return self.old.kind == "field" and (
                self.is_resolved(use) or not self.rules.has_keywords
            )
        is_extension = any(each.has_receiver for each in self.old.signatures or ())
        if (
            self.old.is_static
            and use.form == "member"
            and not (is_extension or self.is_resolved(use))
        ):
            return use.receiver[:1].isupper() or use.receiver in _OWN_TYPE_WORDS
        if self.old.kind == "property" or use.form == "member" or self.is_resolved(use):
            return True
        return not self.old.is_member or (
            use.form != "bound" and self.profile.conventions.implicit_self
        )

    def loose_end(
        self, kind: Literal["name", "call"], left: Use | Declaration, message: str
    ) -> LooseEnd:
        change = self.change
        is_there = bool(change.after) and change.kind != "moved"
        place = change.after[0] if is_there else self.old
        summary = f"`{self.old.full_name}` {what_happened(change)}"
        cause = Cause(
            summary=summary,
            path=place.path,
            line=place.row + 1,
            side="after" if is_there else "before",
        )
        return LooseEnd(
            kind=kind,
            name=self.old.name,
            path=left.path,
            line=left.row + 1,
            message=message,
            cause=cause,
        )
