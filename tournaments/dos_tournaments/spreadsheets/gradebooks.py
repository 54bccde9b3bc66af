"""What is particular to the files of Canvas and Moodle."""

import re
from collections.abc import Collection, Mapping

from dos_tournaments.spreadsheets.roster_headings import SHORTEST_ID, Kind, is_one_mail_address

# Canvas imports grades only under the headings on the left, in this order. Its export of groups
# has the same values under those on the right.
_CANVAS = {
    "Student": "name",
    "ID": "canvas_user_id",
    "SIS User ID": "user_id",
    "SIS Login ID": "login_id",
    "Section": "sections",
}
# Canvas takes a heading that contains one of these for a total, and drops its column in silence.
_CANVAS_TOTAL = re.compile("(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
_CANVAS_RESERVED = (*_CANVAS, "LastName", "FirstName", "Integration ID", "Root Account")
MOODLE_IDS = ("Email address", "ID number", "Username")  # What Moodle finds a student by.
_HASH = re.compile("[0-9a-f]{40}")
_MOODLE_GRADE = re.compile(
    r".*\((Real|Percentage|Letter|Feedback)\)|Last downloaded from this course"
)


def is_from_canvas(headings: Collection[str]) -> bool:
    return "canvas_user_id" in headings or _is_canvas_gradebook(headings)


def grade_columns(headings: list[str]) -> set[int]:
    """The columns in which an exported gradebook has grades. We have no use for those."""
    if _is_canvas_gradebook(headings):
        return set(range(headings.index("Section") + 1, len(headings)))
    return {place for place, heading in enumerate(headings) if _MOODLE_GRADE.fullmatch(heading)}


def is_about_assignments(row: Mapping[str, str]) -> bool:
    """Whether it is a row of Canvas's gradebook such as "Points Possible"."""
    return _is_canvas_gradebook(row) and not row["ID"]


def canvas_test_student(headings: list[str], rows: list[list[str]]) -> int | None:
    """The place of the row of the student whom Canvas makes up for its Student View.

    In any language, a gradebook has it last, with no SIS id and a login of 40 hex digits.
    Some schools give such logins to real students too.
    """
    if not is_from_canvas(headings):
        return None
    students = [as_canvas_student(dict(zip(headings, row, strict=True))) for row in rows]
    hashed = [n for n, each in enumerate(students) if _HASH.fullmatch(each["SIS Login ID"])]
    for place, student in enumerate(students):
        stands_out = hashed == [place] and place == len(rows) - 1 and not student["SIS User ID"]
        if student["Student"] in ("Student, Test", "Test Student") or (
            stands_out and _is_canvas_gradebook(headings)
        ):
            return place
    return None


def as_canvas_student(row: Mapping[str, str]) -> dict[str, str]:
    """A row of either export, as the gradebook wants it."""
    student = {wanted: row.get(wanted, row.get(other, "")) for wanted, other in _CANVAS.items()}
    if "LastName" in row:
        student["Student"] = f"{row['LastName']}, {row.get('FirstName', '')}"
    return student


def canvas_heading(heading: str) -> str:
    """The nearest heading that Canvas takes for an assignment. It heeds capitals."""
    if heading in _CANVAS_RESERVED:
        return f"{heading} points"
    return _CANVAS_TOTAL.sub(lambda total: total[0].capitalize(), heading)


def moodle_ids(row: Mapping[str, str], kinds: Mapping[str, Kind]) -> dict[str, str]:
    """A student's value for each of `MOODLE_IDS`, or an empty one. `kinds` are of the headings."""

    def values(kind: Kind) -> list[str]:
        return [value for heading, value in row.items() if value and kinds[heading] is kind]

    anywhere = list(set(filter(is_one_mail_address, row.values())))
    addresses = list(filter(is_one_mail_address, values(Kind.MAIL) + values(Kind.LOGIN)))
    if not addresses and len(anywhere) == 1:
        addresses = anywhere
    # Canvas's ids are its own, and a short number may only count the rows.
    numbers = (
        [] if is_from_canvas(row) else [n for n in values(Kind.NUMBER) if len(n) >= SHORTEST_ID]
    )
    ids = addresses, numbers, values(Kind.LOGIN)
    return {heading: each[0] if each else "" for heading, each in zip(MOODLE_IDS, ids, strict=True)}


def _is_canvas_gradebook(headings: Collection[str]) -> bool:
    first, *rest = [*headings, ""]
    return (
        first in ("Student", "LastName")
        and "ID" in rest[:2]
        and "Section" in rest[:7]
        and (
            "SIS Login ID" in rest
            or any(re.search(r"\(\d+\)$|Current Score", each) for each in rest)
        )
    )
