"""What a trial puts a bot through, as the bot itself sees it."""

import random
from collections import Counter

import pytest
import trio

from dos_proto.v1.bot_pb2 import BotMessage
from dos_referee.limits import Limits
from dos_referee.protocol.codec import Request
from dos_referee.records.export import replay_export
from dos_referee.rules.settings import HOUSE_RULES, Rules
from dos_referee.seats.clock import Clock
from dos_sdk import Bot, GameEnded, Phase, Reshuffled
from dos_sdk.house.eager import Eager
from dos_sdk.house.greedy import Greedy
from dos_sdk.responder import Responder
from dos_sdk.starters.python.bot import Starter
from dos_tournaments.authoring.debug import read_seat
from dos_tournaments.trial.scenes import DECISIONS
from dos_tournaments.trial.sitting import play_trial

EVERY_RULES = [Rules.of(edition, seats) for edition in ("first", "second") for seats in (2, 3, 4)]
EVERY_RULES += [Rules.of("first", 2, 1), Rules.of("second", 2, 1, HOUSE_RULES)]


class InThisProcess:
    """A channel to a Bot class."""

    line = None

    def __init__(self, bot_class, limits):
        self.clock, self.request, self.responder = Clock(limits), Request(), Responder(bot_class)

    async def exchange(self, message):
        return BotMessage.FromString(self.responder.respond(message))

    async def last_words(self):
        return b""

    async def close(self, last_message):
        if last_message:
            self.responder.respond(last_message)


def trial_of(bot_class, rules, limits=None, whole_games=0):
    async def connect(nursery, limits, totals):
        return InThisProcess(bot_class, limits)

    return trio.run(play_trial, rules, limits or Limits(), connect, whole_games, lambda: None)


def situations_in(view):
    yield f"seat {view.seat}"
    yield view.phase
    signs = {
        "demand": view.demand,
        "reversed": not view.clockwise,
        "last card": len(view.hand) == 1,
        "huge hand": view.phase is Phase.TURN
        and len(view.hand) >= (13 if view.rules.edition == "first" else 20),
        "reshuffle": any(isinstance(event, Reshuffled) for event in view.history),
        "forfeited neighbour": (view.seat + 1) % view.rules.seats in view.forfeited,
    }
    yield from (name for name, sign in signs.items() if sign)


@pytest.mark.parametrize("style", [Starter, Eager, Greedy])
@pytest.mark.parametrize("rules", EVERY_RULES, ids=str)
def test_a_bot_meets_every_seat_and_every_kind_of_step_in_few_decisions(rules, style):
    met = set()

    class Watcher(style):
        tables = 1

        def choose(self, view):
            met.update(situations_in(view))
            return super().choose(view)

    result = trial_of(Watcher, rules)
    wanted = {f"seat {seat}" for seat in range(rules.seats)}
    wanted |= {Phase.TURN, Phase.CALL, Phase.CATCH, "last card", "huge hand", "reshuffle"}
    wanted |= {Phase.BONUS} if rules.edition == "first" else {"demand", "reversed"}
    wanted |= {"forfeited neighbour"} if rules.seats > 2 else set()
    assert (result.failure, wanted - met) == (None, set())
    assert result.report.decisions == DECISIONS


@pytest.mark.parametrize("limit", [2, 32, 1000])
def test_it_opens_as_many_tables_as_a_tournament_would_within_a_minute_of_clock(limit):
    open_games = Counter()

    class Counting(Eager):
        tables = 1000

        def __init__(self):
            open_games["now"] += 1
            open_games["most"] = max(open_games["most"], open_games["now"])

        def observe(self, event):
            open_games["now"] -= isinstance(event, GameEnded)

    limits = Limits(tables=limit)
    result = trial_of(Counting, Rules.of(seats=4), limits)
    assert (result.failure, open_games["most"]) == (None, min(limit, 256))
    banks = (4 + 1) * limits.bank_ms  # A process for each seat, and one for the many tables.
    assert limit > 32 or result.report.decisions * limits.increment_ms + banks < 55_000


@pytest.mark.parametrize("rules", EVERY_RULES[:6], ids=str)
def test_the_game_of_a_failure_is_legal_and_shows_the_same_view_again(rules):
    last_views = []

    class Fragile(Starter):
        def choose(self, view):
            last_views[:] = [str(view)]
            assert not any(isinstance(event, Reshuffled) for event in view.history)
            return super().choose(view)

    failure = trial_of(Fragile, rules).failure
    assert "after a reshuffle" in failure.moment
    assert list(replay_export(failure.game))
    *_, last = read_seat(failure.game, ["bot"], None, None).decisions()
    assert ([str(last.view)], last.played) == (last_views, None)


def test_whole_games_are_played_on_request_in_every_seat():
    ended = []

    class Finishing(Starter):
        def choose(self, view):
            self.seat = view.seat
            return super().choose(view)

        def observe(self, event):
            if isinstance(event, GameEnded) and max(event.scores) >= 200:
                ended.append(self.seat)

    trial_of(Finishing, Rules.of(seats=3))
    in_the_scenes = Counter(ended)
    ended.clear()
    trial_of(Finishing, Rules.of(seats=3), whole_games=6)
    assert Counter(ended) - in_the_scenes == {0: 2, 1: 2, 2: 2}


def test_a_bot_that_only_plays_by_its_own_chance_is_not_said_to_share_state():
    class Unseeded(Bot):
        tables = 32

        def choose(self, view):
            return random.choice(view.legal)

    result = trial_of(Unseeded, Rules.of())
    assert (result.failure, result.notes_share_state) == (None, False)
