"""A bot's own fault costs only that bot. Every bot here bounds its own misbehaviour."""

import pytest

from dos_referee.rules.settings import Rules
from dos_referee.sandbox.plain import NoSandbox
from tests.support.bots import folder_of, forfeits, json_bot, play, python_bot

TIGHT = {"bank_ms": 400, "increment_ms": 10, "memory_mib": 128, "scratch_mib": 2, "threads": 8}
ANSWER = "reply['reply']['answers'][0]"


def script(text, encoding="protobuf"):
    manifest = f'run = ["./run"]\nencoding = "{encoding}"'
    return folder_of({"run": f"#!/bin/sh\n{text}\n", "bot.toml": manifest})


def shell_output(printed):
    return script(f"printf '{printed}'; exec sleep 20")


# What makes the bot, its code, the verdict, and a part of the sentence.
FAULTS = {
    "import": (lambda code: python_bot(at_import=code), "1 / 0", "crash", "before it was ready"),
    "no program": (lambda run: folder_of({"bot.toml": run}), 'run = ["./no"]', "crash", "started"),
    "exit": (python_bot, "sys.exit(3)", "crash", "during a game"),
    "exit with threads": (
        python_bot,
        "threading.Timer(20, int).start(); exit()",
        "crash",
        "exited",
    ),
    "segfault": (python_bot, "ctypes.string_at(0)", "crash", "SIGSEGV"),
    "kills its group": (python_bot, "os.kill(0, signal.SIGKILL)", "crash", "sends SIGKILL"),
    "exception": (python_bot, "1 / 0", "error", "traceback is in its log"),
    "wrong move": (python_bot, "return Move.parse('catch')", "illegal_move", "not a legal move"),
    "loop": (python_bot, "burn(20)", "timeout", "ran out of time"),
    "sleep": (python_bot, "time.sleep(20)", "timeout", "sat idle"),
    "stops itself": (python_bot, "signal.raise_signal(signal.SIGSTOP)", "timeout", "sat idle"),
    "never reads": (shell_output, r"\002\012\000", "timeout", "must read its input"),
    "closes output": (json_bot, "os.close(1); time.sleep(20)", "bad_message", "closed its"),
    "answers twice": (json_bot, "send(reply)", "bad_message", "same message twice"),
    "wrong table": (json_bot, f"{ANSWER}['table'] = 9", "bad_message", "table 9"),
    "no answer": (json_bot, "answers.clear()", "bad_message", "no answer for table 0"),
    "empty answer": (json_bot, f"del {ANSWER}['index']", "bad_message", "neither"),
    "wrong index": (json_bot, f"{ANSWER}['index'] = 900", "illegal_move", "move 900"),
    "resigns": (json_bot, "answers[:] = [{'resign': {}}]", "resigned", "resigned"),
    "half a line": (json_bot, "os.write(1, b'{\"re'); time.sleep(20)", "bad_message", "only part"),
    "half a message": (script, r"printf '\004\012\002'", "bad_message", "only part"),
    "huge line": (json_bot, "reply['pad'] = 'x' * 2**21", "bad_message", "more than 1,048,576"),
    "huge message": (shell_output, r"\377\377\377\177", "bad_message", "more than 1,048,576"),
    "garbage": (shell_output, r"\003\001\002\003", "bad_message", "not a BotMessage"),
    "stray line": (json_bot, "print('thinking...')", "bad_message", "stray text"),
    "stray text": (shell_output, r"Hello, world\n", "bad_message", "stray text"),
    "memory": (python_bot, "self.x = b'x' * (200 << 20); time.sleep(20)", "memory", "128 MiB"),
    "memory at once": (python_bot, "b'x' * (1500 << 20)", "memory", "128 MiB"),
    "shared mapping": (python_bot, "mmap.mmap(-1, 200 << 20)", "memory", "shared memory"),
    "memory file": (
        python_bot,  # Not every Python has os.memfd_create.
        "if ctypes.CDLL(None, use_errno=True).memfd_create(b'x', 0) < 0:\n"
        "    raise OSError(os.strerror(ctypes.get_errno()))",
        "memory",
        "shared memory",
    ),
    "scratch": (python_bot, "open('/tmp/x', 'wb').write(bytes(3 << 20))", "limit", "scratch"),
    "scratch files": (
        python_bot,
        "[open(f'/tmp/{n}', 'w').close() for n in range(300)]; time.sleep(20)",
        "limit",
        "scratch",
    ),
    "fork": (python_bot, "os.fork() or os._exit(0)", "limit", "start a process"),
    "subprocess": (python_bot, "subprocess.run(['true'])", "limit", "start a process"),
    "shell": (script, "/bin/true; /bin/true", "limit", "start a process"),
    "threads": (
        python_bot,
        "[threading.Timer(20, int).start() for _ in range(150)]; time.sleep(20)",
        "limit",
        "8 threads",
    ),
}


@pytest.mark.parametrize(("make", "code", "verdict", "sentence"), FAULTS.values(), ids=FAULTS)
def test_a_fault_gets_its_verdict_and_sentence(
    sandbox, bundle_store, make, code, verdict, sentence
):
    # Filling memory takes CPU time too, which must not be what ends those bots.
    limits = TIGHT | {"bank_ms": 5000} if verdict in ("memory", "limit") else TIGHT
    result = play(sandbox, bundle_store, make(code), json_bot(), files=200, **limits)
    (forfeit,) = forfeits(result)
    assert (forfeit.seat, forfeit.verdict, result.games[0].winner) == (0, verdict, 1)
    assert sentence in forfeit.reason


@pytest.mark.parametrize("name", ["import", "no program", "exception", "loop", "stray line"])
@pytest.mark.slow
def test_verdicts_are_the_same_without_a_sandbox(bundle_store, name):
    make, code, verdict, sentence = FAULTS[name]
    bank = 1000 if verdict == "timeout" else 60_000  # This clock counts a busy machine's delays.
    (forfeit,) = forfeits(play(NoSandbox(), bundle_store, make(code), bank_ms=bank))
    assert forfeit.verdict == verdict
    assert sentence in forfeit.reason


@pytest.mark.parametrize("code", ["burn(20)", "time.sleep(20)"])
def test_a_bot_that_never_gets_ready_forfeits(sandbox, bundle_store, code):
    (forfeit,) = forfeits(play(sandbox, bundle_store, python_bot(at_import=code), startup_ms=1000))
    assert (forfeit.seat, forfeit.verdict, forfeit.step) == (0, "timeout", 0)


@pytest.mark.parametrize("where", ["at_import", "choose"])
def test_the_last_traceback_outlasts_a_flood(sandbox, bundle_store, where):
    code = "print('first words')\nfor _ in range(500): print('x' * 10_000)\nraise KeyError('last')"
    log = play(sandbox, bundle_store, python_bot(**{where: code})).seats[0].log
    assert log.startswith("first words")
    assert "bytes left out" in log
    assert "KeyError: 'last'" in log[-300:]
    assert len(log) < 257 * 1024


def test_printing_is_harmless_from_python_and_from_c(sandbox, bundle_store):
    noise = "print('python'); libc = ctypes.CDLL(None); libc.puts(b'libc'); libc.fflush(None)"
    result = play(sandbox, bundle_store, python_bot(f"{noise}; sys.stdin.read()", at_import=noise))
    assert not forfeits(result)
    assert result.seats[0].log.startswith("python\nlibc\npython\nlibc\n")


def test_burning_cpu_in_the_opponents_turn_costs_only_the_burner(sandbox, bundle_store):
    burner = python_bot(at_import="threading.Thread(target=burn, args=[30]).start()")
    # This opponent keeps within its clock, and waits until the other has burnt more than its own.
    patient = python_bot("time.sleep(0.06); burn(0.02)")
    result = play(
        sandbox, bundle_store, burner, patient, rules=Rules.of(), bank_ms=300, increment_ms=35
    )
    assert {(forfeit.seat, forfeit.verdict) for forfeit in forfeits(result)} == {(0, "timeout")}


@pytest.mark.parametrize(("code", "tries"), [("time.sleep(20)", 3), ("os._exit(1)", 8)])
def test_a_bot_that_always_fails_is_given_up(sandbox, bundle_store, code, tries):
    bot = python_bot(code, at_import="print('started')", tables=4)
    result = play(sandbox, bundle_store, bot, deals=40, **TIGHT)
    assert [game.winner for game in result.games] == [1] * 40
    assert result.seats[0].log.count("started") == tries
    unplayed = [forfeit.reason.startswith("Not played") for forfeit in forfeits(result)]
    assert unplayed.index(True) == 4 + tries - 1


def test_a_bot_that_fails_now_and_then_plays_its_other_games(sandbox, bundle_store):
    code = """
        if not hasattr(self, "counted"):
            self.counted = games.append(self)
        if len(games) == 2:
            os._exit(1)
    """
    result = play(sandbox, bundle_store, python_bot(code, at_import="games = []"), deals=20)
    assert [len(game.record.forfeits) for game in result.games] == [0, 1] * 10


def test_an_exception_resigns_one_game_and_a_crash_all_that_are_open(sandbox, bundle_store):
    def lost(failure):
        bot = python_bot(f"if not failed: failed.append(1); {failure}", "failed = []", tables=3)
        return len(forfeits(play(sandbox, bundle_store, bot, deals=3)))

    assert (lost("1 / 0"), lost("os._exit(1)")) == (1, 3)


@pytest.mark.parametrize("seats", [3, 4])
def test_the_others_play_on(sandbox, bundle_store, seats):
    rules = Rules.of("second", seats, 100)
    result = play(
        sandbox, bundle_store, python_bot("time.sleep(20)"), deals=5, rules=rules, **TIGHT
    )
    assert [forfeit.seat for forfeit in forfeits(result)] == [0] * 5
    assert all(max(game.scores) >= 100 and game.winner != 0 for game in result.games)


def test_if_no_bot_starts_nobody_wins(sandbox, bundle_store):
    broken = python_bot(at_import="1 / 0")
    (game,) = play(sandbox, bundle_store, broken, broken).games
    assert (game.winner, len(game.record.forfeits)) == (None, 2)
