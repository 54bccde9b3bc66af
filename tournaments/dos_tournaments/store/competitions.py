"""Competitions, their teams, and the teams' submissions."""

from collections.abc import Sequence

from google.protobuf.json_format import ParseDict
from sqlmodel import Session, col, func, select

from dos_proto.v1.competition_pb2 import Settings
from dos_referee.errors import UserError
from dos_referee.protocol.json_form import as_dict
from dos_referee.protocol.messages import limits_message, read_limits, read_rules, rules_message
from dos_referee.text import checked_name, folded
from dos_tournaments.errors import AlreadyExists, NotFound
from dos_tournaments.schedule import DEFAULT_DEALS
from dos_tournaments.store.models import Competition, Submission, Team, Trial


def settings_of(competition: Competition) -> Settings:
    return ParseDict(competition.settings, Settings())


def _completed(settings: Settings) -> Settings:
    try:
        rules, limits = read_rules(settings.rules), read_limits(settings.limits)
    except ValueError as error:
        raise UserError(str(error)) from None
    return Settings(
        rules=rules_message(rules),
        limits=limits_message(limits),
        deals=settings.deals or DEFAULT_DEALS,
    )


def create(session: Session, name: str, settings: Settings) -> Competition:
    name = checked_name(name, "A competition's name")
    if session.exec(select(Competition).where(Competition.folded_name == folded(name))).first():
        raise AlreadyExists(f"There is a competition named {name} already.")
    competition = Competition(
        name=name, folded_name=folded(name), settings=as_dict(_completed(settings))
    )
    session.add(competition)
    session.flush()
    return competition


def find(session: Session, name: str) -> Competition:
    """An empty name means the only one."""
    every = session.exec(select(Competition).order_by(col(Competition.id))).all()
    if not every:
        raise NotFound("There is no competition yet. The host opens one: dos competition create")
    found = [each for each in every if not name or each.folded_name == folded(name)]
    names = ", ".join(each.name for each in every)
    if not found:
        raise NotFound(f"There is no competition {name!r:.60}. There are: {names}.")
    if len(found) > 1:
        raise UserError(f"Say which competition, with --competition. There are: {names}.")
    return found[0]


def find_or_add_team(session: Session, competition: Competition, name: str) -> Team:
    name = checked_name(name, "A team's name")
    query = select(Team).where(Team.competition_id == competition.id)
    team = session.exec(query.where(Team.folded_name == folded(name))).first()
    if team is None:
        team = Team(competition_id=competition.id, name=name, folded_name=folded(name))
        session.add(team)
        session.flush()
    return team


def add_submission(session: Session, team: Team, bundle: str, now: float) -> Submission:
    latest = session.exec(select(func.max(Submission.version)).where(Submission.team_id == team.id))
    version = (latest.one() or 0) + 1
    submission = Submission(
        team_id=team.id, version=version, bundle=bundle, uploaded_at=now, chosen_at=now
    )
    session.add(submission)
    session.flush()
    return submission


def entry_of(session: Session, team_id: int) -> Submission | None:
    query = select(Submission).where(
        Submission.team_id == team_id, Submission.state == Trial.PASSED
    )
    return session.exec(query.order_by(col(Submission.chosen_at).desc()).limit(1)).first()


def teams_of(session: Session, competition: Competition) -> Sequence[Team]:
    query = select(Team).where(Team.competition_id == competition.id)
    return session.exec(query.order_by(col(Team.id))).all()
