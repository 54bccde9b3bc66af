"""Building a sitting's bots on a worker, and finding out whose fault a failed build is."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import trio

from dos_referee.bundles.manifest import read_manifest
from dos_referee.bundles.packages import with_packages
from dos_referee.bundles.source import copy_source
from dos_referee.bundles.store import BundleStore, Program
from dos_referee.errors import BuildFailed, HostFault, UserError
from dos_referee.limits import LARGEST, MIB, Limits
from dos_referee.sandbox.opening import run_python
from dos_referee.sandbox.process import Launcher
from dos_referee.sitting import Sitting, SittingResult

_KNOWN_GOOD = "import dos_sdk.runner"
_SPARE_TIME = 3  # A rebuild gets this many times `build_s`, as CPU time is not perfectly even.


class BuildFault(HostFault):
    """A bundle could not be built. The first line of the message never quotes the build."""

    def __init__(self, bundle: str, message: str) -> None:
        super().__init__(bundle, message)
        self.bundle, self._message = bundle, message

    def __str__(self) -> str:
        return self._message


class DoesNotBuild(BuildFault):
    """The machine was sound, so the bundle is to blame. A tournament has it forfeit.

    To any other caller it is one more reason why a sitting has no result.
    """


async def build_and_play(
    sitting: Sitting, bundle_store: BundleStore, launcher: Launcher, on_game: Callable[[], object]
) -> SittingResult:
    launcher = await with_packages(launcher, bundle_store, sitting.packages)
    for bundle in sorted(set(sitting.bundles) - sitting.unbuilt):
        await build_or_blame(bundle_store, bundle, launcher, sitting.limits)
    return await replace(sitting, packages=None).run(bundle_store, launcher, on_game)


async def build_or_blame(
    bundle_store: BundleStore, bundle: str, launcher: Launcher, limits: Limits
) -> Program:
    """Builds a bundle that has built before, and finds out whose fault a failure is.

    Raises DoesNotBuild if it fails twice on a sound machine.
    """
    generous = replace(limits, build_s=min(_SPARE_TIME * limits.build_s, LARGEST))
    with suppress(UserError):
        return await bundle_store.build(bundle, launcher, generous)
    try:
        return await bundle_store.build(bundle, launcher, generous)
    except UserError as failure:
        flaw = await _flaw_of_the_machine(bundle_store, bundle, launcher, limits)
        if flaw:
            raise BuildFault(bundle, f"A build failed, because {flaw}\n{failure}") from None
        raise DoesNotBuild(bundle, f"A build failed.\n{failure}") from None


async def lacks_program(launcher: Launcher, command: Sequence[str]) -> bool:
    """Whether the command starts with a program of the machine's that bots cannot find."""
    if not command or "/" in command[0]:
        return False
    look = f"import shutil, sys; sys.exit(not shutil.which({command[0]!r}))"
    return bool((await run_python(launcher, look))[0])


async def _flaw_of_the_machine(
    bundle_store: BundleStore, bundle: str, launcher: Launcher, limits: Limits
) -> str:
    """Says what is wrong with the disk, a known good bot or the compiler. Empty if nothing."""
    if shutil.disk_usage(bundle_store.root).free < limits.unpacked_mib * MIB:
        return f"the disk has less than {limits.unpacked_mib} MiB free. Make room on it."
    broken = "even a known good bot fails on that machine. Run `dos doctor` there."
    if (await run_python(launcher, _KNOWN_GOOD))[0]:
        return broken
    with bundle_store.scratch() as scratch:
        empty, source = scratch / "empty", scratch / "source"
        empty.mkdir()
        empty.chmod(0o755)
        source.mkdir()
        try:
            await launcher.build([*launcher.python, "-c", _KNOWN_GOOD], empty, Limits())
        except BuildFailed:
            return broken
        try:
            await trio.to_thread.run_sync(copy_source, bundle_store.zip_of(bundle), source, limits)
            command = read_manifest(source).build
        except UserError:  # It is over a limit that was lowered after its trial.
            return ""
    if await lacks_program(launcher, command):
        return f"the program {command[0]!r:.40} is missing. Install it."
    return ""


def as_host_fault(error: BaseException) -> HostFault:
    """The error as a worker sends it back. Teams see its first line, so that has no path."""
    if isinstance(error, HostFault):
        return error
    if isinstance(error, OSError) and error.strerror:
        return HostFault(f"{error.strerror}.\n{error.filename or ''}".strip())
    return HostFault(str(error))
