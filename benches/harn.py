"""hostlib beside harn's built-in, under harn itself."""

from benches.peers.harn import run

__all__ = ["run"]
