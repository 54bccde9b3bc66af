"""A forfeit in any command comes with its traceback, and a command that repeats it."""

import shlex
import shutil
from pathlib import Path

import pytest

from tests.support.bots import faulty_after_its_trial, python_bot, source
from tests.support.server import arena_in, enter, finish
from tests.support.system import dos

# In about a fifth of all games. It needs these limits too, so a command must carry them.
FLAW = "assert view.time_left < 60 or self.luck > 0.2, 'zzflaw'"
TERMS = ["--target", 1, "--edition", "second", "--limit", "bank_ms=99000"]


@pytest.fixture(autouse=True)
def owl(sandbox):
    code = source(f"self.luck = getattr(self, 'luck', 0) or self.rng.random()\n{FLAW}")
    Path("owl.py").write_text(code + "\nTested.params = {'x': 0}  # self.params.get('x', 0)")


def repeated(said, bot="owl.py"):
    """What the command in this output prints."""
    line = next(line for line in said.splitlines() if line.startswith("To repeat"))
    words = [bot if word == "BOT" else word for word in shlex.split(line.partition(": dos")[2])]
    done = dos(*words, status=int(words[0] == "debug"), crashes=words[0] == "debug")
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "compare owl.py house:eager --deals 20 --seats 3 --seed 1",
        "compare house:eager owl.py --deals 20 --seed 1",
        "compare owl.py house:eager --deals 20 --seed 1 --json",
        "compare house:eager house:random --against owl.py --deals 8 --seed 1",
        "run owl.py house:eager --deals 20 --seed 1 --data elsewhere",
        "league owl.py house:eager --games 100",
        "tune owl.py x=0:1 --samples 1 --deals 20 --margin 900 --seed 1",
    ],
)
def test_a_command_that_plays_many_games_shows_one(command):
    done = dos(*command.split(), *TERMS, "--workers", 1)
    said = done.stderr + done.stdout
    assert "  | Traceback" in said
    assert "AssertionError: zzflaw" in repeated(said)


def test_a_broken_limit_is_repeated_in_the_sandbox():
    Path("owl.py").write_text(source("self.hoard = bytearray(b'1') * (150 << 20); burn(0.3)"))
    run = ["run", "owl.py", "house:eager", "--deals", 1, "--limit", "memory_mib=100"]
    assert "more than its 100 MiB" in repeated(dos(*run).stderr)
    assert "To repeat game 1: dos debug 1 BOT --seat" in dos("logs", "owl").stderr


@pytest.mark.parametrize("bots", ["house:eager dead.py", "dead.py house:eager", "dead.py dead.py"])
def test_a_comparison_with_a_bot_that_never_starts_is_an_error(bots):
    Path("dead.py").write_text(source("", "1 / 0"))
    done = dos("compare", *bots.split(), "--target", 1, "--workers", 1, "--json", status=1)
    assert not done.stdout
    assert "cannot be compared" in done.stderr
    assert "ZeroDivisionError" in done.stderr
    assert "ZeroDivisionError" in repeated(done.stderr)


@pytest.mark.parametrize("command", ["compare owl.py house:eager", "tune owl.py x=0:1"])
def test_an_opponent_that_never_starts_is_named(command):
    Path("dead.py").write_text(source("", "1 / 0"))
    field = "--against", "house:eager", "--against", "dead.py"
    done = dos(*command.split(), *field, "--target", 1, "--deals", 1, status=1)
    assert "The opponent dead.py does not work" in done.stderr
    assert "ZeroDivisionError" in repeated(done.stderr)


def test_a_team_is_shown_its_forfeits_on_the_server(sandbox):
    shutil.copy(faulty_after_its_trial("assert 0, 'zzflaw'") / "bot.py", "owl.py")
    with arena_in(Path("arena"), sandbox) as arena:
        host, owls, larks = arena.competition("Owls", "Larks")
        dos("join", owls.invitation)
        dos("submit", "owl.py")
        enter(larks, python_bot())
        finish(host, host.start_tournament())
        shown = dos("replay", "show", 1).stderr
        for said in (dos("status").stdout, shown, dos("challenge", "Larks").stdout):
            assert "  | Traceback" in said
            assert "AssertionError: zzflaw" in repeated(said)
        for command in (["status"], ["replay", "show", 1]):
            done = dos(*command, "--server", larks.invitation)
            assert "zzflaw" not in done.stdout + done.stderr


def test_a_forfeit_on_the_ladder_or_in_a_remote_game_is_shown_too(sandbox):
    bot = faulty_after_its_trial("assert self.rng.getstate()[1][1] % 16, 'zzflaw'")
    # So precise a rating takes enough games that one is all but sure to be forfeited.
    settings = {"ladder": True, "ladder_precision": 25, "house_bots": ["house:eager"]}
    with arena_in(Path("arena"), sandbox) as arena:
        _, owls = arena.competition("Owls", **settings)
        dos("join", owls.invitation)
        for said in (dos("submit", bot, "--rating").stdout, dos("status").stdout):
            assert "  | Traceback" in said
            assert "AssertionError: zzflaw" in repeated(said, str(bot))
        for flaw in ("assert 0, 'zzflaw'", "print('zzflaw', flush=True); os._exit(3)"):
            remote = ["play", python_bot(flaw), "house:eager", "--remote"]
            said = dos(*remote, status=int("_exit" in flaw)).stderr
            assert "zzflaw" in said
            assert "zzflaw" in repeated(said)
