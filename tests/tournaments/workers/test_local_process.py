import subprocess
import sys

import pytest

from dos_referee.sitting import Sitting
from dos_tournaments.workers.local_process import framed
from tests.support.system import ROOT


class Announced(Sitting):
    async def run(self, bundle_store, launcher, on_game):
        print("playing", file=sys.stderr, flush=True)


@pytest.mark.slow
def test_a_worker_whose_result_nobody_reads_leaves_in_silence():
    # Without -X dev, Python before 3.13 hides a failure to flush a file as it is freed.
    command = [sys.executable, "-X", "dev", "-m", "dos_tournaments.workers.local_process"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=ROOT, bufsize=0, **pipes) as worker:
        worker.stdout.close()
        worker.stdin.write(framed((Announced(None, None, (), ()), None, None)))
        assert worker.stderr.readline() == b"playing\n"
        worker.stdin.close()
        assert worker.stderr.read() == b""
    assert worker.returncode == 0
