"""What a bot may use. `Limits` in bot.proto describes each field."""

from dataclasses import dataclass, fields

KIB = 1 << 10
MIB = 1 << 20
LONGEST_NOTE = 1000  # In characters.
LARGEST = 100_000_000


@dataclass(frozen=True)
class Limits:
    startup_ms: int = 10_000
    bank_ms: int = 2_000
    increment_ms: int = 50
    memory_mib: int = 1024
    scratch_mib: int = 64
    threads: int = 64
    tables: int = 32
    answer_kib: int = 1024
    log_kib: int = 256
    packed_mib: int = 64
    unpacked_mib: int = 256
    files: int = 5_000
    build_s: int = 120

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if type(value) is not int or not 1 <= value <= LARGEST:
                raise ValueError(
                    f"The limit {field.name} must be a whole number from 1 to "
                    f"{LARGEST:,}, not {value!r}."
                )
