"""What a name in a file refers to, judged from that file alone.

The answer is a list of addresses (see `modules`). It is empty for a name that cannot be resolved,
such as a member of an object of unknown type.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Final

from tree_sitter import Node as RawNode

from hostlib.lazy import cached_property
from hostlib.records import NamedTuple
from hostlib.syntax.modules import Address, Addresses, Imported, Module, words_of
from hostlib.syntax.names import body_of
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.scopes import Binder, Scope, Scopes

# Resolving `a.b.c` takes a step for each dot, type and base class. The limit ends any cycle.
_MAX_STEPS: Final = 12
# A variable that is bound more often than this is taken to have no known type.
_MAX_TYPED_BINDERS: Final = 8
# Each unbound name may come from every wildcard import, so only this many are followed.
_MAX_WILDCARDS: Final = 50
# The list that a keyword stands in is at most this many nodes above it.
_KEYWORD_DEPTH: Final = 4
#: In an address, this stands between a function and one of its keywords: `send ( retries`.
_CALL: Final = "("
#: This suffix keeps a name apart from others of its spelling, such as a Rust field from a method.
_APART: Final = "'"


class Meaning(NamedTuple):
    """What a name refers to."""

    addresses: Addresses = ()
    #: The places in this file that bind the name.
    binders: Sequence[Binder] = ()
    #: If the name is a type or a module of this file, the scope of its members.
    body: Scope | None = None


_UNKNOWN: Final = Meaning()


class References:
    def __init__(self, tree: SyntaxTree, path: str) -> None:
        self._tree, self._text, self._profile = tree, tree.text, tree.profile
        self._rules, self._conventions = tree.profile.bindings, tree.profile.conventions
        self.scopes = Scopes(tree)
        self.module = Module(tree.profile.modules, path, tree.text)
        self._binders_of = cache(self._find_binders)
        self._is_set_again = cache(self._find_set_again)
        self._meanings: dict[RawNode, Meaning] = {}
        self._steps = 0

    def meaning(self, token: RawNode) -> Meaning:
        if token not in self._meanings:
            if self._steps >= _MAX_STEPS:
                return _UNKNOWN
            self._meanings[token] = _UNKNOWN  # A cycle that leads back here gets this answer.
            self._steps += 1
            self._meanings[token] = self._find_meaning(token)
            self._steps -= 1
        return self._meanings[token]

    def binder(self, token: RawNode) -> Binder | None:
        """The binder for a token that binds its name, or None for one that only uses or sets it."""
        if imported := self._imports.get(token.start_byte):
            return self._import_binder(imported) if imported.is_bound else None
        binder = self.scopes.binder(token)
        if binder and self._has_own_owner(binder) and not self.owner_leaf(binder):
            return None  # The token is a key of an object that has no name.
        if binder and binder.role != "definition":
            # If the name is `global`, or an enclosing block binds it, this token only sets it.
            is_own = binder.scope.key in self._binders_like(token)
            return binder if is_own or not binder.scope.is_local else None
        return binder

    def addresses_of(self, binder: Binder) -> Iterator[Address]:
        """Yield every address by which this file or another may refer to what a binder defines."""
        addresses = self._bound(binder).addresses
        if binder.imported and not self.module.shared:  # Others may import it from here.
            addresses = _inside(self._scope_addresses(binder.scope), binder.imported.name)
        word = self._word(binder.token)
        for address in (*addresses, *_inside(self._called_with(binder), _CALL, word)):
            yield from self.module.spellings(address)

    def import_at(self, token: RawNode) -> Imported | None:
        return self._imports.get(token.start_byte)

    def is_in_import(self, token: RawNode) -> bool:
        at = token.start_byte
        return any(each.start() <= at < each.end() for each in self._import_statements)

    def imported_modules(self) -> Iterator[tuple[int, Address]]:
        """Yield the offset of each import with each address that it leads to."""
        for statement in self._import_statements:
            here = self._module_address(self.scopes.file, self.module.own)
            targets = (a for each in self.module.imported_by(statement, here) for a in each.target)
            start = statement.end() - len(statement[0].lstrip())
            yield from ((start, address) for address in dict.fromkeys(targets))

    def binders_in_reach(self, token: RawNode) -> Sequence[Binder]:
        """The binders of a bare name, from the innermost visible scope that has any."""
        by_scope = self._binders_like(token)
        for scope in self.scopes.around(token).outward():
            is_seen = scope.kind != "type" or self._conventions.implicit_self
            if (binders := by_scope.get(scope.key)) and (
                is_seen or scope is self.scopes.around(token)
            ):
                return binders
        return ()

    @property
    def wildcards(self) -> Addresses:
        """The modules from which the file takes every name."""
        return tuple(address for own in self._wildcards.values() for address in own)

    def is_shorthand(self, token: RawNode) -> bool:
        """True for the `size` of `{size}`, which is both a variable and a key."""
        is_imported = (binder := self.binder(token)) and binder.imported
        return not is_imported and self.scopes.stands_in(self._rules.shorthands, token)

    def is_bound_beside(self, binder: Binder, name: bytes) -> bool:
        """True if the scope of `binder` also binds `name`."""
        mark = _APART if self._name(binder.token).endswith(_APART) else ""
        return binder.scope.key in self._binders_of(name, name.decode(errors="replace") + mark)

    def _find_meaning(self, token: RawNode) -> Meaning:
        scopes, rules = self.scopes, self._rules
        if (imported := self._imports.get(token.start_byte)) and not imported.is_alias:
            return Meaning(imported.target)
        if binder := self.binder(token):
            return self._bound(binder)
        if scopes.stands_in(rules.keywords, token):
            return Meaning(_inside(self._callee(token).addresses, _CALL, self._word(token)))
        if scopes.stands_in(rules.labels, token):
            return _UNKNOWN
        if leaf := scopes.object_of(token):
            return self._member(self._contents_of(leaf), token)
        return _UNKNOWN if token.type in rules.members else self._look_up(token)

    # Names and what binds them.

    def _word(self, token: RawNode) -> str:
        return self.scopes.text_of(token).decode(errors="replace")

    def _name(self, token: RawNode) -> str:
        """A token's text, with `_APART` added if it has a namespace of its own."""
        is_apart = (
            token.type in self._rules.shared
            or self._conventions.apart.match(self._text, token.start_byte)
            or self.scopes.stands_in(self._rules.apart, token)
        )
        return self._word(token) + _APART if is_apart else self._word(token)

    def _find_binders(self, word: bytes, name: str) -> dict[tuple[int, int], list[Binder]]:
        """The binders of a name, by the key of their scope: imports first, then in text order."""
        scopes, rules = self.scopes, self._rules
        found = defaultdict(list)
        for imported in self._imports_by_name.get(word.decode(errors="replace"), ()):
            binder = self._import_binder(imported)
            found[binder.scope.key].append(binder)
        declared_outer = set()
        for token in scopes.tokens(word):
            if token.start_byte in self._imports or self._name(token) != name:
                continue
            if scopes.stands_in(rules.outer, token):
                declared_outer.add(scopes.around(token).key)
            elif (own := scopes.binder(token)) and not self._has_own_owner(own):
                is_set_again = scopes.stands_in(rules.assigns, token) and any(
                    outer.role != "definition"
                    for each in _blocks_around(own.scope)
                    for outer in found.get(each.key, ())[-1:]
                )
                if not is_set_again:
                    found[own.scope.key].append(own)
        return {key: binders for key, binders in found.items() if key not in declared_outer}

    def _binders_like(self, token: RawNode) -> dict[tuple[int, int], list[Binder]]:
        return self._binders_of(self.scopes.text_of(token), self._name(token))

    def _has_own_owner(self, binder: Binder) -> bool:
        """True for a member that is not written in its type, such as `void Cart::add() {}`."""
        if leaf := self.owner_leaf(binder):
            return not self.scopes.is_own_object(leaf)
        return binder.token.type in self._rules.members and binder.scope.kind != "type"

    def owner_leaf(self, binder: Binder) -> RawNode | None:
        """The token that names a method's type: the `Cart` of `Cart::add`, or of a Go receiver."""
        if binder.role != "definition":
            return None
        receiver = self._conventions.receiver.match(self._text, *binder.declaration.byte_range)
        if receiver:
            return self.scopes.leaf_at(receiver.start(1))
        return self.scopes.object_of(binder.token)

    def _bound(self, binder: Binder) -> Meaning:
        """The meaning that a binder gives to its name."""
        token, scope, name = binder.token, binder.scope, self._name(binder.token)
        if binder.imported and not binder.imported.is_alias:
            return Meaning(binder.imported.target)
        owners = self._scope_addresses(scope)
        if leaf := self.owner_leaf(binder):
            owners = self._contents_of(leaf).addresses
        elif binder.role == "type parameter" or self._is_local_only(binder):
            owners = (self._local(*scope.key),)
        elif scope.kind == "file" and self._is_private(binder):
            owners = (self.module.own,)
        body = self.scopes.inside(binder.declaration) if binder.role == "definition" else None
        # A module's name may be one token, such as `Shop.Cart`.
        steps = words_of(name.encode()) if body and body.kind == "module" else [name]
        binders = self._binders_like(token).get(scope.key, [binder])
        is_body = body and body is not scope and not body.is_local
        return Meaning(_inside(owners, *steps), binders, body if is_body else None)

    def _is_local_only(self, binder: Binder) -> bool:
        return self.scopes.stands_in(self._rules.local_only, binder.token)

    def _is_private(self, binder: Binder) -> bool:
        private, start = self._profile.modules.private, binder.token.start_byte
        line_start = self._text.rfind(b"\n", 0, start) + 1
        return bool(private and private.match(self._text, line_start, start))

    def _scope_addresses(self, scope: Scope) -> Addresses:
        if scope.kind == "file":
            return (self.module.home,)
        if scope.is_local or not (scope.definition and scope.parent):
            return (self._local(*scope.key),)
        if scope.kind == "module":
            return (self._module_address(scope, self.module.home),)
        return self.meaning(self.scopes.name_token(scope.definition)).addresses

    def _module_address(self, scope: Scope, start: Address) -> Address:
        """The address of the innermost module around a scope."""
        modules = [each.definition for each in scope.outward() if each.kind == "module"]
        names = " ".join(each.name for each in reversed(modules) if each)
        return *start, *words_of(names.encode())

    def _local(self, start: int, end: int = 0) -> Address:
        """An address for a local scope, which no import can lead to."""
        offset = self._tree.source.file_range((start, start))[0]
        return *self.module.own, f"{offset} {end}"

    def _called_with(self, binder: Binder) -> Addresses:
        """The addresses of what takes a binder's name as a keyword argument.

        That is a parameter's function, or the type of a field or of a constructor's parameter.
        """
        scope = binder.scope
        if binder.role == "variable" and scope.kind == "type":
            return self._scope_addresses(scope)
        if binder.role != "parameter" or not (scope.definition and scope.parent):
            return ()
        if self._conventions.constructor.fullmatch(scope.definition.name.encode()):
            return self._scope_addresses(scope.parent)
        return self.meaning(self.scopes.name_token(scope.definition)).addresses

    # Bare names.

    def _look_up(self, token: RawNode) -> Meaning:
        by_scope, start = self._binders_like(token), self.scopes.around(token)
        if not (self._rules.declares or self._conventions.call.match(self._text, token.start_byte)):
            # The name may be a variable, and the profile does not say what binds one.
            return _UNKNOWN
        is_in_function = False
        for scope in start.outward():
            binders = by_scope.get(scope.key)
            if binders and self._reaches(binders[0], token, is_in_function=is_in_function):
                return self._bound(binders[0]) if _are_one_thing(binders) else _UNKNOWN
            if scope.kind == "module" and self._profile.modules.anchors:
                break  # As in Rust, outer names need a prefix such as `super`.
            is_in_function |= scope.kind == "function"
        return Meaning(tuple(dict.fromkeys(self._unbound(token, start))))

    def _reaches(self, binder: Binder, token: RawNode, *, is_in_function: bool) -> bool:
        """True if a binder is visible at a token.

        `is_in_function` says that the token is in a function nested in the binder's scope.
        """
        scope, offset = binder.scope, token.start_byte
        if binder.role == "type parameter" or token.type in self._rules.shared:
            return True
        if is_in_function and self._is_local_only(binder):
            return False
        if scope.kind == "type":
            if self._conventions.implicit_self:
                return True
            is_member = binder.role == "field" or binder.token.type in self._rules.members
            if is_member or is_in_function:
                return False
        if scope.raw.type in self._rules.hoists and offset < binder.token.start_byte:
            return True
        return offset >= binder.visible_from or (is_in_function and binder.role != "parameter")

    def _unbound(self, token: RawNode, start: Scope) -> Iterator[Address]:
        """Yield the possible addresses of a name that the file does not bind."""
        module, name = self.module, self._name(token)
        steps = words_of(name.encode()) if "." in name else [name]
        is_member = self._conventions.implicit_self or token.type in self._rules.shared
        for scope in start.outward():
            if is_member and (owner := self._owner_of(scope)):
                yield from self._member(owner, token).addresses
            if module.shared and scope.kind in ("module", "file"):
                yield *self._module_address(scope, module.shared), *steps
            yield from _inside(self._wildcards.get(scope.key, ()), *steps)
            if scope.kind == "module" and self._profile.modules.anchors:
                break
        if self._tree.source.depth:  # Another cell, or the script of a template, may bind it.
            yield *module.home, name
        if module.shared and self._profile.modules.package:  # It may start a package's full name.
            yield module.shared[0], name

    # Members.

    def _member(self, owner: Meaning, token: RawNode) -> Meaning:
        """The meaning of a member, which is sought in `owner` and then in its bases."""
        addresses = _inside(owner.addresses, self._name(token))
        for _ in range(_MAX_STEPS):
            if not owner.body:
                break
            if binders := self._binders_like(token).get(owner.body.key):
                return self._bound(binders[0])
            owner = self._base_of(owner.body)
            addresses += _inside(owner.addresses, self._name(token))
        return Meaning(addresses)

    def _base_of(self, scope: Scope) -> Meaning:
        if scope.kind != "type" or not scope.definition:
            return _UNKNOWN
        body = body_of(self._tree, scope.raw)
        head = scope.definition.name_range[1], body.start_byte if body else scope.raw.end_byte
        return self._named_by(self._conventions.base_type.match(self._text, *head))

    def _named_by(self, found: re.Match[bytes] | None) -> Meaning:
        """The type whose name is the group of a match."""
        if not (found and self.scopes.is_name(leaf := self.scopes.leaf_at(found.start(1)))):
            return _UNKNOWN
        return self._through_alias(self.meaning(leaf))

    def _through_alias(self, meaning: Meaning) -> Meaning:
        imported = meaning.binders[0].imported if meaning.binders else None
        return Meaning(imported.target) if imported else meaning

    def _contents_of(self, leaf: RawNode) -> Meaning:
        """The type or module whose members `leaf.` leads to: for a variable, its type if known."""
        scopes = self.scopes
        if leaf.child_count:
            return _UNKNOWN
        if scopes.is_own_object(leaf):
            return self._own_object(leaf)
        if self._word(leaf) in self._profile.modules.anchors:
            return Meaning((self._anchor(leaf),))
        if not scopes.is_name(leaf):
            return self._constructed_type(leaf)
        meaning = self._through_alias(self.meaning(leaf))
        binders = meaning.binders
        if not binders or binders[0].role == "definition":
            return meaning
        types = [self._type_of(each) for each in binders[:_MAX_TYPED_BINDERS]]
        is_agreed = len(binders) == len(types) and len({each.addresses for each in types}) == 1
        if is_agreed and types[0].addresses:
            return types[0]
        return Meaning(meaning.addresses)

    def _anchor(self, leaf: RawNode) -> Address:
        """The module that a path such as `super::super` leads to, given its last word."""
        here = self._module_address(self.scopes.around(leaf), self.module.own)
        word: RawNode | None = leaf
        while word and (anchor := self.module.anchor(self._word(word), here)) and here:
            here, word = anchor, self.scopes.object_of(word)
        return here

    def _constructed_type(self, leaf: RawNode) -> Meaning:
        """The type of a new object such as `Cart(1)`, given its closing bracket."""
        arguments = self.scopes.parent(leaf) if leaf.type == ")" else None
        if not (arguments and (call := self.scopes.parent(arguments))):
            return _UNKNOWN
        found = self._conventions.construction.match(self._text, *call.byte_range)
        is_its_list = found and found.end() == arguments.start_byte + 1
        return self._named_by(found) if is_its_list else _UNKNOWN

    def _own_object(self, leaf: RawNode) -> Meaning:
        for scope in self.scopes.around(leaf).outward():
            if scope.has_own_object:
                break
            if owner := self._owner_of(scope):
                return owner
            # Only a method's `self` is the object of its class. Another function may have its own.
            is_method = scope.parent and scope.parent.kind == "type"
            if not is_method and scope.key in self._binders_like(leaf):
                return self._type_of(self._binders_like(leaf)[scope.key][0])
        return _UNKNOWN

    def _owner_of(self, scope: Scope) -> Meaning | None:
        """The type or module that a scope defines, or the type of a method like `Cart::add`."""
        if not scope.definition:
            return None
        token = self.scopes.name_token(scope.definition)
        if not scope.is_local:
            return Meaning(self._scope_addresses(scope), (), scope)
        leaf = self.scopes.object_of(token)
        return self._contents_of(leaf) if leaf and not self.scopes.is_own_object(leaf) else None

    def _type_of(self, binder: Binder) -> Meaning:
        """A variable's type, if that is written, or its value is plainly a new object."""
        text, conventions, declaration = self._text, self._conventions, binder.declaration
        if not binder.has_whole_value:
            return _UNKNOWN
        written = declaration.child_by_field_name("type")
        if not written and "declarator" in declaration.type:
            holder = self.scopes.parent(declaration)
            written = holder and holder.child_by_field_name("type")
        after = binder.token.end_byte
        if written or text.startswith(b":", after):
            start = written.start_byte if written else after
            # `*carts: Cart` and `carts ...Cart` are lists.
            is_starred = start >= after and text.endswith(b"*", 0, binder.token.start_byte)
            if is_starred or b"..." in text[after:start]:
                return _UNKNOWN
            if found := conventions.type_name.match(text, start):
                return self._named_by(found)
        return (
            _UNKNOWN
            if self._is_set_again(self._word(binder.token))
            else self._type_of_first_value(binder)
        )

    def _find_set_again(self, word: str) -> bool:
        """True if a variable of this name is given a value somewhere that does not declare it."""
        scopes = self.scopes
        tokens = scopes.tokens(word.encode())
        return any(scopes.stands_in(self._rules.sets, t) and not scopes.binder(t) for t in tokens)

    def _type_of_first_value(self, binder: Binder) -> Meaning:
        """The type of the new object that is a variable's first value."""
        text, conventions, declaration = self._text, self._conventions, binder.declaration
        equals = conventions.equals.match(text, binder.token.end_byte)
        if not (equals and (found := conventions.construction.match(text, equals.end()))):
            return _UNKNOWN
        # The value of `Cart().total()` is not a `Cart`.
        value = self._tree.raw_root.descendant_for_byte_range(*found.span())
        end = max(declaration.end_byte, binder.visible_from)
        if not value or text[value.end_byte : end].strip(b"; \n"):
            return _UNKNOWN
        is_chained = conventions.chain_link.search(self._after_arguments(value, found))
        return _UNKNOWN if is_chained else self._named_by(found)

    def _after_arguments(self, value: RawNode, construction: re.Match[bytes]) -> bytes:
        """The text after a constructor's arguments: the `.total()` of `Cart().total()`."""
        bracket = self.scopes.leaf_at(construction.end() - 1)
        arguments = self.scopes.parent(bracket) or value
        return self._text[arguments.end_byte : value.end_byte]

    def _callee(self, keyword: RawNode) -> Meaning:
        """The function or type that a keyword argument is passed to."""
        scopes, node = self.scopes, keyword
        for _ in range(_KEYWORD_DEPTH):
            node = scopes.parent(node) or node
            if self._text[node.start_byte] in b"({":
                leaf = scopes.leaf_at(max(scopes.code_end_before(node.start_byte) - 1, 0))
                if scopes.is_own_object(leaf):
                    return self._own_object(leaf)
                return self._through_alias(self.meaning(leaf)) if scopes.is_name(leaf) else _UNKNOWN
        return _UNKNOWN

    # Imports.

    @cached_property
    def _import_statements(self) -> list[re.Match[bytes]]:
        found = []
        for statement in self.module.statements():
            start = statement.end() - len(statement[0].lstrip())
            if self.scopes.leaf_at(start).start_byte == start:  # Not in a string or a comment.
                found.append(statement)
        return found

    @cached_property
    def all_imported(self) -> list[Imported]:
        found: list[Imported] = []
        for statement in self._import_statements:
            leaf = self.scopes.leaf_at(statement.end() - len(statement[0].lstrip()))
            here = self._module_address(self.scopes.around(leaf), self.module.own)
            found += self.module.imported_by(statement, here)
        return found

    @cached_property
    def _imports(self) -> dict[int, Imported]:
        return {each.offset: each for each in self.all_imported if each.name}

    @cached_property
    def _imports_by_name(self) -> dict[str, list[Imported]]:
        found = defaultdict(list)
        for each in self.all_imported:
            if each.is_bound:
                found[each.name].append(each)
        return found

    @cached_property
    def _wildcards(self) -> dict[tuple[int, int], Addresses]:
        """By scope, the modules from which it takes every name."""
        found: dict[tuple[int, int], Addresses] = defaultdict(tuple)
        for each in [each for each in self.all_imported if not each.name][:_MAX_WILDCARDS]:
            found[self.scopes.around(self.scopes.leaf_at(each.offset)).key] += each.target
        return found

    def _import_binder(self, imported: Imported) -> Binder:
        leaf = self.scopes.leaf_at(imported.offset)
        return Binder(leaf, self.scopes.around(leaf), "import", leaf, imported=imported)


def _inside(owners: Addresses, *steps: str) -> Addresses:
    return tuple((*owner, *steps) for owner in owners)


def _are_one_thing(binders: Sequence[Binder]) -> bool:
    """False if an import binds a name that something else binds too, as a fallback does."""
    # Imports are listed first.
    first, last = binders[0].imported, binders[-1].imported
    return not first or bool(last and last.target == first.target)


def _blocks_around(scope: Scope) -> Iterator[Scope]:
    """The scopes whose variables a block can set."""
    while scope.kind == "block" and scope.parent:
        scope = scope.parent
        yield scope
