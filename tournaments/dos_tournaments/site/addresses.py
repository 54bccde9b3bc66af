"""The names of the files. They hold numbers only, since bots' names come from strangers."""

VIEWER = "replay.html"
PLAY = "play.html"
PIECES = "games"  # The folder of the records that the viewer loads.


def tournament_folder(tournament: int) -> str:
    return f"tournament-{tournament}"


def competition_path(competition: int) -> str:
    return f"competition-{competition}.html"


def projector_path(competition: int | None) -> str:
    return f"projector-{competition or 0}.html"


def bot_path(entry: int) -> str:
    return f"bot-{entry}.html"


def team_path(team: int | None, entry: int) -> str:
    """On a ladder. It stays the same when the team uploads. An erased team has only its entry."""
    return bot_path(entry) if team is None else f"team-{team}.html"


def game_address(game: int, step: int | None = None) -> str:
    """Of any game, from its tournament's folder. It lasts, whichever games have a text page."""
    return f"{VIEWER}#game={game}" + ("" if step is None else f"&step={step}")


def game_path(game: int) -> str:
    """The text page, which only a few chosen games have."""
    return f"game-{game}.html"


def pairing_path(one: int, other: int) -> str:
    return f"pairing-{min(one, other)}-{max(one, other)}.html"
