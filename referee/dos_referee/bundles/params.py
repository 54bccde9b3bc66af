"""A bot's parameters: named values, with defaults in its bot.toml, that a command line can set."""

import difflib
import json
import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from dos_referee.errors import UserError
from dos_referee.text import MAX_NAME

Value = bool | int | float | str
Params = Mapping[str, Value]

_MAX_PARAMS = 256
_MAX_TEXT = 200
_INTEGERS = range(-(2**31), 2**31)
_NAME = re.compile(rf"[A-Za-z_][A-Za-z0-9_]{{0,{MAX_NAME - 1}}}")
_FLAGS = {"true": True, "false": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}
_READ_BY_NAME = re.compile(r"""\bparams(?:\[|\.get\()\s*["'](\w+)["']""")


def checked_params(values: object, where: str) -> dict[str, Value]:
    """The table `[params]` of a bot.toml, or the like."""
    if not isinstance(values, Mapping) or len(values) > _MAX_PARAMS:
        raise UserError(
            f"{where} must be a table of at most {_MAX_PARAMS} values: the line [params], and "
            "below it lines such as depth = 2."
        )
    for name, value in values.items():
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise UserError(
                f"{name!r:.60} cannot name a parameter. Use up to {MAX_NAME} letters, digits and "
                "underscores, and start with a letter."
            )
        if flaw := _flaw_of(value):
            raise UserError(f"The parameter {name} must be {flaw}, not {value!r:.60}.")
    return dict(values)


def _flaw_of(value: object) -> str:
    if isinstance(value, str):
        is_fit = len(value) <= _MAX_TEXT and value.isprintable()
        return "" if is_fit else f"one line of at most {_MAX_TEXT} characters"
    if isinstance(value, float):
        return "" if math.isfinite(value) else "a finite number"
    if isinstance(value, int):
        return "" if value in _INTEGERS else f"from {_INTEGERS[0]} to {_INTEGERS[-1]}"
    return "a number, true, false or text (in a bot.toml, [params] goes last)"


def read_value(name: str, text: str, default: Value | None = None) -> Value:
    """Reads the text as its default's type. Without a default, as the first type that fits."""
    kinds = (bool, int, float, str) if default is None else (type(default),)
    for kind in kinds:
        with suppress(ValueError, KeyError):
            value: Value = _FLAGS[text.lower()] if kind is bool else kind(text)
            return checked_params({name: value}, name)[name]
    cure = f" For fractions, write its default as {default}.0." if kinds == (int,) else ""
    raise UserError(
        f"The parameter {name} must be {_KINDS[kinds[0]]}, not {text!r:.60}."
        + (cure if re.fullmatch(r"[-+]?\d*\.\d*", text) else "")
    )


def typed_params(given: Mapping[str, str], defaults: Params, code: str = "") -> dict[str, Value]:
    """Reads the values that were typed, and checks them against the bot's defaults.

    A Python bot needs no defaults. Then its `code` shows whether a name is misspelt.
    """
    if given and not defaults and not re.search(r"\bparams\b", code):
        raise UserError(
            "It has no parameters. A bot lists them under [params] in its bot.toml, each with its "
            "default."
        )
    known = defaults.keys() or sorted(set(_READ_BY_NAME.findall(code)))
    for name in given:
        if known and name not in known and (defaults or name not in re.findall(r"\w+", code)):
            raise _unknown(name, known)
    return {name: read_value(name, given[name], defaults.get(name)) for name in given}


def _unknown(name: str, known: Collection[str]) -> UserError:
    close = difflib.get_close_matches(name.lower(), known, n=1)
    cure = f"Did you mean {close[0]}?" if close else f"It has {', '.join(known)}."
    return UserError(f"It has no parameter {name!r:.60}. {cure}")


def spell(params: Params) -> str:
    """Writes the values as they are typed after the @."""
    return ",".join(f"{name}={as_typed(value)}" for name, value in params.items())


def as_typed(value: Value) -> str:
    return value if isinstance(value, str) else as_toml(value)


def toml_lines(params: Params) -> list[str]:
    return ["[params]", *(f"{name} = {as_toml(value)}" for name, value in params.items())]


def as_toml(value: object) -> str:
    """Writes a number, a text or a list as TOML. JSON does for those, once DEL is escaped."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
