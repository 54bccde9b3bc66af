"""The lines that `dos check-engine` sends and reads. docs/languages.md describes the usual ones.

A state's fields may come in any order, and spaces around `;` and `,` do not matter. An engine that
cannot go on may answer `error` and a sentence, which the checker shows.

A `position` is one line, with what a decision tells a bot and the hidden cards too:

    position second 3 500 wild_dos_on_anything; scores 0 41 0; forfeited; round 2; dealer 0;
    clockwise 1; turns_taken 17; on_turn 1; turn_moves play R5 on left, play GS on right;
    phase catch; seat 2; caller 1; table R5 GS; debts 0 0 0; demand 0; hands R1 G4 B7, Y3 W2, R9;
    stock B3 Y10 ...; discards G5 R7 ...; legal catch, pass

It starts like `game`. The fields are always all there, in this order, and mean what they do in
game.proto's View. An empty list, or no caller, leaves only the field's name. Hands are in canonical
order. Here `stock` lists the cards, with the first to be drawn first.
"""

from collections.abc import Iterable

from dos_referee.rules.cards import write_cards
from dos_referee.rules.game import Game
from dos_referee.rules.settings import Rules

CLAIMS = ("ordered", "positions", "forfeits")
NEEDED_FIELDS = ("winner", "seat", "legal", "scores")
OPTIONAL_FIELDS = ("hands", "table", "stock")
Fields = dict[str, str]


def write_rules(rules: Rules) -> str:
    return _words([rules.edition, rules.seats, rules.target, *rules.options])


def write_fields(fields: Fields) -> str:
    return "; ".join([f"{name} {value}".rstrip() for name, value in fields.items()])


def state_fields(game: Game) -> Fields:
    """The fields that an engine should answer for this state."""
    if game.over:
        return {"scores": _words(game.scores), "winner": str(game.winner)}
    now = game.round
    return {
        "scores": _words(game.scores),
        "seat": str(now.seat),
        "legal": ", ".join([move.notation for move in now.legal]),
        "hands": ", ".join([write_cards(hand) for hand in now.hands]),
        "table": _words(now.row or now.piles),
        "stock": str(len(now.stock)),
    }


def position_fields(game: Game) -> Fields:
    now, state = game.round, state_fields(game)
    return {
        "position": write_rules(game.rules),
        "scores": state["scores"],
        "forfeited": _words(game.forfeited),
        "round": str(now.number),
        "dealer": str(now.dealer),
        "clockwise": str(int(now.clockwise)),
        "turns_taken": str(now.turns_taken),
        "on_turn": str(now.on_turn),
        "turn_moves": ", ".join([move.notation for move in now.turn_moves]),
        "phase": now.phase.name.lower(),
        "seat": state["seat"],
        "caller": "" if now.caller is None else str(now.caller),
        "table": state["table"],
        "debts": _words(now.debts),
        "demand": str(now.demand),
        "hands": state["hands"],
        "stock": write_cards(reversed(now.stock)),
        "discards": write_cards(now.discards),
        "legal": state["legal"],
    }


def read_claims(line: str) -> list[str]:
    first, *claims = line.split() or [""]
    if first != "ready":
        raise ValueError("The answer to `hello` must start with `ready`")
    for claim in claims:
        if claim not in CLAIMS:
            raise ValueError(f"The only claims are {', '.join(CLAIMS)}")
    return claims


def read_state(line: str) -> Fields:
    fields: Fields = {}
    for field in filter(None, map(str.strip, line.split(";"))):
        name, _, value = field.partition(" ")
        if name not in NEEDED_FIELDS + OPTIONAL_FIELDS:
            raise ValueError(f"A state's fields are {', '.join(NEEDED_FIELDS + OPTIONAL_FIELDS)}")
        if name in fields:
            raise ValueError(f"The field `{name}` must come only once")
        fields[name] = value
    if "scores" not in fields:
        raise ValueError("Every state needs the field `scores`")
    return fields


def _words(values: Iterable[object]) -> str:
    return " ".join(map(str, values))
