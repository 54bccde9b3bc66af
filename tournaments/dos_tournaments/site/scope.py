"""What a site shows: competitions or practice runs, and never both."""

from collections.abc import Collection
from pathlib import Path

from sqlmodel import Session, col, select

from dos_referee.errors import UserError
from dos_tournaments.errors import NotFound
from dos_tournaments.site.addresses import competition_path, projector_path, tournament_folder
from dos_tournaments.store.models import Competition, Tournament

Scope = Collection[int | None]  # The ids of competitions. None stands for the practice runs.
PRACTICE: Scope = (None,)
OWN_FRONT_PAGE = ".dos-front-*"  # For a copy of the site with one competition. The star is its id.
_SHARED = ("assets", "guides", "play.html", ".dos-site")


def all_competitions(session: Session) -> Scope:
    return session.exec(select(Competition.id)).all()


def usual_scope(session: Session) -> Scope:
    """The competitions, or the practice runs of a folder that has none."""
    return all_competitions(session) or PRACTICE


def check_usual_scope_is_meant(session: Session) -> None:
    """If a practice run came last in a folder with competitions, the user may mean either."""
    latest = session.exec(select(Tournament).order_by(col(Tournament.id).desc())).first()
    names = session.exec(select(Competition.name)).all()
    if names and latest and latest.competition_id is None:
        raise UserError(
            "The data folder has both competitions and practice runs. Say which to publish: "
            f"--competition {names[-1]!r}, or --tournament {latest.id} for the practice runs."
        )


def own_front_page(competition: int) -> str:
    return OWN_FRONT_PAGE.replace("*", str(competition))


def part_of_site(session: Session, site: Path, competition: int) -> dict[str, Path]:
    """The files and folders that make a site of one competition, by their names in that site."""
    if not (front_page := site / own_front_page(competition)).exists():
        raise NotFound("The host has just erased the competition.")
    played = session.exec(select(Tournament.id).where(Tournament.competition_id == competition))
    own = competition_path(competition), projector_path(competition)
    names = *_SHARED, *own, *map(tournament_folder, played)
    return {name: site / name for name in names} | {"index.html": front_page}
