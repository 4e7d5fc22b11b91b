"""The MCP server, on standard input and output."""

import asyncio
import json
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Final

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from hostlib import __version__, scope
from hostlib.api import call
from hostlib.errors import HostlibError, InternalError
from hostlib.servers.review_tool import ReviewToolRequest, review_text
from hostlib.servers.tools import TOOL_SETS, Tool, instructions
from hostlib.validation import validate

_MAX_WORKERS: Final = 4


def serve(root: str | None, tool_set: str) -> None:
    """Answer until the input ends."""
    asyncio.run(_serve(root, TOOL_SETS[tool_set]))


async def _serve(root: str | None, tools: Mapping[str, Tool]) -> None:
    # A cancelled call keeps its thread until it has stopped. A review may want several workers.
    threads, worker_slots = ThreadPoolExecutor(_MAX_WORKERS), threading.Semaphore(_MAX_WORKERS)

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(*each) for each in tools.items()])

    async def call_tool(
        _context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in tools:
            message = f"unknown tool {params.name!r}; the tools are {', '.join(tools)}"
            raise MCPError(types.INVALID_PARAMS, message)
        within = scope.Scope(threading.Event(), root, worker_slots)
        try:
            work = threads.submit(_answer, tools[params.name], params.arguments or {}, within)
            return await asyncio.wrap_future(work)
        finally:
            within.cancelled.set()

    server: Server[Any] = Server(
        "hostlib",
        version=__version__,
        instructions=instructions(tools),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _listed(name: str, tool: Tool) -> types.Tool:
    return types.Tool(
        name=name,
        description=tool.description,
        input_schema=tool.input_schema,
        output_schema=tool.output_schema,
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )


def _answer(tool: Tool, arguments: dict[str, Any], within: scope.Scope) -> types.CallToolResult:
    """Exactly one text block, whatever happens: harn would turn two into a list."""
    scope.current.set(within)
    try:
        if tool.method is None:
            return _result(review_text(validate(ReviewToolRequest, arguments)))
        response = call(tool.method, arguments)
        return _result(json.dumps(response, separators=(",", ":")), structured_content=response)
    except HostlibError as error:
        return _result(json.dumps(error.to_dict()), is_error=True)
    except Exception as error:
        return _result(json.dumps(InternalError.of(error).to_dict()), is_error=True)


def _result(text: str, **more: Any) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], **more)
