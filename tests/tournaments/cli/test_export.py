"""What `dos competition export` tells the host about the files that it wrote."""

from pathlib import Path

from dos_proto.v1.results_pb2 import Tournament
from dos_tournaments.cli.host import export


def team(name, tournament, forfeits=0, penalty=0):
    row = {"team": name, "tournament": tournament, "forfeits": forfeits, "penalty": penalty}
    return {key: str(value) for key, value in row.items()} | {"games": "40", "unclear": ""}


def test_it_names_the_final_behind_a_late_entry_and_each_forfeit_and_penalty():
    played = [Tournament(id=5, late_for=3), Tournament(id=3, competition="Cup", final=True)]
    teams = [team("Larks", 5, penalty=7.5), team("Owls", 3, forfeits=4), team("Moles", "", "", "")]
    assert list(export._about_results(played, teams)) == [
        "The results are from tournament 3 of Cup, the final.",
        "A late entry counts for Larks (tournament 5).",
        "Forfeits: Owls 4 of 40 games.",
    ]
    assert list(export._about_points(teams, "Bot")) == ["Points lost for lateness: Larks 7.5."]


def test_it_says_why_a_heading_changed_or_no_gradebook_has_a_file():
    assert "no file for Canvas or Moodle" in next(export._about_import_files(Path(), "Bot"))
    Path("canvas.csv").touch()
    (changed,) = export._about_import_files(Path(), "Final Score")
    assert changed.endswith("canvas.csv has 'Final score'.")
