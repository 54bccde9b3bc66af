"""The files with a row for each student, from which a gradebook takes its grades."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from dos_referee.text import folded
from dos_tournaments.spreadsheets import gradebooks
from dos_tournaments.spreadsheets.roster_headings import kind_of
from dos_tournaments.spreadsheets.safe_csv import as_csv

CANVAS, MOODLE, LEFT_OUT = "canvas.csv", "moodle.csv", "left-out.csv"


class Student(NamedTuple):
    cells: Sequence[Sequence[str]]  # The roster's headings, each with its value.
    results: Mapping[str, object]


def student_files(
    students: Sequence[Student], columns: Sequence[str], points: str | None
) -> Iterator[tuple[str, str]]:
    """Each file's name and text. `points` is the one of the results' `columns` that has those."""
    rosters = [_by_heading(each.cells) for each in students]
    headings = dict.fromkeys(heading for row in rosters for heading in row)
    added = {column: _unused(column, headings) for column in columns}
    rows = [
        roster | {heading: student.results.get(column, "") for column, heading in added.items()}
        for roster, student in zip(rosters, students, strict=True)
    ]
    yield "students.csv", as_csv([*headings, *added.values()], rows)

    if points:
        yield from _import_files(rosters, [each.results for each in students], points)


class _Gradebook(NamedTuple):
    """What an import file needs, besides the points."""

    file: str
    id_heading: str
    points_heading: str
    rows: list[dict[str, str]]  # For each student, the cells that say who it is.


def _import_files(
    rosters: list[dict[str, str]], results: list[Mapping[str, object]], points: str
) -> Iterator[tuple[str, str]]:
    """The files for Canvas and Moodle, and a list of the students that they leave out.

    Only rows that are ready go in: an empty cell erases a grade, and an empty id fails.
    """
    left_out = []
    for book in (_canvas(rosters, points), _moodle(rosters, points)):
        ids = [folded(row.get(book.id_heading, "")) for row in book.rows]
        if not any(ids):  # The roster has nothing that this gradebook knows.
            continue
        ready, uses = [], Counter(ids)
        for row, key, result in zip(book.rows, ids, results, strict=True):
            if result.get(points, "") == "":
                why = f"the team has no points ({result.get('points_for')})"
            elif not key:
                why = f"the roster gave no {book.id_heading}"
            elif uses[key] > 1:
                why = f"another student has the same {book.id_heading}"
            else:
                ready.append(row | {book.points_heading: result[points]})
                continue
            who = {column: result.get(column, "") for column in ("student", "team")}
            left_out.append(who | {"file": book.file, "why": why})
        if ready:
            yield book.file, as_csv(list(ready[0]), ready)
    if left_out:
        yield LEFT_OUT, as_csv(list(left_out[0]), left_out)


def _canvas(rosters: list[dict[str, str]], points: str) -> _Gradebook:
    """The file for Canvas, which wants its own headings first and takes others for assignments."""
    rows = [
        gradebooks.as_canvas_student(row) if gradebooks.is_from_canvas(row) else {}
        for row in rosters
    ]
    return _Gradebook(CANVAS, "ID", gradebooks.canvas_heading(points), rows)


def _moodle(rosters: list[dict[str, str]], points: str) -> _Gradebook:
    """The file for Moodle, which finds students by one column: the one that tells most apart."""
    kinds = {heading: kind_of(heading) for heading in {key for row in rosters for key in row}}
    known = [gradebooks.moodle_ids(row, kinds) for row in rosters]
    best = max(
        gradebooks.MOODLE_IDS, key=lambda heading: len({ids[heading] for ids in known} - {""})
    )
    return _Gradebook(MOODLE, best, _unused(points, [best]), [{best: ids[best]} for ids in known])


def _by_heading(cells: Sequence[Sequence[str]]) -> dict[str, str]:
    row: dict[str, str] = {}
    for heading, value in cells:
        row[_unused(heading, row)] = value
    return row


def _unused(heading: str, taken: Container[str]) -> str:
    wanted, number = heading, 1
    while wanted in taken:
        number += 1
        wanted = f"{heading}_{number}"
    return wanted
