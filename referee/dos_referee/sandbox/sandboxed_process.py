"""One running bubblewrap, and the program inside it."""

# ruff: noqa: E402
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import IO

import trio

assert sys.platform == "linux"  # Before the imports that mypy finds empty elsewhere.

from dos_referee import blame
from dos_referee.errors import HostFault
from dos_referee.sandbox.descriptors import kill_by_pidfd, open_pidfd
from dos_referee.sandbox.log import BoundedLog
from dos_referee.sandbox.meter import ProcessMeter, children
from dos_referee.sandbox.priority import hand_on_priority
from dos_referee.sandbox.process import Descriptors

# bubblewrap keeps its own standard input and output open, which would hide a program that closes
# them. So they pass through it as descriptors 3 and 4.
_OUTER = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'
# The program starts only after this handshake. What fails before it is the host's fault, and a
# sandbox whose referee died while it was being set up runs nothing.
INNER = ["/bin/sh", "-c", 'exec <&3 >&4 3<&- 4>&-; echo; read -r go && exec "$@"', "sh"]
_SET_UP_SECONDS = 60
_POLL_SECONDS = 0.002


class SandboxedProcess:
    def __init__(
        self, command: Sequence[str], inherited: Sequence[int], lifeline: socket.socket
    ) -> None:
        """Starts bubblewrap. Only its first process is to hold the other end of `lifeline`."""
        self._lifeline = lifeline
        self._endings: select.epoll | None = None
        self.held = ExitStack()  # Released once the sandbox is gone.
        self.meter: ProcessMeter | None = None
        self.first_process: int | None = None
        self._pidfd: int | None = None
        # Not trio's open_process: it starts programs from a pooled thread, and
        # --die-with-parent would kill the sandbox when that thread retires.
        self._outer = subprocess.Popen(
            ["/bin/sh", "-c", _OUTER, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=inherited,
            env={},
            cwd="/",
            start_new_session=True,
        )
        given, output, log = map(
            _stream, (self._outer.stdin, self._outer.stdout, self._outer.stderr)
        )
        self.stdin: trio.abc.SendStream = given
        self.stdout: trio.abc.ReceiveStream = output
        self.stderr: trio.abc.ReceiveStream = log
        self._pipes = (given.fileno(), output.fileno(), log.fileno())
        poll = select.poll()
        poll.register(output.fileno(), select.POLLIN)
        self.descriptors = Descriptors(given.fileno(), output.fileno(), poll.poll)

    async def release(self) -> None:
        """Wait until the walls are up, and let the program start."""
        with suppress(OSError, trio.BrokenResourceError):
            if await blame.Stopwatch().wait_for(
                lambda: self.stdout.receive_some(1), _SET_UP_SECONDS
            ):
                first = children(self._outer.pid)
                program = children(first[0]) if first else []
                if not program:
                    raise HostFault("The sandbox's processes cannot be found in /proc.")
                self.first_process = first[0]
                self._pidfd = open_pidfd(first[0])
                self.held.callback(os.close, self._pidfd)
                self.meter = ProcessMeter(program[0], first[0], *self._pipes)
                self._record_endings(program[0])
                hand_on_priority(program[0])
                await self.stdin.send_all(b"\n")
                return
        log = BoundedLog(2000)
        with trio.move_on_after(1):
            await log.collect(self.stderr)
        raise HostFault(f"The sandbox did not start: {log.text().strip() or 'it gave no reason'}")

    def _record_endings(self, program: int) -> None:
        """Notes if the program or the sandbox ends first. bubblewrap exits with 137 for both.

        The order tells them apart. A first process that is killed closes its files before the
        kernel ends the program, and epoll lists descriptors in the order that they became ready.
        """
        pidfd = open_pidfd(program)
        self.held.callback(os.close, pidfd)
        self._endings = self.held.enter_context(select.epoll())
        self._endings.register(pidfd, select.EPOLLIN)
        self._endings.register(self._lifeline, select.EPOLLIN)

    def _sandbox_ended_first(self) -> bool:
        if self._endings is None or self._pidfd is None:  # Then it is we who killed it.
            return False
        ended = self._endings.poll(0)
        return bool(ended) and ended[0][0] == self._lifeline.fileno()

    async def wait(self) -> int:
        status = await self._exit_status()
        return blame.own_exit_status(status, self._sandbox_ended_first())

    async def kill(self) -> None:
        with suppress(ProcessLookupError):
            if self._pidfd is not None:
                # The kernel ends the whole namespace before it reports its first process dead.
                kill_by_pidfd(self._pidfd)
            elif self._outer.poll() is None:
                os.killpg(self._outer.pid, signal.SIGKILL)
        self._pidfd = None
        with trio.CancelScope(shield=True):
            await self._exit_status()
        self.held.close()

    async def _exit_status(self) -> int:
        while (status := self._outer.poll()) is None:  # noqa: ASYNC110
            await trio.sleep(_POLL_SECONDS)
        return status


def _stream(pipe: IO[bytes] | None) -> "trio.lowlevel.FdStream":
    assert pipe is not None
    with pipe:
        os.fchmod(pipe.fileno(), 0o666)  # A bot under another uid may open it as /dev/stdin.
        return trio.lowlevel.FdStream(os.dup(pipe.fileno()))
