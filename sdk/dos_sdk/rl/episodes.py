"""What the two environments have in common."""

from dos_referee.rules.game import Game
from dos_referee.rules.settings import Rules

RENDER_MODES = ["ansi", "human"]


def check_arguments(rules: Rules, render_mode: str | None) -> None:
    if not isinstance(rules, Rules):
        raise TypeError(f"Give a Rules, such as Rules.of('first', seats=2), not {rules!r}.")
    if render_mode not in (None, *RENDER_MODES):
        raise ValueError(f"There is no render mode {render_mode!r}. Choose ansi or human.")


def final_reward(game: Game, seat: int) -> float:
    """The seat's reward at the end of a game. The seats' rewards add up to 0."""
    return 1.0 if seat == game.winner else -1 / (game.rules.seats - 1)


def render_game(game: Game, render_mode: str | None) -> str | None:
    if render_mode == "human":
        print(game)
    return repr(game) if render_mode == "ansi" else None
