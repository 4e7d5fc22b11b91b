"""The language server, which `docs/editors.md` describes."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Final, TypeVar
from urllib.parse import unquote

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from hostlib import __version__, scope
from hostlib.errors import Fallback, HostlibError, InternalError
from hostlib.servers.at_cursor import old_code, reverts
from hostlib.servers.buffer import Job, diff_buffer, diff_by_line
from hostlib.servers.documents import DiffParams, OldCodeParams, OpenDocument
from hostlib.servers.positions import JsonObject
from hostlib.servers.protocol import Protocol, tolerant_converter
from hostlib.servers.session import Session
from hostlib.sources.git.revisions import RevisionReader
from hostlib.validation import validate
from hostlib.workers.pool import supervised

T = TypeVar("T")

_REVERT_KIND: Final = "refactor.rewrite.revert"
_WATCH_SECONDS: Final = 1
_INVALID_PARAMS: Final = -32602
_REQUEST_FAILED: Final = -32803


class _BaseWatcher:
    """Notices that a document's base has moved, as by a commit made outside the editor.

    Use it only on the thread that reads revisions.
    """

    def __init__(self, revisions: RevisionReader) -> None:
        self._revisions = revisions
        #: By URI: the repository's top, the revision, and its state at the last diff.
        self._watched: dict[str, tuple[Path, str, object]] = {}

    def watch(self, uri: str, path: str, revision: str) -> None:
        """Record the base's state. Call this before reading the base, so no commit is missed."""
        top = self._revisions.top_of(Path(path))
        self._watched[uri] = top, revision, self._revisions.state(top, revision)

    def forget(self, uri: str) -> None:
        self._watched.pop(uri, None)

    def moved(self) -> list[str]:
        """Return the URIs whose base has moved, and stop watching them."""
        state: Callable[[Path, str], object] = cache(self._state)
        uris = [uri for uri, (top, name, old) in self._watched.items() if state(top, name) != old]
        for uri in uris:
            self.forget(uri)
        return uris

    def _state(self, top: Path, revision: str) -> object:
        try:
            return self._revisions.state(top, revision)
        except HostlibError:  # The next diff names the cause.
            return None


class _Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        # pygls's incremental sync corrupts a buffer that holds a form feed or U+2028.
        super().__init__(
            "hostlib",
            __version__,
            text_document_sync_kind=types.TextDocumentSyncKind.Full,
            protocol_cls=Protocol,
            converter_factory=tolerant_converter,
        )
        self.revisions = RevisionReader()
        self.watcher = _BaseWatcher(self.revisions)
        #: The last diff request for each URI. `oldCode` and reverts use the same base as it did.
        self.last_params: dict[str, DiffParams] = {}
        # One request at a time always meets the same worker, and the trees that it remembers.
        self.session = Session(1, scope.CallScope(threading.Event()))

    def report_server_error(self, error: Exception, source: object) -> None:
        """A request's error is in its reply: a pop-up at each keystroke would be no help."""

    def document(self, uri: str) -> OpenDocument:
        if (found := self.workspace.text_documents.get(unquote(uri))) is None:
            raise HostlibError("invalid_parameter", f"the document '{uri}' is not open")
        encoding = types.PositionEncodingKind(self.workspace.position_encoding or "utf-16").value
        return OpenDocument(
            uri=uri,
            version=found.version,
            path=to_fs_path(uri),
            text=found.source,
            language_id=found.language_id,
            position_encoding=encoding,
        )

    async def work_on(self, document: OpenDocument, work: Callable[[Job], T]) -> T:
        params = self.last_params.get(document.uri) or validate(
            DiffParams, {"textDocument": {"uri": document.uri}}
        )

        def with_job() -> T:
            if params.watch and params.git_base and document.path:
                self.watcher.watch(document.uri, document.path, params.git_base)
            return work(document.job(params, self.revisions))

        return await self.session.call(with_job)

    async def serve(self) -> None:
        watching = asyncio.create_task(self._watch())
        await self.protocol.serve(self.session)
        watching.cancel()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            for uri in await self.session.call(self.watcher.moved):
                self.protocol.notify("hostlib/baseChanged", {"uri": uri})


def serve() -> int:
    """Answer on standard input and output until the client exits. Returns the exit status."""
    logging.getLogger("pygls").addHandler(logging.NullHandler())
    server = _Server()
    server.feature("hostlib/diff")(_diff)
    server.feature("hostlib/oldCode")(_old_code)
    actions = types.CodeActionOptions(code_action_kinds=[_REVERT_KIND])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, actions)(_code_actions)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_forget)
    server.session.run(server.serve())
    return server.protocol.exit_status


async def _diff(ls: _Server, raw: object) -> JsonObject:
    def work(job: Job) -> JsonObject:
        context = None if params.all_lines else params.context
        try:
            return supervised(diff_buffer, job, context, seconds=job.options.max_seconds)
        except Fallback as lost:
            # In a worker, even a long line diff can be cancelled.
            with suppress(Fallback):
                return supervised(diff_by_line, job, context, lost, seconds=0)
            return diff_by_line(job, context, lost)

    with _errors_as_replies():
        params = validate(DiffParams, raw)
        document = ls.document(params.text_document.uri)
        ls.last_params[document.uri] = params
        return {
            "uri": document.uri,
            "version": document.version,
            **await ls.work_on(document, work),
        }


async def _old_code(ls: _Server, raw: object) -> JsonObject | None:
    with _errors_as_replies():
        params = validate(OldCodeParams, raw)
        return await ls.work_on(
            ls.document(params.text_document.uri),
            lambda job: supervised(
                old_code, job, params.position.line, seconds=job.options.max_seconds
            ),
        )


async def _code_actions(ls: _Server, params: types.CodeActionParams) -> list[JsonObject]:
    # An editor asks by itself at every move of the cursor, which is too often for this work.
    is_automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    kinds = map(str, params.context.only or [""])
    if is_automatic or not any(map(_REVERT_KIND.startswith, kinds)):
        return []
    start, end = ((each.line, each.character) for each in (params.range.start, params.range.end))
    # With no base there is nothing to offer.
    with _errors_as_replies(), suppress(HostlibError, Fallback):
        document = ls.document(params.text_document.uri)
        found = await ls.work_on(
            document,
            lambda job: supervised(reverts, job, start, end, seconds=job.options.max_seconds),
        )
        return [
            {"title": title, "kind": _REVERT_KIND, "edit": _workspace_edit(ls, document, edits)}
            for title, edits in found
        ]
    return []


def _workspace_edit(server: _Server, document: OpenDocument, edits: list[JsonObject]) -> JsonObject:
    """Wrap edits for the client, with the version if it can use that to refuse stale edits."""
    workspace = server.client_capabilities.workspace
    if not (workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes):
        return {"changes": {document.uri: edits}}
    versioned = {"uri": document.uri, "version": document.version}
    return {"documentChanges": [{"textDocument": versioned, "edits": edits}]}


async def _forget(ls: _Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.last_params.pop(params.text_document.uri, None)
    await ls.session.call(ls.watcher.forget, params.text_document.uri)


@contextmanager
def _errors_as_replies() -> Iterator[None]:
    try:
        yield
    except Fallback as lost:
        raise _reply_to(HostlibError("backend_error", str(lost))) from None
    except HostlibError as error:
        raise _reply_to(error) from None
    except Exception as error:
        raise _reply_to(InternalError.of(error)) from None


def _reply_to(error: HostlibError) -> JsonRpcException:
    code = _INVALID_PARAMS if error.kind.endswith("_parameter") else _REQUEST_FAILED
    return JsonRpcException(error.message, code, error.to_dict())
