"""Where a file uses some names, and what the file alone shows about each use."""

from collections.abc import Collection, Iterator
from typing import Literal

from tree_sitter import Node as RawNode

from hostlib.records import NamedTuple
from hostlib.syntax.calls import Arguments, arguments_after, list_after
from hostlib.syntax.declarations import Declarations
from hostlib.syntax.definitions import signature_text
from hostlib.syntax.modules import Address

#: An "imported" name is bound by an import, a "bound" one by a definition in the file, and a "bare"
#: one by nothing there.
UseForm = Literal["import", "imported", "bound", "bare", "member", "keyword"]


class Use(NamedTuple):
    name: str
    path: str
    row: int
    form: UseForm
    #: The addresses that the use may refer to. Empty if they are unknown.
    addresses: frozenset[Address] = frozenset()
    #: For a member, the last word before its dot.
    receiver: str = ""
    is_call: bool = False
    arguments: Arguments | None = None
    #: For a call, the signature of the definition that holds it.
    caller: str = ""
    #: The names of all the definitions around it, as in `Cart.total`.
    owner: str = ""
    #: The file imports the name under an alias and calls that, so only the arguments can be wrong.
    is_alias: bool = False


class Uses:
    def __init__(self, declarations: Declarations) -> None:
        self._declarations, self._references = declarations, declarations.references
        self._tree, self._scopes = declarations.tree, declarations.references.scopes

    def of(self, name: str) -> Iterator[Use]:
        """Yield each use of a name, and each call of an alias that the file imports it as."""
        for token in self._scopes.tokens(name.encode()):
            if use := self._at(token, name):
                yield use
        for imported in self._references.all_imported:
            if imported.is_alias and any(each[-1:] == (name,) for each in imported.target):
                calls = map(self._at, self._scopes.tokens(imported.name.encode()))
                addresses = frozenset(imported.target)
                for use in filter(None, calls):
                    if use.is_call and use.form == "imported":
                        yield use._replace(name=name, addresses=addresses, is_alias=True)

    def of_modules(self, names: Collection[str]) -> Iterator[Use]:
        """Yield a use for each import whose path includes a module with one of `names`."""
        path = self._declarations.path
        for offset, address in self._references.imported_modules():
            for end, word in enumerate(address, 1):
                if word in names:
                    row = self._declarations.row_at(offset)
                    yield Use(word, path, row, "import", frozenset([address[:end]]))

    def _at(self, token: RawNode, name: str = "") -> Use | None:
        references, scopes, rules = self._references, self._scopes, self._tree.profile.interface
        form = self._form(token)
        if form is None:
            return None
        leaf = scopes.object_of(token)
        arguments = arguments_after(self._tree, token)
        is_call = bool(
            arguments or list_after(self._tree, token, rules.arguments, rules.before_arguments)
        )
        if rules.bare_calls and not is_call and self._is_bare_call(token):
            is_call, arguments = True, Arguments()
        holders = [each.definition for each in scopes.around(token).outward() if each.definition]
        return Use(
            name=name,
            path=self._declarations.path,
            row=self._declarations.row_at(token.start_byte),
            form=form,
            addresses=frozenset(references.meaning(token).addresses),
            receiver=scopes.text_of(leaf).decode(errors="replace") if leaf else "",
            is_call=is_call,
            arguments=arguments,
            caller=signature_text(self._tree, holders[0]) if holders and is_call else "",
            owner=".".join(each.name for each in reversed(holders)),
        )

    def _form(self, token: RawNode) -> UseForm | None:
        """How a token uses its name. None if it is no use, or its binding is local or ambiguous."""
        references, scopes, bindings = self._references, self._scopes, self._tree.profile.bindings
        if imported := references.import_at(token):
            return None if imported.is_alias else "import"
        if scopes.stands_in(bindings.keywords, token):
            return "keyword"
        declared = self._declarations.at(token)
        if declared and declared.kind == "key" and references.is_shorthand(token):
            declared = None  # `{size}` uses the variable too.
        if declared or self._is_no_use(token):
            return None
        if scopes.object_of(token) or token.type in bindings.members:
            return "member"
        binders = references.binders_in_reach(token)
        if not binders:
            return "bare"
        if all(each.imported for each in binders):
            return "imported"
        is_local = any(each.scope.is_local or each.imported for each in binders)
        return None if is_local else "bound"

    def _is_no_use(self, token: RawNode) -> bool:
        """True for a label, a mere mention, a token in a syntax error, or a step of an import."""
        scopes, profile = self._scopes, self._tree.profile
        parent = scopes.parent(token)
        return bool(
            scopes.stands_in(profile.bindings.labels, token)
            or scopes.stands_in(profile.interface.mentions, token)
            or (parent and parent.is_error)
            or self._references.is_in_import(token)
        )

    def _is_bare_call(self, token: RawNode) -> bool:
        """True if a name with no brackets is a call, as Ruby's `cart.total` is.

        It is not if it is assigned to, or is capitalised as a constant is.
        """
        following = self._tree.text[token.end_byte : token.end_byte + 4].lstrip(b" ")
        is_set = following.startswith((b"=", b"||=", b"+=", b"-=")) and following[1:2] != b"="
        return not is_set and not self._scopes.text_of(token)[:1].isupper()
