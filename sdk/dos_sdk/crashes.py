"""Printing a bot's traceback from where its own code begins, and the cure if one is known."""

import sys

from dos_referee.errors import UserError
from dos_referee.failure_text import HINT
from dos_referee.rules.illegal import IllegalChoice
from dos_sdk.mistakes import hint_for

_CALLERS = (
    "__main__",
    "dos_sdk.importing",
    "dos_sdk.loading",
    "dos_sdk.player",
    "dos_sdk.responder",
    "importlib",
)


def print_crash(error: BaseException) -> None:
    if isinstance(error, IllegalChoice | UserError):  # No line of the bot's own raised it.
        hint = str(error)
    else:
        trace = error.__traceback__
        while trace and str(trace.tb_frame.f_globals.get("__name__")).startswith(_CALLERS):
            trace = trace.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        hint = hint_for(error)
    if hint:
        print(f"\n{HINT}{' '.join(hint.split())}", file=sys.stderr)
    sys.stderr.flush()
