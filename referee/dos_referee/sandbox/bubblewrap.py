"""The sandbox. docs/security.md says what each part guards against."""

# ruff: noqa: E402
import fcntl
import os
import random
import re
import resource
import shutil
import socket
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import trio

from dos_referee.sandbox import go_cache
from dos_referee.sandbox.toolchains import SYSTEM_PATH

assert sys.platform == "linux"  # Before the imports that mypy finds empty elsewhere.

from dos_referee import blame
from dos_referee.bundles.archive import extract_build_output
from dos_referee.errors import HostFault
from dos_referee.limits import MIB, Limits
from dos_referee.sandbox import mounts
from dos_referee.sandbox.building import build_memory_mib, supervise_build
from dos_referee.sandbox.descriptors import memory_file
from dos_referee.sandbox.meter import BuildMeter
from dos_referee.sandbox.process import BOT_ENVIRONMENT, Process, close
from dos_referee.sandbox.python import PythonEnvironment
from dos_referee.sandbox.sandboxed_process import INNER, SandboxedProcess
from dos_referee.sandbox.syscalls import seccomp_program
from dos_referee.sandbox.toolchains import Toolchain
from dos_referee.sandbox.variables import build_variables, runtime_variables

_STACK = 8 * MIB
_SPARE_THREADS = 16  # The kernel's limit is a backstop. The referee's watch gives the verdict.
_BUILD_TASKS = 256
# systemd's list of uid ranges leaves these unused, and containers with 65,536 uids have them.
_BOT_UIDS = range(60706, 61184)
# The build works on a copy in memory, and hands the result out as an archive with no links.
_COPY = "find /source -mindepth 1 -maxdepth 1 -exec cp -R --preserve=timestamps -t . {} +"
_BUILD = f'{_COPY} && "$@" >&2 </dev/null && exec tar --hard-dereference -chf - .'


@dataclass(frozen=True)
class Bubblewrap:
    environment: PythonEnvironment
    hidden: tuple[Path, ...] = ()  # Kept from bots even where they lie inside a mounted folder.
    toolchains: tuple[Toolchain, ...] = ()

    @property
    def sandboxed(self) -> bool:
        return True

    @property
    def python(self) -> Sequence[str]:
        return [str(self.environment.executable), "-S"]

    def with_packages(self, folder: Path) -> "Bubblewrap":
        return replace(self, environment=replace(self.environment, site_packages=(folder,)))

    async def start(self, command: Sequence[str], folder: Path, limits: Limits) -> Process:
        files = self._files(mounts.Mount(folder, Path("/bot")), limits.scratch_mib * MIB)
        tasks = limits.threads + _SPARE_THREADS
        return await self._launch(command, files, limits.memory_mib, tasks, may_fork=False)

    async def build(self, command: Sequence[str], folder: Path, limits: Limits) -> None:
        go = await trio.to_thread.run_sync(self._go_for, folder)
        await self._build(command, folder, limits, go and await go_cache.cache_for(go, self._build))

    def _go_for(self, folder: Path) -> Path | None:
        """The `go` that builds would run, if the folder has any source for it."""
        folders = [*(str(each.root / "bin") for each in self.toolchains), *SYSTEM_PATH]
        go = shutil.which("go", path=":".join(folders))
        return Path(go) if go and any(folder.rglob("*.go")) else None

    async def _build(
        self, command: Sequence[str], folder: Path, limits: Limits, cache: Path | None = None
    ) -> None:
        room = 2 * limits.unpacked_mib * MIB
        memory_mib = build_memory_mib(limits)
        files = self._files(mounts.Mount(folder, Path("/source")), room)
        files += mounts.writable("/bot", room)
        if cache:
            files += ["--ro-bind", str(cache), str(go_cache.INSIDE)]
        steps = f"{go_cache.LINK_TO_IT} && {_BUILD}" if cache else _BUILD
        script = ["/bin/sh", "-c", steps, "sh", *command]

        with blame.disk_faults(folder.parent), tempfile.TemporaryFile(dir=folder.parent) as output:
            process = await self._launch(script, files, memory_mib, _BUILD_TASKS, may_fork=True)
            meter = BuildMeter(process.first_process or 0)
            await supervise_build(process, limits, output, meter.usage)
            await trio.to_thread.run_sync(extract_build_output, output, folder, limits)

    def _files(self, own: mounts.Mount, scratch: int) -> list[str]:
        tree = mounts.read_only_tree(self.environment, self.toolchains, own, self.hidden)
        return [*tree, *mounts.devices_and_proc(), *mounts.writable("/tmp", scratch)]

    def _variables(self, memory_mib: int) -> dict[str, str]:
        return (
            BOT_ENVIRONMENT
            | {
                "PATH": mounts.program_path(self.environment, self.toolchains),
                "PYTHONPATH": mounts.python_path(self.environment),
                "HOME": "/tmp",
                "TMPDIR": "/tmp",
                "LANG": "C.UTF-8",
            }
            | runtime_variables(memory_mib)
        )

    async def _launch(
        self, command: Sequence[str], files: list[str], memory_mib: int, tasks: int, may_fork: bool
    ) -> SandboxedProcess:
        options = [f"--unshare-{kind}" for kind in ("pid", "net", "ipc", "uts", "cgroup-try")]
        options += ["--die-with-parent", "--new-session", "--hostname", "dos", *files]
        options += ["--remount-ro", "/", "--chdir", "/bot"]
        for_builds = build_variables(mounts.MAVEN_CONFIGURATION) if may_fork else {}
        for name, value in (self._variables(memory_mib) | for_builds).items():
            options += ["--setenv", name, value]

        try:
            with ExitStack() as held, ExitStack() as passed:
                inside = [*_resource_limits(memory_mib, tasks), *INNER, *command]
                if os.geteuid() == 0:
                    # In a user namespace, root's bot would still be root outside it.
                    uid = _lease_uid(held)
                    options += ["--cap-drop", "ALL"]
                    options += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
                    drop = [f"--reuid={uid}", f"--regid={uid}", "--clear-groups", "--inh-caps=-all"]
                    inside = ["setpriv", *drop, *inside]
                else:
                    options.append("--unshare-user")
                seccomp = _readable(seccomp_program(may_fork), passed)
                # Not a pipe, which a bot could open again through /proc/1/fd.
                lifeline, far_end = socket.socketpair()
                held.enter_context(lifeline)
                with far_end:
                    kept_open = _to_pass(far_end.fileno(), passed)
                options += ["--sync-fd", str(kept_open)]
                # Passed as a file, since the bot can read its sandbox's command line.
                arguments = _readable(b"".join(os.fsencode(o) + b"\0" for o in options), passed)
                outside = [_program(), "--args", str(arguments), "--seccomp", str(seccomp), "--"]
                inherited = [arguments, seccomp, kept_open]
                process = SandboxedProcess([*outside, *inside], inherited, lifeline)
                process.held.push(held.pop_all())
        except (OSError, RuntimeError) as error:
            raise HostFault(f"The sandbox did not start: {error}") from error
        try:
            await process.release()
        except BaseException:
            await close(process)
            raise
        return process


def _program() -> str:
    if path := shutil.which("bwrap"):
        return path
    raise HostFault("The sandbox did not start: bubblewrap (bwrap) is not installed.")


def _readable(content: bytes, owner: ExitStack) -> int:
    with memory_file() as file:
        file.write(content)
        file.seek(0)
        return _to_pass(file.fileno(), owner)


def _to_pass(descriptor: int, owner: ExitStack) -> int:
    """A copy, above the descriptors that carry the bot's input and output."""
    number = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 10)
    owner.callback(os.close, number)
    return number


def _resource_limits(memory_mib: int, tasks: int) -> list[str]:
    # Not RLIMIT_AS, under which Node and Java do not start. Thread stacks count as data.
    wanted = {
        "data": 2 * memory_mib * MIB + tasks * _STACK,
        "stack": _STACK,
        "nofile": 256,
        "sigpending": 256,
        "core": 1,  # Unlike 0, this also stops a dump to a program such as apport.
    }
    kernel = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    # Before Linux 5.14, all of an ordinary user's processes would count against the bot.
    if os.geteuid() == 0 or kernel >= (5, 14):
        wanted["nproc"] = tasks
    arguments = ["prlimit"]
    for name, value in wanted.items():
        _, hard_limit = resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))
        arguments.append(f"--{name}={value if hard_limit < 0 else min(value, hard_limit)}")
    return [*arguments, "--"]


def _lease_uid(owner: ExitStack) -> int:
    """Leases a uid that no other live bot has, or they would share their limit on threads.

    The lease is a socket name, which the kernel frees however we end.
    """
    lease = owner.enter_context(socket.socket(socket.AF_UNIX))
    for uid in random.sample(_BOT_UIDS, len(_BOT_UIDS)):
        try:
            lease.bind(f"\0dos-arena-uid-{uid}")
        except OSError:
            continue
        return uid
    raise HostFault(f"All {len(_BOT_UIDS)} user ids for bots are in use. Use fewer workers.")
