"""Exporting and verifying give the same on several cores as on one."""

import json
from pathlib import Path

import pytest

from dos_tournaments.audit import GAMES, MANIFEST, verify, verify_ladder
from dos_tournaments.audit.manifest import Manifest
from dos_tournaments.folder import open_folder
from dos_tournaments.results import Results
from dos_tournaments.workers import parallel_map
from tests.support.ladder_batches import LadderCup
from tests.support.stored import write_audit
from tests.support.system import ignore


@pytest.fixture
def cup(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel_map, "_SECONDS_ALONE", 0)
    for module in (verify_ladder, verify):
        monkeypatch.setattr(module, "core_count", lambda: 2)
    with open_folder(tmp_path / "data", playing=True) as folder:
        yield LadderCup(folder, *"abc")


@pytest.mark.slow
def test_a_ladder_is_exported_alike_and_verifies(cup):
    for pair in ("ab", "bc", "ca"):
        cup.play(*pair)
    results = Results(cup.database)
    assert list(results.export(1, cores=2)) == list(results.export(1))
    write_audit(cup.database, 1, Path())
    audit, counted = verify_ladder.LadderAudit(Manifest(Path(MANIFEST))), []
    assert list(audit.problems((), counted.append)) == []
    assert sum(counted) == audit.games > 0


@pytest.mark.slow
def test_a_tournaments_problems_come_in_the_order_of_its_lines(cup):
    number = cup.finish().id
    write_audit(cup.database, number, Path())
    audit = verify.Audit(Path(MANIFEST))
    games = list(map(json.loads, Results(cup.database).export(number)))
    games[2]["scores"][0] += 1
    games[4] = games[3]
    games[6]["rounds"][0]["steps"][0]["legal"].append("catch")
    Path(GAMES).write_text("\n".join(map(json.dumps, games)))
    problems = list(audit.problems(Path(GAMES), (), ignore))
    starts = ["Game 3: its scores", "Game 4 is there twice", "Game 7: `steps`", "Game 5 is missing"]
    assert [line[: len(start)] for line, start in zip(problems, starts, strict=True)] == starts
