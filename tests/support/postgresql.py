"""A real PostgreSQL on loopback, in a temporary folder."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg

from tests.support.system import until
from tests.support.tools import unavailable

PASSWORD = "not-for-any-log"
_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "fsync": "off",  # Only the machine's own crash would need it.
    "shared_buffers": "16MB",
}


class PostgreSQL:
    """Its databases belong to an ordinary user with a password, as a host's would."""

    def __init__(self, programs, folder):
        self._programs, self._folder, self._numbers = programs, folder, count(1)
        self._as_owner = {"cwd": folder}
        if os.name == "posix" and os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(folder, "nobody")
            self._as_owner |= {"user": "nobody", "group": 65534, "extra_groups": []}
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        options = "--username=admin --pwfile=password --auth=password --encoding=UTF8 --no-locale"
        command = [programs / "initdb", *options.split(), "--no-sync", "data"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._as_owner)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def start(self):
        settings = [f"--{name}={value}" for name, value in _SETTINGS.items()]
        command = [self._programs / "postgres", "-D", "data", f"--port={self.port}", *settings]
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as_owner)
        until(self._answers)

    def stop(self, crash=False):
        self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self._process.wait()

    @contextmanager
    def down(self, crash=False):
        self.stop(crash)
        try:
            yield
        finally:
            self.start()

    def new_database(self, options="OWNER dos"):
        name = f"arena{next(self._numbers)}"
        self.run(f"CREATE DATABASE {name} {options}")
        return self._url("dos", name)

    def run(self, statement, url="postgres"):
        as_admin = self._url("admin", url.rpartition("/")[2])
        with psycopg.connect(as_admin, autocommit=True) as connection:
            connection.execute(statement)

    def dump(self, url, *options):
        command = [self._programs / "pg_dump", *options, url]
        lines = subprocess.check_output(command, text=True).splitlines()
        return [line for line in lines if not line.startswith("\\")]  # Those hold a random key.

    def _url(self, user, name):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def _answers(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()
        try:
            self.run("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def running_postgresql():
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := shutil.which("initdb") or next(reversed(debians), None)):
        unavailable("PostgreSQL is not installed.")
    # Not in pytest's folders, which no other user can enter.
    with tempfile.TemporaryDirectory(prefix="dos-postgresql-") as folder:
        server = PostgreSQL(Path(initdb).resolve().parent, Path(folder))
        try:
            server.start()
            server.run(f"CREATE USER dos PASSWORD '{PASSWORD}'")
            yield server
        finally:
            server.stop(crash=True)
