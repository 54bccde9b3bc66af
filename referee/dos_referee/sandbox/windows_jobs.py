"""Windows's way to end a program with all that it has started: a job object."""

import ctypes
import sys

import trio

assert sys.platform == "win32"

SUSPENDED = 0x4  # CREATE_SUSPENDED: it must start nothing before it is in its job.
_PROCESS_RIGHTS = 0x1 | 0x100 | 0x800  # To terminate it, set its quotas, and resume it.
_KILL_ON_CLOSE = 0x2000
_NO_DIALOG_AT_A_CRASH = 0x400
_ACCOUNTING, _EXTENDED_LIMITS = 1, 9
_POLL_SECONDS = 0.005
_LONGEST_WAIT_SECONDS = 5

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = ctypes.c_void_p
_resume = ctypes.WinDLL("ntdll").NtResumeProcess


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    class _Basic(ctypes.Structure):
        _fields_ = (
            ("time_limits", ctypes.c_int64 * 2),
            ("flags", ctypes.c_uint32),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", ctypes.c_uint32),
            ("affinity", ctypes.c_size_t),
            ("classes", ctypes.c_uint32 * 2),
        )

    _fields_ = (("basic", _Basic), ("io", ctypes.c_uint64 * 6), ("memory", ctypes.c_size_t * 4))


class _Accounts(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 4),
        ("faults_and_processes", ctypes.c_uint32 * 2),
        ("running", ctypes.c_uint32),
        ("ended", ctypes.c_uint32),
    )


class Job:
    """Takes in a process that was started SUSPENDED, and lets it run. If we die, so does it."""

    def __init__(self, pid: int) -> None:
        self._job = ctypes.c_void_p(_checked(_kernel.CreateJobObjectW(None, None)))
        limits = _Limits()
        limits.basic.flags = _KILL_ON_CLOSE | _NO_DIALOG_AT_A_CRASH
        size = ctypes.sizeof(limits)
        _checked(
            _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), size)
        )
        process = ctypes.c_void_p(_checked(_kernel.OpenProcess(_PROCESS_RIGHTS, False, pid)))
        try:
            _checked(_kernel.AssignProcessToJobObject(self._job, process))
            if _resume(process):
                raise OSError("it could not be resumed")
        finally:
            _kernel.CloseHandle(process)

    async def kill(self) -> None:
        """Ends all its processes, and waits, as they keep their files locked. Call it once."""
        try:
            _kernel.TerminateJobObject(self._job, 1)
            with trio.move_on_after(_LONGEST_WAIT_SECONDS, shield=True):
                while self._running():  # noqa: ASYNC110
                    await trio.sleep(_POLL_SECONDS)
        finally:
            _kernel.CloseHandle(self._job)

    def _running(self) -> int:
        accounts = _Accounts()
        size = ctypes.sizeof(accounts)
        _kernel.QueryInformationJobObject(
            self._job, _ACCOUNTING, ctypes.byref(accounts), size, None
        )
        return int(accounts.running)


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
