"""The seccomp filter. Most of what it refuses only fails, since libraries probe for features."""

# ruff: noqa: E402
import errno
import resource
import signal
import sys
from functools import cache

assert sys.platform == "linux"  # Before the imports that mypy finds empty elsewhere.

from dos_referee.sandbox.descriptors import memory_file

_CLONE_THREAD = 0x10000
_CLONE_NAMESPACES = (0x20000, 0x2000000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000)
_MAP_SHARED_ANONYMOUS = 0x21
_INT = 0xFFFFFFFF  # The kernel ignores the upper half of an `int` argument, so we must too.
_TAKE_LOCK = (6, 7, 37, 38)  # F_SETLK, F_SETLKW and their OFD forms.
_SEE_OTHERS = (5, 36, 1024, 1026)  # F_GETLK, F_OFD_GETLK, F_SETLEASE and F_NOTIFY.
_F_SETSIG = 10
_KILLED_STATUS = 128 + signal.SIGKILL  # bubblewrap reports this exit status as it does SIGKILL.
# The calls that send a signal, and which of their arguments is the signal.
_SENDERS = {
    "kill": 1,
    "tkill": 1,
    "tgkill": 2,
    "rt_sigqueueinfo": 1,
    "rt_tgsigqueueinfo": 2,
    "pidfd_send_signal": 1,
}

_REFUSED = {
    errno.EPERM: [
        # Ways out of the walls, and parts of the kernel that a bot has no use for.
        "unshare setns mount umount2 pivot_root chroot open_tree move_mount fsopen fsmount",
        "ptrace process_vm_readv process_vm_writev pidfd_getfd open_by_handle_at",
        "bpf perf_event_open userfaultfd keyctl add_key request_key syslog",
        # Waiting for a core is free, so a bot must not be able to make itself wait.
        "setpriority sched_setscheduler sched_setattr sched_setparam",
    ],
    errno.EACCES: ["socket"],
    # Memory that is not resident in the process, and so could not be counted.
    errno.ENOMEM: ["memfd_create memfd_secret shmget msgget semget mq_open"],
    # Callers fall back from these. seccomp cannot read the flags of clone3.
    errno.ENOSYS: ["clone3 io_uring_setup inotify_init inotify_init1 fanotify_init"],
}


@cache
def seccomp_program(may_fork: bool) -> bytes:
    import pyseccomp as seccomp  # Linux only, and it runs a program to find libseccomp.

    rules = seccomp.SyscallFilter(seccomp.ALLOW)

    def add(action: int, call: str, *masked: tuple[int, int, int], given: int = 0) -> None:
        """Adds a rule. With `given`, it applies only if that argument is not NULL."""
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) != -1:
            tests = [seccomp.Arg(at, seccomp.MASKED_EQ, mask, value) for at, mask, value in masked]
            if given:
                tests.append(seccomp.Arg(given, seccomp.NE, 0))
            rules.add_rule(action, call, *tests)

    def answer(error: int, call: str, *masked: tuple[int, int, int]) -> None:
        add(seccomp.ERRNO(error), call, *masked)

    for error, lines in _REFUSED.items():
        for call in " ".join(lines).split():
            answer(error, call)
    answer(errno.ENOMEM, "mmap", (3, _MAP_SHARED_ANONYMOUS, _MAP_SHARED_ANONYMOUS))
    # A CPU limit would kill the sandbox's first process, which would pass for the machine's fault.
    answer(errno.EPERM, "prlimit64", (0, _INT, 1))
    for flag in _CLONE_NAMESPACES:
        answer(errno.EPERM, "clone", (0, flag, flag))
    if not may_fork:
        answer(errno.EPERM, "fork")
        answer(errno.EPERM, "vfork")
        answer(errno.EPERM, "clone", (0, _CLONE_THREAD, 0))

        # A bot's SIGKILL counts as the machine's fault, so it must have no way to bring one about.
        # A bot that asks to end in that way does end, but by SIGSYS.
        for call, at in _SENDERS.items():
            add(seccomp.KILL_PROCESS, call, (at, _INT, signal.SIGKILL))
        for call in ("exit", "exit_group"):
            add(seccomp.KILL_PROCESS, call, (0, 0xFF, _KILLED_STATUS))
        answer(errno.EPERM, "fcntl", (1, _INT, _F_SETSIG), (2, _INT, signal.SIGKILL))
        answer(errno.ENOSYS, "timer_create")  # seccomp cannot read which signal it would send.
        for limit in (resource.RLIMIT_CPU, resource.RLIMIT_RTTIME):  # Their hard limits kill.
            answer(errno.EPERM, "setrlimit", (0, _INT, limit))
            add(seccomp.ERRNO(errno.EPERM), "prlimit64", (1, _INT, limit), given=2)

    # Choosing its cores would let a bot make itself wait too. .NET ends if it is refused that.
    answer(0, "sched_setaffinity")
    # A lock on a file that all bots see would carry messages between them. A lone process loses
    # nothing when its locks succeed without being taken.
    answer(0, "flock")
    for command in _TAKE_LOCK:
        answer(0, "fcntl", (1, _INT, command))
    for command in _SEE_OTHERS:
        answer(errno.EINVAL, "fcntl", (1, _INT, command))

    with memory_file() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
