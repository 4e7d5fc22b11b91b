"""The MCP server, on standard input and output."""

import asyncio
import threading
from collections.abc import AsyncIterator, Mapping
from typing import Any, Final

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from hostlib import __version__, scope
from hostlib.api import call
from hostlib.errors import HostlibError, InternalError, raised_by
from hostlib.servers.budget import error_text, response_text
from hostlib.servers.review_tool import ReviewToolRequest, review_text
from hostlib.servers.session import Session, in_background
from hostlib.servers.tools import TOOL_SETS, Tool, instructions
from hostlib.validation import Count, Request, validate

_MAX_WORKERS: Final = 4


class _MaxCharsArgument(Request):
    max_chars: Count = 0


class _SessionTextFile:
    """A session's streams as the text files that the SDK takes."""

    def __init__(self, session: Session) -> None:
        self._session = session

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await self._session.read(lambda stream: stream.readline()):
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        # Requests are still read meanwhile: a client may send many before it reads one reply.
        await asyncio.wrap_future(in_background(self._session.write, text.encode()))

    async def flush(self) -> None:
        """Do nothing, since a session flushes every write."""


def serve(root: scope.Root | None, tool_set: str, max_chars: int) -> None:
    """Answer until the input ends. `max_chars` is the budget of a call that names none."""
    # A cancelled call keeps its thread until it has stopped. A review may want several workers.
    within = scope.CallScope(threading.Event(), root, threading.Semaphore(_MAX_WORKERS))
    session = Session(_MAX_WORKERS, within)
    session.run(_serve(session, TOOL_SETS[tool_set], max_chars))


async def _serve(session: Session, tools: Mapping[str, Tool], max_chars: int) -> None:
    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(*each, max_chars) for each in tools.items()])

    async def call_tool(
        _context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in tools:
            message = f"unknown tool {params.name!r:.100}; the tools are {', '.join(tools)}"
            raise MCPError(types.INVALID_PARAMS, message)
        return await session.call(_answer, tools[params.name], params.arguments or {}, max_chars)

    server: Server[Any] = Server(
        "hostlib",
        version=__version__,
        instructions=instructions(tools),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    lines: Any = _SessionTextFile(session)
    async with stdio_server(lines, lines) as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _listed(name: str, tool: Tool, max_chars: int) -> types.Tool:
    return types.Tool(
        name=name,
        description=tool.description,
        input_schema=tool.input_schema(max_chars),
        output_schema=tool.output_schema,
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )


def _answer(tool: Tool, arguments: dict[str, Any], max_chars: int) -> types.CallToolResult:
    """Run a tool. The result is always one text block, because harn would turn two into a list."""
    try:
        with raised_by(tool.method or "review"):
            if (asked := arguments.pop("max_chars", None)) is not None:
                max_chars = validate(_MaxCharsArgument, {"max_chars": asked}).max_chars
            if tool.method is None:
                return _result(review_text(validate(ReviewToolRequest, arguments), max_chars))
            response = call(tool.method, arguments)
            text = response_text(response, max_chars, tool.size_advice)
        return _result(text, structured_content=response)
    except HostlibError as error:
        return _result(error_text(error, max_chars), is_error=True)
    except Exception as error:
        return _result(error_text(InternalError.of(error), max_chars), is_error=True)


def _result(text: str, **more: Any) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], **more)
