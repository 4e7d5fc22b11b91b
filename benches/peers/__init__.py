"""hostlib beside difftastic, sem, GumTree and git. `install.sh` installs the first three."""

from benches.peers.comparison import run
from benches.peers.library import parser_for

__all__ = ["parser_for", "run"]
