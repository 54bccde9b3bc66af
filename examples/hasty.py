from dos_sdk import Bot, Move, View


class Hasty(Bot):
    tables = 32  # Games at once. The default is 1.

    def choose(self, view: View) -> Move:
        return max(view.legal, key=lambda move: len(move.cards))
