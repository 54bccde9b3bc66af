"""Holding an author's engine to the referee's rules, step by step."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import trio

from dos_referee.rules.settings import Edition, Rules
from dos_tournaments.authoring import engine_protocol as protocol
from dos_tournaments.authoring.engine_games import CheckedGame, Exchange
from dos_tournaments.authoring.engine_process import EngineProcess, NoAnswer, running_engine
from dos_tournaments.authoring.engine_protocol import Fields
from dos_tournaments.authoring.rare_rules import RARE_RULES

_LONGEST_QUOTE = 200


@dataclass
class Failure:
    problem: str
    messages: list[str] = field(default_factory=list)  # The last one got the wrong answer.
    game: int | None = None  # None before the first game.
    rules: Rules | None = None
    position: Fields = field(default_factory=dict)  # Before the last message.
    expected: Fields = field(default_factory=dict)
    answered: Fields = field(default_factory=dict)
    differing: list[str] = field(default_factory=list)


@dataclass
class EngineReport:
    claims: list[str] = field(default_factory=list)
    games: int = 0
    states: int = 0
    unreached: dict[Edition, list[str]] = field(default_factory=dict)  # Of the rare rules.
    failure: Failure | None = None


async def check_engine(
    command: Sequence[str],
    variants: Sequence[Rules],
    games: int,
    seed: str,
    patience: float,
    advance: Callable[[int], None],
) -> EngineReport:
    """Plays games through the engine, and stops at the first difference from the referee."""
    report = EngineReport()
    unreached = {rules.edition: set(RARE_RULES[rules.edition]) for rules in variants}
    async with running_engine(command, patience) as engine:
        await engine.send(["hello"])
        answer = ""
        try:
            report.claims = protocol.read_claims(answer := await engine.receive())
        except (NoAnswer, ValueError) as error:
            report.failure = Failure(_unreadable(error, answer), ["hello"])
        while report.games < games and not report.failure:
            rules = variants[report.games % len(variants)]
            report.games += 1
            game = CheckedGame(rules, seed, report.games, report.claims)
            await _check_game(engine, game, list(game.exchanges(unreached[rules.edition])), report)
            advance(1)
    report.unreached = {edition: sorted(names) for edition, names in unreached.items()}
    return report


async def _check_game(
    engine: EngineProcess, game: CheckedGame, exchanges: list[Exchange], report: EngineReport
) -> None:
    any_order = {"hands"}
    if game.rules.edition is Edition.FIRST:
        any_order.add("table")
    if "ordered" not in report.claims:
        any_order.add("legal")
    async with trio.open_nursery() as nursery:
        # No line depends on an answer, so all are sent at once, which is much faster.
        nursery.start_soon(engine.send, _lines(exchanges))
        for done, exchange in enumerate(exchanges):
            if failure := await _check_answer(engine, exchange.expected, any_order):
                failure.messages = ["hello", *_lines(exchanges[: done + 1])]
                failure.game, failure.rules = report.games, game.rules
                failure.position = game.position_after(done)
                report.failure = failure
                break
            report.states += 1
        nursery.cancel_scope.cancel()


def _lines(exchanges: list[Exchange]) -> list[str]:
    return [line for exchange in exchanges for line in exchange.lines]


async def _check_answer(
    engine: EngineProcess, expected: Fields, any_order: set[str]
) -> Failure | None:
    answer = ""
    try:
        answered = protocol.read_state(answer := await engine.receive())
    except (NoAnswer, ValueError) as error:
        return Failure(_unreadable(error, answer), expected=expected)
    compared = [name for name in protocol.OPTIONAL_FIELDS if name in answered and name in expected]
    compared += ["winner", "scores"] if "winner" in expected else protocol.NEEDED_FIELDS
    problems = {
        name: problem
        for name in compared
        if expected.get(name) != answered.get(name)
        and (problem := _difference(name, expected, answered, name not in any_order))
    }
    if not problems:
        return None
    return Failure(
        " ".join(problems.values()), expected=expected, answered=answered, differing=[*problems]
    )


def _unreadable(error: Exception, answer: str) -> str:
    if isinstance(error, NoAnswer):
        return str(error)
    if answer.partition(" ")[0] == "error":
        return f"The engine gave up: {answer[:_LONGEST_QUOTE]}"
    return (
        f"{error}, but the engine answered {answer[:_LONGEST_QUOTE]!r}. "
        "Anything that is not an answer belongs on standard error."
    )


def _difference(name: str, expected: Fields, answered: Fields, ordered: bool) -> str | None:
    """Says how a field differs, or gives None if the two values mean the same."""
    if name not in expected:
        return "The engine names a winner, but the game is not over."
    if name not in answered:
        return f"The engine's answer has no `{name}`."
    by_referee, by_engine = _parts(expected[name]), _parts(answered[name])
    if name == "legal":
        return _difference_in_moves(
            [" ".join(words) for words in by_referee],
            [" ".join(words) for words in by_engine if words],
            ordered,
        )
    if not ordered:
        by_referee, by_engine = list(map(sorted, by_referee)), list(map(sorted, by_engine))
    return None if by_referee == by_engine else f"The field `{name}` differs."


def _parts(value: str) -> list[list[str]]:
    return [part.split() for part in value.split(",")]


def _difference_in_moves(by_referee: list[str], by_engine: list[str], ordered: bool) -> str | None:
    sentences = [
        f"{start} {', '.join(f'`{move}`' for move in moves)}."
        for start, moves in {
            "The engine lacks": [move for move in by_referee if move not in by_engine],
            "The engine wrongly allows": [move for move in by_engine if move not in by_referee],
            "The engine repeats": [move for move, count in Counter(by_engine).items() if count > 1],
        }.items()
        if moves
    ]
    if not sentences and ordered and by_referee != by_engine:
        return "The legal moves are right, but not in the referee's order."
    return " ".join(sentences) or None
