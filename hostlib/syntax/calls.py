"""A function's parameters, a call's arguments, and whether the two fit."""

import re
from collections.abc import Collection, Iterator
from typing import Final

from tree_sitter import Node as RawNode

from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.node import SyntaxTree

_BLANKS: Final = regex(rb"\s*")
_GENERICS: Final = regex(r"type_(?:arg|param)|template_arg")
_STRING_OR_BRACKET: Final = regex(
    rb"""(?s)"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\\n])*+'(?!\w)|[][(){}]"""
)
# Matches code that tests whether the parameter `name` was given, such as `if (name)` or `!name`.
_IS_TESTED: Final = rb"""(?x) (?: (?:!|\btypeof\s|\bif\s*\(|&&|\|\||\.\.\.)\s* %(name)s \b(?![.(\[])
    | \b %(name)s \s* (?: \?(?!:) | &&  | \|\| | [!=]==?\s*(?:undefined|null|true|false|void) ) )"""


class Parameter(NamedTuple):
    name: str
    #: The whole parameter as it is written, on one line.
    text: str
    is_required: bool = True
    is_positional: bool = True
    is_keyword: bool = False


class Arguments(NamedTuple):
    positional: int = 0
    keywords: tuple[str, ...] = ()
    #: One more argument follows the brackets, as a trailing lambda does. The last parameter takes
    #: it.
    has_trailing: bool = False


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...] = ()
    takes_rest: bool = False
    takes_any_keyword: bool = False
    #: The function declares a receiver such as `self`, which is not in `parameters`. A call through
    #: the type passes it first, as in `Cart.total(cart)`.
    has_receiver: bool = False
    #: A call's keywords count as one last positional argument, as a hash does in Ruby.
    folds_keywords: bool = False

    def mismatch_reason(self, call: Arguments) -> str | None:
        """Why a call does not fit this signature, or None if it fits."""
        parameters = self.parameters[:-1] if call.has_trailing else self.parameters
        count, keywords = call.positional, call.keywords
        if self.folds_keywords and keywords:
            count, keywords = count + 1, ()
        positional = [each for each in parameters if each.is_positional]
        known = {each.name for each in parameters if each.is_keyword}
        unknown = [each for each in keywords if each not in known]
        if unknown and not self.takes_any_keyword:
            return f"has no parameter `{unknown[0]}`"
        too_many = count > len(positional) or (call.has_trailing and not self.parameters)
        if too_many and not self.takes_rest:
            most = len(positional) + len(self.parameters) - len(parameters)
            return f"takes at most {most} argument{'' if most == 1 else 's'}"
        given = {id(each) for each in positional[:count]}
        for each in parameters:
            is_named = each.is_keyword and each.name in keywords
            if each.is_required and id(each) not in given and not is_named:
                return f"needs `{each.name}`"
        return None


def signature_after(tree: SyntaxTree, token: RawNode, body: bytes = b"") -> Signature | None:
    """The signature read from the parameter list after a name, or None if no list follows.

    In a `lenient` language, a parameter counts as optional if `body` tests whether it was given.
    """
    rules = tree.profile.interface
    holder = list_after(tree, token, rules.parameters, rules.before_parameters)
    if holder is None:
        return None
    signature, parameters, is_positional = Signature(), list[Parameter](), True
    for number, (text, flat) in enumerate(_items(tree, holder, splits_inside=True)):
        if number == 0 and rules.receiver.search(flat):
            signature = signature._replace(has_receiver=True)
        elif rules.rest_keywords.search(flat):
            signature = signature._replace(takes_any_keyword=True)
        elif rules.rest.search(flat):
            # A lone `*` takes nothing, and only makes the later parameters keywords.
            signature = signature._replace(takes_rest=flat != b"*" or rules.bare_calls)
            is_positional = rules.bare_calls
        elif not rules.uncounted.search(flat):
            found = rules.parameter_name.search(flat)
            name = found[found.lastindex or 0] if found else flat
            is_tested = rules.lenient and b":" not in flat and _is_tested(name, body)
            is_keyword_only = bool(rules.keyword_only.search(flat))
            parameters.append(
                Parameter(
                    name.decode(errors="replace"),
                    " ".join(text.decode(errors="replace").split()),
                    is_required=not (is_tested or rules.optional.search(flat)),
                    is_positional=is_positional and not is_keyword_only,
                    is_keyword=is_keyword_only or (rules.has_keywords and not rules.bare_calls),
                )
            )
    has_keywords = signature.takes_any_keyword or any(each.is_keyword for each in parameters)
    folds_keywords = rules.bare_calls and not has_keywords
    return signature._replace(parameters=tuple(parameters), folds_keywords=folds_keywords)


def arguments_after(tree: SyntaxTree, token: RawNode) -> Arguments | None:
    """The arguments after a name, or None if it is not called or they cannot be counted."""
    rules = tree.profile.interface
    holder = list_after(tree, token, rules.arguments, rules.before_arguments)
    trailing = list_after(tree, holder or token, rules.trailing, rules.before_arguments)
    if holder is None:
        return Arguments(has_trailing=True) if trailing else None
    if holder.has_error or rules.spread.search(_flattened(_inside(tree, holder))):
        return None
    items = [flat for _, flat in _items(tree, holder) if not rules.uncounted.search(flat)]
    keywords = [found[1] for flat in items if (found := rules.keyword.match(flat))]
    names = tuple(each.decode(errors="replace") for each in keywords)
    return Arguments(len(items) - len(names), names, trailing is not None)


def list_after(
    tree: SyntaxTree, token: RawNode, kinds: Collection[str], between: re.Pattern[bytes]
) -> RawNode | None:
    """The node of one of `kinds` that follows a token, skipping `between` and type arguments."""
    at = token.end_byte
    for _ in range(3 if kinds else 0):
        if found := between.match(tree.text, at):
            at = found.end()
        blanks = _BLANKS.match(tree.text, at)
        at = blanks.end() if blanks else at
        node = tree.raw_root.descendant_for_byte_range(at, at + 1)
        while node and node.start_byte == at and not _GENERICS.search(node.type):
            if node.type in kinds and (node.type != "token_tree" or tree.text[at] == ord("(")):
                return node
            node = node.parent
        if not node or node.start_byte != at:
            break
        at = node.end_byte
    return None


def _inside(tree: SyntaxTree, holder: RawNode) -> bytes:
    text = tree.text[holder.start_byte : holder.end_byte]
    return text[1:-1] if holder.child_count and holder.children[0].type == "(" else text


def _items(
    tree: SyntaxTree, holder: RawNode, *, splits_inside: bool = False
) -> Iterator[tuple[bytes, bytes]]:
    """Yield each comma-separated item of a list, both as written and `_flattened`.

    With `splits_inside`, Go's `a, b int` is two items.
    """
    children = [child for child in holder.children if "comment" not in child.type]
    if children and children[0].type == "(":
        children = children[1:-1]
    if splits_inside:
        children = [
            part
            for child in children
            for part in (child.children if child.children_by_field_name("name")[1:] else [child])
        ]
    item: list[RawNode] = []
    for child in (*children, None):
        if child and child.type != ",":
            item.append(child)
        elif item:
            text = tree.text[item[0].start_byte : item[-1].end_byte]
            yield text, _flattened(text)
            item = []


def _flattened(text: bytes) -> bytes:
    """Empty all strings and brackets, so that the `=` of `@Size(max = 3)` is not a default."""
    parts, depth, at = list[bytes](), 0, 0
    for found in _STRING_OR_BRACKET.finditer(text):
        sign = found[0]
        if not depth:
            parts += (text[at : found.start()], sign if len(sign) == 1 else b'""')
        if sign in (b"(", b"[", b"{"):
            depth += 1
        elif len(sign) == 1 and depth:
            depth -= 1
            parts.append(b"" if depth else sign)
        at = found.end()
    return b" ".join(b"".join((*parts, b"" if depth else text[at:])).split())


def _is_tested(name: bytes, body: bytes) -> bool:
    return bool(re.search(_IS_TESTED % {b"name": re.escape(name)}, body))
