"""Reading a competition's settings from flags and from a TOML file, by the table of settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, create_model

from dos_proto.v1.competition_pb2 import Settings
from dos_referee.errors import UserError
from dos_referee.text import read_toml
from dos_tournaments.hosting.settings import SETTINGS, Kind
from dos_tournaments.hosting.toml_tables import Table
from dos_tournaments.wording.times import parse_time

_LENGTHS = {"deals", "time_budget"}


def _model(kinds: Mapping[str, Kind]) -> type[Table]:
    fields: dict[str, Any] = {key: (_annotation(kind), None) for key, kind in kinds.items()}
    return create_model("Given", __base__=Table, **fields)


def _annotation(kind: Kind) -> Any:
    value = _model(kind.type) if isinstance(kind.type, dict) else kind.type
    field = Field(description=kind.must_be, ge=kind.least, le=kind.most)
    return Annotated[value, field, BeforeValidator(lambda x, info: kind.read(x, info.context))]


def gather(file: Path | None, flags: Mapping[str, Any]) -> dict[str, Any]:
    """What the host typed, by key. A flag overrides the file."""
    given = read_toml(file.read_bytes(), str(file), ["name", *SETTINGS]) if file else {}
    typed = {key: value for key, value in flags.items() if value or value is False}
    if typed.keys() & _LENGTHS:
        given = {key: value for key, value in given.items() if key not in _LENGTHS}
    if "limits" in typed and isinstance(given.get("limits"), dict):
        typed["limits"] = given["limits"] | typed["limits"]
    return given | typed


def as_message(given: Mapping[str, Any], time_zone: str = "") -> tuple[Settings, list[str]]:
    """The settings, and the paths of those that are set. `time_zone` is the competition's."""
    if given.keys() >= _LENGTHS:
        raise UserError("Give either deals or a time budget, not both.")
    zone = str(given.get("time_zone", "")).strip() or time_zone
    model = _model({key: row.kind for key, row in SETTINGS.items()})
    typed = {key: value for key, value in given.items() if key != "name"}
    values = model.checked(typed, "the settings", zone).model_dump(exclude_unset=True)
    # Only a first deadline gives the zone. A later one must not change how times are read.
    if "deadline" in given and not zone and (named := parse_time(given["deadline"], "")[1]):
        values["time_zone"] = named
    rules = {SETTINGS[key].rule: values.pop(key) for key in typed if SETTINGS[key].rule}
    tables: dict[str, Any] = {"rules": rules, "limits": values.pop("limits", {})}
    paths = [*values, *(f"{name}.{key}" for name, table in tables.items() for key in table)]
    return Settings(**values, **{name: table for name, table in tables.items() if table}), paths
