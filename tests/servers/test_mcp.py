import json
import os
import re
import signal
import time

import jsonschema
import pytest

import hostlib
from hostlib.api import METHODS
from tests.review.analysis.lock_samples import BUMPED, OLD, npm
from tests.servers.rpc import Client, is_alive, is_hung, needs_proc, wait_for
from tests.support import HOSTLIB, ROOT, run_hostlib

mcp = pytest.importorskip("mcp", reason="the [mcp] extra is not installed")

HARN = {"name": "harn", "version": "0"}
INITIALIZE = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": HARN}
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": HARN,
}
EDIT = {"before": "a = 1", "after": "a = 2", "language": "python"}
LONG_EDIT = {
    "before": "".join(f"a{n} = 1\n" for n in range(500)),
    "after": "".join(f"a{n} = 2\n" for n in range(500)),
    "language": "python",
}


def initialized(client):
    assert client.ask("initialize", INITIALIZE)["result"]["serverInfo"]["name"] == "hostlib"
    client.notify("notifications/initialized", {})
    return client


def use(client, tool, arguments, **more):
    return answer_in(client.ask("tools/call", {"name": tool, "arguments": arguments, **more}))


def answer_in(reply):
    [block] = reply["result"]["content"]
    answer = json.loads(block["text"])
    if reply["result"].get("isError"):
        assert set(answer) == {"kind", "builtin", "message"}
    else:
        assert reply["result"]["structuredContent"] == answer
    return answer


def test_with_the_official_client(tmp_path):
    import anyio

    paths = {"path_a": str(tmp_path / "a.py"), "path_b": str(tmp_path / "b.py")}
    (tmp_path / "a.py").write_bytes('y\r\ns = "😀"; x = 1\r\n'.encode())
    (tmp_path / "b.py").write_bytes('y\r\ns = "😀"; x = 2\r\n'.encode())

    async def session():
        server = mcp.StdioServerParameters(
            command=HOSTLIB[0],
            args=[*HOSTLIB[1:], "mcp"],
            env={"PYTHONPATH": str(ROOT)},
            cwd=tmp_path,
        )
        async with mcp.Client(server) as client:
            tools = (await client.list_tools()).tools
            return (
                tools,
                await client.call_tool("structural_diff", paths),
                await client.call_tool("structural_diff", {}),
            )

    tools, good, bad = anyio.run(session)
    assert len(tools) == len(METHODS) + 1
    assert all(re.fullmatch("[a-z_]+", tool.name) for tool in tools)
    assert (
        good.structured_content
        == json.loads(good.content[0].text)
        == hostlib.call("ast.structural_diff", paths)
    )
    assert good.structured_content["changes"][0]["after"]["start_col"] == 16
    assert (bad.is_error, json.loads(bad.content[0].text)["kind"]) == (True, "missing_parameter")


@pytest.mark.parametrize("opening", ["discover", "bare discover, initialize", "initialize"])
def test_each_way_in_which_harn_opens_a_connection(opening):
    paths = {"path_a": "examples/before/orders.py", "path_b": "examples/after/orders.py"}
    with Client("mcp") as client:
        if opening == "discover":
            assert "result" in client.ask("server/discover", {"_meta": META})
        elif opening != "initialize":
            assert "error" in client.ask("server/discover", {})
        more = {"_meta": META} if opening == "discover" else initialized(client) and {}
        assert use(client, "structural_diff", paths, **more)["summary"]["moves"] == 2


def test_the_root_confines_every_read(repo, tmp_path):
    root = repo.path / "inside"
    repo.commit({"secret.py": "key = 1\n", "inside/a.py": "a\n", "inside-not/a.py": "a\n"})
    (root / "link.py").symlink_to(repo.path / "secret.py")
    (root / "up").symlink_to(repo.path)
    os.mkfifo(root / "pipe")
    with Client("mcp", "--root", root, cwd=tmp_path) as client:
        initialized(client)
        assert (
            use(client, "structural_diff", {"path_a": "a.py", "path_b": str(root / "a.py")})[
                "result"
            ]
            == "ok"
        )
        for path in ("../secret.py", "link.py", "up/secret.py", "../inside-not/a.py", "../absent"):
            assert (
                "outside the root"
                in use(client, "structural_diff", {"path_a": "a.py", "path_b": path})["message"]
            )
        assert (
            "regular"
            in use(client, "structural_diff", {"path_a": "a.py", "path_b": "pipe"})["message"]
        )
        assert (
            "outside the root"
            in use(client, "memory_history", {"name": "a", "db": "link.py"})["message"]
        )
        for tool in ("review", "review_diff"):
            assert "outside the root" in use(client, tool, {})["message"]


def reads(client, path):
    """Whether the server reads a file. If not, the root must be the reason."""
    answer = use(client, "structural_diff", {"path_a": str(path), "path_b": str(path)})
    assert "result" in answer or "--root" in answer["message"]
    return "result" in answer


class TestDefaultRoot:
    @pytest.fixture(autouse=True)
    def _files(self, repo, tmp_path):
        (tmp_path / "private.py").write_text("key = 1\n")
        repo.commit({"top.py": "a\n", "src/a.py": "a\n"})
        (repo.path / "src/link.py").symlink_to(tmp_path / "private.py")

    def test_it_is_the_repository(self, repo):
        with initialized(Client("mcp", cwd=repo.path / "src")) as client:
            assert reads(client, "a.py") and reads(client, "../top.py")
            assert not reads(client, "../../private.py") and not reads(client, "link.py")

    def test_or_else_the_folder(self, tmp_path):
        (folder := tmp_path / "plain").mkdir()
        (folder / "a.py").touch()
        with initialized(Client("mcp", cwd=folder)) as client:
            assert reads(client, "a.py") and not reads(client, "../private.py")

    def test_a_home_that_is_kept_in_git_is_no_project(self, repo, monkeypatch):
        monkeypatch.setenv("HOME", str(repo.path))
        with initialized(Client("mcp", cwd=repo.path / "src")) as client:
            assert reads(client, "a.py") and not reads(client, "../top.py")

    def test_a_linked_work_tree_is_reviewed_without_opening_the_main_one(self, repo, tmp_path):
        repo.git("worktree", "add", "-q", linked := tmp_path / "linked")
        (linked / "top.py").write_text("b\n")
        with initialized(Client("mcp", cwd=linked)) as client:
            assert use(client, "review_diff", {})["classification"] == "changed"
            assert not reads(client, "../repo/top.py") and not reads(client, "../repo/.git/config")
            assert "--root" in use(client, "review_diff", {"repo": "../repo"})["message"]

    def test_a_bare_repository_among_the_files_is_not_opened(self, repo):
        repo.git("clone", "-q", "--bare", ".", "bare")
        asked = {"repo": "bare", "base": "HEAD", "head": "HEAD"}
        with initialized(Client("mcp", cwd=repo.path)) as client:
            assert "safe.bareRepository" in use(client, "review_diff", asked)["message"]

    def test_in_or_above_the_home_folder_it_asks(self, repo, tmp_path):
        for folder in (repo.path, tmp_path, "/"):
            done = run_hostlib("mcp", cwd=folder, env={"HOME": str(repo.path)})
            assert (done.returncode, done.stdout) == (2, "") and "--root" in done.stderr

    def test_the_harn_module_lifts_it_and_the_budget(self, repo):
        module = (ROOT / "examples/harn/diff.harn").read_text()
        args = json.loads(re.search(r'\["mcp".*?\]', module)[0])
        with initialized(Client(*args, cwd=repo.path)) as client:
            assert reads(client, "../private.py")
            assert use(client, "diff_text", LONG_EDIT)["changed"]


def test_a_reply_over_its_budget_is_refused_and_not_cut():
    whole = hostlib.call("ast.diff_text", LONG_EDIT)
    with initialized(Client("mcp")) as client:
        message = use(client, "diff_text", LONG_EDIT)["message"]
        assert "changed=true" in message and "changes=(500 items)" in message
        size = int(re.search(r"has (\d+) characters", message)[1])
        for max_chars in (size, 0):
            assert use(client, "diff_text", {**LONG_EDIT, "max_chars": max_chars}) == whole
        assert "kind" in use(client, "diff_text", {**LONG_EDIT, "max_chars": size - 1})
        assert "'max_chars'" in use(client, "diff_text", {**EDIT, "max_chars": -1})["message"]


def test_every_tool_has_a_budget_even_for_an_error():
    with initialized(Client("mcp", "--max-chars", 2000)) as client:
        for tool in client.ask("tools/list", {})["result"]["tools"]:
            assert tool["inputSchema"]["properties"]["max_chars"]["default"] == 2000
            call = {"name": tool["name"], "arguments": {"é" * 50_000: 1}}
            [block] = client.ask("tools/call", call)["result"]["content"]
            assert len(block["text"]) <= 2000 and "kind" in json.loads(block["text"])
        assert "left out" in use(client, "review", {"é" * 50_000: 1})["message"]


@needs_proc
def test_it_goes_on_answering(unsafe_grammars):
    hang = {"name": "diff_text", "arguments": {**EDIT, "language": "hang", "max_seconds": 0}}
    with Client("mcp") as client:
        assert client.ask("no/such", {})["error"]["code"] == -32601
        initialized(client)
        for junk in (b"{oops", b"\xff", b"[]", b'{"jsonrpc": "2.0", "method": "no/such"}'):
            client.write(junk)
        assert client.ask("tools/call", {"name": "nothing"})["error"]["code"] == -32602
        assert use(client, "diff_text", {**EDIT, "language": "crash"})[
            "fallback_reason"
        ].startswith("parser_crashed")
        files = [{"path": "a.crash", "before": "a", "after": "b"}]
        assert (
            use(client, "review_diff", {"files": files, "jobs": 0})["classification"] == "changed"
        )

        number = client.send("tools/call", hang)
        [worker] = wait_for(lambda: list(filter(is_hung, client.workers())))
        os.kill(worker, signal.SIGKILL)
        assert "SIGKILL" in answer_in(client.reply(number))["fallback_reason"]

        number = client.send("tools/call", hang)
        [worker] = wait_for(lambda: list(filter(is_hung, client.workers())))
        client.notify("notifications/cancelled", {"requestId": number})
        assert use(client, "diff_text", EDIT)["summary"]["replacements"] == 1
        wait_for(lambda: not is_alive(worker))


@needs_proc
@pytest.mark.parametrize("how", ["killed", "disconnected"])
def test_no_worker_outlives_it(unsafe_grammars, how):
    with Client("mcp") as client:
        initialized(client).send(
            "tools/call",
            {"name": "diff_text", "arguments": {**EDIT, "language": "hang", "max_seconds": 0}},
        )
        wait_for(lambda: any(map(is_hung, client.workers())))
        use(client, "diff_text", EDIT)
        workers = client.workers()
        client.process.kill() if how == "killed" else client.process.stdin.close()
        client.process.wait(30)
        assert len(workers) == 2
        wait_for(lambda: not any(map(is_alive, workers)))


@needs_proc
def test_neither_a_cancelled_call_nor_a_review_gets_a_fifth_worker(unsafe_grammars):
    hang = {"name": "diff_text", "arguments": {**EDIT, "language": "hang", "max_seconds": 0}}
    files = [{"path": f"{n}.hang", "before": "a", "after": "b"} for n in range(8)]
    wide = {"name": "review_diff", "arguments": {"files": files, "jobs": 8, "max_seconds": 0}}
    with Client("mcp") as client:
        initialized(client)
        numbers = [client.send("tools/call", call) for call in (wide, *[hang] * 12)]
        wait_for(lambda: len(list(filter(is_hung, client.workers()))) >= 4)
        counts = []
        for number in numbers:
            client.notify("notifications/cancelled", {"requestId": number})
            time.sleep(0.05)
            counts.append(len(client.workers()))
        assert max(counts) <= 4
        assert use(client, "diff_text", EDIT)["changed"]


def listed(*options):
    with Client("mcp", *options) as client:
        opening = client.ask("initialize", INITIALIZE)["result"]
        client.notify("notifications/initialized", {})
        tools = client.ask("tools/list", {})["result"]["tools"]
        refusal = client.ask("tools/call", {"name": "memory_diff"}).get("error")
    return opening["instructions"], {tool["name"]: tool for tool in tools}, refusal


def test_a_set_of_tools_is_all_that_is_served():
    told, code, refusal = listed("--tools", "code")
    assert "call review" in told and refusal["code"] == -32602
    assert sum(len(t["description"] + json.dumps(t["inputSchema"])) for t in code.values()) < 8500
    told, memory, refusal = listed("--tools", "memory")
    assert "review" not in told and refusal is None
    assert listed()[1] == code | memory and not code.keys() & memory.keys()
    assert [name for name, tool in (code | memory).items() if "outputSchema" not in tool] == [
        "review"
    ]


def test_the_shortened_schemas_still_judge():
    tool = listed()[1]["diff_text"]
    asks, answers = (
        jsonschema.Draft202012Validator(tool[key]) for key in ("inputSchema", "outputSchema")
    )
    request = {**EDIT, "encoding": None, "health": True}
    assert asks.is_valid(request) and not asks.is_valid({**request, "encoding": 1})
    response = hostlib.call("ast.diff_text", request)
    assert answers.is_valid(response) and not answers.is_valid({**response, "more": 1})


class TestReview:
    @pytest.fixture
    def review(self, repo):
        repo.commit({"src/a.py": "limit = 1\n", "b.py": "b = 1\n", ".gitignore": "*.log\n"})
        repo.commit({"src/a.py": "limit = 2\n"})
        with Client("mcp", cwd=repo.path / "src") as client:
            initialized(client)

            def review(**arguments):
                result = client.ask("tools/call", {"name": "review", "arguments": arguments})[
                    "result"
                ]
                assert "structuredContent" not in result
                [block] = result["content"]
                return block["text"]

            yield review

    def test_the_work_tree_a_commit_and_a_range(self, repo, review):
        assert review() == "No changes.\n"
        (repo.path / "new.py").write_text("fresh = 1\n")
        (repo.path / "a.log").write_text("noise\n")
        assert "1+fresh = 1" in review() and "noise" not in review()
        assert "1~limit = [-1-]{+2+}" in review(head="HEAD")
        assert (
            review(head="HEAD") == review(base="HEAD~..HEAD") == review(base="HEAD~", head="HEAD")
        )
        assert review(base="HEAD~", paths=["src/a.py"]) == review(head="HEAD")
        assert json.loads(review(base="nothing"))["kind"] == "not_found"

    def test_the_index_and_what_is_new_since(self, repo, review):
        repo.write({"b.py": "b = 2\n"})
        assert review(staged=True) == "No changes.\n"
        repo.git("add", ".")
        assert review(staged=True) == review()
        repo.commit()
        assert review(base="HEAD~2", head="HEAD", since="HEAD~") == review(head="HEAD")

    def test_more_context_and_what_is_folded(self, repo, review):
        body = "def f():\n    first()\n" + "    pass\n" * 9 + "    last(1)\n"
        calls = "".join(f"send_{n}(fast=True)\n" for n in range(9))
        repo.commit({"c.py": body, "d.py": calls, "e.py": "# @generated\nmade = 1\n"})
        repo.write({"c.py": body.replace("1", "2"), "d.py": calls.replace("fast", "safe")})
        repo.write({"e.py": "# @generated\nmade = 2\n"})
        assert not [word for word in ("first", "pass", "send_8(", "made =") if word in review()]
        assert "pass" in review(context=2) and "first" not in review(context=2)
        assert "first" in review(context="definition")
        assert "send_8(" in review(expand=True) and "made =" in review(generated=True)

    def test_a_patch(self, repo, review):
        patch = repo.git("show", "--format=") + "\n"
        assert review(from_patch=patch, base="HEAD~") == review(head="HEAD")

    def test_a_lock_files_warning_outlasts_all_else(self, repo, review):
        repo.commit({"package-lock.json": npm(OLD)})
        repo.write(
            {
                "package-lock.json": npm([p._replace(salt="x") for p in BUMPED]),
                "c.py": "c = 1\n" * 999,
            }
        )
        for limit in (120, 400, 1000):
            text = review(max_chars=limit)
            assert "alpha 1.0.0 has another checksum" in text and len(text) <= limit

    def test_a_new_syntax_error_leads_whatever_the_budget(self, repo, review):
        (repo.path / "b.py").write_text("b = 1\nc = = 2\n")
        for number in range(3):
            lines = (f"name_{number}_{n} = {n}\n" for n in range(1000))
            (repo.path / f"big{number}.py").write_text("".join(lines))
        for limit, text in ((29_999, review()), (400, review(max_chars=400))):
            assert text.startswith("! New syntax error at b.py:2\n") and len(text) <= limit
            assert "`paths`" in text.splitlines()[-1]
        assert len(review(max_chars=5)) == 5
        assert "Left out" not in review(paths=["big0.py"]) + review(max_chars=0)
