"""Keeping an MCP reply in JSON within `max_chars`, since a client would cut it and not say so."""

import json
from typing import Any, Final

from hostlib.errors import HostlibError

#: Some clients cut a reply of 30,000 characters.
MAX_CHARS: Final = 29_000
# An error may be this long under any budget, so that it can say what to do.
_MIN_ERROR_CHARS: Final = 1_000
_MAX_OUTLINED_CHARS: Final = 80


def response_text(response: dict[str, Any], max_chars: int, advice: str) -> str:
    """Return the whole response as JSON, or raise if it is over `max_chars`.

    It is never cut, because its schema has no place to say that changes are missing.
    """
    text = _compact(response)
    if 0 < max_chars < len(text):
        raise HostlibError(
            "invalid_parameter",
            f"the reply has {len(text)} characters, over the {max_chars} of `max_chars`, so it is "
            f"left out. Call again with a larger `max_chars`, or 0 for no limit{advice}. "
            f"In outline: {_outline(response)}",
        )
    return text


def error_text(error: HostlibError, max_chars: int) -> str:
    """Return an error as JSON. If it is too long, the middle of its message is left out."""
    wire, room = error.to_dict(), max(max_chars, _MIN_ERROR_CHARS)
    message, kept = wire["message"], room
    while len(text := json.dumps(wire)) > room and max_chars:
        wire.pop("memory_ids", None)  # The message has them too.
        kept = min(kept, len(message)) * 3 // 4
        gap = f" [{len(message) - kept} characters left out: call again with `max_chars` 0] "
        wire["message"] = message[: kept - kept // 4] + gap + message[len(message) - kept // 4 :]
    return text


def _outline(response: dict[str, Any]) -> str:
    """The short fields, such as a verdict, and the size of each long one."""

    def shortened(value: object) -> str:
        if len(text := _compact(value)) <= _MAX_OUTLINED_CHARS:
            return text
        return f"({len(value)} items)" if isinstance(value, list) else f"({len(text)} characters)"

    return ", ".join(f"{key}={shortened(value)}" for key, value in response.items())


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
