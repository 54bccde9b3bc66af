import gzip
import lzma
import random
from pathlib import Path

import pytest

from dos_referee.errors import UserError
from dos_referee.records import export_lines
from dos_tournaments.audit.export_outcomes import read_outcomes
from dos_tournaments.whole_files import write_export

CLEAN = """\
{"bots": ["Zoë", "b"], "winner": 0}
{"bots": ["b", "Zoë"], "winner": 1, "forfeits": [{"seat": 0}]}
"""


def read(content):
    Path("games").write_bytes(content)
    games = read_outcomes(Path("games")).outcomes
    return games.names, games.seats.tolist(), games.winner.tolist(), games.forfeited.tolist()


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        b"".join(gzip.compress(line.encode("utf-8-sig")) for line in CLEAN.splitlines(True)),
    ],
    ids=["gzip", "xz", "windows", "utf-16", "big-endian", "joined"],
)
def test_an_export_is_read_as_people_keep_it(content):
    assert read(content) == (["Zoë", "b"], [[0, 1], [1, 0]], [0, 1], [0, 1])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"bots": ["a", "b"], "winner": 2}', "`winner` must be a seat"),
        (b'{"bots": ["a", "b", "c"], "winner": 0}', "the seat count changes"),
        (b'{"bots": ["a", "b"], "win', "this is not a line of JSON"),
        (b'{"bots": ["\xe9", "b"], "winner": 0}', "this is not UTF-8"),
    ],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(UserError, match=f"line 4: {message}"):
        read(CLEAN.encode() + b"\n" + line)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"rounds": [' + "{}," * 400_000, "line 1: this is too long for a game"),
        ("\n" * 10_001, "blank lines in a row"),
        (CLEAN.replace('"b"', f'"{"b" * 1001}"'), "more than 1,000 characters"),
    ],
    ids=["one line", "blank lines", "a name"],
)
def test_a_small_gzip_that_stands_for_much_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        read(gzip.compress(text.encode()))


def test_a_long_game_is_read_up_to_a_limit(monkeypatch):
    moves = random.Random(1).randbytes(600_000).hex()
    content = CLEAN.replace('"winner": 0', f'"moves": "{moves}", "winner": 0').encode()
    assert read(content) == read(CLEAN.encode())
    monkeypatch.setattr(export_lines, "_LONGEST_LINE", 1 << 20)
    with pytest.raises(UserError, match="too long for a game"):
        read(content)


def test_a_gzip_that_was_cut_short_is_not_rated():
    with pytest.raises(UserError, match="cut short"):
        read(gzip.compress(CLEAN.encode() * 50)[:-9])


def test_an_export_to_a_link_goes_where_the_link_leads():
    Path("games").write_text("old")
    Path("latest").symlink_to("games")
    write_export(["{}"], Path("latest"))
    assert Path("latest").is_symlink()
    assert Path("games").read_text() == "{}\n"


@pytest.mark.parametrize("name", ["games", "games.gz"])
def test_an_export_that_fails_halfway_leaves_the_old_file_and_no_other(name):
    def lines():
        yield "{}"
        raise UserError("The server has gone.")

    file = Path("out", name)
    file.parent.mkdir()
    file.write_text("old")
    with pytest.raises(UserError):
        write_export(lines(), file)
    assert {path.name: path.read_text() for path in file.parent.iterdir()} == {name: "old"}
