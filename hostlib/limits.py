"""The default limits of one diff, in a module that can be imported without loading a parser."""

from typing import Final

MAX_BYTES: Final = 8 << 20
MAX_NODES: Final = 1_000_000
MAX_GRAPH_EDGES: Final = 20_000_000
MAX_SECONDS: Final = 10
