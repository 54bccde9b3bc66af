"""Pure work, such as replaying games, on several cores: in order, and in bounded memory."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from time import thread_time
from typing import Any, TypeVar

from dos_referee.errors import HostFault

T = TypeVar("T")
Arguments = tuple[Any, ...]
_SECONDS_ALONE = 0.3  # About what new processes cost, so a short job starts none.
_PARTS_IN_THAT_TIME = 4
_PARTS_FOR_A_CORE = 3  # Handed out and not yet taken back.


def parallel_map(function: Callable[..., T], calls: Iterable[Arguments], cores: int) -> Iterator[T]:
    """Maps like `itertools.starmap`. An error of `calls` comes after the earlier results.

    The function is one of a module's own, and its arguments and results can be pickled.
    """
    remaining, began = iter(calls), thread_time()
    for done, arguments in enumerate(remaining, 1):
        yield function(*arguments)
        if cores > 1 and thread_time() - began >= _SECONDS_ALONE:
            # Measured, because a game can be a thousand times as long as another tournament's.
            part_size = max(done // _PARTS_IN_THAT_TIME, 1)
            yield from _in_processes(function, remaining, cores, part_size)
            return


def _in_processes(
    function: Callable[..., T], calls: Iterator[Arguments], cores: int, part_size: int
) -> Iterator[T]:
    # Forking is unsafe once grpc is loaded.
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _follow_parent)
    waiting: deque[Future[list[T]]] = deque()
    try:
        for part in _parts(calls, part_size):
            if isinstance(part, Exception):
                waiting.append(Future())
                waiting[-1].set_exception(part)
            else:
                waiting.append(pool.submit(_call_each, function, part))
            if len(waiting) >= _PARTS_FOR_A_CORE * cores:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenProcessPool:
        raise HostFault(
            "A worker process died or did not start. Check that the machine has memory to spare."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _parts(calls: Iterator[Arguments], size: int) -> Iterator[list[bytes] | Exception]:
    """Yields the calls in parts, pickled at once so as not to keep the garbage collector busy."""
    part = []
    try:
        for arguments in calls:
            part.append(pickle.dumps(arguments))
            if len(part) == size:
                yield part
                part = []
    except Exception as error:
        yield from (part, error)
    else:
        yield part


def _call_each(function: Callable[..., T], part: list[bytes]) -> list[T]:
    return [function(*pickle.loads(arguments)) for arguments in part]


def _follow_parent() -> None:
    """Makes this process leave Ctrl-C to its parent, and exit if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()
