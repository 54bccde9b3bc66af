"""A bot for both editions of DOS. What it prints goes to its log."""

from dos_sdk import Bot, Move, MoveKind, View


class Starter(Bot):
    """Each game gets a new instance, so keep what you remember on `self`, from `__init__` on."""

    def choose(self, view: View) -> Move:
        """Return one of `view.legal`. For a random choice, use `self.rng`."""
        # - self.note("text") or print() leaves a remark on this decision, for `dos replay show`.
        # - self.params["wild"] is a value from [params] in bot.toml.
        return max(view.legal, key=lambda move: worth(move, view))


def worth(move: Move, view: View) -> float:
    # Drawing is the last resort, and a call or a catch is better than passing.
    if move.kind in (MoveKind.DRAW, MoveKind.PASS):
        return -1
    # Shed as many cards as possible. Some things to try:
    # - In the first edition, `move.colour_match` earns a bonus.
    # - Wild cards fit almost anywhere, so they may be worth keeping.
    # - `view.hand` shows what you keep, and `view.hand_sizes` who is about to go out.
    return len(move.cards)
