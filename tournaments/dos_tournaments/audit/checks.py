"""Checking what was published: a secret against its hash, and a game against its moves."""

import base64
import zlib
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from dos_referee.records.export import Export, export_game, replay_export
from dos_referee.records.record import Forfeit, GameRecord, pack_moves, unpack_moves
from dos_referee.records.replay import Replay
from dos_referee.rules.cards import DECKS
from dos_referee.rules.deal import Deal, commitment
from dos_referee.rules.game import Game
from dos_referee.rules.settings import Rules
from dos_tournaments.ratings.outcomes import NO_WINNER

_SECRET_BYTES = 32


class Claim(NamedTuple):
    """A published game, with what the schedule says of it."""

    row: int
    line: Export
    rules: Rules
    deal: Deal
    bots: list[str]


def judge(claim: Claim | str) -> tuple[int | None, tuple[int, int] | str]:
    """Checks a game, and gives its row with its outcome or problem. Known problems just pass."""
    if isinstance(claim, str):
        return None, claim
    try:
        check_game(claim.line, claim.rules, claim.deal, claim.bots)
    except ValueError as problem:
        return claim.row, f"Game {claim.row + 1}: {problem}."
    return claim.row, outcome_of(claim.line)


def check_game(line: Export, rules: Rules, deal: Deal, bots: list[str] | list[int]) -> None:
    """Replays a short record or a full export, and raises ValueError if anything is wrong."""
    try:
        _expect("its bots are", line["bots"], bots, "the schedule has")
        _expect("its deal is", line["deal"], deal.key.hex(), "the secret gives")
        forfeits = tuple(Forfeit(**forfeit) for forfeit in line["forfeits"])
        if "rounds" not in line:
            _check_record(line, GameRecord(rules, deal, base64.b64decode(line["moves"]), forfeits))
        elif forfeits or not _is_as_we_would_export_it(line, rules, deal):
            _check_export(line, rules, deal, forfeits)
    except (LookupError, TypeError, AttributeError, zlib.error) as error:
        raise ValueError(f"it is not a whole game ({error!r:.80})") from None


def outcome_of(line: Export) -> tuple[int, int]:
    """The winner's seat of a checked game, and a bit for each seat that forfeited."""
    winner = NO_WINNER if line["winner"] is None else line["winner"]
    return winner, sum(1 << forfeit["seat"] for forfeit in line["forfeits"])


def _expect(what: str, written: object, true: object, source: str = "its moves give") -> None:
    if written != true:
        raise ValueError(f"{what} {written!s:.200}, but {source} {true!s:.200}")


def _referee(replay: Replay) -> list[int]:
    """Plays it through, and gives the index of each decision."""
    picks, game = [], replay.game
    try:
        for move in replay.moves():
            if game.needs_decision and move in (legal := game.round.legal):
                picks.append(legal.index(move))
    except ValueError as error:
        raise ValueError(f"step {replay.played + 1}: {error}".rstrip(".")) from None
    return picks


def _check_end(line: Export, game: Game) -> None:
    _expect("its winner is seat", line["winner"], game.winner)
    _expect("its scores are", line["scores"], game.scores)
    claimed = [forfeit["seat"] for forfeit in line["forfeits"]]
    _expect("its forfeited seats are", claimed, list(game.forfeited))
    if len(set(claimed)) < len(claimed) or not set(claimed) <= set(range(game.rules.seats)):
        raise ValueError(f"its forfeited seats are {claimed}, which cannot be")


def _check_record(line: Export, record: GameRecord) -> None:
    replay = Replay.of(record, quiet=True)
    used = len(_referee(replay))
    _expect("its decisions number", len(unpack_moves(record.moves)), used, "the game ends after")
    _check_end(line, replay.game)


def _is_as_we_would_export_it(line: Export, rules: Rules, deal: Deal) -> bool:
    """Compares it with our export, in one replay. `_check_export` needs two, but says more."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        steps = [step for played in line["rounds"] for step in played["steps"]]
        picks = [step["legal"].index(step["move"]) for step in steps if len(step["legal"]) > 1]
        again = export_game(line["id"], line["bots"], GameRecord(rules, deal, pack_moves(picks)))
        return all(line[key] == value for key, value in again.items())
    return False


def _check_export(line: Export, rules: Rules, deal: Deal, forfeits: tuple[Forfeit, ...]) -> None:
    written = Rules.of(line["edition"], len(line["bots"]), line["target"], line["options"])
    _expect("its rules are", written, rules, "the tournament's are")
    for number, played in enumerate(line["rounds"], 1):
        deck = deal.shuffle(list(DECKS[rules.edition]), number, 0)
        for place, (card, true) in enumerate(zip(played["deck"], deck, strict=True), 1):
            _expect(f"card {place} of round {number} is", card, str(true), "the secret gives")
    replay = replay_export(line)
    picks = _referee(replay)
    _check_end(line, replay.game)

    again = export_game(
        line["id"], line["bots"], GameRecord(rules, deal, pack_moves(picks), forfeits)
    )
    _expect("its seeds are", line["seeds"], again["seeds"], "the secret gives")
    _expect("its rounds number", len(line["rounds"]), len(again["rounds"]))
    for number, (played, true) in enumerate(zip(line["rounds"], again["rounds"], strict=True), 1):
        for key in true:
            if played[key] != true[key]:
                raise ValueError(f"`{key}` of round {number} is not what the secret and moves give")


def check_secret(stage: str, secret: bytes, promised: str) -> Iterator[str]:
    """Says if a secret is not the one that was promised. `stage` is such as "batch 3"."""
    if commitment(secret) != promised or len(secret) != _SECRET_BYTES:
        yield f"The secret of {stage} does not have the hash {promised}."


def check_promises(
    noun: str, promised: Sequence[str], opened: Container[str], closed: Mapping[str, str], hint: str
) -> Iterator[str]:
    """Says which hashes that a reader noted have no open secret. `closed` has why some are not."""
    for noted in promised:
        if (wanted := noted.strip(" .").lower()) in closed:
            yield f"The {noun} with the hash {noted} {closed[wanted]}, so it is not open."
        elif wanted not in opened:
            yield f"No {noun}'s secret has the hash {noted}.{hint}"
