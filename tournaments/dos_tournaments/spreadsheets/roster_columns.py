"""Finding a roster's headings, and its column of teams. Where that is in doubt, we ask."""

import re
from dataclasses import dataclass, replace
from itertools import dropwhile, pairwise
from typing import NoReturn

from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_tournaments.spreadsheets import gradebooks
from dos_tournaments.spreadsheets.roster_headings import (
    KEYS,
    PERSONAL,
    Kind,
    is_mail_address,
    is_one_mail_address,
    kind_of,
    may_be_of_teams,
    mentions_teams,
    plain,
)
from dos_tournaments.spreadsheets.sheet_files import Row, check_cells

_LINES_ABOVE_HEADINGS = 20
_LINES_COMPARED = 20  # With a row, to tell whether it is one of them or their headings.
_MAIL = "Email"
_ID = re.compile(r"\S{0,3}\d{4,}\S{0,2}")
_LIKE_A_HEADING = re.compile(r"\b(teams|groups|names?|students|participants|list|roster)\W*$", re.I)


@dataclass(frozen=True)
class Table:
    headings: list[str]  # One for each cell of a row. A bare list has one, which is empty.
    rows: list[Row]
    team: int  # Which cell names the team.
    doubt: str = ""  # A reading that the host must confirm.

    def column(self, place: int) -> list[str]:
        return [folded(row.cells[place]) for row in self.rows]


def find_table(readings: list[list[Row]], column: str) -> Table:
    """Finds the headings and the teams. `column` is a heading or number that the host named."""
    candidates = [(rows[top], rows[top + 1 :]) for rows in readings for top in _tops(rows, column)]
    if not candidates:
        return _without_headings(readings, column)
    top, below = max(candidates, key=lambda each: _likeness_to_headings(each[0]))
    table = _under(top.cells, below)
    table = replace(table, team=_teams_column(table, _heading_named(top.cells, column)))
    if any(top.cells[1:]) and not _known_headings(top) and not _differs_from(top, below):
        doubt = (
            f"line {top.line} is taken for the headings. If it is a student, give the number of "
            f"the teams' column instead: --column {table.team + 1}."
        )
        return replace(table, doubt=doubt)
    return table


def has_headings(rows: list[Row], column: str) -> bool:
    return bool(_tops(rows, column))


def _tops(rows: list[Row], column: str) -> list[int]:
    """The places of the rows that may be the headings."""
    return [
        top
        for top, row in enumerate(rows[:_LINES_ABOVE_HEADINGS])
        if _may_be_headings(row, top, column)
        and not _is_a_student(row, rows[top + 1 :][:_LINES_COMPARED], rows[:top])
    ]


def _may_be_headings(row: Row, top: int, column: str) -> bool:
    if column and not _is_a_number(column):
        return _key(column) in map(_key, row.cells)
    kinds = [kind_of(cell) for cell in row.cells if cell]
    if len(kinds) == 1 and top:  # Under a title. Anything else may be a name in a bare list.
        return kinds[0] in (Kind.TEAM, Kind.MAIL) or plain("".join(row.cells)) == "name"
    return any(kind is not Kind.OTHER for kind in kinds)


def _is_a_student(row: Row, below: list[Row], above: list[Row]) -> bool:
    """Whether the row shows that it is no heading, though a cell such as Student looks like one."""
    if any(map(is_one_mail_address, row.cells)):
        return True
    if _differs_from(row, below):
        return False
    others = [each for each in above + below if each.cells != row.cells]
    alike = {
        place
        for other in others
        for place, (cell, other_cell) in enumerate(zip(row.cells, other.cells, strict=False))
        if cell and (cell == other_cell or (_ID.fullmatch(cell) and _ID.fullmatch(other_cell)))
    }
    return any(row.cells[1:]) and bool(alike) and alike >= _known_headings(row)


def _known_headings(row: Row) -> set[int]:
    """The places of the cells that read as headings of a known kind."""
    return {place for place, cell in enumerate(row.cells) if kind_of(cell) is not Kind.OTHER}


def _differs_from(row: Row, below: list[Row]) -> bool:
    """Whether it has a word above a column of addresses or ids."""
    columns = zip(row.cells, *(each.cells for each in below[:_LINES_COMPARED]), strict=False)
    return any(
        first and rest and all(map(like, rest)) and not like(first)
        for first, *rest in columns
        for like in (is_mail_address, _has_a_number)
    )


def _is_a_number(column: str) -> bool:
    """Whether it counts columns. A longer number is a heading, such as a year."""
    return bool(re.fullmatch("[1-9][0-9]?", column))


def _heading_named(headings: list[str], column: str) -> str:
    if _is_a_number(column) and column not in headings and int(column) <= len(headings):
        return headings[int(column) - 1] or column
    return column


def _key(heading: str) -> str:
    return plain(heading) or heading


def _likeness_to_headings(row: Row) -> tuple[int, int, int]:
    kinds = [kind_of(cell) for cell in row.cells if cell]
    return len(kinds) - kinds.count(Kind.OTHER), len(kinds), -row.line


def _under(headings: list[str], below: list[Row]) -> Table:
    """The table under these headings, without the rows and columns that are about no student."""
    width, keys = len(headings), list(map(_key, headings))
    kept = sorted(set(range(width)) - gradebooks.grade_columns(headings))
    check_cells(width * len(below))
    rows = []
    for line, cells in below:
        if any(cells[width:]):
            raise UserError(f"line {line} has more cells than there are headings.")
        cells = (cells + [""] * width)[:width]
        if all(_key(cell) == key for cell, key in zip(cells, keys, strict=True)):
            continue
        if not gradebooks.is_about_assignments(dict(zip(headings, cells, strict=True))):
            rows.append(Row(line, [cells[place] for place in kept]))
    return Table([headings[place] for place in kept], rows, 0)


def _teams_column(table: Table, column: str) -> int:
    headings = dict(enumerate(table.headings))
    if not column and (place := _classroom_column(table)) is not None:
        return place
    if column:
        places = [place for place, each in headings.items() if _key(each) == _key(column)]
    else:
        places = [place for place, each in headings.items() if kind_of(each) is Kind.TEAM]
        places.sort(key=lambda place: not plain(headings[place]).startswith("team"))
    if not places:
        return _persons_column(table) if not column else _refuse(table.headings, column)
    best = places[0]
    if sum(_key(headings[place]) == _key(headings[best]) for place in places) > 1:
        raise UserError(f"two columns are headed {headings[best]}.")
    rivals = [] if column else [place for place in headings if may_be_of_teams(headings[place])]
    for rival in rivals:
        if any(table.column(rival)) and _grouping(table, rival) != _grouping(table, best):
            raise UserError(
                f"the teams may be under {headings[best]!r} or under {headings[rival]!r:.60}. "
                "Say which with --column."
            )
    return best


def _classroom_column(table: Table) -> int | None:
    """The column of students in a file of GitHub Classroom's that has no groups.

    Its `name` comes from each student's profile, and is often empty.
    """
    kinds = list(map(kind_of, table.headings))
    has_groups = any(
        may_be_of_teams(heading) and any(table.column(place))
        for place, heading in enumerate(table.headings)
    )
    if has_groups or not {Kind.IDENTIFIER, Kind.GITHUB} <= set(kinds):
        return None
    places = kinds.index(Kind.IDENTIFIER), kinds.index(Kind.GITHUB)
    return min(places, key=lambda place: table.column(place).count(""))


def _grouping(table: Table, place: int) -> list[int]:
    """How a column groups the rows. It is equal for two columns that group them alike."""
    firsts: dict[str, int] = {}
    return [firsts.setdefault(value, row) for row, value in enumerate(table.column(place))]


def _persons_column(table: Table) -> int:
    """The column that names each row's person, who is a team alone.

    It refuses if another column may group the rows.
    """
    used = {
        place: heading for place, heading in enumerate(table.headings) if any(table.column(place))
    }
    kinds = {place: kind_of(heading) for place, heading in used.items()}
    if len(used) < 2:
        return next(iter(used), 0)
    name = next((place for place in used if plain(used[place]) == "name"), None)
    if name is None or Kind.FIRST_NAME in kinds.values():
        _refuse(table.headings, "")
    for place, heading in used.items():
        values = list(filter(None, table.column(place)))
        may_repeat = kinds[place] in (*PERSONAL, Kind.SECTION, Kind.DIVISION)
        repeats = not may_repeat and len(set(values)) < len(values)
        if repeats or mentions_teams(heading):
            raise UserError(
                f"Name may be the members' column, and {heading!r:.60} the teams'. "
                "Name the teams' column with --column."
            )
    # A student whose name is missing would have no team.
    keys = [place for kind in KEYS for place in used if kinds[place] is kind]
    return next((place for place in [name, *keys] if all(table.column(place))), name)


def _refuse(headings: list[str], column: str) -> NoReturn:
    listed = ", ".join(map(repr, filter(None, headings)))
    beginning = f"It begins with {listed:.300}. " if listed else ""
    likely = [heading for heading in headings if mentions_teams(heading)]
    guess = f"The teams may be under {likely[0]!r:.60}. " if len(likely) == 1 else ""
    raise UserError(
        f"no column is headed {repr(column) if column else 'Team'}. {beginning}{guess}"
        "Name the teams' column with --column, or give its number if there are no headings. "
        "If each person is a team, name one that tells them apart."
    )


def _without_headings(readings: list[list[Row]], column: str) -> Table:
    """Reads a bare list, or a table whose every row is a student."""
    rows = max(readings, key=lambda rows: sum(any(row.cells[1:]) for row in rows))
    has_columns = any(any(row.cells[1:]) for row in rows)
    if not (has_columns or column):
        return _bare_list(readings)
    if has_columns:
        rows = list(dropwhile(lambda row: not any(row.cells[1:]), rows))  # A title.
    table = _with_made_up_headings(rows)
    first = rows[0].cells if rows else []
    has_a_top = bool(rows) and _differs_from(rows[0], rows[1:])
    if _is_a_number(column) and int(column) <= len(table.headings):
        table = _under(first, rows[1:]) if has_a_top else table
        return replace(table, team=min(int(column), len(table.headings)) - 1)
    if column and folded(column) in (cells := list(map(folded, first))):
        return replace(table, team=cells.index(folded(column)))
    if column or has_a_top or _MAIL not in table.headings:
        tops = [row for rows in readings for row in rows[:_LINES_ABOVE_HEADINGS]]
        _refuse(max(tops, key=_likeness_to_headings, default=Row(0, [])).cells, column)
    place = table.headings.index(_MAIL)
    doubt = (
        f"it has no headings, so each student becomes a team, named by column {place + 1}. "
        "If a column has the teams, give its number with --column."
    )
    return replace(table, team=place, doubt=doubt)


def _with_made_up_headings(rows: list[Row]) -> Table:
    """A table with numbered headings. Only the mail addresses can be told by their cells."""
    width = max((len(row.cells) for row in rows), default=0)
    check_cells(width * len(rows))
    rows = [Row(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    table = Table([f"Column {place + 1}" for place in range(width)], rows, 0)
    for place in range(width):
        if all(map(is_one_mail_address, table.column(place))):
            table.headings[place] = _MAIL
            break
    return table


def _bare_list(readings: list[list[Row]]) -> Table:
    rows = max(readings, key=lambda rows: sum(len(row.cells) for row in rows))
    rows = [Row(row.line, row.cells[:1]) for row in rows]
    gaps = [above.line for above, below in pairwise(rows) if below.line > above.line + 1]
    if len(gaps) == 1 and len(rows) > 2 and gaps[0] <= rows[1].line:
        raise UserError(
            f"line {rows[0].line} may be a title. Put a line Team above the first team."
        )
    if len(rows) > 1 and _stands_out(*(row.cells[0] for row in rows)):
        raise UserError(
            f"line {rows[0].line}, {rows[0].cells[0]!r:.60}, may be a heading. If it is, name it "
            "with --column. If it is a team, put a line Team above it."
        )
    return Table([""], rows, 0)


def _stands_out(first: str, *rest: str) -> bool:
    if any(all(map(like, rest)) and not like(first) for like in (is_mail_address, _has_a_number)):
        return True
    return bool(_LIKE_A_HEADING.search(first)) and not any(map(_LIKE_A_HEADING.search, rest))


def _has_a_number(name: str) -> bool:
    """Whether it has a number as long as a student's."""
    return bool(re.search(r"\d{3}", name))
