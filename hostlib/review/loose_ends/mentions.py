"""All that one file of the after side says of some names, as plain data that can leave a worker."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing

from hostlib.diff.attempt import Attempt
from hostlib.diff.inputs import DiffSide, Inputs
from hostlib.diff.options import Options
from hostlib.records import NamedTuple
from hostlib.syntax.block import block_of
from hostlib.syntax.declarations import Declaration, Declarations, code_blocks
from hostlib.syntax.modules import Address, Addresses
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.uses import Use, Uses


class Mentions(NamedTuple):
    declarations: Sequence[Declaration] = ()
    uses: Sequence[Use] = ()
    #: The addresses of the file, of its package, and of the modules from which it takes every name.
    address: Address = ()
    package: Address | None = None
    wildcards: Addresses = ()


def mentions_in(
    side: DiffSide, names: Collection[str], modules: Collection[str], options: Options
) -> Mentions:
    """Parse a file, and list its declarations and uses of `names`. This is a worker's task.

    `modules` are the names of files, which count at any step of an import's path.
    """
    inputs = Inputs(side, side, options._replace(max_bytes=2 * options.max_bytes))
    declarations, uses, found = list[Declaration](), list[Use](), Mentions()
    with closing(Attempt(options)) as attempt:
        file = attempt.tree(inputs.new, inputs.profile())
        for tree in _code_trees(file, names, attempt):
            reader = Declarations(tree, side.path)
            declarations += (each for name in names for each in reader.named(name))
            # A language with no `[interface]`, such as Scala beside Java, gives only declarations.
            if tree.profile.interface.files:
                own = Uses(reader)
                uses += (*(use for name in names for use in own.of(name)), *own.of_modules(modules))
            module = reader.references.module
            wildcards = found.wildcards + reader.references.wildcards
            found = Mentions(address=module.own, package=module.shared, wildcards=wildcards)
    return found._replace(declarations=declarations, uses=uses)


def _code_trees(file: SyntaxTree, names: Collection[str], attempt: Attempt) -> Iterator[SyntaxTree]:
    """Yield the file's tree, or for a component its scripts and the expressions with `names`."""
    if file.profile.family != "html":
        yield file
        return
    blocks = {block.place: block for block in code_blocks(file)}
    for found in re.finditer(b"|".join(re.escape(name.encode()) for name in names), file.text):
        token = file.root
        while child := token.child_at(found.start()):
            token = child
        if block := block_of(token):
            blocks.setdefault(block.place, block)
    yield from filter(None, map(attempt.block_tree, blocks.values()))
