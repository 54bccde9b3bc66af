import json
import subprocess
import sys
from pathlib import Path

import pytest

from dos_referee import commands_to_type
from dos_referee.commands_to_type import command_line, quoted, with_input
from tests.support.kept import from_conda_forge

USUAL = ["owl", "Night Owls", "Zoë's", "a&b", "a|b;c", "(x)", "owl@a=1,b=2", "@x", "#1", "a>b", "*"]
HOSTILE = ["$(echo ran)", "`echo ran`", 'a" & echo ran & "b', "\u201c; echo ran; \u201d", "$HOME"]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


def as_on(platform, words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(commands_to_type.sys, "platform", platform)
        return command_line(words)


def received(line, *shell):
    Path("echo.py").write_text(ECHO)
    line = f"{'& ' if shell else ''}{quoted(sys.executable)} echo.py {line}"
    return json.loads(subprocess.check_output([*shell, line] if shell else line, shell=not shell))


def test_this_systems_shell_passes_each_word_on():
    assert received(command_line(USUAL)) == USUAL


def test_this_systems_shell_runs_nothing_in_a_strangers_words():
    arrived = received(command_line(HOSTILE))
    # The Command Prompt keeps the backticks that are there for PowerShell.
    assert [n.replace("`", "") for n in arrived] == [n.replace("`", "") for n in HOSTILE]


def test_a_servers_hint_suits_a_client_on_windows():
    assert as_on("linux", USUAL) == as_on("win32", USUAL)


@pytest.mark.extended
def test_powershell_passes_each_word_on():
    shell = from_conda_forge("powershell") / "bin/pwsh", "-NoProfile", "-Command"
    words = [*USUAL, *HOSTILE, "old\\owl"]
    assert received(as_on("win32", words), *shell) == words


@pytest.mark.parametrize("file", ["game.txt", "my game.txt"])
def test_a_program_in_this_folder_reads_its_file(file):
    Path(file).write_text("moves")
    copying = f'"{sys.executable}" -c "print(input())"\n'
    if sys.platform == "win32":
        Path("engine.bat").write_text(f"@{copying}", encoding="oem")
    else:
        Path("engine").write_text(copying)
        Path("engine").chmod(0o755)
    line = with_input(["./engine"], file)
    assert subprocess.check_output(line, shell=True, text=True) == "moves\n"
