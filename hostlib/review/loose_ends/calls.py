"""The calls that fitted a function's old signature, and do not fit its new one."""

from collections.abc import Iterator, Sequence

from hostlib.review.loose_ends.evidence import Evidence, is_common
from hostlib.review.results.findings import LooseEnd
from hostlib.syntax.calls import Signature
from hostlib.syntax.declarations import Declaration
from hostlib.syntax.definitions import TYPES
from hostlib.syntax.uses import Use


def misfit_calls(evidence: Evidence) -> Iterator[LooseEnd]:
    found, name = dict[Use, str](), evidence.old.full_name
    for use in evidence.uses:
        callees = _possible_callees(evidence, use) if use.arguments else None
        if callees and (why := _misfit(callees, use)):
            # In a language that lets a call omit arguments, a short call that this change wrote
            # shows that the new parameter is optional.
            if evidence.rules.lenient and evidence.is_newly_written(use):
                return
            if not _misfit(evidence.change.before, use):
                found[use] = why
    for use in evidence.unless_delegated(list(found)):
        yield evidence.loose_end(
            "call", use, f"`{name}` now {found[use]}, so a call no longer fits"
        )
    for stale in evidence.stale_declarations:
        message = f"`{name}` has new parameters, but is still declared with the old ones"
        yield evidence.loose_end("call", stale, message)


def _possible_callees(evidence: Evidence, use: Use) -> Sequence[Declaration] | None:
    """List the declarations that a call may refer to, the changed function first.

    Returns None if the call is not to the changed function, or may be to one outside the project.
    """
    news, old = evidence.change.after, evidence.old
    namesakes = [each for each in evidence.namesakes if each.kind not in ("import", "module")]
    if old.kind in TYPES and use.form != "member":
        # Another part of a partial class has no constructor of its own.
        parts = (each for each in namesakes if each.kind in TYPES)
        namesakes = [
            each for each in parts if each.signatures or each.addresses != news[0].addresses
        ]
    if any(not each.addresses.isdisjoint(use.addresses) for each in news):
        own = [each for each in namesakes if not each.addresses.isdisjoint(use.addresses)]
        rules, owner = evidence.rules, old.owner.rpartition(".")[2]
        if old.is_member and use.receiver == owner:
            return [*news, *(each for each in namesakes if each.owner.endswith(owner))]
        # A base, a mixin or another package may have more overloads.
        is_open = rules.overloads and (old.has_base or rules.mixins or not old.is_member)
        if is_open and old.has_base and is_common(old.name) and old.reach != "file":
            return None
        if is_open or (rules.includes and not old.is_member):
            return [*news, *own, *filter(evidence.may_be_inherited, namesakes)]
        return [*news, *own]
    is_elsewhere = use.form == "bound" or (old.reach == "file" and use.path != news[0].path)
    if is_elsewhere or not evidence.has_fitting_form(use) or evidence.may_be_from_library(use):
        return None
    if any(each.overrides for each in news) and is_common(old.name):
        return None
    return [*news, *namesakes]


def _misfit(declarations: Sequence[Declaration], use: Use) -> str | None:
    """Why a call does not fit the first declaration. None if it fits any, or that is unknown."""
    reasons = []
    for declaration in declarations:
        if declaration.signatures is None:
            return None
        reasons += [_why_not(signature, use) for signature in declaration.signatures]
    return reasons[0] if reasons and all(reasons) else None


def _why_not(signature: Signature, use: Use) -> str | None:
    """Why a call does not fit a signature, or None if it does.

    A method that is called through its type, as in `Cart.total(cart)`, may take its object first.
    """
    assert use.arguments
    why = signature.mismatch_reason(use.arguments)
    is_through_type = use.form != "member" or use.receiver[:1].isupper() or use.receiver == ">"
    if why and signature.has_receiver and is_through_type and use.arguments.positional:
        rest = use.arguments._replace(positional=use.arguments.positional - 1)
        if not signature.mismatch_reason(rest):
            return None
    return why
