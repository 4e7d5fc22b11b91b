"""How an agent's memory changed: body diffs, what a write did, and what was written."""

from hostlib.memory.bodies.comparing import BodyDiff, memory_diff
from hostlib.memory.evolve.applying import Evolution, memory_evolve
from hostlib.memory.evolve.contextdb.client import evolve_client
from hostlib.memory.evolve.contextdb.store import evolve_store, evolve_store_batch
from hostlib.memory.evolve.request import EvolveRequest
from hostlib.memory.evolve.response import AppliedWrite, EvolveResponse, Memory, MemoryDiff
from hostlib.memory.evolve.state import EvolveState, WrittenMemory
from hostlib.memory.evolve.state_file import evolve_file, evolve_file_batch
from hostlib.memory.history.listing import list_memories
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
    "WrittenMemory",
    "evolve_client",
    "evolve_file",
    "evolve_file_batch",
    "evolve_store",
    "evolve_store_batch",
    "list_memories",
    "memory_diff",
    "memory_evolve",
    "memory_history",
]
