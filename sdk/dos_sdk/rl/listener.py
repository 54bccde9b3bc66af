"""Following a game from one seat."""

from dos_referee.rules.events import Event
from dos_referee.rules.game import Game
from dos_referee.rules.view import View


class Listener:
    """Gives a seat the game's events that it has not yet heard."""

    def __init__(self, game: Game, seat: int) -> None:
        assert game.round.log is not None
        self.game = game
        self.seat = seat
        self._told = game.round.log.told[seat]
        self._heard = 0

    def new_events(self) -> tuple[Event, ...]:
        events = tuple(self._told[self._heard :])
        self._heard += len(events)
        return events

    def next_view(self) -> View:
        """The view that a bot would be given now."""
        view = self.game.view(self.seat)
        view.events = self.new_events()
        return view
