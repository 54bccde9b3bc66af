"""The game as text, for readers without JavaScript."""

from collections.abc import Callable, Sequence
from itertools import groupby

from markupsafe import escape

from dos_tournaments.site.captions import spelled_out
from dos_tournaments.site.frames import Frame

_LEFT_OUT = "The steps between are too many for this page. `dos replay show` prints them all."


def transcript(frames: Sequence[Frame], bots: Sequence[str], room: int) -> list[str]:
    """A text for each round: the fullest telling that fits in `room` bytes."""
    rounds = [list(run) for _, run in groupby(frames, lambda frame: frame.round)]
    tellings: list[Callable[[list[Frame]], str]] = [_in_sentences, _in_notation, _ends_only]
    for tell in tellings:
        texts = [spelled_out(tell(played), bots) for played in rounds]
        if sum(len(escape(text).encode()) for text in texts) <= room:
            break
    return texts


def _sentences(frame: Frame) -> str:
    return " ".join([caption.text for caption in frame.captions])


def _in_sentences(frames: list[Frame]) -> str:
    """A line for each turn, which begins with the number of its first step."""
    lines: list[list[str]] = []
    for frame in frames:
        if frame.opens_turn or not frame.step:
            lines.append([f"{frame.step.number}."] if frame.step else [])
        lines[-1] += [caption.text for caption in frame.captions]
    return "\n".join(map(_run_together, lines))


def _run_together(sentences: list[str]) -> str:
    """Names a seat once for all that it does in a row, since names can be long."""
    text, goes_on = "", None
    for sentence in sentences:
        subject, _, rest = sentence.partition(" ")
        text = f"{text[:-1]}; {rest}" if subject == goes_on else f"{text} {sentence}"
        is_one_sentence = rest.endswith(".") and ". " not in rest
        goes_on = subject if subject.startswith("{") and is_one_sentence else None
    return text.lstrip()


def _in_notation(frames: list[Frame]) -> str:
    """A line for each run of steps by one seat, which is named by its number."""
    deal, *rest = frames
    steps = [frame.step for frame in rest[:-1] if frame.step]
    lines = [
        f"Seat {seat}: {', '.join(step.move.notation for step in run)}"
        for seat, run in groupby(steps, lambda step: step.seat)
    ]
    return "\n".join([_sentences(deal), *lines, *map(_sentences, rest[-1:])])


def _ends_only(frames: list[Frame]) -> str:
    deal, *rest = frames
    return "\n".join([_sentences(deal), _LEFT_OUT, *map(_sentences, rest[-1:])])
