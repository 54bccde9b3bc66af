"""What a program prints on standard error, cut down to its start and its end."""

from contextlib import suppress

import trio

_LAST_WORDS = 2000


class BoundedLog:
    def __init__(self, size: int) -> None:
        self._half = size // 2
        self._start = bytearray()
        self._end = bytearray()
        self._dropped = 0
        self._recent = b""

    def write(self, data: bytes | bytearray) -> None:
        self._recent = (self._recent + data[-_LAST_WORDS:])[-_LAST_WORDS:]
        room = self._half - len(self._start)
        self._start += data[:room]
        self._end += data[room:]
        if (excess := len(self._end) - self._half) > 0:
            del self._end[:excess]
            self._dropped += excess

    async def collect(self, stream: trio.abc.ReceiveStream) -> None:
        with suppress(trio.ClosedResourceError, trio.BrokenResourceError):
            async for data in stream:
                self.write(data)

    def take_last_words(self) -> bytes:
        """The end of what was written since this was last called."""
        recent, self._recent = self._recent, b""
        return recent

    def text(self) -> str:
        gap = f"\n[... {self._dropped:,} bytes left out ...]\n".encode() if self._dropped else b""
        return (self._start + gap + self._end).decode(errors="replace").replace("\0", "\ufffd")
