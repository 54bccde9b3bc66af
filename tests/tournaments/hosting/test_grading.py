import csv

import pytest

from dos_proto.v1.competition_pb2 import Team
from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_CANCELLED, Goal
from dos_tournaments.errors import NotNow
from dos_tournaments.hosting import tournaments
from dos_tournaments.hosting.grading.export import export_files
from dos_tournaments.store.models import Trial
from tests.support.hosting import HOUSE, Cup, read_files


def test_the_export_has_every_team_and_the_source_that_played_the_final(folder):
    names = [
        "=SUM(1)",
        "../Zoë",
        "Zoë?",
        Team(name="Absent", roster=[{"name": "s1"}, {"name": "s2"}]),
    ]
    cup = Cup(folder, *names, house_bots=["house:eager"], time_zone="UTC+5:30")
    played = cup.enter("=SUM(1)", "# played")
    cup.enter("../Zoë")
    cup.decide(cup.submit("Zoë?", "1 / 0").id, Trial.FAILED)
    cup.set_deadline(-1)
    cup.finish(cup.start(final=True))
    cup.enter(None, "# put in later by the host", "=SUM(1)")

    files = read_files(cup.call(export_files))
    rows = list(csv.DictReader(files["grades.csv"].decode("utf-8-sig").splitlines()))
    assert [(row["team"], row["status"], row["folder"]) for row in rows] == [
        ("'=SUM(1)", "played", "SUM-1"),
        ("../Zoë", "played", "Zoë"),
        ("Zoë?", "no version passed", rows[2]["folder"]),
        ("Absent", "never submitted", ""),
    ]
    assert files["sources/SUM-1/bot.py"] == b"# played"
    assert sum(path.endswith("/bot.py") for path in files) == 3
    first = rows[0]
    assert (first["hash"], first["uploaded_at"][-6:]) == (played.bundle, "+05:30")
    assert rows[3]["members"] == "s1, s2"
    assert float(first["low"]) < float(first["elo"]) < float(first["high"])
    assert int(first["won against house:eager"]) + int(first["lost against house:eager"]) == 4


def test_there_is_no_export_while_a_stage_is_in_play(folder):
    cup = Cup(folder, house_bots=HOUSE)
    cup.finish()
    cup.call(tournaments.add_stage, 0, 5, Goal())
    with pytest.raises(NotNow, match="a stage in play"):
        read_files(cup.call(export_files))
    cup.call(tournaments.control, 0, TOURNAMENT_STATE_CANCELLED)
    assert "grades.csv" in read_files(cup.call(export_files))
