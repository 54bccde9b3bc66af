"""These are apart from the compiled modules, whose exceptions cannot be copied or pickled."""


class IllegalMove(ValueError):
    """The move is not among the legal ones."""


class IllegalChoice(IllegalMove):
    """A bot's `choose` returned something else than a legal move."""
