"""dos competition export."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from dos_proto.v1.results_pb2 import Tournament
from dos_referee.errors import UserError
from dos_referee.text import decode
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.output import note, report
from dos_tournaments.cli.sources import id_of, with_client
from dos_tournaments.spreadsheets.gradebooks import canvas_heading
from dos_tournaments.spreadsheets.students import CANVAS, LEFT_OUT, MOODLE
from dos_tournaments.wording.results import role

Rows = list[dict[str, str]]
_FILES = ("grades.csv", "students.csv", CANVAS, MOODLE, LEFT_OUT)


@click.command(epilog="Example: dos competition export --out grading --scheme points.toml")
@options.out_folder
@click.option("--scheme", type=options.FILE, metavar="FILE", help="How results become points.")
@options.which_tournament("Grade by this milestone or tournament.  [default: the final]")
@with_client
def export(
    client: Client, out: Path, scheme: Path | None, tournament: options.Which, as_json: bool
) -> None:
    """Write each team's final source, and CSV files for grading."""
    text, heading = _text_and_heading(scheme) if scheme else ("", "")
    teams = _rows_of(client.export_competition(out, id_of(client, tournament), text))
    paths = {Path(name).stem: str(out / name) for name in _FILES if (out / name).exists()}
    wrote = f"Wrote {', '.join(paths.values())}, and the sources in {out / 'sources'}."
    report(paths, wrote, as_json)
    sentences = list(_about_results(client.tournaments(), teams))
    if scheme:
        sentences += [*_about_points(teams, heading), *_about_import_files(out, heading)]
    for sentence in sentences:
        note(sentence)


def _text_and_heading(scheme: Path) -> tuple[str, str]:
    # It needs pydantic, and a team's `dos competition show` does not.
    from dos_tournaments.hosting.grading.scheme import MAX_SCHEME_BYTES, read_scheme

    with scheme.open("rb") as file:
        data = file.read(MAX_SCHEME_BYTES + 1)
    if len(data) > MAX_SCHEME_BYTES:
        raise UserError(f"{scheme} is larger than {MAX_SCHEME_BYTES >> 10} KiB, the limit.")
    text = decode(data)
    return text, read_scheme(text).heading


def _rows_of(path: Path) -> Rows:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _about_results(tournaments: Iterable[Tournament], teams: Rows) -> Iterator[str]:
    played = [row for row in teams if row["tournament"]]
    if not played:
        yield "No team has a result from a finished tournament."
        return
    known = {str(each.id): each for each in tournaments}
    first = known[played[0]["tournament"]]
    graded = known[str(first.late_for or first.id)]
    kind = role(graded) if graded.final or graded.milestone else "which is not a final"
    yield f"The results are from tournament {graded.id} of {graded.competition}, {kind}."
    late = [row for row in played if row["tournament"] != str(graded.id)]
    if listed := "; ".join(f"{row['team']} (tournament {row['tournament']})" for row in late):
        yield f"A late entry counts for {listed}."
    forfeits = [
        f"{row['team']} {row['forfeits']} of {row['games']} games"
        for row in played
        if int(row["forfeits"])
    ]
    yield f"Forfeits: {'; '.join(forfeits)}." if forfeits else "No team forfeited a game."


def _about_points(teams: Rows, heading: str) -> Iterator[str]:
    late = [f"{row['team']} {row['penalty']}" for row in teams if float(row["penalty"] or 0)]
    yield (
        f"Points lost for lateness: {'; '.join(late)}."
        if late
        else "No team lost points for lateness."
    )
    if waiting := [row["team"] for row in teams if row.get(heading) == ""]:
        yield f"No points yet for {'; '.join(waiting)}. The column `points_for` says why."
    if unclear := sum(bool(row["unclear"]) for row in teams):
        yield (
            f"For {unclear} of {len(teams)} teams, an interval straddles a threshold that matters. "
            "The column `unclear` says which."
        )


def _about_import_files(out: Path, heading: str) -> Iterator[str]:
    if (out / CANVAS).exists() and (changed := canvas_heading(heading)) != heading:
        yield f"Canvas would ignore a column {heading!r}, so {CANVAS} has {changed!r}."
    if (out / LEFT_OUT).exists():
        yield from _who_is_left_out(_rows_of(out / LEFT_OUT))
    elif not any((out / name).exists() for name in (CANVAS, MOODLE)):
        yield (
            "There is no file for Canvas or Moodle, as no student has a mail address, a login or "
            "an id. Add a roster that has them, and export again."
        )


def _who_is_left_out(rows: Rows) -> Iterator[str]:
    """Yields a sentence for each reason. Whoever is missing from both files is named once."""
    files = defaultdict(list)
    for row in rows:
        who = f"{row['student']} ({row['team']})" if row["student"] else f"the team {row['team']}"
        files[who, row["why"]].append(row["file"])
    students = defaultdict(list)
    for (who, why), names in files.items():
        students[" and ".join(dict.fromkeys(names)), why].append(who)
    for (where, why), people in students.items():
        yield f"Left out of {where}, because {why}: {'; '.join(people)}."
