from pathlib import Path

import openpyxl
import pytest

from dos_referee.errors import UserError
from dos_tournaments.spreadsheets.roster import Choices, read_roster

SAMPLES = Path(__file__).parent / "rosters"

ROSTER = "Name,Team\nm1,Owls\nm2,Möwen\nm3,Owls\n"
TEAMS = [("Owls", "m1, m3"), ("Möwen", "m2")]


@pytest.fixture
def read(tmp_path):
    def read(content, column=""):
        path = tmp_path / "roster.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        roster = read_roster(path, Choices(column, public=True))
        return [(team.name, ", ".join(each.name for each in team.roster)) for team in roster.teams]

    return read


SAVED = {
    "plain": ROSTER,
    "semicolons": ROSTER.replace(",", ";"),
    "tabs in UTF-16": ROSTER.replace(",", "\t").encode("utf-16"),
    "Excel's UTF-8": ROSTER.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows-1252": ROSTER.encode("cp1252"),
    "an old Mac's line ends": ROSTER.replace("\n", "\r"),
    "a line for the separator": "sep=;\n" + ROSTER.replace(",", ";"),
    "a title": "Spring, week 1\n\n" + ROSTER,
    "empty rows and columns": ROSTER.replace("\n", ",,\n,,,\n"),
    "repeated headings": ROSTER.replace("m3", "Name,Team\nm3"),
    "another heading": ROSTER.replace("Team", "GROUP_NAME"),
    "another case": ROSTER.replace("m3,Owls", "m3, OWLS "),
    "quotes": ROSTER.replace("m1,Owls", '"m1","Owls"'),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_roster_gives_the_same_teams_however_it_was_saved(read, form):
    assert read(SAVED[form]) == TEAMS


@pytest.mark.parametrize("end", ["\n", ",\n", ";\n", "\n\n"])
def test_a_bare_list_of_teams_needs_no_heading(read, end):
    assert read(end.join(["Owls", "Larks", "Wrens", ""])) == [
        ("Owls", ""),
        ("Larks", ""),
        ("Wrens", ""),
    ]


def test_a_named_column_goes_before_the_usual_ones(read):
    assert read("Team,Lab pair\nA,Owls\n", "lab pair") == [("Owls", "A")]


def test_name_is_the_team_when_no_column_is_better():
    Path("roster.csv").write_text("Name,Email\nOwls,owls@example.org\n")
    (team,) = read_roster(Path("roster.csv"), Choices(public=True)).teams
    assert (team.name, [each.key for each in team.roster]) == ("Owls", ["owls@example.org"])


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "names no team"),
        ("Team,Name\n", "names no team"),
        (b"PK\3\4", "Save it as CSV"),
        pytest.param(b"a" * (2**20 + 1), "larger than 1 MiB", id="large"),
        ("Owls,m1\nLarks,m2\n", "no column is headed Team"),
        ("Spring\nOwls;m1\nLarks;m2\n", "no column is headed Team"),
        ("Email,Project Groups\na@x.org,A\n", "The teams may be under 'Project Groups'"),
        ("Team,Team\nOwls,Larks\n", "two columns"),
        ("Name,Project team\nm1,Owls\n", "--column"),
        ("Spring\n\nOwls\nLarks\n", "line 1 may be a title"),
        (ROSTER + "m4," + "x" * 41, "line 5: the team's name must have 1 to 40"),
        ("Team,Lab group,Name\nA,1,m1\nB,1,m2\n", "under 'Team' or under 'Lab group'"),
        ("Name,Table\nm1,7\nm2,7\n", "Name may be the members' column, and 'Table' the teams'"),
        ("Kennung\ns1001\ns1002\n", "line 1, 'Kennung', may be a heading"),
        ("Team,Email\nA,a@x.org\nB,A@x.org\n", "lines 2 and 3 put 'A@x.org' in two teams"),
        (ROSTER + "m4,\x1b[1mOwls\n", "line 5: .* no control characters"),
        (ROSTER + "m4,Owls,Larks\n", "line 5 has more cells"),
        (ROSTER + "m4,Owls.\n", "line 5 has 'Owls.', after 'Owls'"),
        ('Team,Name\nOwls,"m1\nLarks,m2\n', "line 2 opens a quote"),
    ],
)
def test_an_unclear_roster_is_refused_with_the_cause(read, content, complaint):
    with pytest.raises(UserError, match=complaint):
        read(content)


@pytest.mark.parametrize(
    ("content", "public", "published"),
    [
        ("Group,Name\nOwls,Ann\n", None, "Owls"),
        ("Group,Name\nOwls,Ann\n", False, ""),
        ("Team\nann@example.org\n", None, ""),
        ("Name,Email\nAnn,ann@example.org\n", None, ""),
        ("Ann\n", None, ""),
        ("Owls\n", True, "Owls"),
    ],
)
def test_names_that_may_be_peoples_are_private(tmp_path, content, public, published):
    (tmp_path / "roster.csv").write_text(content)
    (team,) = read_roster(tmp_path / "roster.csv", Choices(public=public)).teams
    assert (team.name, bool(team.roster_name)) == (published, not published)


def people_in(roster):
    return {
        team.name or f"({team.roster_name})": [member.name for member in team.roster]
        for team in roster.teams
    }


def typed(text, **choices):
    Path("roster.csv").write_text(text, encoding="utf-8")
    return read_roster(Path("roster.csv"), Choices(**choices))


TWO_AND_TWO = {"Owls": ["Ann Adler", "Bo Böhm"], "Hawks": ["Cy Chen", "Di Díaz"]}
LONG = "maximiliane.mustermann@student.uni-example.de"


@pytest.mark.parametrize(
    ("sample", "choices", "teams"),
    [
        (
            "moodle-de-name.csv",
            {"encoding": "cp1252"},
            {"Eulen": ["Ann Müller", "Bo Böhm"], "Füchse": ["Cy Müller"]},
        ),
        ("moodle-participants.csv", {"ignore_group": ["Tutorial B"]}, TWO_AND_TWO),
        ("moodle.xlsx", {"ignore_group": ["tutorial *"]}, TWO_AND_TWO),
        ("merged-cells.csv", {"empty_cells": "above"}, TWO_AND_TWO),
        (
            "canvas-gradebook.csv",
            {"column": "Student"},
            {"(Adler, Ann)": ["Adler, Ann"], "(Böhm, Bo)": ["Böhm, Bo"]},
        ),
        (
            "canvas-gradebook.csv",
            {"column": "SIS Login ID"},
            {"(aadler@example.edu)": ["Adler, Ann"], "(bboehm@example.edu)": ["Böhm, Bo"]},
        ),
        (
            "one-column-email.csv",
            {},
            {f"({each})": [each] for each in ["aadler@example.edu", "bboehm@example.edu"]},
        ),
        (
            "long-email.csv",
            {"column": "Email"},
            {f"({LONG})": ["Maximiliane Mustermann"], "(bboehm@example.edu)": ["Bo"]},
        ),
        (
            "github-classroom.csv",
            {},
            {
                "(aadler@example.edu)": ["Ann Adler"],
                "(bboehm@example.edu)": ["bb-codes"],
                "(cchen@example.edu)": ["cchen@example.edu"],
            },
        ),
        (
            "github-classroom-grades.csv",
            {},
            {"night-owls": ["Adler, Ann", "Böhm, Bo"], "larks": ["Chen, Cy", "dd77"]},
        ),
        ("hex-login.csv", {}, {"G1": ["Adler, Ann", "Chen, Cy"]}),
        ("blackboard-grades.xls", {}, {"Owls": TWO_AND_TWO["Owls"], "Larks": TWO_AND_TWO["Hawks"]}),
        (
            "cp1250.csv",
            {"encoding": "cp1250"},
            {"Żubry": ["Łukasz Wiśniewski"], "Sowy": ["Paweł Dąbrowski"]},
        ),
    ],
)
def test_each_student_is_in_the_right_team(sample, choices, teams):
    roster = read_roster(SAMPLES / sample, Choices(**choices))
    assert (people_in(roster), roster.skipped, roster.doubts) == (teams, [], [])


@pytest.mark.parametrize(
    ("sample", "choice"),
    [
        ("same-name.csv", "'Wei Wang' in line 2 and 'Wei Wang' in line 3 may be two .* --column"),
        ("moodle-participants.csv", "line 4 has several groups.*--ignore-group 'Tutorial B'"),
        ("moodle.xlsx", "line 4 has several groups.*--ignore-group 'Tutorial B'"),
        ("merged-cells.csv", "empty in lines 3, 5.*--empty-cells above"),
        ("canvas-gradebook.csv", "'SIS Login ID'.* --column"),
    ],
)
def test_where_there_is_doubt_the_choice_is_named(sample, choice):
    with pytest.raises(UserError, match=choice):
        read_roster(SAMPLES / sample, Choices())


def test_a_student_with_no_group_is_skipped_and_named():
    roster = read_roster(SAMPLES / "canvas-groups-unassigned.csv", Choices())
    assert [len(team.roster) for team in roster.teams] == [2, 2]
    assert roster.skipped == ["Eze, Ed (line 6)"]
    assert typed(ROSTER + "m4,\n").skipped == ["m4 (line 5)"]


def test_two_answers_to_a_form_merge_only_if_that_is_confirmed():
    roster = read_roster(SAMPLES / "forms-teamname.csv", Choices())
    assert people_in(roster) == {
        "Owls": ["Ann Adler", "Bo Böhm", "Ed Eze", "Flo Fox"],
        "Hawks 🦅": ["Cy Chen", "Di Díaz"],
    }
    (merge,) = roster.doubts
    assert merge.endswith("'Owls' in line 2 and 'owls' in line 4 become one team.")
    assert read_roster(SAMPLES / "same-name.csv", Choices("Name")).doubts


def test_a_gradebooks_grades_are_left_out():
    first, _ = read_roster(SAMPLES / "canvas-gradebook.csv", Choices("Student")).teams
    assert [cell.heading for cell in first.roster[0].cells][-1] == "Section"
    (team,) = typed("Group,Name,Quiz: One (Real)\nOwls,Ann,3.50\n").teams
    assert [each.name for each in team.roster] == ["Ann"]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Team,Name,Email\nOwls,Ann,a@x.org\nOwls,Ann,a@x.org\n", {"Ann": "a@x.org"}),
        ("Team,Name,Email\nOwls,Ann,o@x.org\nOwls,Bo,o@x.org\n", {"Ann": "o@x.org", "Bo": ""}),
        ("ID,Team,Name\n1,Owls,Ann\n2,Owls,Bo\n", {"Ann": "", "Bo": ""}),
        ("Team,Name,Partner,Email\nOwls,Ann,Bo,a@x.org\n", {"Ann": "a@x.org", "Bo": ""}),
    ],
)
def test_each_person_counts_once_and_has_no_key_but_their_own(text, keys):
    (team,) = typed(text).teams
    assert [(member.name, member.key) for member in team.roster] == list(keys.items())


def test_a_cell_that_may_list_several_people_is_pointed_out():
    assert "several people in line 2" in typed('Team,Members\nOwls,"Ann, Bo"\n').warnings[0]
    assert not typed(ROSTER).warnings
    assert not read_roster(SAMPLES / "one-column-email.csv", Choices()).warnings


def test_letters_in_a_file_that_is_not_unicode_must_be_confirmed():
    (doubt,) = read_roster(SAMPLES / "cp1250.csv", Choices()).doubts
    assert "Windows-1252, it has '¯ubry', '£ukasz'" in doubt
    assert "--encoding cp1250" in doubt


@pytest.mark.parametrize(
    ("column", "sizes", "doubts"),
    [
        ("", [1, 1, 1], 1),
        ("aadler@example.edu", [1, 1, 1], 0),
        ("Adler", [1, 1, 1], 0),
        ("2", [1, 1, 1], 0),
        ("A", [2, 1], 0),
        ("11", [2, 1], 0),
    ],
)
def test_a_roster_with_no_headings_keeps_its_first_student(column, sizes, doubts):
    roster = read_roster(SAMPLES / "no-heading.csv", Choices(column))
    assert [len(team.roster) for team in roster.teams] == sizes
    assert roster.teams[0].roster[0].key == "aadler@example.edu"
    assert len(roster.doubts) == doubts


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Ann,Student,Owls\nBo,Student,Larks\n", "Owls"),
        ("Ann,Student,Owls\nBo,Student,Larks\n", "3"),
        ("Spring\n40001;Owls\n40002;Larks\n", "Owls"),
        ("Ann,Owls\nBo,Larks\n", "2"),
        ("Kennung,Tisch\n40001,Owls\n40002,Larks\n", "2"),
        ("Kennung,Tisch\n40001,Owls\n40002,Larks\n", "Tisch"),
        ("Name,Table\nAnn,Owls\nBo,Larks\n", "2"),
    ],
)
def test_the_cells_show_whether_the_first_row_is_a_student(text, column):
    roster = typed(text, column=column)
    assert (list(people_in(roster)), roster.doubts) == (["(Owls)", "(Larks)"], [])


def test_a_first_row_that_may_be_a_student_is_a_heading_only_if_that_is_confirmed():
    (doubt,) = typed("Ann,Owls\nBo,Larks\n", column="Owls").doubts
    assert "line 1 is taken for the headings" in doubt
    assert doubt.endswith("--column 2.")


@pytest.mark.parametrize(
    ("text", "teams"),
    [
        ("Name,Email\nAnn,a@x.org\n,b@x.org\n", ["(a@x.org)", "(b@x.org)"]),
        ("github_username,roster_identifier,group_name\nann,a1,\nbo,,\n", ["(ann)", "(bo)"]),
    ],
)
def test_students_who_work_alone_go_by_a_column_that_all_have(text, teams):
    assert list(people_in(typed(text))) == teams


@pytest.mark.parametrize(
    ("first_login", "sis_id", "students"), [("ann", "", 1), ("ann", "S2", 2), ("b" * 40, "", 2)]
)
def test_a_login_of_hex_digits_alone_does_not_make_a_test_student(first_login, sis_id, students):
    lines = ["Student,ID,SIS User ID,SIS Login ID,Section", f"Ann,1,S1,{first_login},A"]
    roster = typed("\n".join([*lines, f"Prueba,2,{sis_id},{'a' * 40},A"]), column="Student")
    assert len(roster.teams) == students
    assert any("'Prueba', is left out" in each for each in roster.warnings) == (students == 1)


@pytest.mark.parametrize(
    ("encoding", "complaint"),
    [("", "(?i)not in .*1252.*--encoding"), ("utf-8", "not in utf-8"), ("polish", "no encoding")],
)
def test_bytes_that_an_encoding_cannot_read_are_refused(encoding, complaint):
    Path("roster.csv").write_bytes("Team,Name\nSovy,Šťastný\n".encode("cp1250"))
    with pytest.raises(UserError, match=complaint):
        read_roster(Path("roster.csv"), Choices(encoding=encoding))


def test_a_workbook_keeps_an_ids_zeros_and_its_sheet_must_be_clear():
    book = openpyxl.Workbook()
    for row in [["Team", "Student ID"], ["Owls", 4711]]:
        book.active.append(row)
    book.active["B2"].number_format = "0000000"
    book.create_sheet("Read me", 0).append(["Do not edit."])
    book.save("class.xlsx")
    assert list(people_in(read_roster(Path("class.xlsx"), Choices()))) == ["Owls"]
    book.create_sheet("Last year").append(["Team"])
    book.save("class.xlsx")
    with pytest.raises(UserError, match=r"'Sheet', 'Last year'.*--sheet"):
        read_roster(Path("class.xlsx"), Choices())
    assert people_in(read_roster(Path("class.xlsx"), Choices(sheet="sheet"))) == {
        "Owls": ["0004711"]
    }


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (f"Team,{'h' * 100_000}\n" + "A,b\n" * 50, "Delete the columns that you do not need"),
        ("Team" + ",h" * 1000 + "\n" + "A\n" * 600, "more than 500,000 cells"),
        ("Team" + ",h" * 2000, "more than 2,000 cells"),
        ("A\n" * 20_001, "more than 20,000 rows"),
    ],
    ids=["a long heading", "short rows", "columns", "rows"],
)
def test_a_small_file_that_stands_for_a_huge_table_is_refused(text, complaint):
    with pytest.raises(UserError, match=complaint):
        typed(text)


def divisions_in(tmp_path, content, has_divisions=True):
    (path := tmp_path / "roster.csv").write_text(content)
    roster = read_roster(path, Choices(public=True, has_divisions=has_divisions))
    return [(team.name, team.division, len(team.roster)) for team in roster.teams]


@pytest.mark.parametrize(
    ("content", "teams"),
    [
        (
            "Name,Team,Division\nm1,Owls,open\nm2,Owls,\nm3,Hawks,\n",
            [("Owls", "open", 2), ("Hawks", "", 1)],
        ),
        ("Team;DIVISION\nOwls;open\nHawks;open\n", [("Owls", "open", 0), ("Hawks", "open", 0)]),
        ("Name,Division\nAnn,open\nBo,open\n", [("Ann", "open", 1), ("Bo", "open", 1)]),
    ],
)
def test_a_column_gives_the_divisions(tmp_path, content, teams):
    assert divisions_in(tmp_path, content) == teams


def test_a_team_in_two_divisions_is_refused_only_where_there_are_divisions(tmp_path):
    content = "Name,Team,Division\nm1,Owls,Sales\nm2,Owls,Research\n"
    assert divisions_in(tmp_path, content, has_divisions=False) == [("Owls", "", 2)]
    with pytest.raises(UserError, match="line 3 puts Owls in the division 'Research'"):
        divisions_in(tmp_path, content)
