"""The uses of a definition that was renamed, removed, made private or moved."""

import posixpath
from collections.abc import Iterator

from hostlib.review.interface import what_happened
from hostlib.review.loose_ends.evidence import Evidence, is_common
from hostlib.review.results.findings import LooseEnd
from hostlib.syntax.declarations import Declaration
from hostlib.syntax.uses import Use


def dangling_uses(evidence: Evidence) -> Iterator[LooseEnd]:
    change, old = evidence.change, evidence.old
    if any(each.overrides for each in change.before):
        return  # The base type still has the member.
    uses = [use for use in evidence.uses if not use.is_alias and evidence.has_fitting_form(use)]
    if change.kind == "hidden":
        dangling = [use for use in uses if _is_out_of_reach(evidence, use)]
    else:
        # Nobody removes a function and calls it anew, unless a library has taken its place.
        is_replaced = change.kind == "removed" and any(map(evidence.is_newly_written, uses))
        dangling = [use for use in uses if _dangles(evidence, use, is_replaced=is_replaced)]
    subject = f"The import of `{old.name}`" if old.kind == "import" else f"`{old.full_name}`"
    still = "is still used from its old place" if change.kind == "moved" else "is still used"
    message = f"{subject} {what_happened(change)}, but {still}"
    for use in evidence.unless_delegated(dangling):
        yield evidence.loose_end("name", use, message)
    for stale in evidence.stale_declarations:
        yield evidence.loose_end("name", stale, message)


def _dangles(evidence: Evidence, use: Use, *, is_replaced: bool) -> bool:
    """True if a use surely refers to the old definition, and nothing else can satisfy it.

    `is_replaced` says that the change wrote new uses of a name that it removed.
    """
    old, rules, change = evidence.old, evidence.rules, evidence.change
    is_same_file = use.path == change.path
    if use.form == "bound" or (use.form == "bare" and use.name in rules.builtins):
        return False
    if old.reach == "local" and not f"{use.owner}.".startswith(f"{old.owner}."):
        return False
    if use.path in evidence.library_importers:
        return False
    if old.kind == "module" and rules.nested_packages:
        return False  # A namespace is open to any library.
    if old.kind == "file":
        return use.form == "import" and evidence.is_resolved(use)
    if (
        use.form == "bare"
        and is_same_file
        and not (old.is_member or evidence.profile.modules.shares)
    ):
        # Without a wildcard import, nothing else can give this file the name.
        return not evidence.files[use.path].wildcards or not (
            _definers(evidence, use) or evidence.may_be_from_library(use)
        )
    if old.reach == "local" or (old.kind == "import" and not evidence.is_resolved(use)):
        return False
    if old.reach == "file" and not is_same_file and not evidence.is_resolved(use):
        return False  # It could never be used from there.
    definers = _definers(evidence, use)
    if not evidence.is_resolved(use):
        return not (definers or is_replaced or evidence.may_be_from_library(use))
    if any(not each.addresses.isdisjoint(use.addresses) for each in evidence.namesakes):
        return False
    if (
        is_replaced
        and use.form in ("bare", "member")
        and (old.is_member or evidence.profile.modules.shares)
    ):
        return False
    if old.is_member:
        # The type may have the name from elsewhere too: from a library, if the name is common.
        is_open = old.has_base or rules.mixins
        may_override = old.has_base and old.reach != "file"
        is_inherited = is_common(old.name) and (may_override or change.kind == "removed")
        return not (is_open and (is_inherited or any(map(evidence.may_be_inherited, definers))))
    is_reexported = change.outline.reexports_all and (definers or change.kind != "renamed")
    return not (is_reexported or any(_may_be_found(evidence, each, use) for each in definers))


def _definers(evidence: Evidence, use: Use) -> list[Declaration]:
    """The namesakes that a use of this form could mean."""
    old, rules = evidence.old, evidence.rules
    has_members = use.form in ("member", "keyword") or evidence.profile.conventions.implicit_self

    def could_be_meant(each: Declaration) -> bool:
        if each.kind == "import":
            return False
        if each.kind == "prototype" and old.kind == "function":
            return False  # A prototype does not stand in for a function that is gone.
        if each.kind == "key":
            return use.form in ("member", "keyword") or each.path == evidence.change.path
        if each.reach == "file" and each.is_member and each.path != use.path:
            return False
        if each.reach == "file" and rules.includes and not each.is_member:
            return each.path == use.path or not each.path.endswith(posixpath.splitext(use.path)[1])
        return has_members or not each.is_member or each.kind == "property"

    return list(filter(could_be_meant, evidence.namesakes))


def _may_be_found(evidence: Evidence, namesake: Declaration, use: Use) -> bool:
    """True if a use may now reach a namesake in a way that we do not follow, such as `#include`."""
    if namesake.kind in ("key", "property"):
        return namesake.path == evidence.change.path or evidence.rules.includes
    if evidence.rules.includes:
        return True
    if use.form != "bare":
        return False
    if namesake.is_member or (
        evidence.files[use.path].wildcards and not evidence.profile.modules.shares
    ):
        return True
    if any(address[:-1] in evidence.global_imports for address in namesake.addresses):
        return True
    # A namespace sees the names of those around it.
    return evidence.rules.nested_packages and any(
        each[: len(address) - 1] == address[:-1]
        for address in namesake.addresses
        for each in use.addresses
    )


def _is_out_of_reach(evidence: Evidence, use: Use) -> bool:
    """True if a use lies outside the file or package that a definition is now private to."""
    new = evidence.change.after[0]
    if use.path == new.path or use.form == "bound" or new.reach not in ("file", "package"):
        return False
    using, defining = evidence.files[use.path], evidence.files.get(new.path)
    has_submodules = bool(evidence.profile.modules.anchors)
    if has_submodules or new.reach == "package":
        if defining is None:
            return False  # The search skips a file such as `tax.rs.in`, so its module is unknown.
        if has_submodules:  # In Rust, a submodule may use its parent's private names.
            is_inside = using.address[: len(defining.address)] == defining.address
        else:
            is_inside = using.package == defining.package
        if is_inside:
            return False
    others = [each for each in _definers(evidence, use) if each not in evidence.change.after]
    if new.is_member and use.form == "bare":
        return False  # It may be another part of the same class.
    if evidence.is_resolved(use):
        return (
            not (others and (new.has_base or evidence.rules.mixins))
            and not evidence.change.outline.reexports_all
        )
    return evidence.old.is_exported and not (others or evidence.may_be_from_library(use))
