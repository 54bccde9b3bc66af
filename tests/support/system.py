"""The `dos` command as a user runs it."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from unittest.mock import patch

import trio

from dos_tournaments.cli import main
from dos_tournaments.folder import open_folder
from dos_tournaments.results import Results

ROOT = Path(__file__).parents[2]
DOS = [sys.executable, "-P", "-m", "dos_tournaments"]


def ignore(*_):
    """A callback that does nothing."""


def until(condition, seconds=90):
    """Waits for another process to bring something about."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def dos(*arguments, status=0, crashes=False, own_process=None, **options):
    """Runs a command. Starting Python takes a second, so it runs in this process where it can."""
    words = list(map(str, arguments))
    if own_process is None:
        own_process = crashes or _needs_a_process(words, options)
    if own_process:
        done = subprocess.run(
            [*DOS, *words], capture_output=True, encoding="utf-8", timeout=300, **options
        )
    else:
        done = _in_this_process(words, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert crashes or "Traceback" not in done.stderr or "dos_tournaments" not in done.stderr, (
        done.stderr
    )
    return done


def _needs_a_process(words, options):
    return (
        # These change the process for good: its modules, its logging, its garbage collector.
        words[0] in ("debug", "python", "serve")
        or any(word.startswith("--cluster") for word in words)
        # Libraries read the environment only once.
        or options.keys() - {"cwd", "input"}
        # A command runs trio and takes signals.
        or threading.current_thread() is not threading.main_thread()
        or trio.lowlevel.in_trio_run()
    )


def _in_this_process(words, cwd=".", **options):
    with ExitStack() as stack:
        stdin, stdout, stderr = (
            stack.enter_context(TemporaryFile("w+", encoding="utf-8")) for _ in range(3)
        )
        stdin.write(options.get("input", ""))
        stdin.seek(0)
        with (
            chdir(cwd),
            patch.dict(os.environ),
            patch.multiple(sys, argv=["dos", *words], stdin=stdin, stdout=stdout, stderr=stderr),
            _children_complaining_to(stderr),
        ):
            status = _exit_status(main)
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(words, status, stdout.read(), stderr.read())


@contextmanager
def _children_complaining_to(file):
    """So that a worker's traceback is seen."""
    usual = os.dup(2)
    os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(usual, 2)
        os.close(usual)


def _exit_status(function):
    """As Python would end a process."""
    try:
        function()
    except SystemExit as leaving:
        if not isinstance(leaving.code, str):
            return leaving.code or 0
        print(leaving.code, file=sys.stderr)
        return 1
    return 0


def dos_json(*arguments, **options):
    return json.loads(dos(*arguments, "--json", **options).stdout)


def exported(data):
    with open_folder(Path(data), playing=False) as folder:
        return [json.loads(line) for line in Results(folder.database).export()]


@contextmanager
def serving(data, *arguments, listen="127.0.0.1:0", **options):
    """Gives the server's process, with `invitation` set at a first start."""
    command = [*DOS, "serve", "--data", str(data), "--listen", listen, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            server.printed = ""
            while not (line := server.stdout.readline()).startswith("Listening"):
                assert line, "the server did not start"
                server.printed += line
                server.invitation = Path(data, "host-invitation").read_text().strip()
            server.address, server.site = line.split()[2], line.split()[-1]
            yield server
        finally:
            server.terminate()
