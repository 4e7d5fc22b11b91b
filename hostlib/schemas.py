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
from hostlib.diff.result import ON_REQUEST, TYPED_ONLY


class _WireSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> JsonSchemaValue:
        """Describe a result as it is sent: no typed-only fields, and no additional properties."""
        fields = cast(core_schema.DataclassArgsSchema, schema["schema"])
        marks = {field.name: field.metadata for field in dataclasses.fields(schema["cls"])}
        sent = [field for field in fields["fields"] if marks[field["name"]] != TYPED_ONLY]
        made = super().dataclass_schema({**schema, "schema": {**fields, "fields": sent}})
        required = [name for name in made["properties"] if marks[name] != ON_REQUEST]
        return {**made, "required": required, "additionalProperties": False}


def request_schema(method: str) -> dict[str, Any]:
    return model_schema(METHODS[method].request)


def response_schema(method: str) -> dict[str, Any]:
    return model_schema(METHODS[method].response, "serialization")


def model_schema(model: str, mode: JsonSchemaMode = "validation") -> dict[str, Any]:
    """The JSON Schema of the type that an import string, `module:Name`, names."""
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
