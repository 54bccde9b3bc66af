"""The names of the files. They hold numbers only, since bots' names come from strangers."""


def tournament_folder(tournament: int) -> str:
    return f"tournament-{tournament}"


def competition_path(competition: int) -> str:
    return f"competition-{competition}.html"


def bot_path(entry: int) -> str:
    return f"bot-{entry}.html"


def pairing_path(one: int, other: int) -> str:
    return f"pairing-{min(one, other)}-{max(one, other)}.html"
