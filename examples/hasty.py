from dos_sdk import Bot, Move, View


class Hasty(Bot):
    def choose(self, view: View) -> Move:
        return max(view.legal, key=lambda move: len(move.cards))
