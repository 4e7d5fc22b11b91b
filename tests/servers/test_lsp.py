import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hostlib import HostlibError, scope
from hostlib.diff import reparsing
from hostlib.diff.inputs import DiffSide
from hostlib.diff.options import Options
from hostlib.servers import buffer
from hostlib.sources.git.buffer import BufferSides
from hostlib.workers.pool import supervised
from tests.servers.rpc import Client, Editor, is_alive, is_hung, needs_proc, wait_for

pytest.importorskip("pygls", reason="the [lsp] extra is not installed")


def starts(answer):
    return [tuple(change["after"]["start"].values()) for change in answer["changes"]]


@pytest.mark.parametrize(("encoding", "column"), [(None, 14), ("utf-8", 16), ("utf-32", 13)])
def test_positions_are_in_the_negotiated_encoding(encoding, column):
    with Editor(encoding) as editor:
        editor.open("untitled:Untitled-1", 'y  # \f\u2028\r\ns = "😀"; x = 2\r\n')
        answer = editor.diff(text='y  # \f\u2028\ns = "😀"; x = 1\n', context=0)
        assert (answer["positionEncoding"], starts(answer)) == (encoding or "utf-16", [(1, column)])
        [[row]] = answer["hunks"]
        assert (row["after"]["text"], row["after"]["marks"][0]["range"]) == (
            's = "😀"; x = 2',
            answer["changes"][0]["after"],
        )
        editor.type('"""a\rb"""\nx = 2\n', 2)
        assert starts(editor.diff(text='"""a\rb"""\nx = 1\n')) == [(2, 4)]


def test_an_unsaved_buffer_against_a_revision_or_a_file(repo):
    first = repo.commit({"é dir/a.py": "a = 1\nb = 1\n"})
    path = repo.path / "é dir/a.py"
    with Editor() as editor:
        editor.open(path.as_uri(), "a = 1\nb = 1\n")
        assert editor.diff()["changed"] is False
        editor.type("a = 2\nb = 1\nlog(a,\n", 7)
        answer = editor.diff()
        assert (answer["version"], answer["errorsTolerated"], starts(answer)) == (
            7,
            True,
            [(0, 4), (2, 0)],
        )
        repo.commit({"é dir/a.py": "a = 2\nb = 1\n"})
        assert starts(editor.diff()) == starts(editor.diff(path=str(path))) == [(2, 0)]
        assert len(editor.diff(revision=first)["changes"]) == 2
        assert editor.diff(revision="nothing")["data"]["kind"] == "not_found"
        assert editor.diff(revision="HEAD", text="")["code"] == -32602
        editor.open((repo.path / "new/b.py").as_uri(), "c = 1\n")
        assert [change["kind"] for change in editor.diff()["changes"]] == ["insert"]


def test_the_unchanged_side_is_parsed_once(monkeypatch):
    parsed, parse = [], reparsing.parse
    monkeypatch.setattr(
        reparsing, "parse", lambda text, *rest: parsed.append(text) or parse(text, *rest)
    )
    for number in range(3):
        sides = BufferSides(
            DiffSide("a.py", b"once = 9\n"), DiffSide("a.py", b"once = %d\n" % number)
        )
        answer = buffer.diff_buffer(buffer.Job(sides, Options(), "utf-8"), 0)
        assert answer["changes"][0]["afterText"] == str(number)
    assert parsed == [b"once = 9\n"]


@needs_proc
def test_it_goes_on_answering_and_no_worker_outlives_it(unsafe_grammars):
    with Editor() as editor:
        editor.open("untitled:a", "a = 2\n")
        hang = {**editor.document, "text": "a = 1\n", "language": "hang", "maxSeconds": 0}
        for junk in (
            b"{oops",
            b"\xff",
            b"[]",
            b'{"jsonrpc": "2.0", "method": "textDocument/didOpen"}',
        ):
            editor.write(junk)
        assert editor.ask("no/such", {})["error"]["code"] == -32601
        assert (
            editor.ask("hostlib/diff", {"textDocument": {"uri": "untitled:b"}})["error"]["code"]
            == -32602
        )
        crashed = editor.diff(text="a = 1\n", language="crash")
        assert crashed["fallbackReason"].startswith("parser_crashed") and crashed["hunks"]

        for stop in ("kill", "cancel"):
            number = editor.send("hostlib/diff", hang)
            [worker] = wait_for(lambda: list(filter(is_hung, editor.workers())))
            if stop == "kill":
                os.kill(worker, signal.SIGKILL)
                assert editor.reply(number)["result"]["mode"] == "line"
            else:
                editor.notify("$/cancelRequest", {"id": number})
                assert editor.reply(number)["error"]["code"] == -32800
            assert starts(editor.diff(text="a = 1\n")) == [(0, 4)]
            assert not is_alive(worker)

        editor.send("hostlib/diff", hang)
        [worker] = wait_for(lambda: list(filter(is_hung, editor.workers())))
        editor.ask("shutdown", None)
        editor.notify("exit", None)
        assert editor.process.wait(30) == 0
        wait_for(lambda: not is_alive(worker))


def test_enumeration_values_from_a_later_protocol_are_taken():
    capabilities = {
        "general": {"positionEncodings": ["utf-64", "utf-8"]},
        "workspace": {"workspaceEdit": {"failureHandling": "retry"}},
        "textDocument": {"publishDiagnostics": {"tagSupport": {"valueSet": [1, 2, 3]}}},
    }
    with Client("lsp") as client:
        opened = client.ask("initialize", {"capabilities": capabilities, "trace": "compact"})
        assert opened["result"]["capabilities"]["positionEncoding"] == "utf-8"
    with Editor() as editor:
        editor.open("untitled:a", "a = 2\n")
        editor.diff(text="a = 1\n")
        place = {"start": {"line": 0, "character": 4}, "end": {"line": 0, "character": 5}}
        diagnostic = {"range": place, "message": "m", "tags": [3], "severity": 9}
        context = {"diagnostics": [diagnostic], "triggerKind": 9, "only": ["new", "refactor"]}
        asked = {**editor.document, "range": place, "context": context}
        assert editor.ask("textDocument/codeAction", asked)["result"]


def test_every_request_is_answered():
    with Client("lsp") as client:
        for params in (None, {}, {"capabilities": 1}):
            assert client.ask("initialize", params)["error"]["code"] == -32602
        assert "result" in client.ask("initialize", {"capabilities": {}})
        assert client.ask("initialize", {"capabilities": {}})["error"]["code"] == -32600
        for method in ("textDocument/codeAction", "hostlib/diff", "hostlib/oldCode"):
            for params in (None, [], 5, {"textDocument": {"uri": "untitled:a"}}, {"a-b": 1}):
                error = client.ask(method, params)["error"]
                assert error["code"] == -32602 and error["data"]["kind"].endswith("_parameter")
        for body, number, code in (
            (b"{oops", None, -32700),
            (b"[" * 100_000, None, -32700),
            (b"[]", None, -32600),
            (b'{"jsonrpc": "2.0", "id": "a"}', "a", -32600),
            (b'{"jsonrpc": "2.0", "id": 0, "method": "textDocument/hover"}', 0, -32601),
        ):
            client.write(body)
            assert client.reply(number)["error"]["code"] == code
        body = b'{"jsonrpc": "2.0", "id": "b", "method": "shutdown"}'
        client.process.stdin.write(b"content-length:%d\r\n\r\n%s" % (len(body), body))
        client.process.stdin.flush()
        assert client.reply("b")["result"] is None


@needs_proc
def test_a_cancelled_request_that_waits_is_never_started(unsafe_grammars, tmp_path):
    with Editor() as editor:
        editor.open("untitled:a", "a = 2\n")
        hang = {**editor.document, "text": "a = 1\n", "language": "hang", "maxSeconds": 0}
        numbers = [editor.send("hostlib/diff", hang) for _ in range(3)]
        wait_for(lambda: any(map(is_hung, editor.workers())))
        for number in reversed(numbers):
            editor.notify("$/cancelRequest", {"id": number})
            assert editor.reply(number)["error"]["code"] == -32800
        assert editor.diff(text="a = 1\n")["changed"]
        assert len(list(tmp_path.glob("hung-*"))) == 1


def test_a_cancelled_task_is_no_timeout_which_a_line_diff_would_answer(unsafe_grammars, tmp_path):
    cancelled = threading.Event()
    sides = BufferSides(DiffSide("a.hang", b"a"), DiffSide("a.hang", b"b"))
    job = buffer.Job(sides, Options(max_seconds=0), "utf-8")
    with ThreadPoolExecutor(
        1, initializer=scope.current.set, initargs=[scope.CallScope(cancelled)]
    ) as lane:
        task = lane.submit(supervised, buffer.diff_buffer, job, 0, seconds=0)
        try:
            wait_for(lambda: list(tmp_path.glob("hung-*")))
        finally:
            cancelled.set()
        with pytest.raises(HostlibError, match="cancelled"):
            task.result()


def test_a_keystroke_is_parsed_from_the_last_good_tree(monkeypatch):
    bases, reparse = [], reparsing.reparse
    monkeypatch.setattr(
        reparsing, "reparse", lambda old, *rest: bases.append(old.text) or reparse(old, *rest)
    )
    before = b"first = 1\nsecond = 2\nthird = 3\n"
    drafts = [before + line for line in (b"f\n", b"f(\n", b"f()\n")]
    for draft in drafts:
        sides = BufferSides(DiffSide("a.py", before), DiffSide("a.py", draft))
        job = buffer.Job(sides, Options(on_parse_error="tolerate"), "utf-16")
        [change] = buffer.diff_buffer(job, 3)["changes"]
        assert change["afterText"] == draft.split()[-1].decode()
    assert bases == [before, drafts[0], drafts[0]]


def test_nothing_is_answered_before_initialize_or_after_shutdown():
    opening = {"processId": None, "rootUri": None, "capabilities": {}}
    with Client("lsp") as client:
        for method in ("hostlib/diff", "shutdown", "no/such"):
            assert client.ask(method, None)["error"]["code"] == -32002
        assert "result" in client.ask("initialize", opening)
        assert client.ask("shutdown", None)["result"] is None
        assert client.ask("hostlib/diff", {})["error"]["code"] == -32600


@pytest.mark.parametrize("start", [Editor, lambda: Client("lsp")])
def test_exit_without_shutdown_is_a_failure(start):
    with start() as client:
        client.notify("exit", None)
        assert client.process.wait(30) == 1
