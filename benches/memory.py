"""Histories, large bodies and large ledgers: does the time grow only as the input does?"""

import json
import random
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import hostlib
from benches.measure import GROWTH_HEADS, growth, print_table
from hostlib.memory import evolve_file, evolve_file_batch, evolve_store_batch, list_memories

Work = Callable[[], object]

_PARAGRAPH_BYTES = 200

_TABLES = """
    CREATE TABLE memories (id INTEGER PRIMARY KEY, namespace, name, deleted_at);
    INSERT INTO memories VALUES (1, 'global', 'notes', NULL);
    CREATE TABLE memory_versions (
        memory_id DEFAULT 1, version, name DEFAULT 'notes', type DEFAULT 'note',
        description DEFAULT '', body, metadata DEFAULT '{}', changed_by,
        change_reason DEFAULT 'edit', created_at DEFAULT 0, UNIQUE (memory_id, version)
    );
"""


class _Prose:
    """Seeded paragraphs of invented words, and edits to them."""

    def __init__(self) -> None:
        self.chance = chance = random.Random(0)
        letters = "etaoinshrdlucmfwyp"
        self.words = ["".join(chance.choices(letters, k=chance.randint(2, 9))) for _ in range(3000)]

    def paragraphs(self, size_bytes: int) -> list[str]:
        texts = (
            self.chance.choices(self.words, k=60) for _ in range(size_bytes // _PARAGRAPH_BYTES)
        )
        return [" ".join(words)[: _PARAGRAPH_BYTES - 3] + "." for words in texts]

    def edited(self, paragraphs: list[str], words: int, moves: int) -> list[str]:
        new, pick = list(paragraphs), self.chance.randrange
        for at in self.chance.sample(range(len(new)), words):
            text = new[at].split(" ")
            text[pick(len(text))] = self.chance.choice(self.words)
            new[at] = " ".join(text)
        for _ in range(moves):
            new.insert(pick(len(new)), new.pop(pick(len(new))))
        return new


def _history(directory: Path, versions: int) -> Work:
    prose, path = _Prose(), Path(tempfile.mkdtemp(dir=directory), "notes.sqlite")
    body = prose.paragraphs(10_000)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_TABLES)
        for number in range(1, versions + 1):
            body = prose.edited(body, words=2, moves=number % 5 == 0)
            row = number, "\n\n".join(body)
            database.execute("INSERT INTO memory_versions (version, body) VALUES (?, ?)", row)
    return partial(hostlib.memory_history, "notes", db=path, diff=True)


def _edited_body(kilobytes: int) -> Work:
    prose = _Prose()
    old = prose.paragraphs(kilobytes * 1000)
    new = prose.edited(old, words=len(old) // 20, moves=len(old) // 200)
    return partial(hostlib.memory_diff, "\n\n".join(old), "\n\n".join(new))


def _rewritten_body(kilobytes: int) -> Work:
    prose = _Prose()
    return partial(
        hostlib.memory_diff, *("\n\n".join(prose.paragraphs(kilobytes * 1000)) for _ in "ab")
    )


def _draft(items: int, seed: int) -> dict[str, object]:
    chance = random.Random(seed)
    return {
        "workspaceId": f"wsp_{0:026}",
        "query": "What changed?",
        "profile": "thorough",
        "maxTokens": 10**6,
        "usedTokens": items,
        "commandSurface": "bench",
        "items": [
            {
                "memoryId": f"mem_{number:026}",
                "rank": rank,
                "section": "evidence",
                "scores": {"relevance": chance.random(), "utility": 0.5},
                "trustClass": "agent_validated",
                "why": f"Reason {number}",
            }
            for rank, number in enumerate(chance.sample(range(items * 11 // 10), items), 1)
        ],
    }


def _seal(items: int) -> Work:
    return partial(hostlib.pack_seal, _draft(items, 0))


def _pack_diff(items: int) -> Work:
    a, b = (hostlib.call("pack.seal", _draft(items, seed)) for seed in (0, 1))
    return partial(hostlib.pack_diff, a, b)


def _state_file(directory: Path, memories: int) -> Work:
    add = {"user_id": "u", "operation": "add", "content": "A note.", "source": "user_stated"}
    state = hostlib.memory_evolve(None, add).state.to_dict()
    state["memories"] = [{**state["memories"][0], "id": str(n)} for n in range(memories)]
    (path := directory / f"{memories}.json").write_text(json.dumps(state))
    return partial(evolve_file, path, add)


def _writes(count: int) -> list[dict[str, str]]:
    """Four in five are updates, each of which is diffed."""
    facts = count // 5
    return [
        {
            "user_id": f"u-{number % facts % 7}",
            "operation": "add" if number < facts else "update",
            "content": f"Job {number % facts} is tried {number // facts + 2} times, then dropped.",
            "source": "user_stated",
            "entity": f"job {number % facts}",
            "attribute": "retries",
        }
        for number in range(count)
    ]


def _batch(directory: Path, writes: int) -> Work:
    requests, path = _writes(writes), directory / "batch.json"

    def apply() -> None:
        path.unlink(missing_ok=True)
        evolve_file_batch(path, requests, create=True)

    return apply


def _store_batch(directory: Path, writes: int) -> Work:
    requests = [{**request, "user_id": "u"} for request in _writes(writes)]
    return lambda: evolve_store_batch(
        Path(tempfile.mkdtemp(dir=directory), "facts.db"), requests, create=True
    )


def _reading(directory: Path, memories: int) -> Work:
    evolve_file_batch(
        path := Path(tempfile.mkdtemp(dir=directory), "state.json"), _writes(memories), create=True
    )
    return lambda: (
        list_memories(state=path, as_of="2100-01-01"),
        hostlib.memory_history("job 0/retries", state=path, diff=True),
    )


def _rows(directory: Path) -> Iterator[tuple[object, ...]]:
    cases: list[tuple[str, int, Callable[[int], Work]]] = [
        ("History with counts, {:,} versions of 10 KB", 100, partial(_history, directory)),
        ("A body of {} KB, edited", 50, _edited_body),
        ("A body of {} KB, wholly rewritten", 50, _rewritten_body),
        ("One write to a state file of {:,} memories", 1000, partial(_state_file, directory)),
        ("A batch of {:,} writes to a state file", 1000, partial(_batch, directory)),
        ("A listing and a history, of {:,} memories", 1000, partial(_reading, directory)),
        ("Seal a ledger of {:,} items", 1000, _seal),
        ("Verify and compare two ledgers of {:,} items", 1000, _pack_diff),
    ]
    if find_spec("contextdb"):
        title = "A batch of {:,} writes of one user to a SQLite store"
        cases.append((title, 1000, partial(_store_batch, directory)))
    return ((title.format(size), *growth(case, size)) for title, size, case in cases)


def run(_args: object) -> None:
    with tempfile.TemporaryDirectory() as directory:
        print_table("Memories and packs", ("Case", *GROWTH_HEADS), _rows(Path(directory)))
