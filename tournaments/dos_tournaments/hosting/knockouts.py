"""Starting a knock-out: who is seeded, and how many deals a match may take."""

from math import inf
from statistics import fmean

from dos_proto.v1 import results_pb2 as messages
from dos_proto.v1.referee_pb2 import StartKnockoutRequest
from dos_referee.errors import UserError
from dos_tournaments.errors import Expired, NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import late_entries
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.planning import budget_of, entrant_of
from dos_tournaments.hosting.publishing import is_public
from dos_tournaments.hosting.results import snapshot_of
from dos_tournaments.kinds import describe, knockout
from dos_tournaments.ratings.counting import lines_that_count
from dos_tournaments.results import KindName, Snapshot, View
from dos_tournaments.scheduling import bracket
from dos_tournaments.scheduling.plan import Plan
from dos_tournaments.scheduling.round_robin import MAX_GAMES
from dos_tournaments.store import teams, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Competition, Submission, Team
from dos_tournaments.wording.results import state_of

# Enough to show nearly any side better that is 50 Elo ahead, as test_bracket.py checks.
_USUAL_DEALS = 1000


@allowed_for(Role.HOST)
def start(
    folder: DataFolder, caller: Caller, wanted: StartKnockoutRequest, workers: int
) -> messages.Tournament:
    if not 2 <= wanted.teams <= bracket.MOST_ENTRIES:
        raise UserError(f"A knock-out has 2 to {bracket.MOST_ENTRIES} teams, not {wanted.teams:,}.")
    with snapshot_of(folder, caller, wanted.competition) as (snapshot, competition):
        caller.competition_to_change(snapshot.session, competition.name)
        source = _source(snapshot, competition, wanted.tournament)
        division = wanted.division and teams.division_named(competition, wanted.division)
        seeded = _best_versions(snapshot, source, division, wanted.teams)
        gives_away = not is_public(snapshot, source.id)
        rules, limits, packages = source.rules, source.limits, tuple(source.packages or ())
    with folder.database.write(announce=not wanted.dry_run) as session:
        competition = caller.competition_to_change(session, competition.name)
        if unended := tournaments.unended(session, competition.id, KindName.KNOCKOUT):
            raise NotNow(f"Knock-out {unended[0].id} has not ended. Let it finish, or cancel it.")
        settings = settings_of(competition)
        versions = [session.get_one(Submission, key) for key in seeded]
        entrants = tuple(entrant_of(session.get_one(Team, n.team_id), n) for n in versions)
        games_a_deal = 2 * bracket.matches_to_play(len(entrants))
        seconds_a_deal = games_a_deal * fmean(each.game_seconds for each in versions) / workers
        deals = wanted.deals or settings.deals or _deals_within(budget_of(settings), seconds_a_deal)
        if deals * games_a_deal > MAX_GAMES:
            raise UserError(
                f"That could be over the limit of {MAX_GAMES:,} games. Play fewer deals."
            )
        plan = Plan(entrants, rules, limits, deals, wanted.seed or None, packages=packages)
        origin = messages.Bracket(seeded_from=source.id, division=division)
        started = knockout.create(session, plan, competition.id, origin)
        started.expected_seconds = deals * seconds_a_deal
        hold = wanted.hold if wanted.HasField("hold") else settings.hold_final
        started.held = hold or gives_away or competition.frozen_at is not None
        description = describe(session, started)
        if wanted.dry_run:
            session.rollback()
            for field in ("id", "state", "stages", "started_at"):
                description.ClearField(field)
    return description


def _source(snapshot: Snapshot, competition: Competition, number: int) -> View:
    """The tournament or ladder that gives the seeds."""
    source = snapshot.view(number) if number else snapshot.final() or snapshot.ladder()
    source = source or next(iter(snapshot.views(KindName.ROUND_ROBIN)), None)
    if source is None:
        raise NotNow("There is no final or ladder yet, so nothing gives the seeds.")
    described = source.description
    if described.late_for or described.challenger or described.HasField("bracket"):
        raise UserError(f"Tournament {source.id} cannot give seeds. Name a final or a ladder.")
    if source.rules.seats != 2:
        raise NotNow(f"A knock-out needs two seats, and these bots play at {source.rules.seats}.")
    if described.expired:
        raise Expired(source.id)
    if not described.ladder and described.state != messages.TOURNAMENT_STATE_FINISHED:
        raise NotNow(f"Tournament {source.id} is {state_of(described)}, so it has no seeds yet.")
    is_graded = described.final or described.milestone
    if is_graded and (late := late_entries.awaited(snapshot.session, competition, source.id)):
        raise NotNow(f"{late[0].name} may yet get a new result, which could change the seeds.")
    return source


def _best_versions(snapshot: Snapshot, source: View, division: str, most: int) -> list[int]:
    """The ids of the submissions that the best teams were rated with, best first."""
    session, lines = snapshot.session, {}
    for row in lines_that_count(source.standings()):
        entry = source.entry_of(row)
        if entry.submission_id and not entry.house and division in ("", row.line.division):
            is_gone = session.get_one(Submission, entry.submission_id).withdrawn
            if not (is_gone or session.get_one(Team, entry.team_id).disqualified):
                lines[entry.submission_id] = row.line
    if len(lines) < 2:
        raise NotNow(f"A knock-out needs 2 teams, and tournament {source.id} has {len(lines)}.")
    groups = {line.group for line in lines.values()}
    # A team that has no place in the order yet can be seeded last, but must not be left out.
    if groups == {0} or (len(groups) > 1 and len(lines) > most):
        raise NotNow(
            "Not all teams are rated on one scale yet. Let the ladder play on for a while."
        )
    # A tie goes to the earlier upload. By name, a team could rename itself into a better seed.
    return sorted(lines, key=lambda n: (lines[n].group or inf, -lines[n].elo, n))[:most]


def _deals_within(seconds: int | None, seconds_a_deal: float) -> int:
    if not seconds or _USUAL_DEALS * seconds_a_deal <= seconds:
        return _USUAL_DEALS
    return max(int(seconds / seconds_a_deal), 1)
