"""Which of a data folder's competitions and practice runs a site shows."""

from pathlib import Path

from dos_tournaments.folder import open_folder
from dos_tournaments.site.build import build_site
from tests.support.server import arena_in, refused
from tests.support.stored import open_competition, play
from tests.support.system import dos
from tests.support.traces import traces

WORDS = ("zzspring", "zzowl", "zzautumn", "zzhawk", "zzpractice")
SPRING, AUTUMN, PRACTICE = {"zzspring", "zzowl"}, {"zzautumn", "zzhawk"}, {"zzpractice"}


def fill(database):
    """Tournaments 1 and 2 are of competitions, and 3 is a practice run."""
    for competition, bot in [("zzspring", "zzowl"), ("zzautumn", "zzhawk")]:
        play(database, [bot, "b"], competition=open_competition(database, competition))
    play(database, ["zzpractice", "b"])


def shown(site="site"):
    return set(traces(Path(site), *WORDS))


def test_a_site_loses_what_is_outside_the_scope_that_is_named(folder):
    fill(folder.database)
    for flags, words in [
        (["--tournament", 3], PRACTICE),
        (["--competition", "zzspring"], SPRING),
        (["--tournament", 2], AUTUMN),
    ]:
        dos("site", "--out", "site", *flags)
        assert shown() == words


def test_a_plain_command_asks_after_a_practice_run_unless_it_writes_the_servers_site(folder):
    fill(folder.database)
    assert "--tournament 3 for the practice runs" in dos("site", "--out", "site", status=1).stderr
    dos("site", "--out", "dos-data/site")
    assert shown("dos-data/site") == SPRING | AUTUMN


def test_the_site_of_a_practice_run_has_no_competition(sandbox):
    with open_folder(Path("dos-data"), playing=True) as folder:
        open_competition(folder.database, "zzspring")
    dos("run", "house:eager", "house:random", "--deals=1", "--target=1", "--site=site")
    assert (shown(), Path("site/tournament-1/index.html").exists()) == (set(), True)


def test_a_server_gives_one_competition_or_all_and_takes_down_practice_runs(sandbox):
    with arena_in(Path("data").resolve(), sandbox) as arena:
        fill(arena.folder.database)
        for earlier in ("data/site", "site"):
            build_site(arena.folder.database, Path(earlier), scope=[None, 1, 2])
        arena.client().download_site("site")
        assert shown() == shown("data/site") == SPRING | AUTUMN

        spring = arena.client(competition="zzspring")
        spring.download_site("site")
        assert shown() == SPRING
        assert "zzowl" in Path("site/index.html").read_text()
        assert not Path("site/tournament-2").exists()

        (team,) = spring.add_teams(["Larks"])
        arena.client(team.invitation).download_site("teams")
        assert shown("teams") == SPRING
        with refused("PERMISSION_DENIED"):
            arena.client(team.invitation, "zzautumn").download_site("teams")

        arena.client().download_audit("audit", 3)
        assert shown("audit") == PRACTICE
