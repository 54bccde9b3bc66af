"""The workers that are fit to play, and whose turn it is to have one."""

from collections import Counter
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import trio

from dos_tournaments.workers.cluster.scheduler_link import SchedulerLink


@dataclass(eq=False)
class ReadyWorker:
    address: str
    link: SchedulerLink
    lacks: frozenset[str]  # Python modules that the server has.
    machine: str
    memory: int  # The bytes that were available on its machine when it joined.
    work: trio.CancelScope = field(default_factory=trio.CancelScope)  # Cancelled if it leaves.
    told: set[str] = field(default_factory=set)  # Its faults that the host has heard of.


@dataclass(eq=False)
class _Claim:
    avoid: Collection[ReadyWorker]
    need: int
    settled: trio.Event = field(default_factory=trio.Event)
    member: ReadyWorker | None = None


class ReadyWorkers:
    def __init__(self) -> None:
        self.members: set[ReadyWorker] = set()
        self._idle: list[ReadyWorker] = []
        self._claims: list[_Claim] = []
        self._memory: dict[str, int] = {}  # By machine, as is the next.
        self._reserved: Counter[str] = Counter()
        self._latest_need = 1
        self.capacity = 0  # How many can play sittings like the latest one at once.

    @property
    def is_awaited(self) -> bool:
        return bool(self._claims)

    def add(self, member: ReadyWorker) -> None:
        self.members.add(member)
        self._idle.append(member)
        self._count_capacity()
        self._hand_out()

    def remove(self, *members: ReadyWorker) -> None:
        self.members.difference_update(members)
        self._idle = [member for member in self._idle if member in self.members]
        for member in members:
            member.work.cancel()
        self._count_capacity()
        self._hand_out()

    @asynccontextmanager
    async def borrow(
        self, avoid: Collection[ReadyWorker], need: int
    ) -> AsyncIterator[ReadyWorker | None]:
        """Lends a worker whose machine has `need` bytes to spare, or plays nothing else.

        First come, first served. Gives None if there are members, but only those to avoid.
        """
        if need != self._latest_need:
            self._latest_need = need
            self._count_capacity()
        claim = _Claim(avoid, need)
        self._claims.append(claim)
        self._hand_out()
        try:
            await claim.settled.wait()
            yield claim.member
        finally:
            if not claim.settled.is_set():
                self._claims.remove(claim)
            elif claim.member:
                self._reserved[claim.member.machine] -= need
                if claim.member in self.members:
                    self._idle.append(claim.member)
                self._hand_out()

    def _count_capacity(self) -> None:
        # The highest figure of a machine's workers, as one may have joined while others played.
        self._memory = {m.machine: m.memory for m in sorted(self.members, key=lambda m: m.memory)}
        self.capacity = sum(
            min(workers, max(self._memory[machine] // self._latest_need, 1))
            for machine, workers in Counter(m.machine for m in self.members).items()
        )

    def _suits(self, member: ReadyWorker, claim: _Claim) -> bool:
        reserved = self._reserved[member.machine]
        has_room = not reserved or reserved + claim.need <= self._memory[member.machine]
        return has_room and member not in claim.avoid

    def _hand_out(self) -> None:
        for claim in list(self._claims):
            if not self._idle and not claim.avoid:
                continue
            claim.member = next((m for m in self._idle if self._suits(m, claim)), None)
            if claim.member:
                self._idle.remove(claim.member)
                self._reserved[claim.member.machine] += claim.need
                claim.member.work = trio.CancelScope()
            elif not self.members or any(m not in claim.avoid for m in self.members):
                continue
            self._claims.remove(claim)
            claim.settled.set()
