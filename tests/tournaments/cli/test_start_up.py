"""Imports are most of a short command's time. benchmarks/short_commands.py measures it."""

import re
import subprocess
import sys

from tests.support.system import DOS


def imported_by(*words):
    command = [sys.executable, "-X", "importtime", *DOS[1:], *words]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return set(re.findall(r"(?m)^import time:.*\| +(\S+)$", printed))


def test_short_commands_import_only_what_they_use(sandbox):
    never = {"alembic", "grpc", "jinja2", "markdown_it", "scipy.optimize", "scipy.stats"}
    to_play = {"trio", "scipy", "rich.console"}
    run = imported_by("run", "house:eager", "house:random", "--deals", "1", "--workers", "1")
    assert run & (never | to_play) == to_play
    to_read = {"numpy", "sqlalchemy"}
    assert not imported_by("standings") & (never | to_play | to_read)
    assert imported_by("standings", "--tournament", "1") & (never | to_play | to_read) == to_read


def test_a_team_reads_the_settings_without_the_libraries_that_only_a_host_needs():
    assert imported_by("competition", "show", "--help") & {"grpc", "numpy", "pydantic"} == {"grpc"}
