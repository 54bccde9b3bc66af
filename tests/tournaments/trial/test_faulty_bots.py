"""Bots that would fail in a tournament, through `dos check` and the sandbox."""

import shlex
import sys
from pathlib import Path

import pytest

from tests.support.bots import folder_of, forfeits, play, python_bot, source
from tests.support.system import dos, dos_json

SECOND = ["--edition", "second", "--seats", 2, "--workers", 1]
COUNTING = """
from dos_sdk import Bot, Moved, RoundStarted

class Counting(Bot):
    tables = 32
    seen = []

    def observe(self, event):
        if isinstance(event, RoundStarted):
            self.seen.clear()
        if isinstance(event, Moved):
            self.seen.extend(event.move.cards)

    def choose(self, view):
        self.note(len(self.seen))
        return view.legal[CHOICE]
"""


@pytest.fixture(autouse=True)
def in_the_sandbox(sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def failure_of(bot, *flags):
    return dos("check", bot, *SECOND, *flags, status=1).stdout


@pytest.mark.parametrize(
    ("flaw", "moment"),
    [
        ("assert view.phase is not Phase.CATCH", "at a catch"),
        ("assert not view.demand", "at a demand"),
        ("[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0][len(view.hand)]", "with a hand of 1"),
        ("assert view.seat == 1", "in seat 0"),
    ],
)
def test_it_fails_at_the_step_and_the_command_that_it_gives_repeats_that(flaw, moment):
    said = failure_of(python_bot(flaw, tables=32))
    assert moment in said
    assert said.count("Traceback") == 1
    command = shlex.split(said.partition("To repeat it: dos")[2])
    assert flaw in dos(*command, status=1, crashes=True).stderr


def test_memory_for_each_game_fails_at_many_tables_and_passes_at_one():
    hoard = 'self.table = getattr(self, "table", None) or bytearray(b"1") * (8 << 20)'
    limit = "--limit", "memory_mib=128"
    said = failure_of(python_bot(hoard, tables=32), *limit)
    assert "more than its 128 MiB" in said
    assert "That was with 32 tables" in said
    assert dos_json("check", python_bot(hoard), *SECOND, *limit)["passed"]


def test_state_that_games_share_fails_if_it_changes_moves_and_is_a_warning_in_notes():
    choosing = folder_of({"bot.py": COUNTING.replace("CHOICE", "len(self.seen) % len(view.legal)")})
    assert "so its games share state" in failure_of(choosing)
    noting = dos_json("check", folder_of({"bot.py": COUNTING.replace("CHOICE", "0")}), *SECOND)
    assert noting["passed"]
    assert [each[:21] for each in noting["warnings"]] == ["Its games share state"]


@pytest.mark.parametrize(
    ("files", "cure"),
    [
        ({"bot.py": source("return 'draw'")}, "the text 'draw'"),
        ({"bot.py": source("return 0")}, "return view.legal[index]"),
        ({"bot.py": source("return")}, "End it with `return` and a move"),
        ({"bot.py": source("input('Which? ')")}, "cannot call input()"),
        ({"bot.py": source("self.params['high']")}, "It has no parameter 'high'"),
        ({"bot.py": source("", "import weights"), "Weights.py": ""}, "the file is 'Weights.py'"),
        ({"bot.py": source("open('table.json')"), "Table.JSON": ""}, "the file is 'Table.JSON'"),
        ({"bot.py": source(r"open('data\\x.json')"), "data/x.json": ""}, "Write 'data/x.json'"),
        ({"bot.py": source(r"open('data\table')"), "data/table": ""}, "Write 'data/table'"),
        (
            {"bot.py": source("", "import fast"), "fast.cpython-39-x86_64-linux-gnu.so": ""},
            "was built for Python 3.9",
        ),
        ({"bot.py": source("", "import fast"), "fast.so": "x" * 99}, "built for another Python"),
        pytest.param(
            {"bot.py": source("", "type X = int")},
            "needs Python 3.12 or newer, but the bot runs on Python 3.11",
            marks=pytest.mark.skipif(sys.version_info >= (3, 12), reason="It has that syntax."),
        ),
    ],
)
def test_a_beginners_mistake_gets_one_short_message_with_the_cure(files, cure):
    said = failure_of(folder_of(files))
    assert said.count(cure) == 1
    assert "pip" not in said
    assert len(said.splitlines()) < 20


@pytest.mark.needs("g++")
def test_a_search_that_spends_a_twentieth_of_its_clock_plays_at_many_tables(sandbox, bundle_store):
    dos("new", "deep", "--language", "cpp")
    Path("deep/bot.cpp").write_text("""
        #include "dos/conversation.hpp"
        int main() {
            dos::answer_referee([](const dos::View& view) {
                const auto end = std::clock() + view.time_left_ms / 20 * (CLOCKS_PER_SEC / 1000);
                while (std::clock() < end) {}
                return view.legal[0];
            }, 32);
        }""")
    limits = {"bank_ms": 300, "increment_ms": 2}
    result = play(sandbox, bundle_store, "deep", "house:eager", deals=32, **limits)
    assert (forfeits(result), result.seats[0].tables) == ([], 32)
