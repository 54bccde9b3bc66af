import json
import shutil
from pathlib import Path

import pytest

from dos_referee.errors import UserError
from dos_tournaments.audit import GAMES, MANIFEST
from dos_tournaments.audit.verify import Audit
from dos_tournaments.folder import open_folder
from tests.support.finals import FinalCup
from tests.support.stored import write_audit
from tests.support.system import ignore


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Tournament 1 is a final of three seats. Owls are judged in 2 and 4, and Larks in 3."""
    home = tmp_path_factory.mktemp("late")
    with open_folder(home / "data", playing=True) as folder:
        rules = {"target": 1, "seats": 3}
        cup = FinalCup(folder, "Hawks", "Owls", "Wrens", rules=rules, anchor="Hawks")
        cup.play_what_is_due()
        cup.enter(None, "# late", "Larks")
        for team in ("Owls", "Larks", "Owls"):
            cup.finish(cup.judge(team))
        write_audit(folder.database, 3, home / "audit")
        shutil.copytree(home / "audit", home / "later")
        cup.change_team("Larks", disqualified=True)
        write_audit(folder.database, 1, home / "later")
    return home


def problems(folder, *promised):
    return list(Audit(folder / MANIFEST).problems(folder / GAMES, promised, ignore))


def test_a_final_verifies_with_every_late_entry_that_it_had(published):
    audit = Audit(published / "audit" / MANIFEST)
    assert [late.description.id for late in audit.late] == [2, 3, 4]
    assert {each.tournament for each in audit.published.late_entries} == {3, 4}
    assert problems(published / "audit", *audit.hashes) == problems(published / "later") == []
    later = published / "later"
    listed = (later / "files.txt").read_text().split()
    assert {later / name for name in listed} == set(later.rglob("*.json*"))
    assert not (later / "late-3").exists()


def test_missing_late_files_are_named(published):
    shutil.copy(published / "audit" / MANIFEST, ".")
    with pytest.raises(UserError, match=r"late-2.*files\.txt"):
        problems(Path())


def change_rating(line):
    line["elo"] += 5


def leave_out_an_opponent(manifest):
    for sitting in manifest["sittings"][:3]:
        sitting[0] = manifest["sittings"][sitting[0].index(0) + 3][0]


@pytest.mark.parametrize(
    ("where", "alter", "words"),
    [
        (".", lambda m: change_rating(m["late_entries"][0]["standing"]), "late_entries.0.standing"),
        (".", lambda m: m["late_tournaments"].pop(), "late_entries"),
        ("late-2", lambda m: change_rating(m["standings"][0]), "Late entry 2: standings.Owls.elo"),
        ("late-3", lambda m: m["entries"][1].update(bundle="0"), "not a bot that played the final"),
        ("late-3", lambda m: m["tournament"].update(late_for=9), "not for this final"),
        ("late-3", lambda m: m["sittings"].pop(), "one lineup"),
        ("late-3", leave_out_an_opponent, "more often than others"),
    ],
)
def test_an_altered_late_entry_is_found(published, where, alter, words):
    folder = Path(shutil.copytree(published / "audit", "audit"))
    manifest = json.loads((folder / where / MANIFEST).read_text())
    alter(manifest)
    (folder / where / MANIFEST).write_text(json.dumps(manifest))
    assert any(words in problem for problem in problems(folder)), problems(folder)
