"""The machine's faults are never a bot's, and a bot cannot pass its own off as the machine's."""

import os
import platform
import signal
import tempfile
import time
from pathlib import Path

import pytest
import trio
import trio.testing

from dos_proto.v1.bot_pb2 import BotMessage
from dos_referee import blame
from dos_referee.errors import BuildFailed, HostFault
from dos_referee.limits import Limits
from dos_referee.sandbox import building as supervising
from dos_referee.sandbox.log import BoundedLog
from dos_referee.sandbox.meter import BuildMeter, children
from dos_referee.sandbox.opening import run_python
from dos_referee.sandbox.plain import NoSandbox
from dos_referee.sandbox.process import BuildUsage, close
from dos_referee.sandbox.sandboxed_process import SandboxedProcess
from dos_referee.seats import pipes
from dos_referee.seats.stream import StreamChannel
from tests.referee.bundles.test_running import build, building
from tests.support.bots import folder_of, forfeits, json_bot, play, python_bot, sitting_of
from tests.support.system import until


def inner_processes(before):
    return [inner for outer in set(children(os.getpid())) - before for inner in children(outer)]


@pytest.mark.parametrize("victim", ["outer", "inner", "bot"])
async def test_a_kill_between_games_is_the_machines_fault(sandbox, bundle_store, victim):
    before = set(children(os.getpid()))

    def kill():
        outer = min(set(children(os.getpid())) - before)
        (inner,) = children(outer)
        (bot,) = children(inner)
        os.kill({"outer": outer, "inner": inner, "bot": bot}[victim], signal.SIGKILL)
        # A busy machine can play the whole next game before the kernel has ended the bot.
        until(lambda: not Path(f"/proc/{bot}").exists())

    with pytest.raises(HostFault, match="killed from outside, by signal 9"), trio.fail_after(60):
        await sitting_of(bundle_store, deals=2, tables=1).run(bundle_store, sandbox, kill)


async def test_a_kill_that_is_slow_to_be_reported_is_not_scored(sandbox, bundle_store, monkeypatch):
    async def slow_wait(process):
        await trio.sleep(0.01)
        return await wait(process)

    wait = SandboxedProcess.wait
    monkeypatch.setattr(SandboxedProcess, "wait", slow_wait)
    monkeypatch.setattr(pipes, "_EXIT_SECONDS", 0)
    await test_a_kill_between_games_is_the_machines_fault(sandbox, bundle_store, "bot")


async def test_killing_the_inner_process_of_a_build_is_the_machines_fault(sandbox, bundle_store):
    before = set(children(os.getpid()))
    bundle = bundle_store.add(building("touch /tmp/begun; sleep 30"), Limits()).hash

    async def kill():
        while True:
            for inner in inner_processes(before):
                if await trio.Path(f"/proc/{inner}/root/tmp/begun").exists():
                    return os.kill(inner, signal.SIGKILL)
            await trio.sleep(0.01)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(kill)
        with pytest.raises(HostFault, match="killed from outside"):
            await bundle_store.build(bundle, sandbox, Limits())


@pytest.mark.parametrize(
    "code",
    [
        "os._exit(137)",
        "os.closerange(0, 256); os.kill(os.getpid(), 9)",
        "try: os.kill(1, 9)\nfinally: os.kill(os.getpid(), 9)",
    ],
)
def test_a_bot_that_imitates_a_killed_sandbox_has_crashed(sandbox, bundle_store, code):
    (forfeit,) = forfeits(play(sandbox, bundle_store, json_bot(code)))
    assert forfeit.verdict == "crash"


_SELF_KILLER = """
import ctypes, fcntl, os, resource, signal, struct, threading, time
libc, me = ctypes.CDLL(None), os.getpid()
call = lambda number, *rest: libc.syscall(
    number, *(ctypes.c_long(each) if type(each) is int else each for each in rest)
)
info = struct.pack("iii", 9, 0, -1).ljust(128, bytes(1))
def refused(result):
    if result == -1: raise PermissionError
"""
ENDED, REFUSED = -signal.SIGSYS, 1
# Each way in which a process can have the kernel send it SIGKILL, and how trying it ends.
WAYS_TO_SIGKILL = {
    "kill": ("os.kill(me, 9)", ENDED),
    "kill, with high bits": ("call(62, me, 9 | 1 << 32)", ENDED),
    "tkill": ("call(200, me, 9)", ENDED),
    "tgkill": ("call(234, me, me, 9)", ENDED),
    "rt_sigqueueinfo": ("call(129, me, 9, info)", ENDED),
    "rt_tgsigqueueinfo": ("call(297, me, me, 9, info)", ENDED),
    "pidfd_send_signal": ("call(424, call(434, me, 0), 9, 0, 0)", ENDED),
    "exit_group": ("os._exit(256 + 137)", ENDED),
    "exit": ("call(60, 137)", ENDED),
    "timer": ("refused(call(222, 1, struct.pack('qii48x', 0, 9, 0), info))", REFUSED),
    "F_SETSIG": ("fcntl.fcntl(os.pipe()[0], fcntl.F_SETSIG, 9)", REFUSED),
    "prlimit": ("resource.prlimit(0, resource.RLIMIT_CPU, (1, 1))", REFUSED),
    "setrlimit": ("refused(call(160, 0, struct.pack('qq', 1, 1)))", REFUSED),
    "real time": ("resource.setrlimit(resource.RLIMIT_RTTIME, (1, 1))", REFUSED),
    "strict seccomp": ("refused(libc.prctl(22, 1, 0, 0, 0))", REFUSED),
    "a thread's parent's death": (
        "def orphan(): libc.prctl(1, 9, 0, 0, 0); time.sleep(0.1)\n"
        "threading.Thread(target=lambda: threading.Thread(target=orphan).start()).start()",
        0,
    ),
}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it has that machine's call numbers")
@pytest.mark.parametrize(("code", "status"), WAYS_TO_SIGKILL.values(), ids=WAYS_TO_SIGKILL)
async def test_a_bot_cannot_bring_sigkill_on_itself(sandbox, code, status):
    ended_with, printed = await run_python(sandbox, _SELF_KILLER + code)
    assert ended_with == status, printed
    assert status != REFUSED or "PermissionError" in printed or "not allowed" in printed


async def test_a_bot_can_still_read_its_cpu_limit_and_set_an_alarm(sandbox):
    code = "import resource, signal; resource.getrlimit(0); signal.alarm(9); signal.alarm(0)"
    assert await run_python(sandbox, code) == (0, "")


@pytest.mark.parametrize("script", ["exec sleep 30", "sleep 30 || exit 1"])
async def test_a_build_whose_process_is_killed_is_run_again(sandbox, bundle_store, script):
    before = set(children(os.getpid()))
    waits = "touch /tmp/begun; until [ -e /tmp/told ]; do :; done; [ -e /tmp/hang ] || exit 0"
    bundle = bundle_store.add(building(f"{waits}; {script}"), Limits()).hash

    async def tell_next_build(*files):
        while True:
            for inner in inner_processes(before):
                scratch = Path(f"/proc/{inner}/root/tmp")
                if os.path.exists(scratch / "begun"):  # noqa: ASYNC240, PTH110
                    (scratch / "begun").unlink()
                    for name in files:
                        (scratch / name).touch()
                    return inner
            await trio.sleep(0.01)

    def family(pid):
        return [pid, *(each for child in children(pid) for each in family(child))]

    def sleepers(inner):
        return [pid for pid in family(inner) if Path(f"/proc/{pid}/comm").read_text() == "sleep\n"]

    with trio.fail_after(60):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(bundle_store.build, bundle, sandbox, Limits())
            inner = await tell_next_build("hang", "told")
            os.kill(until(lambda: sleepers(inner))[0], signal.SIGKILL)
            await tell_next_build("told")
    assert bundle_store.build_of(bundle).is_dir()


def test_a_build_that_the_kernel_kills_for_memory_is_the_machines_fault(
    bundle_store, tmp_path, monkeypatch
):
    counts = tmp_path / "vmstat"
    counts.write_text("pgfault 7\noom_kill 3\n")
    monkeypatch.setattr(blame, "_KERNELS_COUNTS", counts)
    with pytest.raises(HostFault, match="ran out of memory"):
        build(NoSandbox(), bundle_store, building(f"echo oom_kill 4 > '{counts}'; kill -9 $$"))


_BURN = "python3 -S -c 'import time\nwhile time.process_time() < 0.3: pass'"
_UNREAPED = """
import os, signal, time
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for _ in range(40):
    if not os.fork():
        while time.process_time() < 0.3: pass
        os._exit(0)
    time.sleep(0.3)
"""


@pytest.mark.parametrize(
    "script", [f"for n in 1 2 3 4 5; do {_BURN}; done", f"python3 -S -c '{_UNREAPED}'"]
)
def test_a_builds_time_is_that_of_all_its_processes(sandbox, bundle_store, script):
    with pytest.raises(BuildFailed, match="more than 1 s of CPU time"):
        build(sandbox, bundle_store, building(script), build_s=1)


def test_a_build_that_waits_for_a_core_is_not_idle(monkeypatch):
    """This process is runnable whenever it looks at itself. Its count of ticks is held still."""
    meter = BuildMeter(os.getpid())
    monkeypatch.setattr(meter, "_ticks", 10**12)
    assert meter.usage().idle  # It was not there at the look before.
    assert not meter.usage().idle


async def test_waiting_for_a_core_costs_a_build_nothing(autojump_clock):
    def measure():
        return BuildUsage(0, trio.current_time() / 100, idle=False)

    assert "of CPU time" in await supervising._overrun(Limits(build_s=1), measure)
    assert trio.current_time() > 100


def test_a_build_that_kills_all_it_can_has_failed(sandbox, bundle_store):
    with pytest.raises(BuildFailed, match="was ended by SIGKILL"):
        build(sandbox, bundle_store, building("kill -9 1; kill -9 $PPID"))


def test_a_build_cannot_even_read_the_limits_of_the_inner_process(sandbox, bundle_store):
    """Under an ordinary user it could otherwise set one, and have the kernel kill that process."""
    with pytest.raises(BuildFailed, match="not permitted"):
        build(sandbox, bundle_store, building("prlimit --pid 1 --cpu"))


def across_suspensions(work, *arguments):
    """A suspended process finds, when it goes on, that its clock has jumped."""
    clock = trio.testing.MockClock(rate=1)

    async def suspend():
        while True:
            await trio.sleep(0.2)
            clock.jump(3600)

    async def main():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(suspend)
            result = await work(*arguments)
            nursery.cancel_scope.cancel()
        return result

    return trio.run(main, clock=clock)


def test_a_suspension_does_not_count_against_a_build(sandbox, bundle_store):
    bundle = bundle_store.add(building("sleep 0.5; touch made"), Limits()).hash
    program = across_suspensions(bundle_store.build, bundle, sandbox, Limits())
    assert (program.folder / "made").exists()


@pytest.mark.parametrize("walls", [True, False])
def test_a_suspension_does_not_count_against_a_bot(sandbox, bundle_store, walls):
    code = "if not slept: slept.append(time.sleep(0.3))"
    sitting = sitting_of(bundle_store, python_bot(code, "slept = []; time.sleep(0.3)"))
    launcher = sandbox if walls else NoSandbox()
    assert not forfeits(across_suspensions(sitting.run, bundle_store, launcher))


async def test_a_suspension_does_not_count_against_a_remote_bot(mock_clock):
    channel, answer = StreamChannel(Limits()), BotMessage(ready={"tables": 3})

    async def suspend_and_answer():
        await trio.testing.wait_all_tasks_blocked()
        mock_clock.jump(3600)
        await trio.testing.wait_all_tasks_blocked()
        await channel.answers.send(answer)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(suspend_and_answer)
        assert await channel.exchange(b"") == answer
    assert channel.outbox.statistics().current_buffer_used == 1


def test_a_bot_is_not_idle_while_its_log_waits_to_be_read(sandbox, bundle_store, monkeypatch):
    write = BoundedLog.write

    def as_on_a_busy_machine(log, data):
        time.sleep(0.04)
        write(log, data)

    monkeypatch.setattr(BoundedLog, "write", as_on_a_busy_machine)
    bot = json_bot("if request['id'] == 1: sys.stderr.write('x' * 2_000_000)")
    result = play(sandbox, bundle_store, bot, bank_ms=100, increment_ms=10)
    assert not forfeits(result)
    assert result.seats[0].wall_seconds > 1 > result.seats[0].seconds


async def test_a_bot_is_not_idle_while_it_waits_for_the_rest_of_a_request(sandbox):
    folder = folder_of({})
    folder.chmod(0o755)
    process = await sandbox.start(["sh", "-c", "echo; read line"], folder, Limits())
    try:
        await process.stdout.receive_some()
        with trio.fail_after(30):
            while not process.meter.is_idle(sending=False):  # noqa: ASYNC110
                await trio.sleep(0.01)
        assert not process.meter.is_idle(sending=True)
    finally:
        await close(process)


def test_a_full_disk_during_a_build_is_the_machines_fault(sandbox, bundle_store, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Path("/dev/full").open("w+b"))  # noqa: SIM115
    with pytest.raises(HostFault, match=r"bundle_store.*No space left.*Free some space"):
        build(sandbox, bundle_store, building("true"))


def test_a_build_that_fills_its_own_room_has_failed(sandbox, bundle_store):
    with pytest.raises(BuildFailed, match="No space left"):
        build(sandbox, bundle_store, building("head -c 3M /dev/zero > big"), unpacked_mib=1)


@pytest.mark.parametrize(("needed", "error"), [(100_000_000, HostFault), (1, BuildFailed)])
def test_without_a_sandbox_the_free_space_says_whose_fault_it_was(bundle_store, needed, error):
    bot = building("echo No space left on device; false")
    with pytest.raises(error, match="No space left"):
        build(NoSandbox(), bundle_store, bot, unpacked_mib=needed)
