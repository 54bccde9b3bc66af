"""A trial or a tournament that is under way, as the calls that follow it see it."""

import threading

import trio


class Job:
    def __init__(self) -> None:
        self.steps = 0  # How often it has changed what is stored of its state.
        self.games = 0  # Played so far, also in sittings that are not yet stored.
        self.scope = trio.CancelScope()
        self._moved = threading.Condition()

    def count(self, games: int) -> None:
        with self._moved:
            self.games += games
            self._moved.notify_all()

    def step(self) -> None:
        with self._moved:
            self.steps += 1
            self._moved.notify_all()

    def wait(self, steps: int, games: int, seconds: float) -> None:
        """In another thread, until either number is another."""
        with self._moved:
            self._moved.wait_for(lambda: (self.steps, self.games) != (steps, games), seconds)
