"""Descriptors for a file in memory, and for a process.

`os` and `signal` have these calls only if Python was built on a recent Linux. conda's is not.
"""

import ctypes
import os
import signal
import sys
from typing import IO

assert sys.platform == "linux"

_MFD_CLOEXEC = 1
_syscall = ctypes.CDLL(None, use_errno=True).syscall
_syscall.restype = ctypes.c_long


def memory_file() -> IO[bytes]:
    return os.fdopen(_call("memfd_create", b"dos", _MFD_CLOEXEC), "w+b")


def open_pidfd(pid: int) -> int:
    """Opens a descriptor for a process. Unlike the pid, it can never come to mean another."""
    return _call("pidfd_open", pid, 0)


def kill_by_pidfd(descriptor: int) -> None:
    _call("pidfd_send_signal", descriptor, signal.SIGKILL, 0, 0)


def _call(name: str, *arguments: int | bytes) -> int:
    import pyseccomp as seccomp  # It knows each architecture's numbers, but is slow to import.

    number = seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)
    words = [each if isinstance(each, bytes) else ctypes.c_long(each) for each in arguments]
    result: int = _syscall(ctypes.c_long(number), *words)
    if result < 0:
        error = ctypes.get_errno()
        raise OSError(error, f"{name}: {os.strerror(error)}")
    return result
