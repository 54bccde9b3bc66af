"""Trying each of the sandbox's guards for real, with small bots that overstep a little."""

import os
import secrets
import socket
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from dos_referee.bundles.store import BundleStore
from dos_referee.failure_text import before_first_fault
from dos_referee.limits import Limits
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_referee.sandbox.opening import run_python
from dos_referee.sandbox.process import Launcher
from dos_referee.sitting import Sitting
from dos_referee.verdicts import Verdict
from dos_sdk.sources import store_bot

_TIGHT = Limits(bank_ms=300, increment_ms=20, memory_mib=100, scratch_mib=1, threads=8)
_BOT = """
import threading, time
from dos_sdk import Bot

class Probe(Bot):
    def choose(self, view):
        if not hasattr(self, "done"):
            self.done = True
            {}
        return view.legal[0]
"""
_REFUSED = 0, "refused\n"  # How an attempt ends at a guard that holds.
_QUOTED = 300
_WAIT = "time.sleep(4)"  # Until the referee's next look ends it, which a busy machine can delay.
_LIMITS = {
    "An honest bot plays a game": ("pass", None),
    "CPU time is limited": ("while time.process_time() < 3: pass", Verdict.TIMEOUT),
    "Sleeping is limited": ("time.sleep(5)", Verdict.TIMEOUT),
    "Memory is limited": (f"hoard = b'x' * (120 << 20); {_WAIT}", Verdict.MEMORY),
    "Threads are limited": (
        f"[threading.Timer(4, int).start() for _ in range(12)]; {_WAIT}",
        Verdict.LIMIT,
    ),
    "The scratch folder is limited": ("open('/tmp/x', 'wb').write(bytes(2 << 20))", Verdict.LIMIT),
}
_ATTEMPT = """
import mmap, os, socket
try:
    {}
except (OSError, KeyError):
    print("refused")
"""


@dataclass(frozen=True)
class Check:
    guard: str
    holds: bool
    expected: str
    got: str


async def try_walls(launcher: Launcher) -> AsyncIterator[Check]:
    """Tests the sandbox. Each attempt is aimed at something made here, or at this process."""
    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        variable = f"DOS_DOCTOR_{secrets.token_hex(4)}"
        attempts = {
            "No network": f"socket.create_connection({listener.getsockname()})",
            "The host's files are hidden": f"os.listdir({folder!r})",
            "The host's environment is hidden": f"os.environ[{variable!r}]",
            "Other processes are hidden": f"os.kill({os.getpid()}, 0)",
            "Its own files are read-only": "open('written', 'w')",
            "No new processes": "os.fork() or os._exit(0)",
            "No shared memory": "mmap.mmap(-1, 4096)",
        }
        os.environ[variable] = "set"
        try:
            for guard, code in attempts.items():
                ended = await run_python(launcher, _ATTEMPT.format(code))
                yield Check(guard, ended == _REFUSED, f"a refusal of {code}", _attempt(*ended))
        finally:
            del os.environ[variable]


async def try_limits(launcher: Launcher) -> AsyncIterator[Check]:
    with TemporaryDirectory() as folder:
        bundle_store, script = BundleStore(Path(folder)), Path(folder) / "probe.py"
        partner = store_bot("house:eager", bundle_store, _TIGHT).hash
        for guard, (code, expected) in _LIMITS.items():
            script.write_text(_BOT.format(code))
            seats = (bundle_store.add(script, _TIGHT).hash, partner)
            limits = _TIGHT if expected is Verdict.TIMEOUT else replace(_TIGHT, bank_ms=10_000)
            sitting = Sitting(Rules.of(target=1), limits, seats, (Deal.of(b"doctor", 1),))
            result = await sitting.run(bundle_store, launcher)
            forfeit = next(iter(result.games[0].record.forfeits), None)
            verdict = forfeit.verdict if forfeit else None
            got = _outcome(verdict)
            if forfeit:
                got += f": {forfeit.reason}"
                if log := before_first_fault(result.seats[0].log):
                    got += f" Its log ends: {log[-_QUOTED:]!r}"
            yield Check(guard, verdict == expected, _outcome(expected), got)


def _attempt(status: int, printed: str) -> str:
    if (status, printed) == _REFUSED:
        return "a refusal"
    if status or printed:
        return f"exit status {status}, after {printed.strip()[-_QUOTED:]!r}"
    return "no refusal"


def _outcome(verdict: str | None) -> str:
    return f"a forfeit for {verdict}" if verdict else "a game with no forfeit"
