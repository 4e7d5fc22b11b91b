"""The MCP server: one tool for each method of the table."""

import json
import threading
from typing import Any, Final

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from hostlib import __version__, scope
from hostlib.api import METHODS, call
from hostlib.errors import HostlibError
from hostlib.schemas import request_schema

#: Short names with no dot, which is what model providers take.
TOOLS: Final = {method.removeprefix("ast.").replace(".", "_"): method for method in METHODS}

# Each call at work holds a worker process.
_MAX_CALLS_AT_ONCE: Final = 4


def serve(root: str | None) -> None:
    """Answer on standard input and output until the input ends."""
    anyio.run(_serve, root)


async def _serve(root: str | None) -> None:
    limiter = anyio.CapacityLimiter(_MAX_CALLS_AT_ONCE)

    async def call_tool(
        _context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        within = scope.Scope(threading.Event(), root)
        try:
            return await anyio.to_thread.run_sync(
                _answer,
                params.name,
                params.arguments or {},
                within,
                abandon_on_cancel=True,
                limiter=limiter,
            )
        finally:
            within.cancelled.set()

    server: Server[Any] = Server(
        "hostlib", version=__version__, on_list_tools=_list_tools, on_call_tool=call_tool
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


async def _list_tools(_context: object, _params: object) -> types.ListToolsResult:
    hints = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=name,
                description=METHODS[method].summary,
                input_schema=request_schema(method),
                annotations=hints,
            )
            for name, method in TOOLS.items()
        ]
    )


def _answer(tool: str, arguments: dict[str, Any], within: scope.Scope) -> types.CallToolResult:
    """Exactly one text block, whatever happens: harn would turn two into a list."""
    scope.current.set(within)
    try:
        if tool not in TOOLS:
            raise HostlibError(
                "invalid_parameter", f"unknown tool {tool!r}; the tools are {', '.join(TOOLS)}"
            )
        response = call(TOOLS[tool], arguments)
    except Exception as error:
        known = (
            error
            if isinstance(error, HostlibError)
            else HostlibError("backend_error", f"internal error: {type(error).__name__}")
        )
        return types.CallToolResult(
            content=[types.TextContent(text=json.dumps(known.to_dict()))], is_error=True
        )
    return types.CallToolResult(
        content=[types.TextContent(text=json.dumps(response))], structured_content=response
    )
