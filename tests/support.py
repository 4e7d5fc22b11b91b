"""What many tests share: the published schemas, the command, and the judge of rule 1."""

import json
import os
import re
import signal
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

import jsonschema
import pytest

import hostlib
from hostlib.diff.align.alignment import OUTSIDE_MOVES

ROOT = Path(__file__).parent.parent
PUBLISHED = Path(os.environ.get("HOSTLIB_CONTRACTS", ROOT.parent / "shared" / "contracts"))
HOSTLIB = [sys.executable, "-P", "-m", "hostlib"]

_LAYOUT = re.compile(r"\\\r?\n|[ \t\r\n\f]|\ufeff")
_INK = re.compile(rb"[^ \t\r\n\f\\]")
_BLANK = re.compile(r"[ \t\r\n\f\ufeff]")


@cache
def own_schema(name):
    """A validator for a file of `schemas/`, such as "ast.diff_text.response"."""
    return jsonschema.Draft202012Validator(json.loads((ROOT / f"schemas/{name}.json").read_text()))


def published_schema(file_name):
    """A schema as its owner publishes it. The test is skipped where there is no copy."""
    if not (PUBLISHED / file_name).exists():
        pytest.skip("the published schemas are not here: set HOSTLIB_CONTRACTS")
    return json.loads((PUBLISHED / file_name).read_text())


def run_hostlib(*args, stdin=b"", env=None, **options):
    """Run the command. Its output is decoded, and never holds a traceback."""
    done = subprocess.run(
        [*HOSTLIB, *map(str, args)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
        timeout=120,
        check=False,
        **options,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr
    assert "internal error" not in done.stderr
    return done


def default_signals():
    """For a child: a test run in the background or under `nohup` passes on ignored signals."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def unmarked(data, changes, side, encoding="utf-8", layout=_LAYOUT):
    """What each move, and the rest of the file, claims is unchanged. It shares no engine code."""
    owners = ["file"] * len(data)
    spans = [(change, span) for change in changes if (span := getattr(change, side))]
    spans.sort(key=lambda each: (each[1].start_byte - each[1].end_byte, each[0].kind != "move"))
    for change, span in spans:
        inside = set(owners[span.start_byte : span.end_byte])
        assert len(inside) <= 1, f"{change} crosses another change"
        assert None not in inside, f"{change} lies in a change that is not a move"
        owner = change if change.kind == "move" else None
        owners[span.start_byte : span.end_byte] = [owner] * (span.end_byte - span.start_byte)
    texts = {"file": bytearray()}
    for byte, owner in zip(data, owners, strict=True):
        if owner:
            texts.setdefault(owner, bytearray()).append(byte)
    decoded = {owner: text.decode(encoding, "surrogateescape") for owner, text in texts.items()}
    return {owner: layout.sub("", text) for owner, text in decoded.items()}


def assert_aligned(alignment):
    """The segments of the file, and of each move, are all of its text, and say what is true."""
    met = set()
    for owner in (OUTSIDE_MOVES, *alignment.moves):
        segments = alignment.segments(owner)
        texts = [
            [source.text[slice(*segment.ranges[side])] for segment in segments]
            for side, source in enumerate(alignment.sources)
        ]
        for own, source, extent in zip(
            texts, alignment.sources, alignment.extents(owner), strict=True
        ):
            assert b"".join(own) == source.text[slice(*extent)]
        for segment, old, new in zip(segments, *texts, strict=True):
            if segment.kind == "same":
                assert old == new or old.rstrip(b" \n") == new.rstrip(b" \n")
            elif segment.kind in ("layout", "blank"):
                assert _INK.findall(old) == _INK.findall(new)
                assert bool(_INK.search(old)) == (segment.kind == "layout") or b"\\" in old
            else:
                met.add(segment.edit)
    assert met == set(range(len(alignment.edits)))


def assert_nothing_missed(before, after, diff):
    """Rule 1, and that rows and columns agree with bytes."""
    before, after = (side.encode() if isinstance(side, str) else side for side in (before, after))
    assert_aligned(hostlib.AlignedView(before, after, diff).alignment)
    if diff.mode == "line":
        assert diff.changed == (before != after)
        return
    assert diff.changed == bool(diff.changes)
    old, new = (
        partial(unmarked, data, diff.changes, side)
        for data, side in ((before, "before"), (after, "after"))
    )
    # A backslash that both sides keep may end a line on just one of them.
    assert old() == new() or old(layout=_BLANK) == new(layout=_BLANK)
    for data, side in ((before, "before"), (after, "after")):
        for span in filter(None, (getattr(change, side) for change in diff.changes)):
            assert span.start_row == data.count(b"\n", 0, span.start_byte)
            assert span.end_col == span.end_byte - data.rfind(b"\n", 0, span.end_byte) - 1


def checked_diff(language, before, after, **options):
    """A structural diff that is valid on the wire and misses nothing."""
    diff = hostlib.diff_text(before, after, language=language, **options)
    assert diff.mode == "structural", diff.fallback_reason
    own_schema("ast.diff_text.response").validate(diff.to_dict())
    assert_nothing_missed(before, after, diff)
    return diff


def sides(edit):
    """The two texts of one in which each edit is written `«old¦new»`."""
    return [re.sub(r"(?s)«(.*?)¦(.*?)»", group, edit) for group in (r"\1", r"\2")]


def describe(diff):
    """Changes in short: `+new`, `-gone`, `old -> new`, and `>first line` for a move."""
    forms = {"insert": "+{1}", "delete": "-{0}", "replace": "{0} -> {1}"}
    return [
        ">" + change.before_text.splitlines()[0]
        if change.kind == "move"
        else forms[change.kind].format(change.before_text, change.after_text)
        for change in diff.changes
    ]
