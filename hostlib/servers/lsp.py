"""The language server: one request, `hostlib/diff`, which `docs/editors.md` describes."""

import asyncio
import codecs
import logging
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Final, Self
from urllib.parse import unquote

from lsprotocol import types
from pydantic import ConfigDict, model_validator
from pydantic.alias_generators import to_camel
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from hostlib import __version__, scope
from hostlib.diff import engine
from hostlib.diff.inputs import Side
from hostlib.diff.options import OnParseError, Options
from hostlib.errors import Fallback, HostlibError
from hostlib.files import path_label, read_file
from hostlib.requests import DiffLimits
from hostlib.review.git.base import Base
from hostlib.review.git.buffer import Sides, fit
from hostlib.review.git.revisions import RevisionReader
from hostlib.servers.buffer import describe, diff_buffer
from hostlib.structural import content_bytes
from hostlib.syntax.choosing import detect, mapped
from hostlib.syntax.languages import is_known
from hostlib.validation import Count, Request, validate
from hostlib.workers.pool import supervised

DIFF_REQUEST: Final = "hostlib/diff"

_INVALID_PARAMS: Final = -32602
_REQUEST_FAILED: Final = -32803


class _Document(Request):
    uri: str
    version: int | None = None


class DiffParams(DiffLimits):
    model_config = ConfigDict(alias_generator=to_camel)

    text_document: _Document
    revision: str | None = None
    path: str | None = None
    text: str | None = None
    language: str | None = None
    on_parse_error: OnParseError = "tolerate"
    encoding: str | None = None
    context: Count = 3
    all_lines: bool = False

    @model_validator(mode="after")
    def _has_one_base(self) -> Self:
        if sum(base is not None for base in (self.revision, self.path, self.text)) > 1:
            raise ValueError("give at most one of revision, path and text")
        return self


class _Server(LanguageServer):
    def __init__(self) -> None:
        # pygls's incremental sync corrupts a buffer that holds a form feed or U+2028.
        super().__init__(
            "hostlib", __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full
        )
        self.revisions = RevisionReader()
        # One request at a time always meets the same worker, and the trees that it remembers.
        self.lane = ThreadPoolExecutor(1)

    def forget_finished_work(self) -> None:
        """pygls 3.0 keeps a future for each notification, for ever."""
        futures = self.protocol._request_futures
        for key in [key for key, future in futures.items() if future.done()]:
            del futures[key]

    def report_server_error(self, error: Exception, source: object) -> None:
        """A request's error is in its reply: a pop-up at each keystroke would be no help."""


def serve() -> None:
    """Answer on standard input and output until the client exits."""
    logging.getLogger("pygls").addHandler(logging.NullHandler())
    server = _Server()

    @server.feature(DIFF_REQUEST)
    async def diff(ls: _Server, params: object) -> dict[str, Any]:
        ls.forget_finished_work()
        cancelled = threading.Event()
        try:
            return await _diff(ls, validate(DiffParams, _plain(params)), cancelled)
        except HostlibError as error:
            code = _INVALID_PARAMS if error.kind.endswith("_parameter") else _REQUEST_FAILED
            raise JsonRpcException(error.message, code, error.to_dict()) from None
        finally:
            cancelled.set()

    protocol = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever else is printed must not reach the client.
    server.start_io(sys.stdin.buffer, protocol)


def _plain(value: Any) -> Any:
    """pygls hands over the objects of a custom request as named tuples."""
    if not hasattr(value, "_asdict"):
        return value
    return {key: _plain(item) for key, item in value._asdict().items()}


async def _diff(server: _Server, params: DiffParams, cancelled: threading.Event) -> dict[str, Any]:
    uri = params.text_document.uri
    document = server.workspace.text_documents.get(unquote(uri))
    if document is None:
        raise HostlibError("invalid_parameter", f"the document '{uri}' is not open")
    version, path = document.version, to_fs_path(uri)
    buffer = Side(path_label(path or uri), content_bytes(document.source, "the document"), True)
    limits = {name: getattr(params, name) for name in DiffLimits.model_fields}
    options = Options(
        params.language, on_parse_error=params.on_parse_error, encoding=params.encoding, **limits
    ).checked()
    # The editor's word for the language counts where the file itself says nothing.
    is_told = params.language or mapped(buffer.path, options.mappings)
    if not is_told and not detect(buffer.path, buffer.data) and is_known(document.language_id):
        options = options._replace(language=document.language_id)
    encoding = types.PositionEncodingKind(server.workspace.position_encoding or "utf-16").value
    shape = encoding, None if params.all_lines else params.context

    def work() -> dict[str, Any]:
        scope.current.set(scope.Scope(cancelled))
        before, after, has_hidden_bom = _sides(server, params, buffer, path)
        try:
            found = supervised(
                diff_buffer, before, after, options, *shape, seconds=options.max_seconds
            )
        except Fallback as lost:
            given_up = engine.give_up(before, after, options, lost)
            found = describe(before, after, given_up, *shape)
        if has_hidden_bom:
            _discount_bom(found, encoding)
        return found

    answer = await asyncio.wrap_future(server.lane.submit(work))
    return {"uri": uri, "version": version, **answer}


def _sides(server: _Server, params: DiffParams, buffer: Side, path: str | None) -> Sides:
    if params.text is not None:
        return Sides(Side(buffer.path, content_bytes(params.text, "text"), True), buffer)
    if params.path is not None:
        base = Base(read_file(params.path, "path"))
    elif path:
        base = server.revisions.read(Path(path), params.revision or "HEAD", buffer.data)
    else:
        raise HostlibError("invalid_parameter", "a document that is no file has no revisions")
    return fit(base, buffer, path, params.encoding)


def _discount_bom(answer: dict[str, Any], encoding: str) -> None:
    """Move the first line's positions back by a BOM that the editor does not count."""
    lines = (row["after"] for hunk in answer["hunks"] for row in hunk if row["after"])
    ranges = [mark["range"] for line in lines for mark in line["marks"]]
    ranges += [change["after"] for change in answer["changes"] if change["after"]]
    units = len(codecs.BOM_UTF8) if encoding == "utf-8" else 1
    for position in (end for each in ranges for end in each.values() if end["line"] == 0):
        position["character"] = max(position["character"] - units, 0)
