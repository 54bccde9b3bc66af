import gzip
import lzma
from pathlib import Path

import pytest

from dos_referee.errors import UserError
from dos_tournaments.export_file import read_outcomes

CLEAN = """\
{"bots": ["Zoë", "b"], "winner": 0}
{"bots": ["b", "Zoë"], "winner": 1, "forfeits": [{"seat": 0}]}
"""


def read(content):
    Path("games").write_bytes(content)
    games = read_outcomes(Path("games"))
    return games.names, games.seats.tolist(), games.winner.tolist(), games.forfeited.tolist()


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"".join(gzip.compress(line.encode("utf-8-sig")) for line in CLEAN.splitlines(True)),
    ],
    ids=["gzip", "xz", "windows", "utf-16", "joined"],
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


def test_a_gzip_that_was_cut_short_is_not_rated():
    with pytest.raises(UserError, match="cut short"):
        read(gzip.compress(CLEAN.encode() * 50)[:-9])
