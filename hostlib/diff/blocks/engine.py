"""What this folder needs of the engine, which calls it and is called back for each block."""

from typing import Protocol

from hostlib.diff.edit import Edit
from hostlib.diff.verdict.decision import Outcome
from hostlib.syntax.block import Block
from hostlib.syntax.node import Node, SyntaxTree


class Engine(Protocol):
    """`attempt.Attempt` is one, and says what each method does."""

    def compare_blocks(self, before: Block, after: Block) -> Outcome | None: ...

    def edits_between(self, before: Node, after: Node) -> list[Edit]: ...

    def block_tree(self, block: Block) -> SyntaxTree | None: ...

    def unparsed(self, block: Block) -> SyntaxTree: ...
