"""The rules of an LSP connection that pygls leaves to us. Above all, each request is answered."""

import json
import re
from contextlib import suppress
from enum import EnumType
from typing import Any, BinaryIO

from cattrs import Converter, transform_error
from lsprotocol import types
from lsprotocol.types import ErrorCodes
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCRequestMessage,
    LanguageServerProtocol,
    default_converter,
)

from hostlib.errors import HostlibError
from hostlib.servers.session import Session


def tolerant_converter() -> Converter:
    """Return a converter that accepts unknown enumeration values, as LSP asks of a server."""

    def member_or_value(value: object, members: Any) -> object:
        with suppress(ValueError):
            return members(value)
        return value

    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    for each in types.ALL_TYPES_MAP.values():
        if isinstance(each, EnumType):
            converter.register_structure_hook(each, member_or_value)
    # A request for code actions carries other servers' diagnostics, which are not read here.
    converter.register_structure_hook(types.Diagnostic, lambda value, _: value)
    return converter


class Protocol(LanguageServerProtocol):
    exit_status = 0
    _has_exited = False

    async def serve(self, session: Session) -> None:
        """Serve until `exit` or the end of input. pygls's own loop drops what it cannot read."""
        self.set_writer(session)
        while not self._has_exited and (body := await session.read(_next_body)) is not None:
            try:
                message = json.loads(body)
            except (ValueError, RecursionError):
                self._refuse({"id": None}, ErrorCodes.ParseError, "the message is not JSON")
            else:
                self._receive(message)

    def _receive(self, message: object) -> None:
        if not isinstance(message, dict) or not isinstance(message.get("id", 0), int | str):
            self._refuse({"id": None}, ErrorCodes.InvalidRequest, "this is no JSON-RPC request")
        elif not isinstance(method := message.get("method"), str):
            if message.keys().isdisjoint(("result", "error")):
                self._refuse(message, ErrorCodes.InvalidRequest, "the request has no method")
        elif method == types.EXIT:
            self.exit_status = 0 if self._shutdown else 1
            self._has_exited = True
        elif self._shutdown:
            self._refuse(message, ErrorCodes.InvalidRequest, "the server is shut down")
        elif self._workspace is None and method != types.INITIALIZE:
            self._refuse(message, ErrorCodes.ServerNotInitialized, "send initialize first")
        elif self._workspace is not None and method == types.INITIALIZE:
            self._refuse(message, ErrorCodes.InvalidRequest, "the server is initialized already")
        else:
            self._pass_on(method, message)

    def _pass_on(self, method: str, message: dict[str, Any]) -> None:
        # pygls 3.0 keeps a future for each notification, for ever.
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]
        params = message.get("params")
        params_type: Any = types.METHOD_TO_TYPES.get(method, [None] * 3)[2]
        is_served = method in {*self.fm.features, *self.fm.builtin_features, types.CANCEL_REQUEST}
        if is_served and params_type:
            try:
                params = self._converter.structure(params, params_type)
            except Exception as error:  # lsprotocol's hooks raise errors of any type.
                cause = transform_error(error, "params")[0]
                self._refuse(message, ErrorCodes.InvalidParams, cause)
                return
        if "id" in message:
            self.handle_message(JsonRPCRequestMessage(message["id"], method, "2.0", params))
        else:
            self.handle_message(JsonRPCNotification(method, "2.0", params))

    def _refuse(self, message: dict[str, Any], code: ErrorCodes, cause: str) -> None:
        """Answer a request with an error. A notification gets no answer."""
        if "id" in message:
            error = HostlibError("invalid_parameter", cause)
            refusal = {"code": code.value, "message": error.message, "data": error.to_dict()}
            self._send_data({"jsonrpc": "2.0", "id": message["id"], "error": refusal})


def _next_body(stream: BinaryIO) -> bytes | None:
    """Read the body of the next message. Returns None at the end of the input."""
    size = None
    for header in stream:
        if found := re.match(rb"(?i)content-length:\s*(\d{1,10})\b", header):
            size = int(found[1])
        elif size is not None and not header.strip():
            return stream.read(size)
    return None
