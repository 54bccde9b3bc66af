"""Work that hundreds of tests would each repeat, done once for each test process.

None of it applies to a command or a server that has a process of its own.
"""

import shutil
from functools import cache
from queue import Empty, SimpleQueue

import sqlalchemy

from dos_referee.sandbox import opening
from dos_tournaments.site import guides
from dos_tournaments.store import sqlite
from dos_tournaments.workers import local


def compile_sql_once(patch):
    """Each test has a database of its own, and would spend a fifth of its time compiling SQL."""

    def engine(file):
        made = usual(file)
        made.dialect = dialect  # A compiled statement is kept for one dialect.
        made.update_execution_options(compiled_cache=compiled)
        return made

    usual, compiled = sqlite.engine, {}
    with sqlalchemy.create_engine("sqlite://").connect() as first:
        dialect = first.dialect
    patch.setattr(sqlite, "engine", engine)


def write_guides_once(patch):
    """They are the same on every site, and take longer than all its other pages."""

    patch.setattr(guides, "manual_page", cache(guides.manual_page))


def try_the_sandbox_once(patch):
    """Each command that plays first sees whether the SDK loads in it."""

    async def run_python(launcher, code):
        kind = launcher.sandboxed and launcher.environment, shutil.which("bwrap"), code
        if kind in known_to_work:
            return 0, ""
        status, printed = await usual(launcher, code)
        if not status and code == "import dos_sdk.runner":
            known_to_work.append(kind)
        return status, printed

    usual, known_to_work = opening.run_python, []
    patch.setattr(opening, "run_python", run_python)
    patch.setattr(opening, "compile_packages", cache(opening.compile_packages))


def keep_idle_workers(patch):
    """A worker keeps nothing between sittings, so it can go on to the next test's."""

    async def start(in_background):
        try:
            return spare[in_background].get_nowait()
        except Empty:
            return await usual(in_background)

    async def stop_idle(workers):
        while workers._idle:
            spare[workers._in_background].put(workers._idle.pop())

    usual, spare = local._Worker.start, {False: SimpleQueue(), True: SimpleQueue()}
    patch.setattr(local._Worker, "start", start)
    patch.setattr(local.LocalWorkers, "stop_idle", stop_idle)
