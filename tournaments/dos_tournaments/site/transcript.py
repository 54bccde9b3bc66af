"""The game as text, for readers without JavaScript."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, takewhile

from dos_referee.records.narration import Line, narrate, plain
from dos_referee.records.replay import Replay
from dos_tournaments.site.wording import name_in_text

_MOST_STEPS = 3000
_LEFT_OUT = "The steps between are too many for this page. `dos replay show` prints them all."


def transcript(
    replay: Replay, bots: Sequence[str], notes: Sequence[tuple[int, str]] = ()
) -> list[str]:
    """A text for each round, with a line for each step. A very long game has only their ends."""
    set_apart = list(map(name_in_text, bots))
    lines = list(narrate(replay, set_apart))
    steps = sum(line.step is not None for line in lines)
    noted = defaultdict(list)
    for step, note in notes:
        noted[min(step, steps)].append(f"\nNote: {note}")

    def told(run: Sequence[Line]) -> str:
        text, step = "", 0
        for line in run:
            if line.step:
                text += "".join(noted.pop(step, [])) + f"\n{line.step}."
                step = line.step
            text += f" {plain(line.words)}"
        return (text + "".join(noted.pop(step, []))).strip()

    def ends_only(run: Sequence[Line]) -> str:
        deal = list(takewhile(lambda line: not line.step, run))
        last = max((place for place, line in enumerate(run) if line.step), default=len(run))
        return "\n".join([told(deal), _LEFT_OUT, told(run[last:])])

    tell = told if steps <= _MOST_STEPS else ends_only
    return [tell(list(run)) for _, run in groupby(lines, lambda line: line.round)]
