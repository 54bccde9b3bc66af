"""Setting up the interpreter and malloc for a process that has many threads and runs for months."""

import ctypes
import gc
import platform
import sys

# From malloc.h. See mallopt(3).
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8


def tune_process() -> None:
    gc.freeze()  # Or each full collection would hold up every call, to go through the imports.
    # A call lets go of the GIL at each query. A busy thread would keep it for 5 ms each time.
    sys.setswitchinterval(0.0005)
    if platform.libc_ver()[0] == "glibc":
        # Or it keeps the memory of large arrays, and a heap for each of many threads.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 256 << 10)
        mallopt(_M_ARENA_MAX, 2)
