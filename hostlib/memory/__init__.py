"""How an agent's memory changed: body diffs, histories, and what one write did."""

from hostlib.memory.bodies import BodyDiff, memory_diff
from hostlib.memory.contextdb.client import evolve_client
from hostlib.memory.contextdb.store import evolve_store
from hostlib.memory.evolve import Evolution, memory_evolve
from hostlib.memory.history import History, memory_history
from hostlib.memory.request import EvolveRequest
from hostlib.memory.response import AppliedWrite, EvolveResponse, Memory, MemoryDiff
from hostlib.memory.shaping import HistoryCount, HistoryWithheld
from hostlib.memory.state import EvolveState
from hostlib.memory.state_file import evolve_file
from hostlib.memory.versions import HistoryVersion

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
