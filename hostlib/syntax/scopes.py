"""The scopes of a parsed file, and the places in them that bind each name."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Final, Literal

from tree_sitter import Node as RawNode

from hostlib.lazy import cached_property, regex
from hostlib.records import NamedTuple
from hostlib.syntax.bindings import PlaceSet
from hostlib.syntax.definitions import TYPES, Definition, definition_at
from hostlib.syntax.modules import Imported
from hostlib.syntax.names import CALLABLES
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.spacing import BLANK

ScopeKind = Literal["file", "module", "type", "function", "block"]

_SCOPE_OF_CATEGORY: Final[dict[str, ScopeKind]] = {
    **dict.fromkeys((*CALLABLES, "macro", "property"), "function"),
    **dict.fromkeys((*TYPES, "type", "message"), "type"),
    "module": "module",
}
# These categories bind no name: theirs is a title, or belongs to something defined elsewhere.
_NOT_BINDING: Final = ("impl", "rule", "section", "test")
_WORD: Final = regex(rb"[\w\x80-\xff]+")
_INITIALISER: Final = regex(rb"[ \t]*(?::[^=\n]{1,200})?=(?![=>])")
# How far before a member's dot its object is sought.
_QUALIFIER_BYTES: Final = 80


class Scope:
    def __init__(
        self,
        kind: ScopeKind,
        raw: RawNode,
        parent: "Scope | None",
        definition: Definition | None = None,
        has_own_object: bool = False,
    ) -> None:
        self.kind, self.raw, self.parent, self.definition = kind, raw, parent, definition
        #: In this scope, `this` is an object of no named type, as in an object literal.
        self.has_own_object = has_own_object

    @property
    def key(self) -> tuple[int, int]:
        """Identifies the scope. A function's head and body share a key, even as sibling nodes."""
        if self.definition:
            return self.definition.name_range[0], -1
        return self.raw.byte_range if self.parent else (-1, -1)

    @property
    def is_local(self) -> bool:
        return self.kind in ("function", "block")

    def outward(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


class Binder(NamedTuple):
    """A place that binds a name."""

    token: RawNode
    scope: Scope
    role: Literal["definition", "variable", "parameter", "type parameter", "field", "import"]
    #: The definition, or the node that declares the variable, with its type and its value.
    declaration: RawNode
    #: The offset from which the binding holds. In `let a = a + 1`, the second `a` is an older one.
    visible_from: int = 0
    #: For a variable, False if it is one of several that share a value, as in `a, b = f()`.
    has_whole_value: bool = True
    imported: Imported | None = None


class Scopes:
    """Finds the scope of any node in a file, and the tokens that bind names."""

    def __init__(self, tree: SyntaxTree) -> None:
        self._tree, self._text = tree, tree.text
        self._rules, self._conventions = tree.profile.bindings, tree.profile.conventions
        self.file = Scope("file", tree.raw_root, None)
        self._inside: dict[int, Scope] = {tree.raw_root.id: self.file}
        self.parent = cache(_parent)
        self.binder = cache(self._binder)
        self._definition = cache(self._definition_at)

    def tokens(self, name: bytes) -> Iterator[RawNode]:
        """Yield each name token with exactly this text, but no word of a string or a comment."""
        if not (word := _WORD.search(name)):
            return
        for offset in self._word_offsets.get(word[0], ()):
            start = offset - word.start()
            if start >= 0 and self._text.startswith(name, start):
                place = start, start + len(name)
                raw = self._tree.raw_root.descendant_for_byte_range(*place)
                if raw and raw.byte_range == place and self.is_name(raw):
                    yield raw

    def is_name(self, raw: RawNode) -> bool:
        return bool(self._conventions.name_kinds.search(raw.type.encode()))

    def leaf_at(self, offset: int) -> RawNode:
        root = self._tree.raw_root
        return root.descendant_for_byte_range(offset, offset + 1) or root

    def text_of(self, raw: RawNode) -> bytes:
        return self._text[raw.start_byte : raw.end_byte]

    def around(self, raw: RawNode) -> Scope:
        """The innermost scope that holds a node."""
        return self.inside(self.parent(raw) or raw)

    def inside(self, raw: RawNode) -> Scope:
        """The scope of a node's children."""
        unknown = []
        while raw.id not in self._inside and (parent := self.parent(raw)):
            unknown.append((raw, parent))
            raw = parent
        scope = self._inside.get(raw.id, self.file)
        for each, parent in reversed(unknown):
            scope = self._inside[each.id] = self._opened_by(each, parent, scope) or scope
        return scope

    def stands_in(self, places: PlaceSet, raw: RawNode) -> bool:
        """True if a token is in one of `places`, or an ancestor with the same range is."""
        place = raw.byte_range
        while places and raw.byte_range == place and (parent := self.parent(raw)):
            if places.hold(raw, parent):
                return True
            raw = parent
        return False

    def code_end_before(self, offset: int) -> int:
        """Where the last code before an offset ends, blanks and comments aside."""
        while True:
            start = offset
            while offset and self._text[offset - 1] in BLANK:
                offset -= 1
            may_be_comment = offset and (offset < start or self._text[offset - 1] == ord("/"))
            if not (may_be_comment and "comment" in (leaf := self.leaf_at(offset - 1)).type):
                return offset
            offset = leaf.start_byte

    def object_of(self, token: RawNode) -> RawNode | None:
        """The leaf before a member's dot, or None if the token is not a member.

        That is `cart` in `cart.total`, and `)` in `Cart().total`.
        """
        end = self.code_end_before(token.start_byte)
        if not end or self._text[end - 1] not in b".>:\\":
            return None
        found = self._conventions.qualifier.search(self._text, max(end - _QUALIFIER_BYTES, 0), end)
        sign = self.leaf_at(end - 1)
        # The dot of `1.` on the line above is a part of a number.
        if not found or (end < token.start_byte and sign.is_named and not sign.child_count):
            return None
        return self.leaf_at(max(found.end(1) - 1, 0))

    def is_own_object(self, leaf: RawNode) -> bool:
        return bool(self._conventions.own_object.fullmatch(self.text_of(leaf)))

    def name_token(self, definition: Definition) -> RawNode:
        """The last word of a name such as `Cart::total`, or the first of a head such as `f(a)`."""
        start, end = definition.name_range
        brackets = (self._text.find(sign, start + 1, end) for sign in (b"(", b"<"))
        end = min((at for at in brackets if at >= 0), default=end)
        return self.leaf_at(max(start + len(self._text[start:end].rstrip()) - 1, 0))

    @cached_property
    def _word_offsets(self) -> dict[bytes, list[int]]:
        offsets = defaultdict(list)
        for word in _WORD.finditer(self._text):
            offsets[word[0]].append(word.start())
        return offsets

    def _definition_at(self, raw: RawNode) -> Definition | None:
        return definition_at(self._tree, raw)

    def _opened_by(self, raw: RawNode, parent: RawNode, outer: Scope) -> Scope | None:
        definition = self._definition(raw) if raw.type in self._tree.profile.namings else None
        has_own_object = self._rules.objects.hold(raw, parent)
        if definition and (kind := _SCOPE_OF_CATEGORY.get(definition.category)):
            return Scope(kind, raw, outer, definition, has_own_object)
        if raw.type in self._rules.scopes:
            return Scope("function", raw, outer, None, has_own_object)
        if has_own_object or raw.type in self._rules.blocks:
            return Scope("block", raw, outer, None, has_own_object)
        return None

    def _binder(self, token: RawNode) -> Binder | None:
        """The binder for a token that binds a name. `References` handles those in imports."""
        if (definition := self._defined_by(token)) is not None:
            return self._definition_binder(token, definition)
        if leaf := self.object_of(token):
            return self._field_binder(token) if self.is_own_object(leaf) else None
        rules, scope = self._rules, self.around(token)
        if self.stands_in(rules.keywords, token) or self.stands_in(rules.labels, token):
            return None
        # Some grammars name a function by its whole head, parameters and all.
        head = scope.definition.name_range if scope.definition else (0, 0)
        if token.start_byte < head[1] and b"(" in self._text[head[0] : token.start_byte]:
            return Binder(token, scope, "parameter", token) if scope.kind == "function" else None
        declared = self._declared(token, rules.declares)
        return declared and self._variable_binder(token, *declared)

    def _defined_by(self, token: RawNode) -> Definition | None:
        own = self.around(token).definition
        parent = self.parent(token)
        if parent and parent.type in self._tree.profile.namings:
            own = self._definition(parent) or own  # A constant is a definition, but no scope.
        is_in_name = own and own.name_range[0] <= token.start_byte < own.name_range[1]
        return own if own and is_in_name and self.name_token(own) == token else None

    def _definition_binder(self, token: RawNode, definition: Definition) -> Binder | None:
        scope = self.around(definition.raw)
        owner = scope.definition if scope.kind == "type" else None
        is_constructor = owner and owner.name.encode() == self.text_of(token)
        if (
            definition.category in _NOT_BINDING
            or is_constructor
            or self.stands_in(self._rules.reopens, token)
        ):
            return None
        return Binder(token, scope, "definition", definition.raw)

    def _field_binder(self, token: RawNode) -> Binder | None:
        access = self.parent(token)
        if not (access and (declared := self._declared(access, self._rules.sets))):
            return None
        top, declaration = declared
        for scope in self.around(token).outward():
            if scope.has_own_object:
                break
            if scope.kind == "type":
                return Binder(token, scope, "field", declaration, has_whole_value=top == access)
        return None

    def _declared(self, raw: RawNode, places: PlaceSet) -> tuple[RawNode, RawNode] | None:
        """The pattern around a name and the node that declares it: `a, b` and `a, b = f()`."""
        while parent := self.parent(raw):
            if places.hold(raw, parent):
                return raw, parent
            if not self._rules.patterns.hold(raw, parent):
                break
            raw = parent
        return None

    def _variable_binder(self, token: RawNode, top: RawNode, declaration: RawNode) -> Binder:
        rules, kind, scope = self._rules, declaration.type.encode(), self.around(token)
        if self._conventions.type_parameter_kinds.search(kind):
            return Binder(token, scope, "type parameter", declaration)
        has_whole_value = b"," not in self._text[top.start_byte : token.start_byte][-2:] and (
            self._text[top.start_byte] not in b"([{"
        )
        if token.type in rules.shared:
            scope = next(each for each in scope.outward() if not each.is_local)
            return Binder(token, scope, "field", declaration, has_whole_value=has_whole_value)
        if self.stands_in(rules.file_wide, token):
            return Binder(token, self.file, "variable", declaration)
        if self.stands_in(rules.function_wide, declaration):
            scope = next(each for each in scope.outward() if each.kind != "block")
        is_parameter = bool(self._conventions.parameter_kinds.search(kind))
        if is_parameter and not scope.is_local:  # It is in a prototype or a function type.
            scope = Scope("block", declaration, scope)
        visible_from = self._end_of_value(token, top, declaration)
        role: Literal["parameter", "variable"] = "parameter" if is_parameter else "variable"
        return Binder(
            token,
            scope,
            role,
            declaration,
            visible_from=visible_from,
            has_whole_value=has_whole_value,
        )

    def _end_of_value(self, token: RawNode, top: RawNode, declaration: RawNode) -> int:
        """Where the code ends that gives a variable its first value."""
        if self._text.startswith((b",", b";"), top.end_byte):
            return top.end_byte
        if body := declaration.child_by_field_name("body"):
            return body.start_byte
        if self.inside(declaration).raw == declaration:
            braces = (each.start_byte for each in declaration.children if each.type == "{")
            return next(braces, token.end_byte)
        holder = self.parent(declaration)
        is_head = holder and _INITIALISER.match(self._text, declaration.end_byte)
        if holder and is_head and self.inside(holder).raw != holder:
            return holder.end_byte
        return declaration.end_byte


def _parent(raw: RawNode) -> RawNode | None:
    """A node's parent. Callers cache this, since tree-sitter searches for it from the root."""
    return raw.parent
