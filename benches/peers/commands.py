"""The tools that run as commands, each with its default settings."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Final, NamedTuple

from benches.cost import patch_marks
from benches.inputs import Pair, Paths
from benches.peers import difftastic, gumtree, sem
from benches.peers.answers import FAILED, Answer, Outcome, hostlib_answer
from benches.peers.process import hostlib_command, run_measured

_MAX_SECONDS: Final = 60


class Trial(NamedTuple):
    answer: Answer
    seconds: float
    peak_mib: float = 0.0


@dataclass(frozen=True)
class Command:
    name: str
    words: tuple[str, ...]
    read: Callable[[Pair, bytes], Answer]
    #: The exit statuses that come with an answer.
    statuses: tuple[int, ...] = (0,)
    #: What it says on standard error if it lacks the language.
    refusal: bytes | None = None
    empty_home: bool = False

    def run(self, pair: Pair, paths: Paths) -> Trial:
        done = run_measured([*self.words, *paths], _MAX_SECONDS, empty_home=self.empty_home)
        if self.refusal and self.refusal in done.stderr:
            answer = Answer(Outcome.NO_LANGUAGE)
        elif done.status in self.statuses and done.stdout:
            answer = self.read(pair, done.stdout)
        else:
            answer = FAILED
        return Trial(answer, done.seconds, done.peak_mib)


GIT: Final = Command(
    "git diff",
    ("git", "diff", "--no-index", "--no-ext-diff", "--no-color"),
    lambda _, patch: Answer(Outcome.BY_LINE, marks=patch_marks(patch)),
    statuses=(1,),
)
DIFFTASTIC: Final = Command("difftastic", ("difft", "--display", "json"), difftastic.read)
_PEERS: Final = (
    DIFFTASTIC,
    # sem keeps counts of its runs, and a login, in the home folder.
    Command("sem", ("sem", "diff", "--format", "json"), sem.read, empty_home=True),
    Command(
        "GumTree", ("gumtree", "textdiff", "-f", "JSON"), gumtree.read, refusal=gumtree.NO_LANGUAGE
    ),
)


def our_command() -> Command:
    return Command(
        "hostlib, command",
        (*hostlib_command(), "diff", "--format", "json"),
        lambda pair, output: hostlib_answer(pair, json.loads(output)),
    )


@cache
def is_installed(peer: Command) -> bool:
    """Says so, once, if it is not."""
    if not (found := bool(shutil.which(peer.words[0]))):
        print(f"\n{peer.name} is skipped: `{peer.words[0]}` is not on the PATH. See `make peers`.")
    return found


def installed_peers() -> list[Command]:
    return list(filter(is_installed, _PEERS))
