"""A real Dask scheduler and workers on loopback, set up with the manual's certificates."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from tests.support.system import ROOT, until
from tests.support.tools import unavailable

DASK = [sys.executable, "-P", "-m", "dask"]
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def _from_the_manual(first_word):
    manual = (ROOT / "docs/operating.md").read_text()
    return re.search(rf"(?s)```\w+\n({first_word}.*?)```", manual)[1]


def make_keys(folder):
    """A folder for DASK_CONFIG, under a new authority."""
    if not shutil.which("openssl"):
        unavailable("openssl is not installed")
    folder.mkdir(parents=True)
    script = _from_the_manual("new=")
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True, capture_output=True)
    (folder / "ca.key").unlink()
    _configure(folder)
    return folder


def _configure(folder):
    settings = _from_the_manual("distributed:").replace("/etc/dask", str(folder))
    (folder / "dask.yaml").write_text(settings)


class Node:
    """A scheduler or a worker, with a folder and a copy of the keys of its own."""

    def __init__(self, home, keys, arguments, variables):
        self.home = home
        _configure(shutil.copytree(keys, home / "keys"))
        variables = os.environ | {"DASK_CONFIG": str(home / "keys")} | variables
        with (home / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*DASK, *arguments, *ON_LOOPBACK],
                cwd=home,
                env=variables,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def log(self):
        return (self.home / "log").read_text()

    @property
    def address(self):
        def announced():
            assert self.process.poll() is None, self.log()
            return re.search(r"(?:Scheduler|Start worker) at: +(\S+)\n", self.log())

        return until(announced)[1]

    def bots(self):
        """The processes that have one of its builds mounted."""
        found = []
        for mounts in Path("/proc").glob("[0-9]*/mountinfo"):
            with suppress(OSError):
                if re.search(rf"{re.escape(str(self.home))}/\S*/builds/", mounts.read_text()):
                    found.append(mounts.parent.name)
        return found

    def signal(self, number):
        os.killpg(self.process.pid, number)

    def kill(self):
        if self.process.returncode is None:
            self.signal(signal.SIGKILL)
            self.process.wait()


class Dask:
    def __init__(self, folder):
        self.folder = folder
        self.keys = make_keys(folder / "keys")
        self.nodes = []
        self._numbers = count(1)

    def start_scheduler(self, port=0):
        arguments = ["scheduler", "--protocol", "tls", "--port", str(port)]
        self.scheduler = self._start(self.folder, arguments, {})
        self.address = self.scheduler.address

    def start_worker(self, *flags, nanny=False, under=None, **variables):
        """A nanny doubles the time that it takes to start."""
        arguments = ["worker", self.address, "--nworkers", "1", "--nthreads", "1", *flags]
        arguments += ["--local-directory", "work", "--nanny" if nanny else "--no-nanny"]
        return self._start(under or self.folder, arguments, variables)

    def _start(self, parent, arguments, variables):
        home = parent / f"{arguments[0]}-{next(self._numbers)}"
        self.nodes.append(Node(home, self.keys, arguments, variables))
        return self.nodes[-1]


@contextmanager
def dask_in(folder):
    dask = Dask(folder)
    try:
        dask.start_scheduler()
        yield dask
    finally:
        for node in dask.nodes:
            node.kill()
