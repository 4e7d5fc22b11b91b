"""Preparing a blob to be compared with an editor's buffer."""

import codecs
import os
from contextlib import suppress

from hostlib.errors import HostlibError
from hostlib.files import read_file
from hostlib.records import NamedTuple
from hostlib.sources.git.attributes import Attributes
from hostlib.sources.git.checkout import checked_out
from hostlib.sources.git.listing import Blob
from hostlib.sources.git.repository import Repository
from hostlib.sources.git.scratch import scratch_for
from hostlib.syntax.source import Source, codec_name


class Base(NamedTuple):
    """The before side for a buffer. `buffer.py` then matches its line ends, BOM and `$Id$`."""

    data: bytes
    attributes: Attributes = Attributes()
    #: git would store the file the same with CRLF as with LF.
    ignores_crlf: bool = False
    #: If the path has a filter, the content of a work-tree file that git would store as this blob.
    checkout: bytes | None = None
    #: git ignores the file, and so has nothing to compare it with.
    is_ignored: bool = False


def prepare(
    repository: Repository, blob: Blob, data: bytes, attributes: Attributes, earlier: Base | None
) -> Base:
    """Run the path's filter on a blob, and find out whether git ignores CRLF at that path.

    `data` is the blob's content. `earlier` is the last result for the same blob, if any.
    """
    checkout = None
    if attributes.filter:
        checkout = _known_checkout(repository, blob, earlier)
        checkout = checked_out(repository, blob, data, attributes) if checkout is None else checkout
        data = _as_text(checkout, attributes.encoding)
    ignores_crlf = _ignores_crlf(repository, blob, data, attributes.encoding)
    if attributes.filter and ignores_crlf:
        data = data.replace(b"\r\n", b"\n")
    return Base(data, attributes, ignores_crlf, checkout)


def _known_checkout(repository: Repository, blob: Blob, earlier: Base | None) -> bytes | None:
    """Return the saved file, or else the earlier checkout, if git would store it as this blob.

    That is better than a new checkout, since a smudge filter cannot bring back what the clean
    filter dropped.
    """
    candidates = [earlier.checkout] if earlier and earlier.checkout is not None else []
    with suppress(HostlibError):
        candidates.insert(0, read_file(repository.top / os.fsdecode(blob.path), "file"))
    return next(
        (each for each in candidates if _hashes(repository, blob, each) == [blob.hash]), None
    )


def _ignores_crlf(repository: Repository, blob: Blob, data: bytes, encoding: str | None) -> bool:
    """Return True if git would store the text the same with CRLF as with LF.

    Both forms are hashed, since attributes, settings, filters and content all affect the answer.
    """
    with_lf = data.replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n"
    forms = (_as_saved(text, encoding) for text in (with_lf, with_lf.replace(b"\n", b"\r\n")))
    one, other = _hashes(repository, blob, *forms)
    if not one or one != other:
        return False
    # `hash-object` does not know that `text=auto` leaves alone a file with CRLF in the index.
    path = f":(literal){os.fsdecode(blob.path)}"
    about = repository.at_top().run("ls-files", "--eol", "--", path).partition(b"\t")[0].split()
    has_crlf = bool({b"i/crlf", b"i/mixed"}.intersection(about))
    return not has_crlf or b"attr/text" in about


def _hashes(repository: Repository, blob: Blob, *contents: bytes) -> list[str]:
    """Return the hash that each content would get at the blob's path, or "" if a filter fails."""
    command = ("hash-object", "--stdin", f"--path={os.fsdecode(blob.path)}")
    with scratch_for(repository) as scratch:
        return [
            scratch.git.attempt(*command, stdin=each).stdout.decode().strip() for each in contents
        ]


def _as_text(saved: bytes, encoding: str | None) -> bytes:
    if not encoding:
        return saved
    try:
        return Source(saved, codec_name(encoding.upper().removesuffix("-BOM"))).utf8
    except (LookupError, ValueError):
        raise HostlibError(
            "backend_error", f"cannot read a filter's output in the encoding '{encoding}'"
        ) from None


def _as_saved(text: bytes, encoding: str | None) -> bytes:
    """Encode UTF-8 text as git expects it in the work tree.

    If Python cannot, only the ASCII characters are kept, which is enough to test line ends.
    """
    if not encoding:
        return text
    name = encoding.upper()
    try:
        codec = codecs.lookup(name.removesuffix("-BOM"))
        bom = "\ufeff" if name.endswith("-BOM") else ""
        return codec.encode(bom + text.decode())[0]
    except (LookupError, ValueError):
        return text.decode("ascii", "ignore").encode()
