"""What a path's attributes, and the drivers that they name, say about it."""

import os
from collections.abc import Collection, Mapping
from typing import Final

from hostlib.records import NamedTuple
from hostlib.sources.entry import Version
from hostlib.sources.git.repository import Repository, fields, terminated

_NAMES: Final = (
    *("linguist-generated", "linguist-language", "diff"),
    *("filter", "ident", "working-tree-encoding", "eol"),
)


class Attributes(NamedTuple):
    language: str | None = None
    is_generated: bool | None = None
    is_binary: bool = False
    #: The command that makes the file readable for a person.
    textconv: str | None = None
    #: The name of a filter driver that has a command.
    filter: str | None = None
    has_ident: bool = False
    #: That of the checkout. The blob is then UTF-8.
    encoding: str | None = None
    may_check_out_crlf: bool = False

    @property
    def may_differ_in_checkout(self) -> bool:
        return bool(self.filter or self.has_ident or self.encoding or self.may_check_out_crlf)


def read_attributes(
    repository: Repository,
    paths: Collection[bytes],
    *,
    source: Repository | None = None,
    index_only: bool = False,
) -> dict[bytes, Attributes]:
    """By the work tree's `.gitattributes` files, and else those in the index of `source`."""
    command = ("check-attr", "-z", "--stdin", *(["--cached"] if index_only else []), *_NAMES)
    found = fields((source or repository.at_top()).run(*command, stdin=terminated(paths)))
    values: dict[bytes, dict[str, str]] = {path: {} for path in paths}
    for path, name, value in zip(found[::3], found[1::3], found[2::3], strict=True):
        if value != b"unspecified":
            values[path][name.decode()] = os.fsdecode(value)
    return {path: _understood(each, repository) for path, each in values.items()}


def _understood(values: Mapping[str, str], repository: Repository) -> Attributes:
    config = repository.config
    generated, driver = values.get("linguist-generated"), values.get("diff", "default")
    encoding, filter_name = values.get("working-tree-encoding"), values.get("filter")
    commands = (f"filter.{filter_name}.{key}" for key in ("clean", "smudge", "process"))
    native_eol = "crlf" if os.linesep == "\r\n" else "lf"
    return Attributes(
        language=values.get("linguist-language"),
        is_generated=None if generated is None else generated in ("set", "true"),
        is_binary=driver == "unset" or repository.is_on(f"diff.{driver}.binary"),
        textconv=config.get(f"diff.{driver}.textconv") or None,
        filter=filter_name if any(map(config.get, commands)) else None,
        has_ident=values.get("ident") == "set",
        encoding=None if encoding in ("", "set", "unset") else encoding,
        may_check_out_crlf=repository.is_on("core.autocrlf")
        or "crlf" in (values.get("eol"), config.get("core.eol"), native_eol),
    )


def granted(base: Attributes, own: Attributes) -> Attributes:
    """A side's attributes, less whatever would hide or approve and is not the base's word too.

    A change does not get to say how it is reviewed. It can only ask for more to be shown.
    """
    return own._replace(
        language=base.language,
        is_generated=base.is_generated if own.is_generated == base.is_generated else False,
        is_binary=base.is_binary and own.is_binary,
        textconv=own.textconv if own.textconv == base.textconv else None,
    )


def with_attributes(version: Version, attributes: Attributes) -> Version:
    return version._replace(
        language=attributes.language,
        is_generated=attributes.is_generated,
        is_binary=attributes.is_binary,
    )
