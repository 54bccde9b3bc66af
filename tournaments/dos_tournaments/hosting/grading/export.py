"""What a host needs for grading: each team's final source, and spreadsheets of the results."""

import io
import re
import time
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial
from math import ceil, inf

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED
from dos_referee.bundles.store import BundleLost
from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_tournaments.errors import NotFound, NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import late_entries, lost_files
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.grading.points import Marker, TeamResult, TeamResults
from dos_tournaments.hosting.grading.scheme import Scheme, read_scheme
from dos_tournaments.hosting.results import Files, snapshot_of
from dos_tournaments.ratings.divisions import (
    DIVISION_COLUMNS,
    division_cells,
    settled_by_division,
    team_place,
)
from dos_tournaments.results import KindName, Snapshot, View
from dos_tournaments.spreadsheets.safe_csv import as_csv
from dos_tournaments.spreadsheets.students import Student, student_files
from dos_tournaments.store import members, milestones, submissions, teams
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import (
    Competition,
    Member,
    MilestoneTeam,
    Submission,
    Team,
    Trial,
)
from dos_tournaments.wording.results import state_of
from dos_tournaments.wording.times import days_begun, local_time

Row = dict[str, object]
_COLUMNS = [
    *("team", "public_name", "members", "status"),
    *("folder", "version", "uploaded_at", "hash", "tournament"),
]
_FROM_STANDINGS = ["rank", "elo", "low", "high", "games", "wins", "forfeits"]
_LAST_COLUMNS = ["team_rank", "hours_late", "extension"]
_FOR_STUDENTS = ["student", "team", "public_name", "status", "tournament", "elo", "low", "high"]
_FOR_STUDENTS += ["forfeits", *_LAST_COLUMNS]
_ABOUT_POINTS = ["penalty", "points_for", "unclear"]
_LONGEST_FOLDER_NAME = 60  # Of up to 4 bytes each, where a disk takes 255.
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


class Status(StrEnum):
    """How a team took part. The export prints these words."""

    PLAYED = "played"
    EARLIER_VERSION = "an earlier version played"
    NOT_YET = "not yet played"
    LEFT_OUT = "left out while disqualified"
    DISQUALIFIED = "disqualified"
    NONE_PASSED = "no version passed"
    NEVER_SUBMITTED = "never submitted"


# Any other team without a result may yet get one, so its points are left empty.
_WITH_NO_POINTS = (Status.DISQUALIFIED, Status.NONE_PASSED, Status.NEVER_SUBMITTED)


@dataclass
class _Graded:
    team: Team
    status: Status
    source: Submission | None
    days_late: int
    row: Row


@allowed_for(Role.HOST)
def export_files(
    folder: DataFolder, caller: Caller, name: str, tournament: int = 0, scheme: str = ""
) -> Files:
    """Gives the sources and spreadsheets. Any refusal comes first. `scheme` is in TOML."""
    marking = read_scheme(scheme) if scheme else None
    ours = *_COLUMNS, *_FROM_STANDINGS, *_FOR_STUDENTS, *DIVISION_COLUMNS, *_ABOUT_POINTS, "contact"
    if marking and marking.heading in ours:
        raise UserError(f"The export has a column {marking.heading}. Choose another `heading`.")
    with snapshot_of(folder, caller, name) as (snapshot, competition):
        graded = _tournament(snapshot, competition, tournament)
        everyone = _everyone(snapshot, competition, graded, is_named=bool(tournament))
        if marking:
            if graded is None:
                raise NotNow("No tournament has finished, so there is nothing to give points for.")
            marker = Marker(marking, partial(TeamResults, graded))
            excused = _excused(snapshot, competition, marking)
            _add_points(everyone, marker, excused, _awaited(snapshot, competition, graded))
        people = members.by_team(snapshot.session, (each.team for each in everyone))

    yield from _sources(folder, everyone)
    rows = [each.row for each in everyone]
    last = _LAST_COLUMNS + (DIVISION_COLUMNS if any("division" in row for row in rows) else [])
    last += [marking.heading, *_ABOUT_POINTS] if marking else []
    others = (column for row in rows for column in row if column not in last)
    columns = list(dict.fromkeys([*_COLUMNS, *_FROM_STANDINGS, *others, *last]))
    students = [one for each in everyone for one in _students(each, people[each.team.id])]
    for_students = list(dict.fromkeys(_FOR_STUDENTS + last))
    for path, text in [
        ("grades.csv", as_csv(columns, rows)),
        *student_files(students, for_students, marking.heading if marking else None),
    ]:
        yield path, io.BytesIO(text.encode())


def _tournament(snapshot: Snapshot, competition: Competition, number: int) -> View | None:
    """The one to grade by. 0 is the latest final, or before there is one, the latest to finish."""
    every = snapshot.views(KindName.ROUND_ROBIN)
    if number:
        if not (graded := next((view for view in every if view.id == number), None)):
            raise NotFound(
                f"{competition.name} has no tournament {number} to grade by. Name one from "
                "`dos tournament list`, but no ladder, challenge, knock-out or late entry."
            )
        if not _has_finished(graded):
            state = state_of(graded.description)
            raise NotNow(f"Tournament {number} is {state}. Name one that has finished.")
    elif (graded := snapshot.final()) is None:
        graded = next(filter(_has_finished, every), None)
    elif not _has_finished(graded):
        raise NotNow(
            f"The final, tournament {graded.id}, is {state_of(graded.description)}. Let it finish, "
            "or name an earlier tournament with --tournament."
        )
    if graded and graded.description.state != TOURNAMENT_STATE_FINISHED:
        raise NotNow(f"Tournament {graded.id} has a stage in play. Let it finish, or cancel it.")
    return graded


def _has_finished(view: View) -> bool:
    return view.description.HasField("finished_at")


def _everyone(
    snapshot: Snapshot, competition: Competition, graded: View | None, is_named: bool
) -> list[_Graded]:
    session, settings = snapshot.session, settings_of(competition)
    ranked = TeamResults(graded) if graded else None
    results = ranked.by_team if ranked else {}
    settled = settled_by_division(ranked.standings) if ranked else {}
    as_played = is_named or bool(graded and graded.description.final)
    against_house = cache(_against_house_bots)
    milestone = graded.description.milestone if graded else ""
    parts = milestones.parts_in(session, competition, milestone) if milestone else {}
    everyone = []
    for team in teams.all_in(session, competition):
        if team.house or (milestone and team.id not in parts):  # It came after the milestone.
            continue
        result, part = results.get(team.id), parts.get(team.id)
        played_in = result.played_in if result else graded
        if part and played_in:
            status, source = _source_in_milestone(snapshot, part, played_in)
        else:
            status, source = _source(snapshot, team, played_in, as_played)
        row: Row = {"team": team.roster_name or team.name, "public_name": team.name}
        row |= {"members": members.text_for_host(session, team.id), "status": status}
        days_late, terms = 0, part or team
        if source:
            row |= {"version": source.version, "hash": source.bundle}
            row["uploaded_at"] = local_time(source.uploaded_at, settings.time_zone)
            due = min(_due_at(source, terms, graded), source.uploaded_at)
            row["hours_late"] = _plain(ceil((source.uploaded_at - due) / 36) / 100)
            days_late = days_begun(due, source.uploaded_at, settings.time_zone)
        if terms.extension:
            row["extension"] = local_time(terms.extension, settings.time_zone)
        if team.contact:
            row["contact"] = team.contact
        if team.division and not milestone:
            row["division"] = team.division
        if result:
            row |= _result_cells(result) | against_house(result.played_in)[result.line.entry]
            row |= division_cells(result.line, settled)
        everyone.append(_Graded(team, status, source, days_late, row))
    return everyone


def _due_at(source: Submission, terms: Team | MilestoneTeam, graded: View | None) -> float:
    """When an upload began to be late. A deadline that was set afterwards can only forgive."""
    deadline = max(teams.late_after(terms), (graded and graded.deadline) or 0)
    if isinstance(terms, MilestoneTeam):
        return inf if source.sent_by_host else deadline
    return inf if source.due_at is None else max(source.due_at, deadline)


def _source_in_milestone(
    snapshot: Snapshot, part: MilestoneTeam, tournament: View
) -> tuple[Status, Submission | None]:
    """A team's status and source as they were then, whatever it has done since."""
    entered = next((entry for entry in tournament.entries if entry.team_id == part.team_id), None)
    key = entered.submission_id if entered else part.last_upload
    source = snapshot.session.get_one(Submission, key) if key else None
    if part.disqualified:
        return Status.DISQUALIFIED, source
    if entered:
        return Status.LEFT_OUT if entered.disqualified else Status.PLAYED, source
    if source is None:
        return Status.NEVER_SUBMITTED, None
    has_passed = source.state == Trial.PASSED or source.passed_before
    return Status.NOT_YET if has_passed else Status.NONE_PASSED, source


def _source(
    snapshot: Snapshot, team: Team, tournament: View | None, as_played: bool
) -> tuple[Status, Submission | None]:
    """The team's status, and its source. With `as_played`, a later version does not count."""
    session, entries = snapshot.session, tournament.entries if tournament else []
    entered = next((entry for entry in entries if entry.team_id == team.id), None)
    played = session.get_one(Submission, entered.submission_id) if entered else None
    entry = played if played and as_played else submissions.entry_of(session, team.id) or played
    source = entry or submissions.last_uploaded(session, team.id)
    if team.disqualified:
        return Status.DISQUALIFIED, source
    if entry is None:
        return Status.NONE_PASSED if source else Status.NEVER_SUBMITTED, source
    if entered and entered.disqualified:
        return Status.LEFT_OUT, source
    if entry is played:
        return Status.PLAYED, source
    return Status.EARLIER_VERSION if played else Status.NOT_YET, source


def _result_cells(result: TeamResult) -> Row:
    row: Row = {key: getattr(result.line, key) for key in _FROM_STANDINGS}
    row |= {"tournament": result.played_in.id, "team_rank": team_place(result.line).rank}
    if not result.line.group:  # It has no game with a winner, and so no rating.
        row |= dict.fromkeys(["rank", "team_rank", "elo", "low", "high"], "")
    return row


def _against_house_bots(tournament: View) -> dict[int, Row]:
    """Each entry's wins and losses against each house bot, by the entry's number."""
    outcomes = tournament.outcomes
    wins = outcomes.head_to_head()
    rows: dict[int, Row] = {entry: {} for entry in outcomes.entries}
    for other, number in enumerate(outcomes.entries):
        if (opponent := tournament.entries[number]).house:
            for bot, row in enumerate(rows.values()):
                row[f"won against {opponent.name}"] = int(wins[bot, other])
                row[f"lost against {opponent.name}"] = int(wins[other, bot])
    return rows


def _excused(snapshot: Snapshot, competition: Competition, scheme: Scheme) -> set[int]:
    excused = set()
    for name in scheme.excused:
        if not (team := teams.named(snapshot.session, competition, name)):
            raise NotFound(f"The scheme excuses {name!r:.60}, but there is no such team.")
        excused.add(team.id)
    return excused


def _awaited(snapshot: Snapshot, competition: Competition, graded: View) -> set[int]:
    """The teams that may still submit, or whose late entry has yet to finish."""
    session, now = snapshot.session, time.time()
    if graded.description.milestone:
        return {team.id for team in late_entries.awaited(session, competition, graded.id)}
    late = late_entries.awaited(session, competition, graded.id) if graded.description.final else []
    extended = [team for team in teams.all_in(session, competition) if (team.extension or 0) > now]
    return {team.id for team in late + extended}


def _add_points(
    everyone: list[_Graded], marker: Marker, excused: set[int], awaited: set[int]
) -> None:
    heading = marker.scheme.heading
    for each in everyone:
        if each.team.id in awaited and each.status is not Status.DISQUALIFIED:
            each.row["points_for"] = "its result is still to come"
        elif each.status in _WITH_NO_POINTS:
            each.row |= {heading: 0, "penalty": 0, "points_for": each.status}
        elif each.status not in (Status.PLAYED, Status.EARLIER_VERSION) or "games" not in each.row:
            each.row["points_for"] = "it has no result in this tournament"
        elif house_bot := marker.never_met(each.team.id):
            each.row["points_for"] = f"it had no game with {house_bot} and without another team"
        else:
            days_late = 0 if each.team.id in excused else each.days_late
            points, penalty, why, unclear = marker.points(each.team.id, days_late)
            each.row |= {heading: _plain(points), "penalty": _plain(penalty)}
            each.row |= {"points_for": why, "unclear": unclear}


def _plain(number: float) -> float:
    """Writes a whole number as 70, and not as 70.0."""
    return int(number) if number % 1 == 0 else number


def _sources(folder: DataFolder, everyone: list[_Graded]) -> Files:
    """Gives each team's files, and notes its folder, or its problem, in its row."""
    taken: set[str] = set()
    for each in everyone:
        if each.source and each.source.withdrawn:
            each.row["problem"] = "This version has been withdrawn, so its files are gone."
        elif each.source and not folder.bundle_store.is_whole(each.source.bundle):
            each.row["problem"] = f"{BundleLost(each.source.bundle)} {lost_files.CURE}"
            lost_files.report_loss(folder, each.source.bundle)
        elif each.source:
            each.row["folder"] = name = _folder_name(each.team, taken)
            with zipfile.ZipFile(folder.bundle_store.zip_of(each.source.bundle)) as bundle:
                for path in bundle.namelist():
                    with bundle.open(path) as file:
                        yield f"sources/{name}/{path}", file


def _folder_name(team: Team, taken: set[str]) -> str:
    name = re.sub(r"\W+", "-", team.roster_name or team.name)
    name = name[:_LONGEST_FOLDER_NAME].strip("-") or "team"
    while folded(name) in taken or _RESERVED_ON_WINDOWS.fullmatch(name):
        name += f"-{team.id}"
    taken.add(folded(name))
    return name


def _students(graded: _Graded, people: Sequence[Member]) -> list[Student]:
    """A team with no members has a row too, so that no grade is left out."""
    students = [Student(each.cells, graded.row | {"student": each.name}) for each in people]
    return students or [Student([], graded.row)]
