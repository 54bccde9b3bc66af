"""Reading a competition's settings from flags and from a TOML file, by the table of settings."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any, NamedTuple

from google.protobuf.field_mask_pb2 import FieldMask
from pydantic import BeforeValidator, Field, create_model

from dos_proto.v1.competition_pb2 import Settings
from dos_referee.errors import UserError
from dos_referee.protocol.messages import read_limits
from dos_referee.text import read_toml
from dos_tournaments.cli.host.own_bots import HouseBots
from dos_tournaments.hosting.settings import SETTINGS, Kind, changed
from dos_tournaments.hosting.toml_tables import Table
from dos_tournaments.wording.times import parse_time

_LENGTHS = {"deals", "time_budget"}
_BY_KEY_IN_FILE = {row.in_file or key: key for key, row in SETTINGS.items()}


def _model(kinds: Mapping[str, Kind]) -> type[Table]:
    fields: dict[str, Any] = {key: (_annotation(kind), None) for key, kind in kinds.items()}
    return create_model("Given", __base__=Table, **fields)


def _annotation(kind: Kind) -> Any:
    value = _model(kind.type) if isinstance(kind.type, dict) else kind.type
    if isinstance(kind.type, list):
        value = GenericAlias(list, _model(kind.type[0]))
    field = Field(description=kind.must_be, ge=kind.least, le=kind.most)
    return Annotated[value, field, BeforeValidator(lambda x, info: kind.read(x, info.context))]


def gather(file: Path | None, flags: Mapping[str, Any]) -> dict[str, Any]:
    """What the host typed, by key. A flag overrides the file."""
    written = read_toml(file.read_bytes(), str(file), ["name", *_BY_KEY_IN_FILE]) if file else {}
    given = {_BY_KEY_IN_FILE.get(key, key): value for key, value in written.items()}
    typed = {key: value for key, value in flags.items() if value or value is False}
    if typed.keys() & _LENGTHS:
        given = {key: value for key, value in given.items() if key not in _LENGTHS}
    if "limits" in typed and isinstance(given.get("limits"), dict):
        typed["limits"] = given["limits"] | typed["limits"]
    return given | typed


class Change(NamedTuple):
    settings: Settings
    paths: list[str]  # Of those that are set.
    house_bots: HouseBots | None  # If the host's own are among them. They then come afterwards.


def read_change(given: Mapping[str, Any], old: Settings, file: Path | None) -> Change:
    """What the host wants changed. `file` is the one that lists the house bots, if one does."""
    settings, paths = as_message(given, old.time_zone)
    limits = read_limits(changed(old, settings, FieldMask(paths=paths)).limits)
    house_bots = HouseBots(settings.house_bots, file.parent if file else Path(), limits)
    if not house_bots.paths:
        return Change(settings, paths, None)
    settings.ClearField("house_bots")
    return Change(settings, [path for path in paths if path != "house_bots"], house_bots)


def as_message(given: Mapping[str, Any], time_zone: str = "") -> tuple[Settings, list[str]]:
    """The settings, and the paths of those that are set. `time_zone` is the competition's."""
    if given.keys() >= _LENGTHS:
        raise UserError("Give either deals or a time budget, not both.")
    zone = str(given.get("time_zone", "")).strip() or time_zone
    # Only a first deadline gives the zone. A later one must not change how times are read.
    named = "" if zone else _zone_named_in(given)
    model = _model({name: SETTINGS[key].kind for name, key in _BY_KEY_IN_FILE.items()})
    typed = {key: value for key, value in given.items() if key != "name"}
    as_in_a_file = {SETTINGS[key].in_file or key: value for key, value in typed.items()}
    checked = model.checked(as_in_a_file, "the settings", zone or named)
    values = {
        _BY_KEY_IN_FILE[n]: value for n, value in checked.model_dump(exclude_unset=True).items()
    }
    if named:
        values["time_zone"] = named
    rules = {SETTINGS[key].rule: values.pop(key) for key in typed if SETTINGS[key].rule}
    tables: dict[str, Any] = {"rules": rules, "limits": values.pop("limits", {})}
    paths = [*values, *(f"{name}.{key}" for name, table in tables.items() for key in table)]
    return Settings(**values, **{name: table for name, table in tables.items() if table}), paths


def _zone_named_in(given: Mapping[str, Any]) -> str:
    """The time zone that the deadline names, or else the first milestone."""
    with suppress(UserError, LookupError, TypeError):  # The check of the whole says what is wrong.
        if "deadline" in given:
            return parse_time(given["deadline"], "")[1]
        first = SETTINGS["milestones"].kind.read(given["milestones"], "")[0]
        return parse_time(first["deadline"], "")[1]
    return ""
