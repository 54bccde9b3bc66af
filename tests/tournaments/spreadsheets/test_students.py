"""The files that Canvas and Moodle import."""

import csv

import pytest

from dos_tournaments.spreadsheets.students import Student, student_files


def student(name, points=70, **cells):
    results = {"student": name, "team": "Owls", "points_for": "it is late"}
    return Student(list(cells.items()), results if points is None else results | {"Bot": points})


def files(*students, heading="Bot"):
    written = student_files(students, ["student", heading], heading)
    return {name: list(csv.reader(text.lstrip("\ufeff").splitlines())) for name, text in written}


def test_only_rows_that_are_ready_are_imported_and_the_rest_are_named():
    written = files(
        student("Ann", 0, canvas_user_id="1", login_id="a@x.org"),
        student("Bo", None, canvas_user_id="2", login_id="b@x.org"),
        student("Cy", canvas_user_id="3", login_id=""),
        student("Di", identifier="d@x.org"),
    )
    assert [(row[1], row[-1]) for row in written["canvas.csv"][1:]] == [("1", "0"), ("3", "70")]
    assert written["moodle.csv"] == [["Email address", "Bot"], ["a@x.org", "0"], ["d@x.org", "70"]]
    assert [(name, file, why) for name, _, file, why in written["left-out.csv"][1:]] == [
        ("Bo", "canvas.csv", "the team has no points (it is late)"),
        ("Di", "canvas.csv", "the roster gave no ID"),
        ("Bo", "moodle.csv", "the team has no points (it is late)"),
        ("Cy", "moodle.csv", "the roster gave no Email address"),
    ]
    assert len(written["students.csv"]) == 5


def test_moodle_gets_the_column_that_tells_most_students_apart():
    ann = student("Ann", Email="owls@x.org", Matrikelnummer="0401")
    written = files(ann, student("Bo", Email="owls@x.org", Matrikelnummer="0402"))
    assert written["moodle.csv"] == [["ID number", "Bot"], ["0401", "70"], ["0402", "70"]]
    assert written.keys() == {"students.csv", "moodle.csv"}


def test_students_who_share_their_only_id_are_left_out():
    written = files(student("Ann", Email="owls@x.org"), student("Bo", Email="Owls@x.org"))
    assert "moodle.csv" not in written
    assert [row[0] for row in written["left-out.csv"][1:]] == ["Ann", "Bo"]


@pytest.mark.parametrize(
    ("heading", "for_canvas"),
    [
        ("DOS Final Score (991)", "DOS Final score (991)"),
        ("Override Grade", "Override grade"),
        ("Section", "Section points"),
        ("Final project", "Final project"),
    ],
)
def test_canvas_gets_a_heading_that_it_takes_for_an_assignment(heading, for_canvas):
    ann = Student([("canvas_user_id", "1"), ("sections", "A")], {heading: 70})
    headings, row = files(ann, heading=heading)["canvas.csv"]
    assert (headings[4:], row[4:]) == (["Section", for_canvas], ["A", "70"])
