"""Results go to standard output, and progress to standard error. Names are never markup."""

import json
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, TypeVar

from google.protobuf.message import Message
from rich.cells import cell_len
from rich.text import Text

from dos_referee.protocol.json_form import as_dict
from dos_referee.records.export import Export, replay_export
from dos_referee.records.narration import Line, Words, card_name, narrate
from dos_referee.text import harmless
from dos_tournaments.wording.seat_names import told_apart

if TYPE_CHECKING:
    from dos_tournaments.cli.console import Console

M = TypeVar("M", bound=Message)
_SECONDS_BETWEEN_NOTES = 10
_STYLES = {"R": "red", "G": "green", "B": "bright_blue", "Y": "yellow", None: "magenta"}


def note(message: str) -> None:
    print(end="", flush=True)  # So that the two streams keep their order in one file.
    print(harmless(message), file=sys.stderr, flush=True)


def print_json(value: Message | object) -> None:
    print(json.dumps(as_dict(value) if isinstance(value, Message) else value, indent=2))


def print_columns(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table, with nothing cut off. A heading that starts with > aligns right."""
    for line in in_columns(header, rows):
        print(line)


def in_columns(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The lines of a table: its header, and then one for each row."""
    lines = [[title.lstrip(">") for title in header]]
    lines += [[harmless(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = []
        for title, cell, width in zip(header, line, widths, strict=True):
            gap = " " * (width - cell_len(cell))
            cells.append(gap + cell if title.startswith(">") else cell + gap)
        yield "  ".join(cells).rstrip()


def report(value: Message | object, text: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        print(harmless(text))


def print_list(
    key: str,
    items: Iterable[M],
    header: Sequence[str],
    row: Callable[[M], Sequence[object]],
    as_json: bool,
) -> None:
    if as_json:
        print_json({key: [as_dict(item) for item in items]})
    else:
        print_columns(header, map(row, items))


class Story:
    """Sentences with coloured cards, under a heading for each round."""

    def __init__(self) -> None:
        self._console = _console()
        self._round = 0

    def tell(self, lines: Iterable[Line], notes: Iterable[tuple[int, str]] = ()) -> None:
        """Prints the lines, and each note after its step. One that a forfeit cut off comes last."""
        untold = deque(sorted(notes))
        for line in lines:
            if line.round != self._round:
                self._round = line.round
                self._console.print(Text(f"\nRound {line.round}", "bold"), soft_wrap=True)
            self.say(line.words, f"{line.step or '':>5}  ")
            while untold and untold[0][0] <= (line.step or 0):
                self.quote(untold.popleft()[1])
        for _, text in untold:
            self.quote(text)

    def quote(self, note: str) -> None:
        """Prints a bot's words, set off so that they cannot pass for the referee's."""
        for line in harmless(note).splitlines():
            self._console.print(Text(f"       | {line}", "cyan"), soft_wrap=True)

    def say(self, words: Words, margin: str = "") -> None:
        text = Text.assemble((margin, "dim"))
        for word in words:
            if isinstance(word, str):
                text.append(harmless(word))
            else:
                text.append(card_name(word), _STYLES[word.colour])
        self._console.print(text, soft_wrap=True)


def print_game(game: Export, notes: Iterable[tuple[int, str]] = ()) -> None:
    replay, names = replay_export(game), told_apart(game["bots"], game.get("versions", ()))
    print(harmless(f"Game {game['id']}: {' against '.join(names)}; {replay.game.rules}"))
    Story().tell(narrate(replay, names), notes)


def _console(stderr: bool = False) -> "Console":
    from dos_tournaments.cli.console import Console  # Slow to import, and tables do without it.

    return Console(stderr)


def _occasional_notes() -> Callable[[str], None]:
    """A function that shows progress where no line can be rewritten. A pipe gets none."""
    last = time.monotonic()

    def show(text: str) -> None:
        nonlocal last
        if sys.stderr.isatty() and time.monotonic() > last + _SECONDS_BETWEEN_NOTES:
            last = time.monotonic()
            note(text)

    return show


@contextmanager
def status_line(first: str) -> Iterator[Callable[[str], None]]:
    """Shows a line of progress, and gives a function that rewrites it."""
    console = _console(stderr=True)
    if not console.is_interactive:
        yield _occasional_notes()
        return
    with console.status(Text(first)) as status:
        yield lambda text: status.update(Text(text))


@contextmanager
def progress_bar(total: int, done: int = 0) -> Iterator[Callable[..., None]]:
    """Shows a bar, and gives a function that moves it by some games."""
    from rich import progress

    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "games",
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    console, show = _console(stderr=True), _occasional_notes()
    bar = progress.Progress(*columns, console=console, refresh_per_second=5, redirect_stdout=False)
    task = bar.add_task("", total=total, completed=done)

    def advance(games: int, new_total: int | None = None) -> None:
        bar.update(task, advance=games, total=new_total)
        if not console.is_interactive:
            show(f"{bar.tasks[0].completed:,.0f} of {bar.tasks[0].total:,.0f} games")

    with bar if console.is_interactive else nullcontext():
        yield advance
