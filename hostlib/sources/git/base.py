"""A blob made ready to be compared with an editor's buffer, and what git would overlook there."""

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
    """Line ends and `$Id$` are left for `buffer`, since the buffer decides them."""

    data: bytes
    attributes: Attributes = Attributes()
    #: git would store the file the same with CRLF as with LF.
    ignores_crlf: bool = False
    #: Under a filter, a file that git would store as this blob.
    checkout: bytes | None = None
    #: git ignores the file, and so has nothing to compare it with.
    is_ignored: bool = False


def prepare(
    repository: Repository, blob: Blob, data: bytes, attributes: Attributes, earlier: Base | None
) -> Base:
    """`data` is the blob's own content, and `earlier` what was last made of it."""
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
    """The file while it was unchanged: a smudge cannot bring back what a clean filter drops."""
    candidates = [earlier.checkout] if earlier and earlier.checkout is not None else []
    with suppress(HostlibError):
        candidates.insert(0, read_file(repository.top / os.fsdecode(blob.path), "file"))
    return next(
        (each for each in candidates if _hashes(repository, blob, each) == [blob.hash]), None
    )


def _ignores_crlf(repository: Repository, blob: Blob, data: bytes, encoding: str | None) -> bool:
    """Found by trying both, since attributes, settings, filters and content all have a say."""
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
    """What git would call each, were it saved at the blob's path. Empty if a filter fails."""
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
    """In an encoding that Python lacks, a sample in ASCII must do."""
    if not encoding:
        return text
    name = encoding.upper()
    try:
        codec = codecs.lookup(name.removesuffix("-BOM"))
        return codec.encode("\ufeff" * name.endswith("-BOM") + text.decode())[0]
    except (LookupError, ValueError):
        return text.decode("ascii", "ignore").encode()
