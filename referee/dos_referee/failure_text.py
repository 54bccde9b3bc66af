"""The lines of a bot's log that tell of a fault, and how to find them again."""

import re
from itertools import groupby

REFEREE = "[referee] "  # It starts the line that the referee adds after each fault.
HINT = "Hint: "  # It starts the line in which the SDK names a common mistake and its cure.
SHOWN_LINES = 25
_LONGEST_LINE = 500


def before_first_fault(log: str, most_lines: int = SHOWN_LINES) -> str:
    """The last that the bot printed by then, such as a traceback. With no fault, the log's end."""
    lines = _up_to_first_fault(log)
    # A bot with many tables fails at many of them in one request, and once is enough.
    starts = [n for n, line in enumerate(lines) if "Traceback (most recent call" in line]
    own_errors = [n for n in starts if not _continues_a_chain(lines[max(n - 2, 0)])]
    if len(own_errors) > 1:
        lines = lines[own_errors[-1] :]
    shown = [line[:_LONGEST_LINE] for line, _ in groupby(lines) if not line.startswith(HINT)]
    return "\n".join(shown[-most_lines:]).strip("\n")


def hint_in(log: str) -> str:
    """The SDK's words on the first fault. Empty if it had none."""
    hints = [line for line in _up_to_first_fault(log) if line.startswith(HINT)]
    return hints[-1].removeprefix(HINT)[:_LONGEST_LINE] if hints else ""


def _up_to_first_fault(log: str) -> list[str]:
    return re.split(f"(?m)^{re.escape(REFEREE)}", log, maxsplit=1)[0].rstrip("\n").splitlines()


def _continues_a_chain(line: str) -> bool:
    return line.startswith(("During handling of the above", "The above exception was"))
