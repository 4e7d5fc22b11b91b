"""The rules for the start and the end of an LSP connection that pygls leaves to us."""

from typing import Any

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol


class Lifecycle(LanguageServerProtocol):
    is_initialized = False
    exit_status = 0

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        if method == types.EXIT:
            self.exit_status = 0 if self._shutdown else 1
        self.is_initialized |= method == types.INITIALIZE
        if method in (None, types.EXIT) or (self.is_initialized and not self._shutdown):
            super().handle_message(message)
        elif self._shutdown:
            self._refuse(message, types.ErrorCodes.InvalidRequest, "the server is shut down")
        else:
            self._refuse(message, types.ErrorCodes.ServerNotInitialized, "send initialize first")

    def _refuse(self, message: Any, code: types.ErrorCodes, cause: str) -> None:
        """A notification is only dropped."""
        if hasattr(message, "id"):
            self._send_response(message.id, None, types.ResponseError(code.value, cause))
