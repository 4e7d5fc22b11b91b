"""How an agent's memory changed: body diffs, histories, and what one write did."""

from hostlib.memory.bodies.comparing import BodyDiff, memory_diff
from hostlib.memory.evolve.applying import Evolution, memory_evolve
from hostlib.memory.evolve.contextdb.client import evolve_client
from hostlib.memory.evolve.contextdb.store import evolve_store
from hostlib.memory.evolve.request import EvolveRequest
from hostlib.memory.evolve.response import AppliedWrite, EvolveResponse, Memory, MemoryDiff
from hostlib.memory.evolve.state import EvolveState
from hostlib.memory.evolve.state_file import evolve_file
from hostlib.memory.history.reading import History, memory_history
from hostlib.memory.history.shaping import HistoryCount, HistoryWithheld
from hostlib.memory.history.versions import HistoryVersion

__all__ = [
    "AppliedWrite",
    "BodyDiff",
    "Evolution",
    "EvolveRequest",
    "EvolveResponse",
    "EvolveState",
    "History",
    "HistoryCount",
    "HistoryVersion",
    "HistoryWithheld",
    "Memory",
    "MemoryDiff",
    "evolve_client",
    "evolve_file",
    "evolve_store",
    "memory_diff",
    "memory_evolve",
    "memory_history",
]
