"""The things that a file defines, as plain data: what others can use, and how they may call it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Final, Literal

from tree_sitter import Node as RawNode

from hostlib.lazy import cached_property, regex
from hostlib.records import NamedTuple
from hostlib.syntax.block import Block, blocks_in
from hostlib.syntax.calls import Signature, list_after, signature_after
from hostlib.syntax.definitions import TYPES, Definition, definition_at, signature_text
from hostlib.syntax.modules import Address
from hostlib.syntax.names import CALLABLES, body_of
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.references import References
from hostlib.syntax.scopes import Binder, Scope
from hostlib.syntax.source import Range

#: Who may use a declaration, from narrowest to widest. "internal" means all of its own project.
Reach = Literal["local", "file", "package", "internal", "public"]

_MAX_HEAD_CHARS: Final = 400
_NEW_FIELD: Final = regex(rb"\b(?:self|this)(?:\.|->)(\w+)\s*(?::[^=\n]*)?=(?!=)")
_WORD: Final = regex(rb"[A-Za-z_$][\w$]*[?!]?")
_VALUE: Final = regex(r"\s*(?<![=!<>])=(?![=>]).*|[,;]\Z")
_BASE: Final = regex(rb"\(\s*\w|:|<\s|\b(?:extends|implements|partial|use)\b")


class Declaration(NamedTuple):
    name: str
    path: str
    #: The offset of the name in the file's text.
    offset: int
    row: int
    #: The profile's category for a definition, or "field", "variable", "import", "prototype" or
    #: "file". A "key", such as a key of an object, only shows that something has this name.
    kind: str
    #: The enclosing types and modules, such as `Shop.Cart`.
    owner: str = ""
    is_member: bool = False
    #: Every address by which a use may refer to the declaration.
    addresses: frozenset[Address] = frozenset()
    reach: Reach = "public"
    #: The declaration is public, and so is each type around it.
    is_exported: bool = False
    #: The text before the body or the value, on one line.
    head: str = ""
    #: The ways to call it. None if they are unknown.
    signatures: tuple[Signature, ...] | None = None
    is_static: bool = False
    #: The code shows that the member replaces an inherited one.
    overrides: bool = False
    #: The member's type has a base, which may have a member of this name too.
    has_base: bool = False

    @property
    def full_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


def whole_word(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(name.encode(errors="replace")))


def code_blocks(file: SyntaxTree) -> list[Block]:
    """The blocks of real code in a file, such as a component's scripts, but no examples."""
    blocks = blocks_in(file.root) if file.profile.hosts else ()
    return [block for block in blocks if block.language and not block.is_excerpt]


class Declarations:
    """Reads the declarations of one file, or of one script in it."""

    def __init__(self, tree: SyntaxTree, path: str) -> None:
        self.tree, self.path, self.references = tree, path, References(tree, path)
        self._scopes = self.references.scopes
        self._rules = tree.profile.interface
        self._text = tree.text
        self._owner_at = cache(self.at)

    def named(self, name: str) -> Iterator[Declaration]:
        for token in self._scopes.tokens(name.encode()):
            if declaration := self.at(token):
                yield declaration
        for offset in self._defined_by_text.get(name, ()):
            yield self._declaration_at(name, offset, "property")._replace(is_member=True)

    def at(self, token: RawNode) -> Declaration | None:
        """The declaration that a token makes, or None if the token only uses its name."""
        name = self._scopes.text_of(token).decode(errors="replace")
        if binder := self.references.binder(token):
            return self._bound(name, binder)
        scopes = self._scopes
        whole = scopes.object_of(token) and scopes.parent(token)  # All of `cart.total`.
        is_key = scopes.stands_in(self._rules.keys, whole or token) or scopes.binder(token)
        return self._declaration_at(name, token.start_byte, "key") if is_key else None

    def module(self) -> Declaration | None:
        """A declaration of the file itself, if other files import it by its path."""
        module = self.references.module
        # A `.pyi` stub only describes a module that is defined elsewhere.
        is_named = not module.shared and len(module.own) > 1 and not self.path.endswith(".pyi")
        addresses = frozenset(module.spellings(module.own))
        found = Declaration(
            module.own[-1], self.path, offset=0, row=0, kind="file", addresses=addresses
        )
        return found if is_named else None

    def names_in(self, places: Sequence[Range], *, with_locals: bool) -> set[str]:
        """The names that may be declared in some ranges, or whose parameters lie there."""
        places = sorted(set(places))  # Many edits may share one long line.
        starts, ends = [start for start, _ in places], list(accumulate((e for _, e in places), max))

        def is_touched(start: int, end: int) -> bool:
            index = bisect_right(starts, end - 1)
            return bool(index) and ends[index - 1] > start

        names = set(self._names_below(self.tree.raw_root, is_touched, with_locals))
        if self.tree.profile.bindings.sets:
            for start, end in places:
                names.update(_NEW_FIELD.findall(self._text, start, end))
        by_text = self._defined_by_text.items()
        return {name.decode(errors="replace") for name in names} | {
            name for name, offsets in by_text if any(is_touched(at, at + 1) for at in offsets)
        }

    def _names_below(
        self, root: RawNode, is_touched: Callable[[int, int], bool], with_locals: bool
    ) -> Iterator[bytes]:
        """Yield the names that the touched nodes under `root` may declare.

        For speed, a function's body is entered only `with_locals`, and only for nested definitions.
        """
        profile, scopes = self.tree.profile, self._scopes
        stack: list[tuple[RawNode, bytes, bool]] = [(root, b"", False)]
        while stack:
            node, owner, is_in_body = stack.pop()
            body = None
            if node.type in profile.namings and (found := definition_at(self.tree, node)):
                name, body = scopes.text_of(scopes.name_token(found)), body_of(self.tree, node)
                if is_touched(node.start_byte, body.start_byte if body else node.end_byte):
                    yield name
                if found.category not in CALLABLES:
                    owner, body = name, None
            elif node.type in self._rules.parameters and not is_in_body:
                # These may be the parameters of a prototype, whose name comes just before, or of a
                # constructor, which is called by its owner's name.
                before = scopes.leaf_at(max(scopes.code_end_before(node.start_byte) - 1, 0))
                yield from (owner, scopes.text_of(before))
            elif not is_in_body and not node.named_child_count and self._may_declare(node):
                yield scopes.text_of(node)
            if node.type in profile.bindings.scopes and not body:
                body = node.child_by_field_name("body")
            for child in node.named_children:
                is_body = is_in_body or child == body
                if is_touched(*child.byte_range) and (with_locals or not is_body):
                    stack.append((child, owner, is_body))

    def _may_declare(self, leaf: RawNode) -> bool:
        is_name = self._scopes.is_name(leaf)
        return is_name and bool(self.references.binder(leaf) or self._is_export(leaf))

    def _is_export(self, token: RawNode) -> bool:
        return self._scopes.stands_in(self._rules.exports, token)

    @cached_property
    def _defined_by_text(self) -> dict[str, list[int]]:
        """The offsets of each name that a `defines` pattern finds, as in `attr_reader :size`."""
        found: dict[str, list[int]] = {}
        for form in self._rules.defines:
            for match in form.finditer(self._text):
                if "comment" not in self._scopes.leaf_at(match.start("names")).type:
                    for word in _WORD.finditer(self._text, *match.span("names")):
                        found.setdefault(word[0].decode(errors="replace"), []).append(word.start())
        return found

    def row_at(self, offset: int) -> int:
        """The file's row for an offset of the script."""
        source = self.tree.source
        return source.lines_above + source.row_at(offset)

    def _declaration_at(self, name: str, offset: int, kind: str) -> Declaration:
        """A declaration with only its name, its position and its kind filled in."""
        in_file = self.tree.source.file_range((offset, offset + 1))[0]
        return Declaration(name, self.path, in_file, self.row_at(offset), kind)

    def _bound(self, name: str, binder: Binder) -> Declaration:
        token, scope = binder.token, binder.scope
        definition = binder.role == "definition" and definition_at(self.tree, binder.declaration)
        holders = [each for each in scope.outward() if each.definition][::-1]
        owners = [each.definition.name for each in holders if each.definition]
        if leaf := self.references.owner_leaf(binder):
            owners.append(self._scopes.text_of(leaf).decode(errors="replace"))
        is_member = scope.kind == "type" or bool(leaf)
        signature = None if definition else signature_after(self.tree, token)
        kind: str = "field" if is_member else "variable"
        if definition:
            kind = (
                "method" if is_member and definition.category == "function" else definition.category
            )
        elif binder.role == "import":
            kind = "import"
        elif signature:
            kind = "prototype"
        placed = self._declaration_at(name, token.start_byte, kind)
        if binder.role == "type parameter":
            return placed._replace(kind="key", reach="local")
        if any(each.is_local for each in scope.outward()):
            # A class inside a function still has members, which outside code may reach through an
            # instance.
            placed = placed._replace(kind="key") if is_member else placed
            return placed._replace(owner=".".join(owners), reach="local", is_member=is_member)
        if binder.imported:
            return self._reexported(placed, binder)
        modifiers = self._modifiers(binder)
        reach = self._reach(binder, modifiers, holders, is_member=is_member)
        return placed._replace(
            owner=".".join(owners),
            is_member=is_member,
            addresses=frozenset(self.references.addresses_of(binder)),
            reach=reach,
            is_exported=reach == "public" and self._is_owner_exported(holders, leaf),
            head=self._head(binder, definition or None),
            signatures=self._signatures(definition, modifiers, scope)
            if definition
            else signature and (signature,),
            is_static=is_member and b"static" in modifiers.split(),
            overrides=is_member and self._overrides(binder, modifiers),
            has_base=is_member and self._has_base(scope),
        )

    def _reexported(self, placed: Declaration, binder: Binder) -> Declaration:
        """The declaration of an imported name, which other files may import from here in turn.

        It is public if the import is an export too, or is in an index such as `__init__.py`.
        """
        module, statement = self.references.module, binder.token
        while (outer := self._scopes.parent(statement)) and self._scopes.parent(outer):
            statement = outer
        is_reexport = module.is_index or self._text.startswith(
            (b"export", b"pub"), statement.start_byte
        )
        is_importable = binder.scope.kind == "file" and not module.shared
        addresses = module.spellings((*module.home, placed.name)) if is_importable else ()
        return placed._replace(
            addresses=frozenset(addresses), reach="public" if is_reexport else "file"
        )

    def _statement(self, binder: Binder) -> RawNode:
        """The declaration with what wraps it, such as an export or a field's modifiers."""
        node, end = binder.declaration, binder.scope.raw.end_byte
        line_start = self._text.rfind(b"\n", 0, node.start_byte) + 1
        while (outer := self._scopes.parent(node)) and outer != binder.scope.raw:
            is_wrapper = outer.type in self.tree.profile.namings or outer.start_byte >= line_start
            is_body = self._text.startswith(b"{", outer.start_byte) or outer.end_byte >= end - 1
            if not is_wrapper or (
                is_body and outer.named_child_count > 1 and outer.end_byte > node.end_byte + 1
            ):
                break
            node = outer
        return node

    def _modifiers(self, binder: Binder) -> bytes:
        """The text that stands before a name: decorators, modifiers and a type."""
        return self._text[self._statement(binder).start_byte : binder.token.start_byte]

    def _reach(
        self, binder: Binder, modifiers: bytes, holders: list[Scope], *, is_member: bool
    ) -> Reach:
        rules, profile = self._rules, self.tree.profile
        name = self._scopes.text_of(binder.token)
        if rules.private.search(modifiers) and not (is_member and rules.includes):
            return "file"
        if rules.exports and not is_member:
            is_listed = any(map(self._is_export, self._scopes.tokens(name)))
            return "public" if is_listed or re.search(rb"\bexport\b", modifiers) else "file"
        # The members of an interface or an enum have no modifiers of their own.
        category = holders[-1].definition.category if holders and holders[-1].definition else ""
        if category not in ("interface", "enum") and rules.package_private.match(modifiers):
            return "package"
        is_hidden = profile.exported and not profile.exported.match(name)
        return "internal" if is_hidden or rules.internal.search(modifiers + name) else "public"

    def _is_owner_exported(self, holders: list[Scope], leaf: RawNode | None) -> bool:
        """True if the enclosing type is exported, or there is none.

        For a method that is written outside its type, `leaf` is the type's name.
        """
        exported = self.tree.profile.exported
        if leaf and exported and not exported.match(self._scopes.text_of(leaf)):
            return False
        definition = holders[-1].definition if holders and holders[-1].kind == "type" else None
        owner = definition and self._owner_at(self._scopes.name_token(definition))
        return not owner or owner.is_exported

    def _head(self, binder: Binder, definition: Definition | None) -> str:
        if definition and (definition.category in CALLABLES or definition.category in TYPES):
            return signature_text(self.tree, definition)[:_MAX_HEAD_CHARS]
        statement, token = self._statement(binder), binder.token
        start = max(statement.start_byte, self._text.rfind(b"\n", 0, token.start_byte) + 1)
        end = min(statement.end_byte, start + _MAX_HEAD_CHARS)
        if not list_after(self.tree, token, self._rules.parameters, self._rules.before_parameters):
            line = self._text[start:end].partition(b"\n")[0].decode(errors="replace")
            return " ".join(_VALUE.sub("", line).split()).rstrip(" {")
        return " ".join(self._text[start:end].decode(errors="replace").split()).rstrip(";")

    def _overrides(self, binder: Binder, modifiers: bytes) -> bool:
        """True if a modifier, a head like `impl Display for`, or a `super` call says so."""
        start = binder.scope.raw.start_byte
        owner_head = self._text[start : self._text.find(b"\n", start)]
        name = re.escape(self._scopes.text_of(binder.token))
        body = self._scopes.text_of(binder.declaration)
        calls_base = re.search(rb"\b(?:super(?:\([^()]*\))?|base|parent)(?:\.|::)%s\b" % name, body)
        return bool(calls_base or any(map(self._rules.overrides.search, (modifiers, owner_head))))

    def _has_base(self, scope: Scope) -> bool:
        if not scope.definition:
            return True
        body = body_of(self.tree, scope.raw)
        head = self._text[scope.definition.name_range[1] : (body or scope.raw).start_byte]
        return bool(_BASE.search(head.rstrip().removesuffix(b":")))

    def _signatures(
        self, definition: Definition, modifiers: bytes, scope: Scope
    ) -> tuple[Signature, ...] | None:
        rules, token = self._rules, self._scopes.name_token(definition)
        if definition.category in TYPES:
            return tuple(self._constructors(definition)) or None
        body = self._scopes.text_of(body_of(self.tree, definition.raw) or token)
        if rules.opaque.search(modifiers) or (rules.lenient and re.search(rb"\barguments\b", body)):
            return None
        signature = signature_after(self.tree, token, body)
        if signature is None and rules.bare_calls and definition.category in CALLABLES:
            return (Signature(folds_keywords=True),)
        return signature and (signature,)

    def _constructors(self, definition: Definition) -> Iterator[Signature]:
        """Yield the signature after the type's own name, and that of each of its constructors."""
        inside = self._scopes.inside(definition.raw)
        names = rb"\b(?:%s|%s)\b" % (
            re.escape(definition.name.encode()),
            self._rules.constructor.pattern,
        )
        for found in re.compile(names).finditer(self._text, *definition.raw.byte_range):
            leaf = self._scopes.leaf_at(found.start())
            scope = self._scopes.around(leaf)
            is_own = scope.key == inside.key or (scope.parent and scope.parent.key == inside.key)
            if not is_own or leaf.byte_range != found.span():
                continue
            if signature := signature_after(self.tree, leaf, self._scopes.text_of(scope.raw)):
                yield signature._replace(has_receiver=False)
