"""Reading a path's git attributes, and the settings of the drivers that they name."""

import os
from collections.abc import Collection, Mapping
from typing import Final

from hostlib.records import NamedTuple
from hostlib.sources.entry import Version
from hostlib.sources.git.repository import Repository, fields, terminated

_NAMES: Final = (
    "linguist-generated",
    "linguist-language",
    "diff",
    "filter",
    "ident",
    "working-tree-encoding",
    "eol",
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
    #: The `working-tree-encoding`. If there is one, the blob is in UTF-8.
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
    """Return the attributes of each path.

    git reads each `.gitattributes` from the work tree, or else from the index of `source`. With
    `index_only`, it does not look in the work tree.
    """
    command = ("check-attr", "-z", "--stdin", *(["--cached"] if index_only else []), *_NAMES)
    found = fields((source or repository.at_top()).run(*command, stdin=terminated(paths)))
    values: dict[bytes, dict[str, str]] = {path: {} for path in paths}
    for path, name, value in zip(found[::3], found[1::3], found[2::3], strict=True):
        if value != b"unspecified":
            values[path][name.decode()] = os.fsdecode(value)
    return {path: _parse_attributes(each, repository) for path, each in values.items()}


def _parse_attributes(values: Mapping[str, str], repository: Repository) -> Attributes:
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


def trusted_attributes(base: Attributes, own: Attributes) -> Attributes:
    """Return the after side's attributes, without those that could hide the change from review.

    A change could add `*.py linguist-generated` to hide its own edits. So the language is always
    the base's, and "generated", "binary" and textconv count only if the base has them too.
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
