"""house:eager makes any play that it can, and never forgets to call or to catch."""

from dos_sdk import Bot, Move, MoveKind, View


class Eager(Bot):
    tables = 32

    def choose(self, view: View) -> Move:
        plays = [move for move in view.legal if move.kind in (MoveKind.MATCH, MoveKind.PLAY)]
        if plays:
            return self.rng.choice(plays)
        lays = [move for move in view.legal if move.kind is MoveKind.LAY]
        # Without plays or lays, the first legal move is the call or the catch.
        return self.rng.choice(lays) if lays else view.legal[0]
