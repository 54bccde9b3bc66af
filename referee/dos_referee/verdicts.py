"""Every way in which a bot can lose by its own fault, each with a sentence for its author.

The sentences are published, so they never quote the bot.
"""

import re
from enum import StrEnum

from dos_referee import hints
from dos_referee.exit_statuses import ending
from dos_referee.limits import Limits


class Verdict(StrEnum):
    CRASH = "crash"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    LIMIT = "limit"
    BAD_MESSAGE = "bad_message"
    ILLEGAL_MOVE = "illegal_move"
    ERROR = "error"
    RESIGNED = "resigned"


class BotFault(Exception):
    def __init__(self, verdict: Verdict, reason: str) -> None:
        super().__init__(verdict, reason)
        self.verdict = verdict
        self.reason = reason

    def __str__(self) -> str:
        return self.reason

    def with_hint(self, hint: str) -> "BotFault":
        return BotFault(self.verdict, f"{self.reason} {hint}") if hint else self


def _clock(limits: Limits) -> str:
    return f"{limits.bank_ms / 1000:g} s, plus {limits.increment_ms} ms for each decision"


def slow_start(limits: Limits) -> BotFault:
    reason = f"It was not ready within the {limits.startup_ms / 1000:g} s allowed for start-up."
    return BotFault(Verdict.TIMEOUT, reason)


def out_of_time(limits: Limits, decisions: int, spent: float, bank: float) -> BotFault:
    asked = f"{decisions} decisions that came together" if decisions > 1 else "this decision"
    return BotFault(
        Verdict.TIMEOUT,
        f"It ran out of time. It had spent {spent:.3f} s on {asked}, and its bank held "
        f"{bank:.3f} s. Its clock is {_clock(limits)}, over all its threads.",
    )


def idle(starting: bool) -> BotFault:
    owed = "the hello" if starting else "a request"
    return BotFault(
        Verdict.TIMEOUT,
        f"It sat idle for too long without answering {owed}. It must read its input, and flush "
        "its output after each whole message.",
    )


def out_of_memory(limits: Limits) -> BotFault:
    return BotFault(
        Verdict.MEMORY,
        f"It wanted more than its {limits.memory_mib} MiB of memory, or shared memory, which a "
        "bot cannot have.",
    )


def too_many_threads(limits: Limits) -> BotFault:
    return BotFault(Verdict.LIMIT, f"It started more than its {limits.threads} threads.")


def scratch_full(limits: Limits) -> BotFault:
    return BotFault(
        Verdict.LIMIT,
        f"It filled its scratch folder, which holds {limits.scratch_mib} MiB in "
        f"{limits.files:,} files.",
    )


def bad_message(problem: str) -> BotFault:
    return BotFault(Verdict.BAD_MESSAGE, f"It broke the protocol: {problem}.")


def stray_text() -> BotFault:
    return BotFault(
        Verdict.BAD_MESSAGE,
        "It wrote stray text on standard output, which is for messages in the encoding that its "
        "bot.toml names. Print to standard error.",
    )


def illegal_index(index: int, legal: int) -> BotFault:
    return BotFault(
        Verdict.ILLEGAL_MOVE, f"It chose move {index}, but the legal moves were 0 to {legal - 1}."
    )


def illegal_choice() -> BotFault:
    return BotFault(
        Verdict.ILLEGAL_MOVE, "It chose something that was not a legal move. Its log says what."
    )


def resigned() -> BotFault:
    return BotFault(Verdict.RESIGNED, "It resigned.")


def raised(last_words: bytes, limits: Limits) -> BotFault:
    return _refused_by_a_guard(last_words, limits) or BotFault(
        Verdict.ERROR, "It raised an error while choosing a move. The traceback is in its log."
    ).with_hint(hints.for_error(last_words))


def ended(status: int | None, last_words: bytes, limits: Limits, starting: bool) -> BotFault:
    """The fault of a bot whose output ended. `status` is None if it runs, negative for a signal."""
    if status is None:
        return bad_message("it closed its standard output")
    if fault := _refused_by_a_guard(last_words, limits):
        return fault
    if status in (126, 127):
        how = "Its `run` command, or a program that this needs, could not be started"
    else:
        when = "before it was ready" if starting else "during a game"
        how = f"It {ending(status)} {when}"
    crash = BotFault(Verdict.CRASH, f"{how}. See the end of its log.")
    return crash.with_hint(hints.for_exit(status, last_words))


def not_built() -> BotFault:
    return BotFault(
        Verdict.CRASH, "Its build had to be made again, and failed. Its log has what it printed."
    )


def given_up(last: BotFault) -> BotFault:
    reason = f"Not played, because it had failed several times in a row. {last.reason}"
    return BotFault(last.verdict, reason)


def _refused_by_a_guard(last_words: bytes, limits: Limits) -> BotFault | None:
    """The fault for a call that a kernel guard made fail, told from what the runtime said."""
    if re.search(rb"can't start new thread|unable to create (new )?native thread", last_words):
        return too_many_threads(limits)
    if re.search(
        rb"MemoryError|bad_alloc|Cannot allocate memory|out of memory|memory allocation of",
        last_words,
    ):
        return out_of_memory(limits)
    if re.search(rb"No space left on device|ENOSPC", last_words):
        return scratch_full(limits)
    if re.search(rb"Cannot fork|(?s:(fork|spawn|subprocess).*(not permitted|EPERM))", last_words):
        return BotFault(
            Verdict.LIMIT,
            "It tried to start a process. A bot is only one, so use threads. In a shell script, "
            "`$(…)`, a pipe and any program without `exec` each start a process. A bot starts in "
            "its own folder, so a script needs only a line such as `exec node bot.js`.",
        )
    return None
