"""A bot as a process that is spoken to over its standard input and output, and watched."""

import random
from collections.abc import Sequence
from contextlib import suppress
from time import perf_counter

import trio

from dos_proto.v1.bot_pb2 import BotMessage
from dos_referee import hints, verdicts
from dos_referee.blame import Stopwatch, check_not_killed
from dos_referee.bundles.manifest import find_script
from dos_referee.bundles.params import Params
from dos_referee.bundles.store import Program
from dos_referee.limits import KIB, MIB, Limits
from dos_referee.protocol.framing import FRAMINGS, Framing
from dos_referee.protocol.messages import with_params
from dos_referee.sandbox.process import CannotRun, Launcher, Process, close
from dos_referee.seats.clock import Clock
from dos_referee.seats.quick_line import LONGEST_RUN, QuickLine
from dos_referee.seats.seat import Channel
from dos_referee.seats.totals import SeatTotals
from dos_referee.verdicts import BotFault, Verdict

_RUNNER = ("-P", "-m", "dos_sdk.runner")
_WATCH_SECONDS = 0.04
_EXIT_SECONDS = 2
_GONE = (trio.BrokenResourceError, trio.ClosedResourceError)


async def connect_process(
    launcher: Launcher, program: Program, nursery: trio.Nursery, limits: Limits, totals: SeatTotals
) -> Channel:
    command = program.manifest.run or [*launcher.python, *_RUNNER, str(find_script(program.folder))]
    try:
        process = await launcher.start(command, program.folder, limits)
    except CannotRun as error:
        totals.log.write(str(error).encode())
        raise verdicts.ended(127, b"", limits, starting=True) from error
    framing = FRAMINGS[program.manifest.encoding](limits.answer_kib * KIB)
    channel = PipeChannel(process, framing, limits, totals, command, program.manifest.params)
    nursery.start_soon(channel.collect_log)
    nursery.start_soon(channel.watch)
    return channel


class PipeChannel:
    """A channel to a process. Its watch runs on the side, so a request needs no timer."""

    def __init__(
        self,
        process: Process,
        framing: Framing,
        limits: Limits,
        totals: SeatTotals,
        command: Sequence[str],
        params: Params,
    ) -> None:
        self.clock = Clock(limits)
        self.request = framing.new_request()
        self._process = process
        self._command = command
        self._params = params
        self._meter = process.meter
        self._framing = framing
        self._limits = limits
        self._totals = totals
        self._fault: BotFault | None = None
        self._waiting = self._sending = False
        self._watching = trio.CancelScope()
        self._log_ended = trio.Event()
        self._read_time = self._meter.cpu_seconds if self._meter else Stopwatch().seconds
        self.clock.charged_until = self._read_time()
        self._turn_due = 0.0
        self.line: QuickLine | None = None
        if pipes := process.descriptors:
            self.line = QuickLine(pipes, self._read_time, framing, self.request, self.clock, totals)

    async def exchange(self, message: bytes) -> BotMessage:
        if self.clock.starting:
            message = with_params(message, self._params)
        data = self._framing.encode(message)
        if not self._meter:  # Wall time runs only while we wait.
            self.clock.charged_until = self._read_time()
        try:
            answer = await self._send_and_receive(data)
            if answer is None or self._fault:
                raise self._fault or await self._explain_end()
            self._stop_the_clock()
        except BotFault as fault:
            raise fault.with_hint(self._hint(fault, message)) from None
        return answer

    def _hint(self, fault: BotFault, message: bytes) -> str:
        if self.clock.starting:
            return hints.for_command(self._command)
        if fault.verdict is Verdict.TIMEOUT and self._framing.asks_only_new_games(message):
            return hints.for_slow_first_decision(self._limits)
        return ""

    def _stop_the_clock(self) -> None:
        self._charge()
        totals, spent = self._totals, self.clock.spent
        if self.clock.starting:
            self._check_usage()
            totals.slowest_startup = max(totals.slowest_startup, spent)
        else:
            totals.add_answer(spent)
        self.clock.answered()

    async def _send_and_receive(self, data: bytes) -> BotMessage | None:
        self._waiting = self._sending = True
        try:
            unsent = self.line.send(data) if self.line else data
            if unsent:
                with suppress(*_GONE):  # What it wrote before it went may still say why.
                    await self._process.stdin.send_all(unsent)
            self._sending = False
            while (answer := self._framing.take()) is None:
                received = await self._process.stdout.receive_some()
                if not received:
                    return None
                self._framing.feed(received)
        except _GONE:
            return None
        finally:
            self._waiting = False
        if (
            perf_counter() > self._turn_due
        ):  # Quick answers never wait in trio, so nor would it run.
            await trio.lowlevel.checkpoint()
            self._turn_due = perf_counter() + LONGEST_RUN
        return answer

    async def last_words(self) -> bytes:
        # It wrote the traceback before its answer. Give `collect_log` the turns to take that in.
        for _ in range(8):
            await trio.lowlevel.checkpoint()
        return self._totals.log.take_last_words()

    async def close(self, last_message: bytes | None) -> None:
        self._watching.cancel()
        self._close_line()
        try:
            if last_message is not None and not self._fault:
                with suppress(BotFault):
                    self._check_usage()
                with trio.move_on_after(_EXIT_SECONDS), suppress(*_GONE):
                    await self._process.stdin.send_all(self._framing.encode(last_message))
                    await self._process.stdin.aclose()
                    await self._log_ended.wait()
            await self._process.kill()
            with trio.move_on_after(_EXIT_SECONDS):
                await self._log_ended.wait()
        finally:
            await close(self._process)

    async def collect_log(self) -> None:
        try:
            await self._totals.log.collect(self._process.stderr)
        finally:  # Or a cancelled sitting would wait for a log that nobody reads.
            self._log_ended.set()

    async def watch(self) -> None:
        """Watches the bot's limits. Each look that finds it asleep on a request costs an interval.

        So neither its wait for a core, nor our own, nor a suspended machine is held against it.
        """
        with self._watching:
            try:
                while True:
                    interval = random.uniform(0.5, 1.5) * _WATCH_SECONDS
                    await trio.sleep(interval)
                    if self._meter:
                        idle = self._waiting and self._meter.is_idle(self._sending)
                        self._charge(interval if idle else 0.0)
                        self._check_usage()
                    elif self._waiting:
                        self._charge()
            except BotFault as fault:
                timeout = fault.verdict is Verdict.TIMEOUT
                self._fault = (timeout and self._framing.unfinished()) or fault
                self._close_line()
                await self._process.kill()
                await self._process.stdin.aclose()
                await self._process.stdout.aclose()

    def _charge(self, idle: float = 0.0) -> None:
        self.clock.charge(self._read_time(), idle)

    def _close_line(self) -> None:
        if self.line:
            self.line.is_open = False

    def _check_usage(self) -> None:
        if not self._meter:
            return
        usage, limits = self._meter.usage(), self._limits
        self._totals.peak_memory = max(self._totals.peak_memory, usage.peak_memory)
        if usage.peak_memory > limits.memory_mib * MIB:
            raise verdicts.out_of_memory(limits)
        if usage.threads > limits.threads:
            raise verdicts.too_many_threads(limits)
        if usage.scratch_files > limits.files:
            raise verdicts.scratch_full(limits)

    async def _explain_end(self) -> BotFault:
        self._watching.cancel()
        stopwatch = Stopwatch()
        status = await stopwatch.wait_for(self._process.wait, _EXIT_SECONDS)
        if status is None and self._meter and self._meter.has_ended():
            status = await self._process.wait()  # A crowded machine is slow to report it.
        check_not_killed(status)
        await stopwatch.wait_for(self._log_ended.wait, _EXIT_SECONDS)
        if not status and (fault := self._framing.unfinished()):
            return fault
        last_words = self._totals.log.take_last_words()
        return verdicts.ended(status, last_words, self._limits, self.clock.starting)
