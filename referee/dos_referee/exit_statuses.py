"""How a program ended, in words."""

import signal

_FIRST_WINDOWS_CRASH = 0x80000000
_WINDOWS_CRASHES = {
    0x80000003: "a breakpoint or a failed assertion",
    0xC0000005: "an access violation",
    0xC0000017: "no memory left",
    0xC000001D: "an illegal instruction",
    0xC000007B: "a DLL for another kind of processor",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    0xC0000139: "a DLL of the wrong version",
    0xC000013A: "Ctrl-C",
    0xC0000374: "a corrupted heap",
    0xC0000409: "a call of abort, or an overrun buffer",
    0xE0434352: "an uncaught .NET exception",
    0xE06D7363: "an uncaught C++ exception",
}
DLL_TROUBLE = (0xC000007B, 0xC0000135, 0xC0000139)


def ending(status: int) -> str:
    """Such as "exited (1)" or "was ended by SIGSEGV". A signal's status is negative."""
    if status < 0:
        is_named = -status in tuple(signal.Signals)
        return f"was ended by {signal.Signals(-status).name if is_named else f'signal {-status}'}"
    if status >= _FIRST_WINDOWS_CRASH:
        return f"was ended by {_WINDOWS_CRASHES.get(status, 'a crash')} (0x{status:X})"
    return f"exited ({status})"
