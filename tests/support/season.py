"""A cup with milestones and a knock-out, whose games go as a test wants them to."""

import csv
import time
from contextlib import contextmanager
from unittest.mock import patch

import trio
from sqlmodel import select

from dos_proto.v1.competition_pb2 import Team
from dos_proto.v1.referee_pb2 import StartKnockoutRequest
from dos_referee.seats.report import SeatReport
from dos_referee.sitting import SittingResult
from dos_tournaments.hosting import knockouts, publishing, teams, tournaments
from dos_tournaments.hosting.access import HOST
from dos_tournaments.hosting.grading.export import export_files
from dos_tournaments.play.playing import play_tournament
from dos_tournaments.results import THE_PUBLIC, Results
from dos_tournaments.store.models import Entry
from tests.support.finals import FinalCup
from tests.support.hosting import Cup, read_files
from tests.support.stored import STYLE, game
from tests.support.system import ignore


@contextmanager
def at(from_now):
    """Meanwhile the services take it to be so many seconds later, or earlier."""
    real = time.time
    with patch.object(time, "time", lambda: real() + from_now):
        yield


def seconds(from_now):
    return {"seconds": int(time.time() + from_now)}


def _won_by(seat, rules, deal):
    """The first way to play the deal that this seat wins. Very few deals have none."""
    for luck in range(300):
        if seat in (None, (played := game(rules, deal, luck, None)).winner):
            return played
    return game(rules, deal, 0, 1 - seat)  # The other seat resigns.


def in_order(order):
    """Of two bots in `order`, the earlier wins. Other pairs each win one game of a deal."""
    return lambda names: names.index(min(names, key=order.index)) if {*names} <= {*order} else None


class RiggedWorkers:
    """They play real games. `winner` gets a table's names, and gives the seat to win, or None."""

    capacity = 2

    def __init__(self, database, winner):
        with database.read() as session:
            self._names = dict(session.exec(select(Entry.bundle, Entry.name)).all())
        self._winner = winner

    async def play(self, sitting, on_games):
        await trio.lowlevel.checkpoint()
        winner = self._winner([self._names[bundle] for bundle in sitting.bundles])
        games = [_won_by(winner, sitting.rules, deal) for deal in sitting.deals]
        report = SeatReport("", 10, 0.05, 0.1, 0.0, 20 << 20, STYLE, 0.05)
        return SittingResult(games, [report] * sitting.rules.seats)


class SeasonCup(FinalCup):
    """Each of the teams sent its entry an hour ago. There is no deadline unless a test sets it."""

    def __init__(self, folder, *names, **settings):
        Cup.__init__(self, folder, *names, **settings)
        self.public = Results(folder.database, audience=THE_PUBLIC)
        with at(-3600):
            for name in names:
                name = name if isinstance(name, str) else name.name
                self.enter(name, f"# {name}")

    def play(self, tournament, order=()):
        return self.play_with(tournament, in_order(order))

    def play_with(self, tournament, winner):
        database = self.folder.database
        workers = RiggedWorkers(database, winner)
        trio.run(play_tournament, database, workers, tournament.id, ignore, ignore)
        return self.call(tournaments.get, tournament.id)

    def set_milestone(self, from_now, name="Week 3"):
        self.set(milestones=[{"name": name, "deadline": seconds(from_now)}])

    def change_in_milestone(self, team, milestone="Week 3", **fields):
        return self.call(teams.update, Team(name=team, **fields), list(fields), milestone)

    def play_the_final(self, order=()):
        self.set_deadline(-5)
        (final,) = self.started()
        return self.play(final, order)

    def start_knockout(self, teams, **wanted):
        return knockouts.start(self.folder, HOST, StartKnockoutRequest(teams=teams, **wanted), 2)

    def publish(self, tournament=0):
        return self.call(publishing.publish, tournament)

    def export(self, tournament=0, scheme=""):
        return read_files(self.call(export_files, tournament, scheme))

    def grades(self, tournament=0, scheme=""):
        text = self.export(tournament, scheme)["grades.csv"].decode("utf-8-sig")
        return {row["team"]: row for row in csv.DictReader(text.splitlines())}
