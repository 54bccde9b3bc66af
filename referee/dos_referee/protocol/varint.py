"""The length that goes before each binary message. protobuf's own code for it is private."""

LONGEST = 5


def with_length(message: bytes) -> bytes:
    size = len(message)
    prefix = bytearray()
    while size >= 0x80:
        prefix.append(size & 0x7F | 0x80)
        size >>= 7
    prefix.append(size)
    return bytes(prefix) + message


def read_length(data: bytes | bytearray) -> tuple[int, int] | None:
    """The length, and where the message starts. None if the varint does not end in `data`."""
    size = 0
    for place, byte in enumerate(data[:LONGEST]):
        size |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return size, place + 1
    return None
