"""A notebook's alignment, carried over from its JSON to the pages that hold its cells' sources."""

from hostlib.diff.edit import ESCAPE, Edit
from hostlib.syntax.cell_page import Pages


def on_pages(edit: Edit, pages: Pages) -> Edit:
    """Move an edit's ranges onto the pages. One that changes only the JSON gets no ranges."""
    before, after = (
        place and page.range_on_page(place) for page, place in zip(pages, edit.ranges, strict=True)
    )
    if edit.node_kind == ESCAPE:
        old, new = (
            page.source.text[slice(*place)].strip() if place else b""
            for page, place in zip(pages, (before, after), strict=True)
        )
        is_only_json = old == new
    else:  # The keys of a cell were put in another order.
        parts = pages[0].parts_in(edit.before) if edit.kind == "move" and edit.before else []
        is_only_json = len(parts) == 1 and parts[0][:2] == edit.before
    if is_only_json:
        before = after = None
    return edit._replace(before=before, after=after)
