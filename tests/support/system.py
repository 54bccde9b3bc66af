"""What the tests need of the machine, and the `dos` command as a user runs it."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from dos_tournaments.folder import open_folder
from dos_tournaments.results import Results

ROOT = Path(__file__).parents[2]
DOS = [sys.executable, "-P", "-m", "dos_tournaments"]


def unavailable(reason):
    """CI must run everything. Elsewhere, what the system cannot run is skipped."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def until(condition, seconds=90):
    """Waits for another process to bring something about."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


def dos(*arguments, status=0, crashes=False, **options):
    done = subprocess.run(
        [*DOS, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=300, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert crashes or "Traceback" not in done.stderr or "dos_tournaments" not in done.stderr, (
        done.stderr
    )
    return done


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
