"""Undoing edits in a notebook: in its cells' sources as code, and in the rest as JSON."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from hostlib.apply.drafting import Drafts, drafts
from hostlib.apply.outline import CodeRow, LineOutline, code_rows
from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.pages import on_pages
from hostlib.diff.attempt import Attempt
from hostlib.errors import HostlibError
from hostlib.syntax.cell_page import HEADING, CellPage, Pages
from hostlib.syntax.languages import resolve
from hostlib.syntax.node import Node
from hostlib.syntax.notebook import NotebookCell, notebook_in
from hostlib.syntax.source import Source, to_bytes


def notebook_drafts(
    files: Alignment,
    outlines: Sequence[LineOutline],
    pages: Pages,
    attempt: Attempt,
    chosen: Collection[int],
) -> Drafts:
    """Draft a notebook: undo the edits in its JSON to get the cells, then fill in their sources.

    The sources come from undoing the same edits on the pages, where they are plain code.
    """
    edits = [on_pages(edit, pages) for edit in files.edits]
    alignment = Alignment(pages[0].source, pages[1].source, edits)
    page_outlines = [LineOutline(_code_rows(page, attempt), page.cell_rows) for page in pages]
    # Undoing only some edits to a source's quotes and commas may leave invalid JSON. The second try
    # leaves the sources alone, since they are written anew anyway.
    around_sources = [index for index in chosen if not _is_in_source(files, pages, index)]
    texts = [HEADING.split(page)[1:] for page in drafts(alignment, page_outlines, chosen)]
    for in_json in (chosen, around_sources):
        file, cells = _cells_without(files, outlines, in_json, attempt)
        if cells is not None and all(len(sources) == len(cells) for sources in texts):
            return Drafts._make(_with_sources(file, cells, sources) for sources in texts)
    raise HostlibError("conflict", "the result would be no notebook")


def _code_rows(page: CellPage, attempt: Attempt) -> Iterator[CodeRow]:
    for row, block in zip(page.cell_rows, page.blocks, strict=True):
        yield row, b"", False
        if tree := attempt.block_tree(block):
            yield from code_rows(tree, row + 1)


def _is_in_source(files: Alignment, pages: Pages, index: int) -> bool:
    sides = zip(pages, files.edits[index].ranges, strict=True)
    return all(
        [part.key for part in page.parts_in(place)] == ["source"] for page, place in sides if place
    )


def _cells_without(
    files: Alignment, outlines: Sequence[LineOutline], chosen: Collection[int], attempt: Attempt
) -> tuple[Source, list[NotebookCell] | None]:
    file = files.sources[1]
    with suppress(HostlibError):
        file = Source(drafts(files, outlines, chosen).rewrapped)
        if not file.data:
            return file, []
        if notebook := notebook_in(attempt.tree(file, resolve("ipynb"))):
            return file, notebook.cells
    return file, None


def _with_sources(file: Source, cells: list[NotebookCell], sources: list[bytes]) -> bytes:
    """Write the sources into the cells. One that is already right keeps its JSON spelling."""
    data = file.data
    wrong = [
        (cell, cell.source, text)
        for cell, text in zip(cells, sources, strict=True)
        if cell.source and _filled_lines(cell.text) != _filled_lines(text)
    ]
    at = file.locate(edge for _, node, _ in wrong for edge in (node.start, node.end))
    for cell, node, text in reversed(wrong):
        written = _written(text if cell.text.endswith(b"\n") else text[:-1], cell, node)
        if b"\r\n" in data:
            written = written.replace(b"\n", b"\r\n")
        data = data[: at[node.start].byte] + written + data[at[node.end].byte :]
    return data


def _filled_lines(text: bytes) -> list[bytes]:
    return [line.rstrip() for line in text.split(b"\n") if line.strip()]


def _written(text: bytes, cell: NotebookCell, like: Node) -> bytes:
    """Return a cell's source as JSON, laid out like the node that it replaces."""
    is_escaped = like.text.isascii() and not cell.text.isascii()
    source = text.decode(errors="surrogatepass")
    if b"\r\n" in cell.text:
        source = source.replace("\n", "\r\n")
    lines = [source] if like.kind == "string" else re.findall(r"[^\n]*\n|[^\n]+", source)
    items = [to_bytes(json.dumps(line, ensure_ascii=is_escaped)) for line in lines]
    if like.kind == "string":
        return items[0]
    opening, closing = (re.match(rb"\s*", each) for each in (like.text[1:], like.text[-2::-1]))
    assert opening and closing
    return b"[" + opening[0] + (b"," + (opening[0] or b" ")).join(items) + closing[0][::-1] + b"]"
