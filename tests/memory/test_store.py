"""The adapter on real pycontextdb stores: the recorded cases, and every way to harm a store."""

import asyncio
import json
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hostlib.memory import evolve_client, evolve_file, evolve_store, list_memories
from tests.memory.helpers import (
    CASES,
    GRAPHRAG,
    LONG,
    PERSONAL,
    REDACTED,
    Replay,
    assert_no_secret,
    assert_valid_evolve_response,
    files_in,
    random_writes,
    refused,
    with_client,
    write,
)
from tests.support import run_hostlib


class _ModelHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append(asked)
        message = {"role": "assistant", "content": '{"entities": []}'}
        answer = {"data": [{"index": 0, "embedding": [0.5] * 4}], "choices": [{"message": message}]}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model_calls(contextdb, monkeypatch):
    """Points every model that pycontextdb could call at a local mock, and lists what it is sent."""
    with HTTPServer(("127.0.0.1", 0), _ModelHandler) as server:
        server.calls = []
        for name in ("OPENAI_BASE_URL", "CONTEXTDB_LLM_BASE_URL", "CONTEXTDB_EMBEDDING_BASE_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.calls
        server.shutdown()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_cases_hold_and_a_dry_run_foretells_each_step(store, case):
    def rehearse_then_apply(request, speaker):
        foretold = Replay(partial(apply, dry_run=True))
        foretold.names = dict(replay.names)
        rehearsals.append(foretold.step(request, speaker))
        return apply(request, speaker)

    apply = partial(evolve_store, store.url, create=True)
    replay, rehearsals = Replay(rehearse_then_apply), []
    for step in case["steps"]:
        seen, diffs = replay.step(step["request"], step.get("speaker"))
        if "error" not in seen:
            assert (seen["primary_wal_lsn"] is None) == store.url.startswith("sqlite")
            seen["primary_wal_lsn"] = None
        assert seen == step["observed"]
        assert rehearsals[-1] == (seen, diffs)
    assert replay.final(store.sql("SELECT * FROM memories ORDER BY created_at")) == case["final"]


@pytest.mark.parametrize("seed", range(2))
def test_a_store_and_a_state_agree_on_random_writes(sqlite_store, tmp_path, seed):
    real = Replay(partial(evolve_store, sqlite_store.url, create=True))
    planned = Replay(partial(evolve_file, tmp_path / "state.json", create=True))
    for request, speaker in random_writes(seed, 90):
        assert planned.step(request, speaker) == real.step(request, speaker), (request, speaker)


def test_random_responses_fit_the_schemas(store):
    def apply(request, speaker):
        result = evolve_store(store.url, request, speaker, create=True)
        assert_valid_evolve_response(result.response.to_dict())
        return result

    replay = Replay(apply)
    outcomes = {replay.step(*each)[0].get("outcome") for each in random_writes(7, 25)}
    assert outcomes >= {"added", "noop"}


def test_the_wal_position_is_the_servers_own(postgres_store):
    def position(text):
        return tuple(int(half, 16) for half in text.split("/"))

    def now():
        return position(postgres_store.sql("SELECT pg_current_wal_lsn()::text AS at")[0]["at"])

    before = now()
    response = evolve_store(postgres_store.url, write("add"), create=True).response
    assert before < position(response.primary_wal_lsn) <= now()


def test_no_model_is_called_unless_it_is_named(sqlite_store, model_calls, monkeypatch):
    monkeypatch.setenv("CONTEXTDB_LLM_MODEL", "gpt-4o-mini")
    monkeypatch.setenv("CONTEXTDB_EMBEDDING_MODEL", "text-embedding-3-small")
    evolve_store(sqlite_store.url, write("add"), create=True)
    evolve_store(sqlite_store.url, write("update", "Uses Ed."), llm_model="named", dry_run=True)
    assert model_calls == []
    evolve_store(
        sqlite_store.url, write("add", PERSONAL, entity=None, attribute=None), llm_model="named"
    )
    assert {call["model"] for call in model_calls} == {"named"}
    assert_no_secret(model_calls)


def test_only_the_stores_own_embedder_may_write(store, contextdb, model_calls):
    as_owner = partial(with_client, contextdb, store.url, embedding_model="own", embedding_dim=4)
    as_owner(lambda client: client.evolve(**write("add")))
    before, update = store.contents(), write("update", "Uses Helix.")
    for model in (None, "mock", "test", "other"):
        options = {"embedding_model": model}
        refused(
            "invalid_parameter", "embedded with own", evolve_store, store.url, update, **options
        )
    assert store.contents() == before
    evolve_store(store.url, update, embedding_model="own")
    found = as_owner(lambda client: client.search("editor", user_id="u-1"))
    assert [item.content for item in found] == ["Uses Helix."]


def test_a_mock_store_keeps_its_own_label_and_size(store, contextdb):
    settings = {"embedding_model": "test", "embedding_dim": 8}
    with_client(contextdb, store.url, lambda client: client.evolve(**write("add")), **settings)
    evolve_store(store.url, write("update", "Uses Helix."))
    labels = store.sql("SELECT DISTINCT embedding_model_id, embedding_dim FROM memories")
    assert labels == [{"embedding_model_id": "test", "embedding_dim": 8}]


def test_rows_with_no_model_are_not_relabelled_as_mock(store):
    evolve_store(store.url, write("add"), create=True)
    store.sql("UPDATE memories SET embedding_model_id = NULL")
    before, update = store.contents(), write("update", "Uses Helix.")
    refused("invalid_parameter", "does not name", evolve_store, store.url, update)
    assert evolve_store(store.url, update, dry_run=True).response.outcome == "updated"
    assert store.contents() == before


def test_a_missing_store_is_made_only_on_request(store):
    refused("backend_error", "does not exist.*--create", evolve_store, store.url, write("add"))
    evolve_store(store.url, write("add"), create=True, dry_run=True)
    assert store.contents() is None


@pytest.mark.parametrize("table", ["orders", "memories"])
def test_a_foreign_store_gets_no_tables(store, table):
    store.sql(f"CREATE TABLE {table} (id TEXT, content TEXT)")
    before = store.contents()
    refused(
        "backend_error", "not a pycontextdb", evolve_store, store.url, write("add"), create=True
    )
    assert store.contents() == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: GRAPHRAG.read_bytes(), "not a pycontextdb"),
        (lambda data: b"Plain text.\n" * 50, "not a SQLite database"),
        (lambda data: data[: len(data) // 2], "corrupt"),
        (lambda data: data[:-4096] + b"\xff" * 4096, "corrupt"),
    ],
)
def test_a_bad_file_is_left_as_it_was(sqlite_store, damage, cause):
    evolve_store(sqlite_store.url, write("add"), create=True)
    sqlite_store.contents()  # Folds the log into the file.
    sqlite_store.path.write_bytes(data := damage(sqlite_store.path.read_bytes()))
    refused("backend_error", cause, evolve_store, sqlite_store.url, write("add"), create=True)
    assert sqlite_store.path.read_bytes() == data


def test_a_locked_file_is_an_error_and_the_command_ends(sqlite_store):
    evolve_store(sqlite_store.url, write("add"), create=True)
    before, request = sqlite_store.contents(), json.dumps(write("update", "Uses Helix."))
    with closing(sqlite3.connect(sqlite_store.path, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        done = run_hostlib("evolve", "--store", sqlite_store.path, stdin=request)
    assert (done.returncode, done.stdout) == (2, "")
    assert "locked" in done.stderr
    assert sqlite_store.contents() == before


def test_a_locked_table_is_an_error(postgres_store):
    import asyncpg

    async def while_locked():
        holder = await asyncpg.connect(postgres_store.url)
        await holder.execute("BEGIN; LOCK memories IN EXCLUSIVE MODE")
        url = postgres_store.url
        refused("backend_error", "lock timeout", evolve_store, url, update, lock_seconds=0.1)
        await holder.close()

    evolve_store(postgres_store.url, write("add"), create=True)
    before, update = postgres_store.contents(), write("update", "Uses Helix.")
    asyncio.run(while_locked())
    assert postgres_store.contents() == before


def test_a_dry_run_never_opens_the_store_through_pycontextdb(store, contextdb, monkeypatch):
    evolve_store(store.url, write("add"), create=True)
    before, opened, init = store.contents(), [], contextdb.init
    monkeypatch.setattr(
        contextdb, "init", lambda **kw: opened.append(kw["storage_url"]) or init(**kw)
    )
    (diff,) = evolve_store(store.url, write("update", "Uses Ed."), dry_run=True).diffs
    assert (diff.before, diff.after) == ("Uses Vim.", "Uses Ed.")
    assert opened == []
    assert store.contents() == before


@pytest.mark.parametrize("by_id", [True, False])
def test_a_deleted_memory_is_read_before_it_goes(store, by_id):
    memory = evolve_store(store.url, write("add"), create=True).response.memory
    where = (
        {"target_memory_id": memory.id} if by_id else {"entity": "Profile", "attribute": "Editor"}
    )
    (diff,) = evolve_store(store.url, {"user_id": "u-1", "operation": "delete", **where}).diffs
    assert (diff.old_memory_id, diff.new_memory_id, diff.removed_chars) == (memory.id, None, 9)


@pytest.mark.parametrize("pii_action", ["redact", "allow"])
def test_what_is_shown_as_redacted_is_not_stored(store, monkeypatch, caplog, pii_action):
    monkeypatch.setenv("CONTEXTDB_PII_ACTION", pii_action)
    apply = partial(evolve_store, store.url, create=True)
    results = [
        apply(write("add", PERSONAL, metadata={"note": [PERSONAL]})),
        apply(write("update", f"{PERSONAL} Still.")),
        apply({"user_id": "u-1", "operation": "noop", "noop_reason": PERSONAL}),
    ]
    assert results[0].response.memory.content == results[1].diffs[0].before == REDACTED
    assert_no_secret(results, store.contents(), caplog.text)
    assert store.sql("SELECT DISTINCT pii_annotations, slot_value FROM memories") == [
        {"pii_annotations": "[]", "slot_value": None}
    ]


def test_what_another_program_kept_in_clear_is_neither_shown_nor_altered(store, contextdb):
    request = write("add", PERSONAL, entity="user", attribute="email", metadata={"to": PERSONAL})
    with_client(contextdb, store.url, lambda it: it.evolve(**request), pii_action="allow")
    assert_no_secret(list_memories(store=store.url))
    result = evolve_store(store.url, {**request, "operation": "update", "content": "None."})
    assert result.diffs[0].before == REDACTED
    old = store.sql("SELECT content, metadata FROM memories ORDER BY created_at")[0]
    assert (old["content"], json.loads(old["metadata"])) == (PERSONAL, {"to": PERSONAL})


def test_a_new_store_is_readable_only_by_its_owner(sqlite_store):
    evolve_store(sqlite_store.url, write("add"), create=True)
    assert sqlite_store.path.stat().st_mode & 0o777 == 0o600


def test_a_delete_leaves_no_text_behind(store):
    apply = partial(evolve_store, store.url, create=True)
    first = apply(write("add", "Takes lithium.")).response.memory.id
    apply(write("update", "Takes nothing."))
    apply({"user_id": "u-1", "operation": "delete", "target_memory_id": first})
    assert "lithium" not in str(store.contents())


def test_the_stores_owner_finds_what_we_wrote_and_can_go_on_from_it(store, contextdb):
    keys = {"entity": "Patient", "attribute": "Mobile"}

    async def work(client):
        assert await client.search("plan", user_id="u-1") == []  # Loads its index of vectors.
        first = evolve_store(store.url, write("add", f"{LONG} Red.", **keys)).response.memory
        second = evolve_store(store.url, write("update", f"{LONG} Blue.", **keys))
        [found] = await client.slot_facts("patient", "mobile", user_id="u-1")
        assert [item.id for item in await client.search("plan", user_id="u-1")] == [found.id]
        assert (await client.explain(found.id)).supersede_chain == [first.id, found.id]
        assert (await client.consistency_token()).memory_version == second.response.memory_version
        again = await client.evolve(**write("update", f"{LONG} Blue.", **keys))
        return found.content, again.outcome.value, await client.audit.verify_chain()

    assert with_client(contextdb, store.url, work) == (f"{LONG} Blue.", "noop", True)
    assert store.sql("SELECT * FROM semantic_edges")


def test_a_drivers_error_does_not_quote_the_row(postgres_store):
    evolve_store(postgres_store.url, write("add"), create=True)
    postgres_store.sql("ALTER TABLE memories ADD CHECK (length(content) < 20)")
    request = write("add", PERSONAL, entity="user", attribute="email")
    error = refused("backend_error", "check constraint", evolve_store, postgres_store.url, request)
    assert "on file" not in error.message
    assert_no_secret(error.message)


@pytest.mark.parametrize(
    "url", ["postgresql://test:hunter2@/gone?host={}", "postgres://test:hunter2/x@/gone?host={}"]
)
def test_an_error_does_not_show_the_password(contextdb, tmp_path, url):
    done = run_hostlib("evolve", "--store", url.format(tmp_path), stdin=json.dumps(write("add")))
    assert done.returncode == 2
    assert "store" in done.stderr
    assert "hunter2" not in done.stderr


def test_writers_at_once_all_land(store):
    def add(index):
        return evolve_store(store.url, write("add"), f"speaker-{index}", create=True)

    add(0)
    with ThreadPoolExecutor(4) as threads:
        counts = [r.response.memory.corroboration_count for r in threads.map(add, range(1, 7))]
    assert sorted(counts) == list(range(2, 8))


def test_the_callers_own_client_is_used_and_left_open(contextdb):
    async def work(client):
        await evolve_client(client, write("add"))
        result = await evolve_client(client, write("update", "Uses Vim daily."))
        return result, await client.get(result.response.previous_memory_ids[0])

    result, old = with_client(contextdb, "sqlite://:memory:", work, session_id="s-1")
    assert (result.diffs[0].added_chars, old.access_count) == (6, 0)
    assert old.corroborated_by == ["session:s-1"]


def test_the_callers_policy_hooks_and_redaction_of_names_apply(contextdb):
    heard = []

    async def work(client):
        client.on("*", lambda event, payload: heard.append((event, payload["memory_id"])))
        text = "My name is Ada Lovelace and I take aspirin."
        request = write("add", text, entity="user", attribute="medication", action_relevant=True)
        return (await evolve_client(client, request)).response.memory

    settings = {
        "trust_policy": contextdb.TrustPolicy.hospital(),
        "pii_detect_names_and_addresses": True,
    }
    memory = with_client(contextdb, "sqlite://:memory:", work, **settings)
    assert "[NAME]" in memory.content and memory.requires_confirmation
    assert heard == [("write", memory.id)]
    assert not with_client(contextdb, "sqlite://:memory:", work).requires_confirmation


def test_a_client_of_one_user_writes_for_no_other(contextdb):
    work = partial(evolve_client, request=write("add"))
    url = "sqlite://:memory:"
    refused("backend_error", "scoped to user_id", with_client, contextdb, url, work, user_id="u-2")


def test_the_command_writes_to_a_store(sqlite_store):
    command = ("evolve", "--store", sqlite_store.path, "--create", "--json")
    done = run_hostlib(*command, stdin=json.dumps(write("add", PERSONAL)))
    assert list(json.loads(done.stdout)) == ["response", "diffs", "redacted", "notice"]
    assert sqlite_store.sql("SELECT content FROM memories") == [{"content": REDACTED}]


@pytest.mark.parametrize("place", ["", ":memory:", "mysql://host/db", None])
def test_other_places_are_refused(place):
    refused("invalid_parameter", "must be a path", evolve_store, place, write("add"))


def test_without_the_extra_the_error_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "contextdb", None)
    path = tmp_path / "store.db"
    refused("backend_error", r"\[contextdb\]", evolve_store, path, write("add"), create=True)
    assert files_in(tmp_path) == {}
