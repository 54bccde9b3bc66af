"""The errors for illegal moves. In a compiled module, they could not be copied or pickled."""


class IllegalMove(ValueError):
    """The move is not among the legal ones."""


class IllegalChoice(IllegalMove):
    """A bot's `choose` returned something else than a legal move."""
