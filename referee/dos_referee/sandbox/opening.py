"""Finding out whether this system allows a sandbox, by running Python in one."""

import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import trio

from dos_referee.errors import HostFault
from dos_referee.limits import Limits
from dos_referee.sandbox.log import BoundedLog
from dos_referee.sandbox.process import Launcher, close
from dos_referee.sandbox.python import PythonEnvironment, checkout, compile_packages
from dos_referee.sandbox.setup_hints import cure
from dos_referee.sandbox.toolchains import find_toolchains


class NoSandboxHere(HostFault):
    """This system allows no sandbox. The message has the cause and the cure."""


async def open_sandbox(
    hidden: Iterable[Path] = (), python: PythonEnvironment | None = None
) -> Launcher:
    """Opens a sandbox, and checks that the SDK loads in it."""
    sandbox = _untried_sandbox(hidden, python)
    compile_packages()
    try:
        status, printed = await run_python(sandbox, "import dos_sdk.runner")
    except HostFault as fault:
        raise NoSandboxHere(f"{fault}\n{cure(str(fault))}") from fault
    if status:
        raise NoSandboxHere(
            f"Python does not run in the sandbox:\n{printed.strip()}\n"
            "Python and its packages must be readable by every user (chmod -R a+rX)."
        )
    return sandbox


def _untried_sandbox(hidden: Iterable[Path], python: PythonEnvironment | None) -> Launcher:
    if sys.platform == "linux":
        from dos_referee.sandbox.bubblewrap import Bubblewrap  # It needs Linux even to be imported.

        secrets = (*hidden, *filter(None, [checkout()]))
        return Bubblewrap(python or PythonEnvironment.current(), secrets, find_toolchains())
    raise NoSandboxHere(f"There is no sandbox on this system. {cure('', platform=sys.platform)}")


async def run_python(launcher: Launcher, code: str) -> tuple[int, str]:
    """Run our own code as a bot would be run. Gives its exit status and all that it printed."""
    log = BoundedLog(1 << 20)
    with tempfile.TemporaryDirectory() as empty:
        await trio.Path(empty).chmod(0o755)
        process = await launcher.start([*launcher.python, "-c", code], Path(empty), Limits())
        try:
            async with trio.open_nursery() as readers:
                readers.start_soon(log.collect, process.stdout)
                readers.start_soon(log.collect, process.stderr)
            return await process.wait(), log.text()
        finally:
            await close(process)
