"""One `dos run --cluster`, through all that can happen to a cluster."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cluster import dask_in
from tests.support.system import DOS, dos, exported, until

RUN = ["run", "house:random", "house:eager", "house:greedy", "house:random"]
RUN += ["--deals=3", "--target=40", "--seed=many"]


@pytest.mark.extended
def test_the_games_are_a_local_runs_whatever_joins_dies_or_restarts(sandbox, tmp_path, monkeypatch):
    def told(words):
        assert until(lambda: words in notes.read_text() or run.poll() is not None)
        assert words in notes.read_text()

    notes = Path("notes")
    with dask_in(tmp_path) as dask, notes.open("w") as errors:
        monkeypatch.setenv("DASK_CONFIG", str(dask.keys))
        old = Path("old/dos_arena-0.0.1.dist-info")
        old.mkdir(parents=True)
        (old / "METADATA").write_text("Name: dos-arena\nVersion: 0.0.1\n")
        outdated = dask.start_worker(
            PYTHONPATH=os.pathsep.join([str(old.parent.resolve()), *sys.path])
        )
        Path("none").mkdir()
        Path("none/dos_tournaments.py").touch()
        bare = dask.start_worker(PYTHONPATH=str(tmp_path / "none"))
        unwalled = dask.start_worker(PATH="/nowhere")
        run = subprocess.Popen([*DOS, *RUN, "--cluster", dask.address], stderr=errors)
        try:
            told(f"Worker {outdated.address} takes no work. It has dos-arena 0.0.1 (source ")
            told(f"Worker {unwalled.address} takes no work. The sandbox did not start")
            told(f"Worker {bare.address} takes no work. Dask could not run our code there")
            told("No worker is fit to play. Waiting for one to join.")

            # Each is frozen in the middle of a sitting, so the tournament cannot end too soon.
            first = dask.start_worker()
            until(first.bots)
            first.signal(signal.SIGSTOP)
            late = dask.start_worker()
            until(late.bots)
            late.signal(signal.SIGSTOP)

            address = first.address
            first.kill()
            until(lambda: not first.bots())
            told(f"Worker {address} left. Fit to play: 1.")
            assert not [*outdated.home.rglob("*.zip"), *unwalled.home.rglob("*.zip")]

            for node in dask.nodes:
                node.kill()
            told("The scheduler is gone.")
            dask.start_scheduler(port=dask.address.rpartition(":")[2])
            dask.start_worker()
            dask.start_worker()
            assert run.wait(120) == 0, notes.read_text()
        finally:
            run.kill()
            run.wait()

    assert "Traceback" not in notes.read_text()
    dos(*RUN, "--data=local")
    games = exported("dos-data")
    assert games == exported("local")
    assert len(games) == 36
