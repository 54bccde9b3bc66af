"""A list of teams and their members, as a spreadsheet, a form, Canvas or Moodle saves it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from dos_proto.v1.competition_pb2 import Member, Team
from dos_referee.errors import UserError
from dos_referee.limits import MIB
from dos_referee.text import MAX_NAME, MAX_PRIVATE_NAME, checked_name, folded
from dos_tournaments.spreadsheets import gradebooks
from dos_tournaments.spreadsheets.roster_columns import Table, find_table, has_headings
from dos_tournaments.spreadsheets.roster_headings import (
    PERSONAL,
    Kind,
    is_mail_address,
    kind_of,
    may_list_groups,
    may_list_people,
    mentions_teams,
)
from dos_tournaments.spreadsheets.roster_members import People
from dos_tournaments.spreadsheets.sheet_files import Row, read_sheet

_LINES_NAMED = 10
# Of the members, whose cells each have their heading. A server takes 4 MiB in one call.
_MAX_BYTES = 7 * MIB // 2


@dataclass(frozen=True)
class Choices:
    """What the host has said about a roster, with the flags of these names."""

    column: str = ""
    public: bool | None = None
    encoding: str = ""
    sheet: str = ""
    ignore_group: Sequence[str] = ()
    empty_cells: str | None = None  # "above" or "skip".
    has_divisions: bool = False  # Otherwise a column Division is like any other.


@dataclass
class Roster:
    teams: list[Team] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # The people who have no team.
    doubts: list[str] = field(default_factory=list)  # A sentence for each that must be confirmed.
    warnings: list[str] = field(default_factory=list)


def team_named(name: str, public: bool | None = None) -> Team:
    """A team of this name. Unless `public` decides it, only a mail address is kept private."""
    if public is None:
        public = not is_mail_address(name)
    return Team(name=name) if public else Team(roster_name=name)


def read_roster(path: Path, choices: Choices) -> Roster:
    """Reads the teams of a roster. Rows that name the same team are its members.

    Unless the heading says that the names are of teams, they may be people's, and are private.
    """
    try:
        is_roster = partial(has_headings, column=choices.column)
        sheet = read_sheet(path, choices.encoding, choices.sheet, is_roster)
        roster = _Reader(find_table(sheet.readings, choices.column), choices).read()
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    if not roster.teams:
        raise UserError(f"{path} names no team.")
    if sheet.guessed_words:
        roster.doubts.append(
            f"it is not UTF-8. Read as Windows-1252, it has {', '.join(sheet.guessed_words)}. "
            "If a letter is wrong, save it as CSV UTF-8, or add --encoding cp1250 for Central "
            "Europe or cp1251 for Cyrillic."
        )
    roster.doubts = [f"{path}: {each}" for each in roster.doubts]
    roster.warnings = [f"{path}: {each}" for each in roster.warnings]
    return roster


class _Reader:
    def __init__(self, table: Table, choices: Choices) -> None:
        self._table, self._choices = table, choices
        self._heading = table.headings[table.team]
        self._teams_are_people = kind_of(self._heading) in PERSONAL
        kinds = list(map(kind_of, table.headings)) if choices.has_divisions else []
        self._division = kinds.index(Kind.DIVISION) if Kind.DIVISION in kinds else None
        about_teams = {self._division, None if self._teams_are_people else table.team}
        self._people = People(table.headings, about_teams)
        self._public = choices.public
        if self._public is None and (self._teams_are_people or not mentions_teams(self._heading)):
            self._public = False
        self._roster = Roster(doubts=[table.doubt] if table.doubt else [])
        self._bytes = 0
        self._first_rows: dict[str, tuple[int, str, Team]] = {}  # The line, the spelling, the team.
        self._placed: dict[str, tuple[int, str, Team]] = {}  # By key: the line, the name, the team.

    def read(self) -> Roster:
        self._leave_out_the_test_student()
        for row, name in zip(self._table.rows, self._team_names(), strict=True):
            members = list(map(self._counted, self._people.in_row(row.cells)))
            if not name:
                self._roster.skipped += [f"{each.name} (line {row.line})" for each in members]
                continue
            team = self._team(row.line, name)
            if self._division is not None and (division := row.cells[self._division]):
                if team.division and folded(team.division) != folded(division):
                    raise UserError(
                        f"line {row.line} puts {name} in the division {division!r:.60}, and an "
                        f"earlier line in {team.division!r:.60}. A team has one."
                    )
                team.division = division
            team.roster.extend([each for each in members if self._is_new(each, row.line, team)])
        self._warn_of_lists()
        return self._roster

    def _leave_out_the_test_student(self) -> None:
        headings, rows = self._table.headings, list(self._table.rows)
        place = gradebooks.canvas_test_student(headings, [row.cells for row in rows])
        if place is not None:
            line, cells = rows.pop(place)
            self._table = replace(self._table, rows=rows)
            self._roster.warnings.append(
                f"line {line}, {cells[0]!r:.60}, is left out as Canvas's test student."
            )

    def _counted(self, member: Member) -> Member:
        self._bytes += member.ByteSize()
        if self._bytes > _MAX_BYTES:
            raise UserError(
                "it has too much about its students to send at once. Delete the columns that you "
                "do not need, such as marks, or add one section at a time."
            )
        return member

    def _team_names(self) -> list[str]:
        """The team's name for each row. It is empty for a person with no team."""
        if self._choices.empty_cells is None:
            self._check_not_merged()
        names, above = [], ""
        for row in self._table.rows:
            cell = row.cells[self._table.team]
            above = cell or above
            names.append(
                self._one_group(row, above if self._choices.empty_cells == "above" else cell)
            )
        return names

    def _check_not_merged(self) -> None:
        """Refuses what looks like merged cells, which are saved with all but the first empty."""
        cells = self._table.column(self._table.team)
        named = list(filter(None, cells))
        is_an_export = may_list_groups(self._heading) or gradebooks.is_from_canvas(
            self._table.headings
        )
        if is_an_export or self._teams_are_people or not named or len(set(named)) < len(named):
            return
        below_a_name = self._table.rows[cells.index(named[0]) :]
        if empty := [row.line for row in below_a_name if not row.cells[self._table.team]]:
            raise UserError(
                f"the cell under {self._heading} is empty in {_lines(empty)}. "
                "If that means the team above, as in merged cells, add --empty-cells above. "
                "If it means no team, add --empty-cells skip."
            )

    def _one_group(self, row: Row, cell: str) -> str:
        groups = cell.split(", ") if may_list_groups(self._heading) else [cell]
        # Only * and ? are special, as a group's name may well have brackets.
        ignored = [folded(each).replace("[", "[[]") for each in self._choices.ignore_group]
        groups = [one for one in groups if not any(fnmatchcase(folded(one), n) for n in ignored)]
        if len(groups) > 1:
            raise UserError(
                f"line {row.line} has several groups, {cell!r:.100}. Name each group that is no "
                f"team with --ignore-group, such as --ignore-group {groups[-1]!r:.60}. "
                "If that is one team's name, head the column Team."
            )
        return groups[0] if groups else ""

    def _team(self, line: int, name: str) -> Team:
        longest = MAX_NAME if team_named(name, self._public).name else MAX_PRIVATE_NAME
        name = checked_name(name, f"line {line}: the team's name", longest)
        key = folded(name).rstrip(".,;")
        if key not in self._first_rows:
            self._roster.teams.append(team_named(name, self._public))
            self._first_rows[key] = line, name, self._roster.teams[-1]
        first, spelling, team = self._first_rows[key]
        if folded(spelling) != folded(name):
            raise UserError(f"line {line} has {name!r}, after {spelling!r}. Spell them alike.")
        if line == first:
            return team
        both = f"{spelling!r} in line {first} and {name!r} in line {line}"
        is_a_list = len(self._table.headings) <= 1
        if self._teams_are_people and not is_a_list and not self._choices.column:
            raise UserError(
                f"{both} may be two people. If so, name a column that tells them apart with "
                f"--column. If they are one team, add --column {self._heading!r}."
            )
        if self._teams_are_people or is_a_list or self._people.is_a_form or name != spelling:
            self._roster.doubts.append(f"{both} become one team.")
        return team

    def _is_new(self, member: Member, line: int, team: Team) -> bool:
        """Whether the member is listed for the first time. Twice in one team counts once."""
        if not member.key:
            return True
        if (key := folded(member.key)) not in self._placed:
            self._placed[key] = line, member.name, team
            return True
        first, name, first_team = self._placed[key]
        if first_team is not team:
            raise UserError(
                f"lines {first} and {line} put {member.key!r:.80} in two teams. Remove one of them."
            )
        member.key = ""  # If this is another person, then the address is the whole team's.
        return folded(name) != folded(member.name)

    def _warn_of_lists(self) -> None:
        places = [n for n, heading in enumerate(self._table.headings) if may_list_people(heading)]
        lines = [
            row.line
            for row in self._table.rows
            if any(re.search("[,;&]| and ", row.cells[place]) for place in places)
        ]
        if lines:
            self._roster.warnings.append(
                f"a cell may list several people in {_lines(lines)}, but counts as one member. "
                "For a grade and an invitation each, give each person a row."
            )


def _lines(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:_LINES_NAMED]))
    if len(numbers) > _LINES_NAMED:
        listed += ", …"
    return f"lines {listed}" if len(numbers) > 1 else f"line {listed}"
