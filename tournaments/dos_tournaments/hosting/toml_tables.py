"""Checking a host's TOML with pydantic, and saying in plain words what is wrong with it."""

import json
from collections.abc import Callable, Mapping
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from dos_referee.errors import UserError
from dos_referee.text import check_keys


class Table(BaseModel):
    """A table of a TOML file. Each field's `description` ends the sentence "It must be ..."."""

    model_config = ConfigDict(strict=True, frozen=True, extra="forbid")

    @classmethod
    def checked(cls, values: Mapping[str, Any], where: str, context: object = None) -> Self:
        """A table of these values. `where` is like "the scheme". Validators get the `context`."""
        try:
            return cls.model_validate(values, context=context)
        except ValidationError as invalid:
            # A misspelt key comes first, since it explains a missing one.
            error = min(invalid.errors(), key=lambda each: each["type"] != "extra_forbidden")
            raise UserError(_explained(error, cls, where)) from None

    @field_validator("*", mode="wrap")
    @classmethod
    def _locate_user_errors(cls, value: object, validate: Callable[[object], object]) -> object:
        try:
            return validate(value)
        except UserError as error:
            raise ValueError(error) from None  # Pydantic notes the key only for this kind.


def _explained(error: Mapping[str, Any], table: type[Table], where: str) -> str:
    """One message with the key, the cause and the cure."""
    key, *below = error["loc"]
    cause = error.get("ctx", {}).get("error")
    fields = top = {field.alias or name: field for name, field in table.model_fields.items()}
    if below and error["type"] != "model_type":
        inner = (get_args(top[key].annotation) or [top[key].annotation])[0]
        if fields_below := getattr(inner, "model_fields", None):  # A table, or a list of them.
            name = f"{key} {below.pop(0) + 1}" if isinstance(below[0], int) else f"[{key}]"
            fields, where = fields_below, f"{name} of {where}"
            if not below:
                return f"{where.capitalize()} {cause}"
            key = below[0]
    if key in top and key not in fields:
        return f"Put `{key}` above the first line in [brackets]. It is now in {where}."
    check_keys([key], fields, where.capitalize())
    if error["type"] == "missing":
        return f"{where.capitalize()} needs `{key}`: {fields[key].description}."
    if cause:
        return f"`{key}` in {where}: {cause}"
    typed = json.dumps(error["input"], ensure_ascii=False, default=str)
    return f"`{key}` in {where} must be {fields[key].description}, not {typed:.60}."
