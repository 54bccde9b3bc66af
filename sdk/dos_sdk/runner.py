"""Runs a Python bot over standard input and output: python -m dos_sdk.runner bot.py"""

import faulthandler
import io
import os
import site
import sys
from pathlib import Path
from typing import IO

from dos_sdk.loading import load_bot
from dos_sdk.mistakes import print_crash
from dos_sdk.notes import NotingStream
from dos_sdk.responder import Responder
from dos_sdk.serving import serve


def take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move standard input and output out of reach, so that all printing goes to the log.

    It is done to the descriptors, since C libraries print too.
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    if sys.platform == "win32":
        import msvcrt

        for pipe in pipes:
            msvcrt.setmode(pipe.fileno(), os.O_BINARY)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    log = io.BufferedWriter(io.FileIO(2, "w", closefd=False))
    stream = NotingStream(log, sys.stderr.encoding, sys.stderr.errors, line_buffering=True)
    # A bot may wrap the stream's buffer anew, and a stream that nothing holds would close it.
    sys.stdout = sys.stderr = sys.__stderr__ = stream  # type: ignore[misc]
    return pipes


def _serve(script: Path) -> None:
    incoming, outgoing = take_pipes()
    serve(Responder(load_bot(script)), incoming.fileno(), outgoing.fileno())


def main() -> None:
    faulthandler.enable()
    site.setquit()  # The sandbox starts Python with -S, which leaves out `exit`.
    status = 1
    try:
        _serve(Path(sys.argv[1]))
        status = 0
    except BaseException as crash:
        print_crash(crash)
    finally:
        # At once, or a thread that the bot left running would turn its crash into a timeout.
        sys.stderr.flush()
        os._exit(status)


if __name__ == "__main__":
    main()
