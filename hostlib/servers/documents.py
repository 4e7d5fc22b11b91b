"""From an editor's request to the two sides that it means."""

from pathlib import Path
from typing import Self

from pydantic import ConfigDict, model_validator
from pydantic.alias_generators import to_camel

from hostlib.diff.inputs import DiffSide
from hostlib.diff.options import OnParseError, Options
from hostlib.errors import HostlibError
from hostlib.files import path_label, read_file
from hostlib.records import NamedTuple
from hostlib.requests import DiffLimits
from hostlib.servers.buffer import Job
from hostlib.sources.git.base import Base
from hostlib.sources.git.buffer import BufferSides, fit_to_buffer
from hostlib.sources.git.revisions import INDEX, RevisionReader
from hostlib.structural import content_bytes
from hostlib.syntax.choosing import detect, mapped
from hostlib.syntax.languages import is_known
from hostlib.validation import Count, Request


class DocumentId(Request):
    uri: str
    version: int | None = None


class DiffParams(DiffLimits):
    model_config = ConfigDict(alias_generator=to_camel)

    text_document: DocumentId
    revision: str | None = None
    index: bool = False
    path: str | None = None
    text: str | None = None
    watch: bool = False
    language: str | None = None
    on_parse_error: OnParseError = "tolerate"
    encoding: str | None = None
    context: Count = 3
    all_lines: bool = False

    @model_validator(mode="after")
    def _has_one_base(self) -> Self:
        bases = [self.revision, self.path, self.text, INDEX if self.index else None]
        if len([base for base in bases if base is not None]) > 1:
            raise ValueError("give at most one of revision, index, path and text")
        return self

    @property
    def git_base(self) -> str | None:
        if self.path is not None or self.text is not None:
            return None
        return INDEX if self.index else self.revision or "HEAD"


class _Position(Request):
    line: Count
    character: Count = 0


class OldCodeParams(Request):
    model_config = ConfigDict(alias_generator=to_camel)

    text_document: DocumentId
    position: _Position


class OpenDocument(NamedTuple):
    """An open document as it was when a request came."""

    uri: str
    version: int | None
    #: None unless the URI is that of a file.
    path: str | None
    text: str
    language_id: str | None
    position_encoding: str

    def job(self, params: DiffParams, revisions: RevisionReader) -> Job:
        buffer = DiffSide(
            path_label(self.path or self.uri),
            content_bytes(self.text, "the document"),
            is_utf8=True,
        )
        options = self._options(params, buffer)
        if params.text is not None:
            sides = BufferSides(
                DiffSide(buffer.path, content_bytes(params.text, "text"), is_utf8=True), buffer
            )
            return Job(sides, options, self.position_encoding)
        if params.path is not None:
            base = Base(read_file(params.path, "path"))
        elif self.path and params.git_base:
            base = revisions.read(Path(self.path), params.git_base, buffer.data)
        else:
            raise HostlibError("invalid_parameter", "a document that is no file has no revisions")
        sides = (
            BufferSides(buffer, buffer)
            if base.is_ignored
            else fit_to_buffer(base, buffer, self.path, params.encoding)
        )
        return Job(sides, options, self.position_encoding, base.is_ignored)

    def _options(self, params: DiffParams, buffer: DiffSide) -> Options:
        limits = {name: getattr(params, name) for name in DiffLimits.model_fields}
        options = Options(
            params.language,
            on_parse_error=params.on_parse_error,
            encoding=params.encoding,
            **limits,
        ).checked()
        # The editor's language id is used only if no parameter, mapping or detection gives one.
        is_chosen = params.language or mapped(buffer.path, options.mappings)
        if not is_chosen and not detect(buffer.path, buffer.data) and is_known(self.language_id):
            return options._replace(language=self.language_id)
        return options
