"""Hold a language model's reply to a caller's JSON Schema."""

import json
import re
from typing import Any

import jsonschema
from referencing import Registry
from referencing.exceptions import Unresolvable

from plainpage.errors import ConvertFailed, InvalidOption

_FENCED = re.compile(r"\A\s*```\w*|```\s*\Z")


def check_schema(schema: dict[str, Any]) -> None:
    try:
        jsonschema.validators.validator_for(schema).check_schema(schema)
    except (jsonschema.SchemaError, TypeError):
        raise InvalidOption("The schema is not a valid JSON Schema.") from None


def checked(reply: str, schema: dict[str, Any]) -> Any:
    try:
        value = json.loads(_FENCED.sub("", reply), parse_constant=lambda _: None)
        # With a registry of our own, no $ref is ever fetched.
        jsonschema.validate(value, schema, registry=Registry())
    except Unresolvable:
        raise InvalidOption("A $ref must point within the schema.") from None
    except (ValueError, RecursionError, jsonschema.ValidationError):
        raise ConvertFailed(
            "The model's reply is not JSON that fits the schema. Try again, or a simpler schema."
        ) from None
    return value
