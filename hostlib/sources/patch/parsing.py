"""The grammar of a unified diff, with git's headers and colours."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from hostlib.lazy import regex
from hostlib.sources.entry import SUBMODULE
from hostlib.sources.patch import names
from hostlib.sources.patch.cursor import LineCursor
from hostlib.sources.patch.model import FilePatch, PatchError, PatchHunk

_COLOR: Final = regex(rb"\x1b\[[0-9;:]*m")
_GIT_START: Final = regex(rb"diff --(git|cc|combined) (.+)\n")
# What `diff -r` and Subversion put before a file's `---` line.
_LEAD_IN: Final = regex(rb"diff -|Index: |={20}")
_HEADER: Final = regex(
    rb"((?:old |new |new file |deleted file )?mode|(?:rename|copy) (?:from|to)"
    rb"|(?:dis)?similarity index|index) (.+)\n"
)
_INDEX: Final = regex(rb"([0-9a-f]{4,64}(?:,[0-9a-f]{4,64})*)\.\.([0-9a-f]{4,64})(?: ([0-7]{6}))?")
_MODES: Final = regex(rb"(?:[0-7]{6}(?:,|\.\.|\Z))+")
_HUNK_HEADER: Final = regex(
    rb"(@@@?) ((?:-\d{1,10}(?:,\d{1,10})? )+\+\d{1,10}(?:,\d{1,10})?) \1 ?(.*)\n"
)
# A line that looks like more of a hunk. A mail's signature (`-- `), the next file's `---` and a
# MIME boundary do not count.
_MORE_LINES: Final = regex(rb"(?!-- ?\n|--- |--[-=\w]{20})[-+ ~\\]")
_MENTION: Final = regex(
    rb"(?:Binary files (?P<old>.{1,4096}?) and (?P<binary>.+) differ"
    rb"|Only in (?P<folder>.+?)/?: (?P<name>.+)"
    rb"|Submodule (?P<module>.+?) (?:contains \w+ content|[0-9a-f]{4,}\.\.\.?[0-9a-f]{4,}.*)"
    rb"|\* Unmerged path (?P<unmerged>.+))\n"
)
# Hunk lines that are followed by another, and so not by `\ No newline at end of file`.
_PLAIN_LINES: Final = regex(rb"(?:[-+ ].*\n(?=[-+ ])){1,1000}")
_PLUS: Final = ord("+")
_MINUS: Final = ord("-")
_SUBMODULE_TEXT: Final = regex(rb"Subproject commit [0-9a-f]+(?:-dirty)?\n")
_EPOCH: Final = regex(rb"\t(?:1970-01-01|1969-12-31) ")
# The empty blob, by SHA-1 and by SHA-256.
_EMPTY_BLOBS: Final = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)


def read_files(cursor: LineCursor) -> list[FilePatch]:
    """Parse the consecutive file patches at the cursor. At least one line is always taken."""
    files = []
    while file := _FileReader(cursor).read():
        files.append(file)
    if not files and _COLOR.sub(b"", cursor.take()).startswith((b"@@ -", b"***", b"GIT ")):
        raise PatchError("a hunk belongs to no file")
    return files


class _FileReader:
    def __init__(self, cursor: LineCursor) -> None:
        self._cursor, self._taken = cursor, list[bytes]()
        first = cursor.peek()
        # git quotes any control character in a name, so an escape code in a header is a colour.
        self._is_colored = bool(_COLOR.search(first))
        self._is_crlf = _COLOR.sub(b"", first).endswith(b"\r\n")
        self._reset = b"\x1b[m" if b"\x1b[m" in first else b"\x1b[0m"

    def read(self) -> FilePatch | None:
        if start := _GIT_START.fullmatch(self._peek()):
            file = self._git_file(start[2], is_combined=start[1] != b"git")
        elif mention := _MENTION.fullmatch(self._peek()):
            file = self._mentioned_file(mention)
        elif (lead_in := self._lead_in()) is not None:
            file = self._plain_file(lead_in)
        elif self._peek().startswith(b"diff --git"):
            self._take()
            raise PatchError("a `diff --git` line does not have two names")
        else:
            return None
        return file._replace(text=b"".join(self._taken))

    # Lines.

    def _peek(self, skipped: int = 0) -> bytes:
        line = self._cursor.peek(skipped)
        return self._without_added_cr(_COLOR.sub(b"", line) if self._is_colored else line)

    def _take(self, *, is_content: bool = False) -> bytes:
        line = self._cursor.take()
        if not line.endswith(b"\n"):
            raise PatchError("it ends in the middle of a line" if line else "it ends too soon")
        if self._is_colored:
            line = self._without_colors(line) if is_content else _COLOR.sub(b"", line)
        self._taken.append(line := self._without_added_cr(line))
        return line

    def _without_added_cr(self, line: bytes) -> bytes:
        """Turn CRLF into LF if even the headers have it: the CR then came from saving the patch."""
        return line[:-2] + b"\n" if self._is_crlf and line.endswith(b"\r\n") else line

    def _without_colors(self, line: bytes) -> bytes:
        """Remove git's colour codes from a hunk's line, and keep any that the file itself has.

        git colours a line's sign, its text and its whitespace errors, and resets after each. A code
        in any other place belongs to the file.
        """
        spans = line.split(self._reset)
        for number, span in enumerate(spans):
            start = len(span) - len(span.lstrip(b" \t")) if number else 0
            if color := _COLOR.match(span, start):
                spans[number] = span[:start] + span[color.end() :]
        texts = [span for span in (spans[0][1:], *spans[1:]) if span.strip()]
        if len(texts) > 1 or self._reset * 2 in line:
            raise PatchError("a line's own colour codes cannot be told from the patch's")
        return b"".join(spans)

    # Headers.

    def _lead_in(self) -> int | None:
        """If a plain diff starts here, return how many lines come before its `---`. Else None."""
        count = 0
        while count < 3 and _LEAD_IN.match(self._peek(count)):
            count += 1
        is_start = self._peek(count).startswith(b"--- ") and self._peek(count + 1)[:4] == b"+++ "
        return count if is_start else None

    def _plain_file(self, lead_in: int) -> FilePatch:
        for _ in range(lead_in):
            self._take()
        headers = [self._take()[4:-1], self._take()[4:-1]]
        written, hunks = list(map(names.unquoted, headers)), self._hunks(1)
        if names.NO_FILE in written:
            paths = [names.without_usual_prefix(name) for name in written]
        else:
            paths = list(names.without_prefixes(*written))
        old, new = (
            None
            if written[side] == names.NO_FILE
            # `diff -N` dates a missing file to the epoch.
            or (_EPOCH.search(headers[side]) and not any(hunk.rows[side] for hunk in hunks))
            else paths[side]
            for side in (0, 1)
        )
        return _checked(FilePatch((old, new), _applied_path(written), hunks=hunks))

    def _mentioned_file(self, found: re.Match[bytes]) -> FilePatch:
        mention = self._take()
        while found["module"] and self._peek().startswith((b"  > ", b"  < ")):
            mention += self._take()
        path = found["module"] or found["unmerged"] or found["binary"]
        if found["binary"]:
            path = names.without_prefixes(found["old"], path)[1]
        path = path or b"%s/%s" % (found["folder"], found["name"])
        merged = () if found["unmerged"] else None
        return FilePatch((path, path), mention=mention.strip(), merged_hashes=merged)

    def _git_file(self, both: bytes, *, is_combined: bool) -> FilePatch:
        self._take()
        written = [names.unquoted(both)] * 2 if is_combined else list(names.both_names(both))
        headers = {}
        while header := _HEADER.fullmatch(self._peek()):
            headers[header[1].decode()] = header[2]
            self._take()
        file = _from_headers(headers, is_combined=is_combined)
        exists = ["new file mode" not in headers, "deleted file mode" not in headers]
        if self._peek().startswith(b"--- "):
            # Where these differ from the names above, `git apply` goes by these.
            for side, sign in enumerate((b"--- ", b"+++ ")):
                if not (line := self._take()).startswith(sign):
                    raise PatchError("a `---` line has no `+++` line")
                if (name := names.unquoted(line[4:-1])) == names.NO_FILE:
                    exists[side] = False
                elif not is_combined:
                    written[side] = name
            if not is_combined or self._peek().startswith(b"@@"):
                file = file._replace(hunks=self._hunks(2 if is_combined else 1))
        elif self._peek().startswith((b"Binary files ", b"GIT binary patch")):
            file = file._replace(is_binary=True, binary_lines=self._binary_lines())
        elif not (is_combined or _needs_no_content(file, headers)):
            raise PatchError("a file's header has no hunk")
        old, new = _paths(file, headers, written)
        paths = old if exists[0] else None, new if exists[1] else None
        return _checked(file._replace(paths=paths, applied_path=_applied_path(written)))

    # Content.

    def _binary_lines(self) -> list[bytes]:
        if self._take().startswith(b"Binary"):
            return []
        forwards = list(iter(self._take, b"\n"))
        if not forwards:
            raise PatchError("a binary patch is empty")
        if self._peek().startswith((b"literal ", b"delta ")):  # Skip the reverse patch.
            list(iter(self._take, b"\n"))
        return forwards

    def _plain_lines(self, most: int) -> list[bytes]:
        """Take many hunk lines at once, for speed, unless colours or CRs must be removed."""
        if self._is_colored or self._is_crlf:
            return []
        self._taken += (lines := self._cursor.take_lines(_PLAIN_LINES, most))
        return lines

    def _hunks(self, parents: int) -> list[PatchHunk]:
        hunks = [self._hunk(parents)]
        while self._peek().startswith(b"@@"):
            hunks.append(self._hunk(parents))
        if _MORE_LINES.match(self._peek()):
            raise PatchError("a hunk has more lines than its header says")
        return hunks

    def _hunk(self, parents: int) -> PatchHunk:
        header = _HUNK_HEADER.fullmatch(self._take())
        if not header or len(places := header[2].split()) != parents + 1:
            raise PatchError("a hunk's header is broken or missing")
        rows = list(map(_rows, places))
        left, lines, is_changed = list(map(len, rows)), list[bytes](), False
        while any(left):
            if parents == 1 and (plain := self._plain_lines(max(left) - 1)):
                counts = Counter([line[0] for line in plain])
                left = [left[0] - len(plain) + counts[_PLUS], left[1] - len(plain) + counts[_MINUS]]
                is_changed |= bool(counts[_PLUS] or counts[_MINUS])
                lines += plain
            line = self._take(is_content=True)
            if line == b"\n":  # A mail program, or `diff.suppressBlankEmpty`, took the space.
                line = b" " * parents + line
            signs = line[:parents]
            for side in _sides_of(signs):
                left[side] -= 1
            if signs.strip(b"-+ ") or min(left) < 0:
                raise PatchError("a hunk does not have the lines that its header says")
            is_changed |= not signs.isspace()
            if not any(left):
                self._cursor.allow_end()
            if self._peek().startswith(b"\\"):
                self._take()
                line = line[:-1]
            # Drop a line that only the second parent has.
            if not (signs.startswith(b" ") and b"-" in signs):
                lines.append(signs[:1] + line[parents:])
        if not is_changed:
            raise PatchError("a hunk has no `+` or `-` line, as in a word diff")
        merged_rows = rows[1] if parents > 1 else range(0)
        return PatchHunk((rows[0], rows[-1]), lines, heading=header[3], merged_rows=merged_rows)


def _sides_of(signs: bytes) -> Iterator[int]:
    """Yield the index of each parent that has the line, and -1 if the result has it."""
    is_removed = b"-" in signs
    for parent, sign in enumerate(signs):
        if sign == ord("-" if is_removed else " "):
            yield parent
    if not is_removed:
        yield -1


def _rows(place: bytes) -> range:
    """`-3,2` is rows 2 and 3. `-3,0` is the place after line 3."""
    first, _, size = place[1:].partition(b",")
    count = int(size or 1)
    start = int(first) - 1 if count else int(first)
    return range(start, start + count)


def _from_headers(headers: dict[str, bytes], *, is_combined: bool) -> FilePatch:
    """Return what git's extended headers say of a file, except for its paths."""
    index = _INDEX.fullmatch(headers.get("index", b"0000..0000"))
    modes = [value for key, value in headers.items() if key.endswith("mode")]
    if not index or not all(map(_MODES.fullmatch, modes)):
        raise PatchError("an `index` or `mode` line is broken")
    *olds, new = (
        each.decode() if each.strip(b"0") else "" for each in (*index[1].split(b","), index[2])
    )
    merged_modes = headers.get("mode", b"")
    old_mode = headers.get("old mode") or headers.get("deleted file mode") or index[3]
    new_mode = headers.get("new mode") or headers.get("new file mode")
    if len(olds) != (2 if is_combined else 1):
        raise PatchError("a combined diff does not have two parents")
    return FilePatch(
        (None, None),
        relation="rename" if "rename to" in headers else "copy" if "copy to" in headers else None,
        modes=((old_mode or merged_modes)[:6].decode(), (new_mode or merged_modes)[-6:].decode()),
        hashes=(olds[0], new),
        merged_hashes=olds if is_combined else None,
    )


def _needs_no_content(file: FilePatch, headers: dict[str, bytes]) -> bool:
    """True if no hunk is due: an empty file was added or deleted, or a name or mode changed."""
    if headers.get("similarity index", b"100%") != b"100%":
        return False
    if "new file mode" in headers or "deleted file mode" in headers:
        name = "".join(file.hashes)
        return bool(name) and any(empty.startswith(name) for empty in _EMPTY_BLOBS)
    return file.hashes[0] == file.hashes[1] and bool(file.relation or all(file.modes))


def _paths(file: FilePatch, headers: dict[str, bytes], written: list[bytes]) -> tuple[bytes, bytes]:
    if not file.relation:
        return names.without_prefixes(*written)
    old, new = (
        names.unquoted(headers.get(f"{file.relation} {end}", b"")) for end in ("from", "to")
    )
    if file.hunks and not (written[0].endswith(old) and written[1].endswith(new)):
        raise PatchError("a file's headers name different paths")
    return old, new


def _applied_path(written: list[bytes]) -> bytes:
    return written[0].split(b"/", 1)[-1]


def _checked(file: FilePatch) -> FilePatch:
    if not any(file.paths):
        raise PatchError("a file has no valid name")
    for side, path in enumerate(file.paths):
        rows = [range(0), *(hunk.rows[side] for hunk in file.hunks)]
        if any(above.stop > below.start for above, below in pairwise(rows)):
            raise PatchError("a file's hunks overlap, or are out of order")
        starts_late = any(each.start for hunk in file.hunks[:1] for each in hunk.rows)
        if path is None and (file.hunks[1:] or any(rows) or starts_late):
            raise PatchError("a file that is added or deleted is not whole in one hunk")
        lines = [line for hunk in file.hunks for line in hunk.side(side)]
        if (
            path
            and lines
            and SUBMODULE in file.modes
            and not _SUBMODULE_TEXT.fullmatch(b"".join(lines))
        ):
            raise PatchError("a submodule's hunk does not name a commit")
        if not all(line.endswith(b"\n") for line in lines[:-1]):
            raise PatchError("a line with no line break is not the last of its file")
    return file
