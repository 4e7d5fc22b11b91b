"""The `peers` bench: every tool on the same edits, and then on the same verdicts."""

from argparse import Namespace

from benches.inputs import edited_library, real_pairs
from benches.peers.commands import installed_peers, our_command
from benches.peers.edits import compare_on_edits
from benches.peers.verdicts import compare_verdicts


def run(args: Namespace) -> None:
    peers = installed_peers()
    pairs = real_pairs(args.sources, args.limit) or edited_library(args.limit)
    compare_on_edits(pairs, [our_command(), *peers])
    compare_verdicts(peers)
