"""house:random picks any legal move, even forgetting to call."""

from dos_sdk import Bot, Move, View


class Random(Bot):
    tables = 32

    def choose(self, view: View) -> Move:
        return self.rng.choice(view.legal)
