"""Starting no more sittings at once than the machine's memory holds."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import trio

from dos_referee.limits import MIB, Limits
from dos_referee.sitting import Sitting, SittingResult
from dos_tournaments.wording.counts import counted
from dos_tournaments.workers.available_memory import available_memory
from dos_tournaments.workers.interface import Workers

_GROWTH = 2  # An author's bot may grow to this many times what it has been seen to use.


def allowance(limits: Limits) -> int:
    """The bytes that one bot may take. Its scratch folder is in memory too."""
    return (limits.memory_mib + limits.scratch_mib) * MIB


class Memory:
    """The machine's memory, which all pools of workers on it share.

    Each bot counts with all that its limits allow, since a stranger's bot could grow on purpose.
    An author's `own_bots` count with what they were seen to use, once they have played a sitting.
    """

    def __init__(self, cores: int, tell: Callable[[str], object], own_bots: bool = False) -> None:
        self.capacity = cores  # How many sittings like the latest one can be played at once.
        self._cores = self._lowest_told = cores
        self._tell = tell
        self._own_bots = own_bots
        self._peaks: dict[str, int] = {}
        self._for_bots = 0
        self._reserved = 0
        self._queue = trio.StrictFIFOLock()
        self._released = trio.Event()

    def expect(self, need: int) -> None:
        """Sets `capacity` for sittings of this many bytes, and tells the user of a new low."""
        self._measure(need)
        self.capacity = max(min(self._for_bots // need, self._cores), 1)
        if self.capacity < self._lowest_told:
            self._lowest_told = self.capacity
            cure = "" if self._own_bots else " A lower `--limit memory_mib=N` would allow more."
            self._tell(
                f"Playing on {self.capacity} of {counted(self._cores, 'core')}, because "
                f"{self._for_bots // MIB:,} MiB of memory are available and the bots at one core "
                f"may take {need // MIB:,} MiB.{cure}"
            )

    @asynccontextmanager
    async def room_for(self, sitting: Sitting) -> AsyncIterator[None]:
        """Waits for memory, and holds it. A sitting that would be the only one always has room."""
        async with self._queue:
            while True:
                need = self._need_of(sitting)
                if self._own_bots and not self._peaks.keys() >= set(sitting.bundles):
                    self._measure(need)  # This need is only a guess, so the user is not told.
                else:
                    self.expect(need)
                if not self._reserved or self._reserved + need <= self._for_bots:
                    break
                self._released = trio.Event()
                await self._released.wait()
            self._reserved += need
        try:
            yield
        finally:
            self._reserved -= need
            self._released.set()

    def learn(self, sitting: Sitting, result: SittingResult) -> None:
        if self._own_bots:
            for bundle, report in zip(sitting.bundles, result.seats, strict=True):
                self._peaks[bundle] = max(self._peaks.get(bundle, 0), report.peak_memory)

    def _need_of(self, sitting: Sitting) -> int:
        most, scratch = allowance(sitting.limits), sitting.limits.scratch_mib * MIB
        peaks = (self._peaks.get(bundle, most) for bundle in sitting.bundles)
        return sum(min(_GROWTH * peak + scratch, most) for peak in peaks)

    def _measure(self, need: int) -> None:
        available = available_memory()
        if available is None:  # Such a system has no sandbox, and so no limit to make room for.
            self._for_bots = self._reserved + self._cores * need
            return
        # The bots in play have taken anything from nothing to all that is reserved for them.
        self._for_bots = min(max(self._for_bots, available), available + self._reserved)


class WithinMemory:
    """Workers on this machine, of which only as many play as its memory holds."""

    def __init__(self, workers: Workers, memory: Memory) -> None:
        self._workers = workers
        self._memory = memory
        self._turns = trio.Semaphore(workers.capacity)  # None holds memory while it has no worker.

    @property
    def capacity(self) -> int:
        return self._memory.capacity

    async def play(self, sitting: Sitting, on_games: Callable[[int], object]) -> SittingResult:
        async with self._turns, self._memory.room_for(sitting):
            result = await self._workers.play(sitting, on_games)
            self._memory.learn(sitting, result)
            return result
