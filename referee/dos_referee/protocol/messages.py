"""Rules and limits as messages, and back."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from dos_proto.v1 import bot_pb2, game_pb2
from dos_referee.limits import Limits
from dos_referee.rules.settings import Edition, Rules

PROTOCOL_VERSION = 1

_EDITIONS = {Edition.FIRST: game_pb2.EDITION_FIRST, Edition.SECOND: game_pb2.EDITION_SECOND}
_PARAM_FIELDS = {bool: "flag", int: "integer", float: "number", str: "text"}


def rules_message(rules: Rules) -> game_pb2.Rules:
    return game_pb2.Rules(
        edition=_EDITIONS[rules.edition],
        seats=rules.seats,
        target=rules.target,
        options=rules.options,
    )


def read_rules(message: game_pb2.Rules) -> Rules:
    """Reads the rules. What the message leaves at zero takes its default."""
    edition = Edition.SECOND if message.edition == game_pb2.EDITION_SECOND else Edition.FIRST
    return Rules.of(edition, message.seats or 2, message.target or None, list(message.options))


def limits_message(limits: Limits) -> bot_pb2.Limits:
    return bot_pb2.Limits(**asdict(limits))


def read_limits(message: bot_pb2.Limits) -> Limits:
    """Reads the limits. What the message leaves at zero takes its default."""
    given = {field.name: getattr(message, field.name) for field in fields(Limits)}
    return Limits(**{name: value for name, value in given.items() if value})


def hello(rules: Rules, limits: Limits) -> bytes:
    greeting = bot_pb2.Hello(
        protocol_version=PROTOCOL_VERSION, rules=rules_message(rules), limits=limits_message(limits)
    )
    return bot_pb2.RefereeMessage(hello=greeting).SerializeToString()


def with_params(greeting: bytes, params: Mapping[str, object]) -> bytes:
    """The hello, with the parameters of the bot that it is for."""
    message = bot_pb2.RefereeMessage.FromString(greeting)
    for name, value in params.items():
        kind = next(kind for kind in _PARAM_FIELDS if isinstance(value, kind))
        setattr(message.hello.params[name], _PARAM_FIELDS[kind], value)
    return message.SerializeToString(deterministic=True)


def read_params(greeting: bot_pb2.Hello) -> dict[str, Any]:
    kinds = {name: param.WhichOneof("value") for name, param in greeting.params.items()}
    return {
        name: getattr(greeting.params[name], kind)
        for name in sorted(kinds)
        if (kind := kinds[name])
    }
