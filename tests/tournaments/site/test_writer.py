from pathlib import Path

import pytest

from dos_tournaments.site.writer import File, Folder, Page, SiteWriter
from tests.support.site_files import files_in

SITE = Path("site")
STANDINGS = Page("standings.json", '{"settled_places":0}')


@pytest.fixture
def made():
    return []


@pytest.fixture
def write(made):
    """Writes a tournament's folder with a page and a piece. Each one's stamp is its text."""

    def file(name, text, may_wait=False):
        return File(name, text, lambda: made.append(name) or text, may_wait)

    def write(page="a", piece="a", quick=False, fails=False):
        def targets():
            yield STANDINGS
            yield file("team-1.html", page, may_wait=True)
            if fails:
                raise OSError("The disk is full.")
            yield Folder("games", piece, lambda: [file("0.js", piece)])

        made.clear()
        SiteWriter(SITE, quick).write([Folder("tournament-1", (page, piece, fails), targets)])
        return made

    return write


def test_only_what_has_a_new_stamp_is_made(write):
    assert write() == ["team-1.html", "0.js"]
    assert write() == []
    assert write(piece="b") == ["0.js"]


def test_what_a_quick_build_leaves_the_next_whole_one_makes(write):
    write()
    assert write("b", "b", quick=True) == ["0.js"]
    assert write("b", "b", quick=True) == []
    assert write("b", "b") == ["team-1.html"]


def test_a_file_that_is_deleted_deep_in_a_folder_comes_back(write):
    write()
    (SITE / "tournament-1/games/0.js").unlink()
    assert write() == ["0.js"]


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_build_that_is_cut_short_leaves_no_false_stamp(write, is_killed):
    write()
    manifest = (SITE / ".dos-site").read_bytes()
    with pytest.raises(OSError, match="full"):
        write("b", fails=True)
    if is_killed:
        (SITE / ".dos-site").write_bytes(manifest)
    write()
    assert (SITE / "tournament-1/team-1.html").read_text() == "a"


@pytest.mark.parametrize("has_manifest", [True, False])
def test_the_sites_own_files_go_and_a_users_stay(write, has_manifest):
    write()
    own = "tournament-1/photo.jpg", "tournament-2019/index.html", "about.html", "guides/mine.html"
    for name in (*own, "competition-7.html", ".dos-front-1", "tournament-1/.dos-notable"):
        (SITE / name).parent.mkdir(exist_ok=True)
        (SITE / name).touch()
    if not has_manifest:
        (SITE / ".dos-site").write_text("This folder is written by DOS Arena.\n")
    SiteWriter(SITE).write([])
    assert set(files_in(SITE)) == {f"site/{name}" for name in own}
    assert [path.name for path in SITE.rglob(".*")] == [".dos-site"]


def test_hidden_files_that_are_not_the_sites_stay():
    """Such as those of a backup or an export that another command is writing there."""
    own = ".dos-data/arena.sqlite", ".dos-backup-x.part/unfinished", ".dos-tuning", ".a.jsonl.part"
    for name in (*own, ".index.html.part", ".dos-replays"):
        (SITE / name).parent.mkdir(parents=True, exist_ok=True)
        (SITE / name).touch()
    SiteWriter(SITE).write([])
    left = {path.relative_to(SITE).as_posix() for path in SITE.rglob("*") if path.is_file()}
    assert left == {*own, ".dos-site"}
