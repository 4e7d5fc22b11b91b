"""A bare JSON-RPC client, for saying to a server what no SDK would."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.support import HOSTLIB, ROOT, default_signals

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="it finds workers through /proc")


class Client:
    """Talks to `hostlib mcp` (a message a line) or `hostlib lsp` (with headers)."""

    def __init__(self, *args, cwd=ROOT):
        self.has_headers = args[0] == "lsp"
        env = {**os.environ, "PYTHONPATH": str(ROOT)}
        self.process = subprocess.Popen(
            [*HOSTLIB, *map(str, args)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=cwd,
            env=env,
            preexec_fn=default_signals,
        )
        self._lines, self._replies, self._last_id = queue.Queue(), {}, 0
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _listen(self):
        while line := self.process.stdout.readline():
            if self.has_headers and line.startswith(b"Content-Length:"):
                while self.process.stdout.readline().strip():
                    pass
                line = self.process.stdout.read(int(line.split()[1]))
            self._lines.put(line)

    def write(self, body):
        self.process.stdin.write(
            b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
            if self.has_headers
            else body + b"\n"
        )
        self.process.stdin.flush()

    def notify(self, method, params, **more):
        self.write(
            json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        )

    def send(self, method, params):
        self._last_id += 1
        self.notify(method, params, id=self._last_id)
        return self._last_id

    def reply(self, number):
        while number not in self._replies:
            message = json.loads(self._lines.get(timeout=60))
            assert message["jsonrpc"] == "2.0"  # Nothing but protocol reaches standard output.
            self._replies[message.get("id")] = message
        return self._replies.pop(number)

    def notification(self):
        return self.reply(None)

    def ask(self, method, params):
        return self.reply(self.send(method, params))

    def children(self):
        tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
        return [int(pid) for task in tasks for pid in _read(task / "children").split()]

    def workers(self):
        return [
            pid for pid in self.children() if "workers.child" in _read(Path(f"/proc/{pid}/cmdline"))
        ]


class Editor(Client):
    def __init__(self, encoding=None):
        super().__init__("lsp")
        capabilities = {"general": {"positionEncodings": [encoding]}} if encoding else {}
        self.ask("initialize", {"processId": None, "rootUri": None, "capabilities": capabilities})
        self.notify("initialized", {})

    def open(self, uri, text, language="python"):
        self.document = {"textDocument": {"uri": uri}}
        self.notify(
            "textDocument/didOpen",
            {"textDocument": {"uri": uri, "languageId": language, "version": 1, "text": text}},
        )

    def type(self, text, version):
        document = {**self.document["textDocument"], "version": version}
        self.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
        )

    def diff(self, **params):
        reply = self.ask("hostlib/diff", {**self.document, **params})
        return reply.get("result") or reply["error"]


def _read(path):
    try:
        return path.read_text()
    except OSError:
        return ""


def state_of(pid):
    """The kernel's letter, such as S for asleep. A process that has ended is Z."""
    return _read(Path(f"/proc/{pid}/stat")).rpartition(") ")[2][:1] or "Z"


def is_alive(pid):
    return state_of(pid) != "Z"


def is_hung(pid):
    """True once a worker has reached the grammar that never returns."""
    return (
        _read(Path(f"/proc/{pid}/cmdline"))
        and Path(os.environ["HOSTLIB_GRAMMARS"], f"hung-{pid}").exists()
    )


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found
