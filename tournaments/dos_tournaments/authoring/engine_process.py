"""An author's engine as a running program, which takes lines and gives lines."""

import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from subprocess import PIPE

import trio

from dos_referee.commands_to_type import quoted
from dos_referee.errors import UserError
from dos_referee.exit_statuses import ending
from dos_referee.sandbox.plain import find_program

LONGEST_LINE = 1_000_000


class NoAnswer(Exception):
    """The engine crashed or fell silent. The message says which."""


class EngineProcess:
    def __init__(self, process: trio.Process, patience: float) -> None:
        self._process = process
        self._patience = patience
        self._unread = bytearray()

    async def send(self, lines: Sequence[str]) -> None:
        assert self._process.stdin
        with suppress(trio.BrokenResourceError):  # `receive` will tell how it ended.
            await self._process.stdin.send_all("".join(f"{line}\n" for line in lines).encode())

    async def receive(self) -> str:
        if b"\n" not in self._unread:
            with trio.move_on_after(self._patience) as waiting:
                await self._read_a_line()
            if waiting.cancelled_caught:
                raise NoAnswer(
                    f"The engine gave no answer in {self._patience:g} s. End each answer with a "
                    "newline, and flush it. If the engine is only slow, raise --timeout."
                )
        end = self._unread.index(b"\n")
        line = self._unread[:end].decode(errors="replace")
        del self._unread[: end + 1]
        return line.strip()

    async def _read_a_line(self) -> None:
        assert self._process.stdout
        while b"\n" not in self._unread:
            if len(self._unread) > LONGEST_LINE:
                raise NoAnswer(f"The engine wrote over {LONGEST_LINE:,} bytes without a newline.")
            more = await self._process.stdout.receive_some()
            if not more:
                raise NoAnswer(f"The engine {ending(await self._process.wait())}, with no answer.")
            self._unread += more


@asynccontextmanager
async def running_engine(command: Sequence[str], patience: float) -> AsyncIterator[EngineProcess]:
    """Runs an engine outside the sandbox. It shares our standard error."""
    words = list(command)
    if sys.platform == "win32":  # It has no python3, and finds neither ./engine nor npm.cmd.
        words[0] = find_program(words[0], Path())
    try:
        process = await trio.lowlevel.open_process(words, stdin=PIPE, stdout=PIPE)
    except OSError as error:
        raise UserError(
            f"Cannot start {quoted(command[0])}: {error.strerror}. Give the command word by "
            "word, as in `dos check-engine ./engine` or `dos check-engine node check.mjs`."
        ) from None
    try:
        yield EngineProcess(process, patience)
    finally:
        assert process.stdin
        assert process.stdout
        with trio.CancelScope(shield=True):
            await process.stdin.aclose()
            with trio.move_on_after(1):
                async for _ in process.stdout:  # So that it can reach the end of its input.
                    pass
                await process.wait()
            process.kill()
            await process.wait()
            await process.stdout.aclose()
