"""Each method's JSON Schemas, from its models. `python -m hostlib.schemas DIR` writes them."""

import dataclasses
import json
import sys
from pathlib import Path
from typing import Any, cast

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue
from pydantic_core import core_schema

from hostlib.api import METHODS, load
from hostlib.diff.result import TYPED_ONLY


class _WireSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> JsonSchemaValue:
        """A result's dataclass is closed, and sends every field but the typed-only ones."""
        fields = cast(core_schema.DataclassArgsSchema, schema["schema"])
        typed_only = {f.name for f in dataclasses.fields(schema["cls"]) if f.metadata == TYPED_ONLY}
        sent = [field for field in fields["fields"] if field["name"] not in typed_only]
        made = super().dataclass_schema({**schema, "schema": {**fields, "fields": sent}})
        return {**made, "required": list(made["properties"]), "additionalProperties": False}


def request_schema(method: str) -> dict[str, Any]:
    return _schema(METHODS[method].request, "validation")


def response_schema(method: str) -> dict[str, Any]:
    return _schema(METHODS[method].response, "serialization")


def _schema(model: str, mode: JsonSchemaMode) -> dict[str, Any]:
    made = TypeAdapter(load(model)).json_schema(mode=mode, schema_generator=_WireSchema)
    return {"$schema": _WireSchema.schema_dialect, **made}


def schema_files() -> dict[str, str]:
    """The name and the text of each file in `schemas/`."""
    return {
        f"{method}.{part}.json": json.dumps(schema(method), indent=2) + "\n"
        for method in METHODS
        for part, schema in (("request", request_schema), ("response", response_schema))
    }


if __name__ == "__main__":
    for name, text in schema_files().items():
        Path(sys.argv[1], name).write_text(text, "utf-8")
