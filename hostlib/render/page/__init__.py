"""A review as one HTML page, which needs no network and reads without its script."""

from hostlib.render.page.document import html_page

__all__ = ["html_page"]
