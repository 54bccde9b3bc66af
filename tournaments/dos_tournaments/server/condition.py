"""What only the running server knows of itself: its workers, and the faults in its log."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from dos_proto.v1.overview_pb2 import Overview, ServerFault
from dos_tournaments.workers.sharing import CountedWorkers

_FAULTS_KEPT = 20
_LONGEST_FAULT = 500


class Condition(logging.Handler):
    def __init__(self, workers: CountedWorkers) -> None:
        super().__init__(logging.WARNING)
        self._workers = workers
        self._started_at = int(time.time())
        self._faults = 0
        # By text, oldest first. So a fault that is logged every 30 s pushes out no other.
        self._recent: dict[str, ServerFault] = {}
        self._changing = threading.Lock()

    @contextmanager
    def reading_the_log(self) -> Iterator[None]:
        log = logging.getLogger("dos_tournaments")
        log.addHandler(self)
        try:
            yield
        finally:
            log.removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        cause = f" {record.exc_info[1]!r}" if record.exc_info else ""
        # A file's name need not be valid UTF-8, but a message's text must.
        text = (record.getMessage() + cause)[:_LONGEST_FAULT].encode(errors="replace").decode()
        with self._changing:
            self._faults += 1
            fault = self._recent[text] = self._recent.pop(text, ServerFault(text=text))
            fault.times += 1
            fault.last_at.FromSeconds(int(record.created))
            if len(self._recent) > _FAULTS_KEPT:
                del self._recent[next(iter(self._recent))]

    def added_to(self, overview: Overview) -> Overview:
        overview.workers, overview.busy_workers = self._workers.capacity, self._workers.busy
        overview.started_at.FromSeconds(self._started_at)
        with self._changing:
            overview.faults = self._faults
            overview.recent_faults.extend(reversed(self._recent.values()))
        return overview
