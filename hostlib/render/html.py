"""A review as one HTML page, which needs no network and reads without its script."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

import jinja2

from hostlib.render.overview import about, move_words
from hostlib.render.page_blocks import Blocks, parts_of
from hostlib.render.readable import ReadableReview
from hostlib.render.summary import extent, left_out, shown_groups, summary_parts
from hostlib.render.text import totals, visible
from hostlib.render.top import example_lines
from hostlib.review.results.review import FileReview, Review


def html_page(review: Review, context: int, *, expand: bool = False, syntax: bool = True) -> str:
    """Without `expand`, the changes that groups explain are in the folds."""
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        visible=visible,
        extent=extent,
        summary_parts=summary_parts,
        example_lines=example_lines,
        parts_of=parts_of,
        move_words=move_words,
        fingerprint=_fingerprint,
    )
    readable = ReadableReview(review, context, expand=expand)
    script, blocks = _read("page.js"), Blocks(readable, syntax=syntax)
    return environment.get_template("page.html.jinja").render(
        totals=totals(review) if review.files or review.left_out else "No changes",
        left_out=left_out(review),
        groups=shown_groups(review),
        moves=review.cross_file_moves,
        files=[(file, about(readable, file)) for file in review.files],
        file_numbers={file.path: number for number, file in enumerate(review.files, 1)},
        blocks=blocks,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _read(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


def _fingerprint(file: FileReview) -> str:
    """The key of a file's "viewed" mark, so that a file which changed again is unviewed."""
    facts = file.path, file.old_path, file.old_mode, file.new_mode, file.remark, len(file.before)
    return sha256(ascii(facts).encode() + file.before + file.after).hexdigest()[:32]
