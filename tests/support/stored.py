"""Tournaments in the store, of real games, with no bot to start."""

import random
from functools import cache

import pytest
from google.protobuf.json_format import MessageToDict
from sqlalchemy.orm import joinedload
from sqlmodel import select

from dos_proto.v1.competition_pb2 import Settings
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_referee.seats.report import SeatReport
from dos_referee.sitting import SittingResult
from dos_referee.table import Table
from dos_referee.verdicts import resigned
from dos_tournaments.audit.files import write_audit_files
from dos_tournaments.hosting.settings import completed
from dos_tournaments.kinds import round_robin
from dos_tournaments.play import lifecycle
from dos_tournaments.results import THE_PUBLIC, Results
from dos_tournaments.scheduling.plan import Entrant, Plan
from dos_tournaments.store import competitions, members, sittings, teams
from dos_tournaments.store.models import Entry, State, Submission, Team, Tournament

STYLE = {"turns": 10, "cards": 15, "colour_matches": 2, "draws": 3, "calls": 3, "missed_calls": 1}
on_sqlite_only = pytest.mark.parametrize("url", [None], ids=["sqlite"])


@cache
def game(rules, deal, luck, quitter):
    table, rng = Table(rules, deal, {}), random.Random(luck)
    while not table.game.over:
        legal = table.game.legal
        table.pick(max(range(len(legal)), key=lambda n: len(legal[n].cards) + 1.5 * rng.random()))
        if quitter is not None:
            table.forfeit({quitter: resigned()})
            quitter = None
    return table.result()


def play(database, names, deals=1, seats=2, competition=None, finish=True, version="1"):
    """A bot named quitter resigns every game."""
    entrants = tuple(Entrant(name, f"{version}-{name}") for name in names)
    plan = Plan(entrants, Rules.of("first", seats, 1), Limits(), deals, "pages")
    with database.write() as session:
        number = round_robin.create(session, plan, competition).id
    play_unplayed(database, number)
    if finish:
        lifecycle.stop_running(database, number, State.FINISHED)


def play_unplayed(database, number):
    report = SeatReport("private words", 10, 0.05, 0.0, 0.0, 20 << 20, STYLE)
    for place, sitting in sittings.unplayed_sittings(database, number):
        quitter = next((n for n, each in enumerate(sitting.bundles) if "quitter" in each), None)
        games = [game(sitting.rules, deal, place % 3, quitter) for deal in sitting.deals]
        sittings.save_sitting(
            database, number, place, SittingResult(games, [report] * sitting.rules.seats)
        )


def open_competition(database, name="Cup"):
    settings = Settings(
        packages=["scipy", "inner @ https://user:private@example.org/inner.whl"], ladder=False
    )
    settings.keep_for.seconds = 3 * 24 * 3600
    with database.write() as session:
        competition = competitions.create(session, name)
        competition.settings = MessageToDict(completed(settings))
        team = teams.find_or_add(session, competition, "a")
        members.replace_with_one(session, team, "private Ann")
        return competition.id


def disqualify(database, name, competition):
    with database.write() as session:
        team = Team(
            competition_id=competition, name=name, folded_name=f"-{name}", disqualified=True
        )
        session.add(team)
        session.flush()
        sent = Submission(team_id=team.id, version=1, bundle="", uploaded_at=0, chosen_at=0)
        session.add(sent)
        session.flush()
        for entry in session.exec(select(Entry).where(Entry.name == name)).all():
            entry.submission_id = sent.id
        teams.mark_tournaments_changed(session, team)


def stored_row(database, number=0):
    """The row of a tournament, or of the latest round robin, with the rows beside it."""
    with database.read() as session:
        query = select(Tournament).options(joinedload("*"))
        return session.exec(query.filter_by(id=Results(database).tournament(number).id)).one()


def write_audit(database, number, folder):
    write_audit_files(Results(database, audience=THE_PUBLIC), number, folder)
