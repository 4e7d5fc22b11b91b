"""Filling in the page's template."""

from base64 import b64encode
from functools import partial
from hashlib import sha256
from importlib import resources

import jinja2

from hostlib.render.loose_ends import loose_end_entries
from hostlib.render.page import header
from hostlib.render.page.blocks import Body
from hostlib.render.page.files import PageFiles
from hostlib.render.page.lines import line_html
from hostlib.render.page.room import STEP_ROWS, choose_rows
from hostlib.render.readable import ReadableReview, Size
from hostlib.render.summary import extent, left_out, summary_parts
from hostlib.render.text import count, totals, visible
from hostlib.render.top import top_of
from hostlib.review.results.review import FileReview, Review


def html_page(review: Review, context: int, *, expand: bool = False, syntax: bool = True) -> str:
    """Return the page. Without `expand`, the changes that groups explain are in the folds."""
    readable = ReadableReview(review, context, expand=expand)
    files, top, groups = PageFiles(readable), top_of(readable), header.linked_groups(readable)
    pages = {id(each.file): each for each in files}  # The sides of a conflict share a path.
    to_read = [pages[id(file)] for file in (*top.files, *top.later_files)]
    moves = [header.move_between_files(move) for move in (*top.moves, *top.later_moves)]
    choose_rows(files, header.linked_places(groups, moves))
    bodies = {
        file: Body(file, file.rows, files, syntax=syntax)
        for file in files.by_importance
        if file.rows
    }
    script = _read("page.js")
    return _template().render(
        review=review,
        title=header.title(review, to_read),
        totals=totals(review),
        total_size=Size(sum(f.size.added for f in files), sum(f.size.removed for f in files)),
        left_out=left_out(review),
        loose_end_entries=loose_end_entries(review.loose_ends),
        warnings=[(text, [files.by_path[path] for path in paths]) for text, paths in top.warnings],
        cut=[(file, body.cut_edits) for file, body in bodies.items() if body.cut_edits],
        cut_differences=sum(body.cut_differences for body in bodies.values()),
        to_read=to_read,
        groups=groups,
        moves=moves,
        tree=header.tree(list(files)),
        files=list(files),
        bodies=bodies,
        command=partial(header.terminal_command, review),
        target=files.target,
        step_rows=STEP_ROWS,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        counted=count,
        extent=extent,
        fingerprint=_fingerprint,
        line_html=line_html,
        short_id=header.short_id,
        summary_parts=summary_parts,
        visible=visible,
    )
    return environment.get_template("page.html.jinja")


def _read(name: str) -> str:
    return (resources.files(__package__) / name).read_text("utf-8")


def _fingerprint(file: FileReview) -> str:
    """The key of a file's "viewed" mark, so that a file which changed again is unviewed."""
    facts = file.path, file.old_path, file.old_mode, file.new_mode, file.remark, len(file.before)
    return sha256(ascii(facts).encode() + file.before + file.after).hexdigest()[:32]
