import shutil
from pathlib import Path

from dos_tournaments.folder import open_folder
from dos_tournaments.store.last_standings import LastStandings
from dos_tournaments.store.models import Competition
from tests.support.system import dos, dos_json

FOLDER = Path("dos-data")
RUN = ["run", "house:eager", "house:random", "--deals", 1, "--target", 1]


def test_the_kept_standings_are_those_of_the_newest_tournament_as_it_is_now(sandbox):
    def check():
        shown = dos_json("standings")
        assert LastStandings(FOLDER).read()
        assert (
            dos("standings").stdout
            == dos("standings", "--tournament", shown["tournament"]["id"]).stdout
        )
        return shown["tournament"]["id"], int(shown["tournament"]["games_played"])

    dos(*RUN)
    shutil.copy(FOLDER / "arena.sqlite", "earlier.sqlite")
    assert check() == (1, 2)
    dos("tournament", "add-stage", "--deals", 1)
    assert check() == (1, 4)
    dos(*RUN)
    dos("standings", "--anchor", "house:random")
    dos("standings", "--tournament", 1)
    assert check() == (2, 2)
    assert not dos_json("standings")["anchor"]
    shutil.copy("earlier.sqlite", FOLDER / "arena.sqlite")
    assert check() == (1, 2)

    with open_folder(FOLDER, playing=True) as folder, folder.database.write() as session:
        session.add(Competition(name="Cup", folded_name="cup", settings={}))
    (FOLDER / "standings/last").unlink()
    dos("standings")
    assert not (FOLDER / "standings/last").exists()


def test_a_folder_with_no_database_has_none_and_gets_no_file():
    assert LastStandings(Path()).read() is None
    assert not Path("arena.sqlite").exists()
