"""The terminal, as rich draws on it."""

import os

import rich.console


class Console(rich.console.Console):
    """A console that writes no escape code under NO_COLOR, where rich drops only colours."""

    def __init__(self, stderr: bool = False) -> None:
        terminal = False if os.environ.get("NO_COLOR") else None
        super().__init__(stderr=stderr, force_terminal=terminal, highlight=False)

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # For `main`. Rich would exit here, in the middle of trio's tasks.
