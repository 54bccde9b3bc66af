"""A local worker. It reads pickled sittings from its parent, and exits when that pipe closes."""

import gc
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from typing import IO, Any

import trio

from dos_referee.errors import HostFault, UserError, first_error
from dos_referee.sandbox.priority import step_back
from dos_sdk.runner import take_pipes
from dos_tournaments.workers.building import as_host_fault, build_and_play

HEADER = 8
IN_BACKGROUND = "--in-background"


def framed(value: object) -> bytes:
    data = pickle.dumps(value)
    return len(data).to_bytes(HEADER) + data


async def _work(incoming: IO[bytes], outgoing: IO[bytes]) -> None:
    send_job, jobs = trio.open_memory_channel[Any](1)
    token = trio.lowlevel.current_trio_token()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while size := int.from_bytes(incoming.read(HEADER)):
                token.run_sync_soon(send_job.send_nowait, pickle.loads(incoming.read(size)))
        with suppress(trio.RunFinishedError):
            token.run_sync_soon(until_closed.cancel)

    def tell(value: object) -> None:
        with suppress(BrokenPipeError):  # The parent is gone, and `listen` is about to see it.
            outgoing.write(framed(value))
            outgoing.flush()

    with trio.CancelScope() as until_closed:
        threading.Thread(target=listen, daemon=True).start()
        async for sitting, bundle_store, launcher in jobs:
            try:
                tell(await build_and_play(sitting, bundle_store, launcher, lambda: tell(1)))
            except* (HostFault, UserError, OSError) as errors:
                tell(as_host_fault(first_error(errors)))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows sends Ctrl-C here too.
    if IN_BACKGROUND in sys.argv:
        step_back()
    gc.set_threshold(50_000)  # Games make many small objects, and no cycles.
    pipes = take_pipes()  # Kept to the end: closing them would try a failed write again, aloud.
    trio.run(_work, *pipes)
    os._exit(0)
