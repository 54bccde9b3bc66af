"""Running at a lower priority, so that a busy server's calls do not queue for a core.

Outside a container, Linux may share the cores between sessions first, and each sandbox is a new
session. Then a process's niceness counts only within its own. See "autogroup" in sched(7).
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

_NICENESS = 7  # About a fifth of the usual share, when the cores are all wanted.


def step_back() -> None:
    """Lowers the priority of this process, which must have a session of its own."""
    if sys.platform != "win32":
        os.nice(_NICENESS)
        hand_on_priority(os.getpid())


def hand_on_priority(pid: int) -> None:
    """Gives the session of that process our niceness."""
    if sys.platform == "linux" and (niceness := os.nice(0)) > 0:
        with suppress(OSError):  # The kernel may lack the file, and limits how often it is written.
            Path(f"/proc/{pid}/autogroup").write_text(str(niceness), encoding="ascii")
