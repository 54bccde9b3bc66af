"""What a tournament needs of its workers."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # It needs trio, and commands that only count the cores do not.
    from dos_referee.sitting import Sitting, SittingResult


class Workers(Protocol):
    @property
    def capacity(self) -> int:
        """How many sittings can be played at once: at least 1. It may change at any time."""

    async def play(self, sitting: "Sitting", on_games: Callable[[int], object]) -> "SittingResult":
        """Plays a sitting when its turn comes. Raises HostFault. Cancelling it stops the sitting.

        `on_games` gets 0 when its turn has come, and then the games as they are played.
        """


def core_count() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
