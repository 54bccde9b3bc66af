"""The names of the files. They hold numbers only, since bots' names come from strangers."""

from collections.abc import Iterable

VIEWER = "replay.html"
PLAY = "play.html"
FEED = "feed.xml"
REVEAL = "projector.html"  # In a knock-out's folder.
ASSETS = "assets"
GUIDES = "guides"
PIECES = "games"  # The folder of the records that the viewer loads.


def tournament_folder(tournament: int) -> str:
    return f"tournament-{tournament}"


def competition_path(competition: int) -> str:
    return f"competition-{competition}.html"


def own_front_page(competition: int) -> str:
    """The front page of a copy of the site that has only this competition."""
    return f"front-{competition}.html"


def own_feed(competition: int) -> str:
    """The feed of such a copy."""
    return f"feed-{competition}.xml"


def projector_path(competition: int | None) -> str:
    return f"projector-{competition or 0}.html"


def bot_path(entry: int) -> str:
    return f"bot-{entry}.html"


def team_path(team: int | None, entry: int) -> str:
    """A team's page on a ladder, which stays when it uploads. With no team, its entry's."""
    return bot_path(entry) if team is None else f"team-{team}.html"


def game_address(game: int, step: int | None = None) -> str:
    """The address of any game, from its tournament's folder."""
    return f"{VIEWER}#game={game}" + ("" if step is None else f"&step={step}")


def game_path(game: int) -> str:
    """The text page, which only a few chosen games have."""
    return f"game-{game}.html"


def pairing_path(one: int, other: int) -> str:
    return f"pairing-{min(one, other)}-{max(one, other)}.html"


def part_of_site(competition: int, tournaments: Iterable[int]) -> dict[str, str]:
    """The files and folders of a site of one competition, each with its name on the whole site."""
    own = competition_path(competition), projector_path(competition)
    names = ASSETS, GUIDES, PLAY, *own, *map(tournament_folder, tournaments)
    renamed = {"index.html": own_front_page(competition), FEED: own_feed(competition)}
    return {name: name for name in names} | renamed
