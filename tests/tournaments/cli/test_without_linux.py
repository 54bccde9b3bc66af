"""An author's commands where there can be no sandbox. `make test-windows` runs these too."""

import subprocess
from pathlib import Path

import pytest

from tests.support.system import DOS, dos

FIRST_MOVE = """
import json, sys
for line in sys.stdin:
    if request := json.loads(line).get("request"):
        answers = [{"table": each["table"], "index": 0} for each in request["decisions"]]
        print(json.dumps({"reply": {"id": request["id"], "answers": answers}}), flush=True)
    else:
        print('{"ready": {}}', flush=True)
"""
ROUND = "--target", 1


@pytest.fixture(autouse=True)
def no_linux(monkeypatch):
    for module in ("launchers", "author.run"):
        monkeypatch.setattr(f"dos_tournaments.cli.{module}.CAN_SANDBOX", False)


def test_the_lack_of_a_sandbox_is_told_once():
    told = [dos("play", "house:eager", "house:random", *ROUND).stderr for _ in range(2)]
    assert ["no sandbox" in each for each in told] == [True, False]


def test_a_tournament_needs_no_flag_but_always_says_what_bots_can_do():
    for seed in (1, 2):
        done = dos("run", "house:eager", "house:random", "--deals", 1, "--seed", seed, *ROUND)
        assert "they can do all that you can" in done.stderr


@pytest.mark.parametrize("python", ['"python3"', '"python"', '"py", "-3"'])
def test_a_script_is_run_under_each_name_for_python(python):
    Path("first").mkdir()
    Path("first/first.py").write_text(FIRST_MOVE)
    commands = f'build = [{python}, "-c", "pass"]\nrun = [{python}, "first.py"]\n'
    Path("first/bot.toml").write_text(f'{commands}encoding = "json"')
    assert "forfeit" not in dos("play", "first", "house:random", *ROUND).stdout


def test_a_closed_pipe_ends_a_command_in_silence():
    command = [*DOS, "play", "house:eager", "house:random", "--no-sandbox"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        complaint = process.stderr.read().decode()
    assert process.returncode == 1
    assert "Error" not in complaint
