"""What holds for every command: its help, and its output on a terminal and in a pipe."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress

import pytest
from click.testing import CliRunner

from dos_tournaments import cli
from dos_tournaments.cli.commands import SECTIONS
from tests.support.system import DOS, dos

pytestmark = pytest.mark.slow

RUN = ["run", "house:eager", "house:random", "--deals", "1", "--target", "1", "--no-sandbox"]


def commands(command=cli.dos, path=()):
    yield path, command
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(each, (*path, name))


def test_help_explains_every_flag_and_ends_with_an_example_that_parses():
    for path, command in commands():
        shown = CliRunner().invoke(cli.dos, [*path, "--help"], terminal_width=78).output
        assert shown.splitlines()[-1].strip() == command.epilog
        assert "...\n" not in shown.partition("Options:")[2]
        assert all(each.help or each.hidden for each in command.params if hasattr(each, "hidden"))

        words = shlex.split(command.epilog.removeprefix("Example: dos ").partition(" >")[0])
        assert words[: len(path)] == list(path)
        example = cli.dos
        while hasattr(example, "commands"):
            example = example.commands[words.pop(0)]
        example.make_context("dos", words)


def test_the_list_of_commands_gives_the_first_sentence_of_each_ones_help():
    for section in SECTIONS.values():
        for name, (_, summary) in section.items():
            command = cli.dos.commands[name]
            assert (command.name, command.get_short_help_str(200)) == (name, summary)


def modules_in(listing):
    return {line.rpartition("|")[2].strip() for line in listing.splitlines()}


def test_help_loads_no_heavy_library():
    loaded = modules_in(dos("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr)
    assert "click" in loaded
    heavy = {"grpc", "google", "numpy", "scipy", "sqlalchemy", "trio", "rich", "jinja2", "dask"}
    assert not loaded & (heavy | {"dos_sdk"})


def test_commands_that_talk_to_a_server_load_no_database_or_ratings():
    names = "join submit status standings logs debug play competition team tournament"
    program = f"from dos_tournaments.cli import dos; [dos.commands[n] for n in {names.split()}]"
    command = [sys.executable, "-X", "importtime", "-c", program]
    loaded = modules_in(subprocess.run(command, capture_output=True, text=True, check=True).stderr)
    assert "grpc" in loaded
    assert not loaded & {"sqlalchemy", "scipy", "numpy", "dask"}


def test_a_pipe_gets_no_progress_bar():
    done = dos(*RUN, own_process=True)
    assert done.stderr.splitlines()[-1].startswith("The hash of")
    assert (done.stdout + done.stderr).replace("\n", "").isprintable()


def on_a_terminal(*arguments, **settings):
    ours, theirs = os.openpty()
    settings = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | settings
    with subprocess.Popen([*DOS, *arguments], stdout=theirs, stderr=theirs, env=settings) as done:
        os.close(theirs)
        shown = b""
        # Linux ends it with EIO.
        with os.fdopen(ours, "rb", buffering=0) as screen, suppress(OSError):
            while chunk := screen.read(4096):
                shown += chunk
    assert done.returncode == 0, shown
    return shown


@pytest.mark.skipif(sys.platform == "win32", reason="It has no pseudo-terminals.")
def test_a_terminal_gets_no_escape_code_under_no_color():
    assert b"\x1b" not in on_a_terminal(*RUN, NO_COLOR="1")
    assert b"\x1b" not in on_a_terminal("replay", "show", "1", NO_COLOR="1")
    assert b"\x1b" in on_a_terminal("replay", "show", "1")


@pytest.mark.parametrize(
    "command",
    [
        "new owl",  # It writes only as Python exits.
        "play me house:eager --no-sandbox",  # It writes through rich, inside trio's tasks.
    ],
)
def test_a_closed_pipe_ends_a_command_quietly(command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        done = subprocess.run(
            [*DOS, *command.split()],
            input="",
            stdout=closed,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": ""},
        )
    assert done.returncode == 1
    assert [line for line in done.stderr.splitlines() if not re.match("Using|Bots run", line)] == []
