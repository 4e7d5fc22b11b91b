"""Cutting a history down for a reader with little room, and saying what was cut."""

import json
from itertools import accumulate
from typing import Any, Literal

from hostlib.validation import Count, Omitted, Request, WireModel

HistoryReply = dict[str, Any]


class Shaping(Request):
    """They apply in this order. 0 turns a number off."""

    max_items: Count = 0
    """Keep this many of the oldest versions."""
    count_only: bool = False
    """Reply with only the number of versions."""
    truncate_content: Count = 0
    """Cut every string to this many code points."""
    max_output_bytes: Count = 0
    """Drop the newest versions until the reply fits, as compact JSON in UTF-8."""


class AgentSurface(WireModel):
    """What the shaping options did."""

    input_count: int
    output_count: int
    max_items: Omitted[int] = None
    count_only: Omitted[bool] = None
    content_truncated: Omitted[bool] = None
    truncate_content: Omitted[int] = None
    output_truncated: Omitted[bool] = None
    dropped: Omitted[int] = None
    max_output_bytes: Omitted[int] = None


class HistoryCount(WireModel):
    """The reply under `count_only`."""

    count: int
    agent_surface: AgentSurface


class HistoryWithheld(WireModel):
    """The reply when not even an empty history fits in `max_output_bytes`."""

    truncated: Literal[True]
    truncated_reason: Literal["max_output_bytes"]
    max_output_bytes: int


def compact_json(value: object) -> str:
    """Write JSON in the form that `max_output_bytes` measures. Lone surrogates stay escaped."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").decode()


def shape_reply(
    history: HistoryReply, input_count: int, options: Shaping, *, is_selection: bool
) -> HistoryReply:
    """Apply the shaping options to a history, and add `agent_surface` to say what they did.

    The caller has applied `max_items` already, so as not to diff versions that are dropped.
    `is_selection` says that it applied `last` or `compare`, which also calls for `agent_surface`.
    """
    if not is_selection and not any(getattr(options, name) for name in Shaping.model_fields):
        return history
    surface = {"input_count": input_count, "output_count": len(history["versions"])}
    if options.max_items:
        surface["max_items"] = options.max_items
    reply = {**history, "agent_surface": surface}
    if options.count_only:
        reply = {"count": surface["output_count"], "agent_surface": {**surface, "count_only": True}}
    elif (length := options.truncate_content) and (cut := _cut_strings(reply, length)) != reply:
        reply = _noting_cut(cut, content_truncated=True, truncate_content=length)
    return _fitted(reply, options.max_output_bytes) if options.max_output_bytes else reply


def _cut_strings(value: Any, length: int) -> Any:
    if isinstance(value, dict):
        return {key: _cut_strings(item, length) for key, item in value.items()}
    if isinstance(value, list):
        return [_cut_strings(item, length) for item in value]
    return value[:length] if isinstance(value, str) else value


def _noting_cut(reply: HistoryReply, **notes: int) -> HistoryReply:
    return {**reply, "truncated": True, "agent_surface": {**reply["agent_surface"], **notes}}


def _fitted(reply: HistoryReply, limit: int) -> HistoryReply:
    """Drop the newest versions until the reply fits in `limit` bytes, or else withhold it."""
    if _size(reply) <= limit:
        return reply
    versions = reply.get("versions", [])
    # Each version is measured once, with its comma. Measuring every shorter reply is quadratic.
    sizes = list(accumulate((_size(version) + 1 for version in versions), initial=0))
    for count in reversed(range(len(versions))):
        envelope = _noting_cut(
            {**reply, "versions": []},
            output_count=count,
            output_truncated=True,
            dropped=len(versions) - count,
            max_output_bytes=limit,
        )
        if _size(envelope) + max(sizes[count] - 1, 0) <= limit:
            return {**envelope, "versions": versions[:count]}
    return {"truncated": True, "truncated_reason": "max_output_bytes", "max_output_bytes": limit}


def _size(value: object) -> int:
    return len(compact_json(value).encode())
