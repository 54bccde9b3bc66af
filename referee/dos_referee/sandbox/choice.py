"""Finding out whether this system allows a sandbox, and what to do if it does not."""

import os
import shutil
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
from dos_referee.sandbox.toolchains import find_toolchains


class NoSandboxHere(HostFault):
    """The message has the cause and the cure."""


async def open_sandbox(
    hidden: Iterable[Path] = (), python: PythonEnvironment | None = None
) -> Launcher:
    """A sandbox in which the SDK has just been seen to load."""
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


def cure(error: str, root: Path = Path("/"), platform: str = "linux") -> str:
    """What to do about a sandbox that did not start, from the system's settings under `root`."""
    if platform != "linux":
        way = "WSL 2" if platform == "win32" else "a Linux virtual machine"
        return f"The sandbox needs Linux. To run other people's bots, use {way}."
    if not shutil.which("bwrap"):
        return "Install it: sudo apt-get install bubblewrap"
    if "Unknown option" in error:
        return "Install bubblewrap 0.8 or newer, as Debian 12 and Ubuntu 24.04 have."
    if "libseccomp" in error:
        return "Install it: sudo apt-get install libseccomp2"
    kernel = _cure_for_the_kernel(root)
    if (root / ".dockerenv").exists() or (root / "run/.containerenv").exists():
        return (
            "A container's defaults forbid new namespaces, mounts and a fresh /proc. Run it as an "
            "ordinary user, with --security-opt seccomp=docker/seccomp.json "
            "--security-opt apparmor=unconfined --security-opt systempaths=unconfined, "
            "as docker/compose.yaml does."
        ) + (f"\nOn the container's host: {kernel}" if kernel else "")
    if "mount proc" in error or "/proc/sys/" in error:
        return (
            "Parts of /proc are hidden here, so the sandbox cannot have its own. Under systemd, "
            "remove ProtectKernelTunables, ProtectKernelLogs, ProtectHostname and ProcSubset."
        )
    return kernel or "bubblewrap must be allowed to make namespaces. See docs/security.md."


def _cure_for_the_kernel(root: Path) -> str | None:
    def setting(name: str) -> str:
        path = root / "proc/sys" / name.replace(".", "/")
        return path.read_text().strip() if os.access(path, os.R_OK) else ""

    if setting("kernel.apparmor_restrict_unprivileged_userns") == "1":
        return (
            "AppArmor restricts user namespaces here. Allow them for bubblewrap alone, with the "
            "profile in docs/security.md, or for every program: "
            "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
        )
    for name, on in [("kernel.unprivileged_userns_clone", 1), ("user.max_user_namespaces", 15000)]:
        if setting(name) == "0":
            return f"User namespaces are off. Turn them on: sudo sysctl {name}={on}"
    return None
