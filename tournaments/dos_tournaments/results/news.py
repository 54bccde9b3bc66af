"""A competition's news: announcements, new leaders and published results.

It is read from what the public sees now, so nothing that is held or frozen can be in it.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from sqlmodel import col, select

from dos_tournaments.ratings.counting import lines_that_count
from dos_tournaments.ratings.divisions import among_teams
from dos_tournaments.results.reading import Snapshot
from dos_tournaments.results.view import View
from dos_tournaments.store.competitions import announcements_of
from dos_tournaments.store.models import Competition, KindName, Lead
from dos_tournaments.store.visibility import THE_PUBLIC
from dos_tournaments.wording import brackets
from dos_tournaments.wording import results as words
from dos_tournaments.wording.counts import counted

_MOST_OF_A_KIND = 20
_PLACES_NAMED = 3


class Item(NamedTuple):
    key: str  # It never changes, and no other item of the competition has it.
    at: float
    title: str
    text: str
    tournament: int = 0
    spoiler: str = ""  # What a projector may be about to reveal. Nobody gets it unasked.
    is_by_host: bool = False  # Then `text` is in the host's own words.


def news_of(snapshot: Snapshot, competition_id: int) -> list[Item]:
    """The latest items, newest first."""
    public = replace(snapshot, audience=THE_PUBLIC, competition_id=competition_id)
    competition = public.session.get_one(Competition, competition_id)
    items = [
        Item(
            f"announcement-{n.number}",
            n.posted_at.seconds,
            "From the host",
            n.text,
            is_by_host=True,
        )
        for n in announcements_of(competition)
    ]
    played = public.views(KindName.ROUND_ROBIN, KindName.KNOCKOUT, most=_MOST_OF_A_KIND)
    items += [_result(view) for view in played if view.description.HasField("finished_at")]
    for ladder in public.views(KindName.LADDER, most=1):
        items += _leads(public, ladder)
    return sorted(items, key=lambda item: -item.at)


def _result(view: View) -> Item:
    described = view.description
    is_named = words.waits_for_the_host(described)
    title = (
        f"The results of {words.role(described) if is_named else words.label(described)} are out"
    )
    played = (
        f"{counted(len(described.bots), 'bot')} played {counted(described.games_played, 'game')}."
    )
    item = Item(f"results-{view.id}", view.out_since, title, played, view.id)
    if described.HasField("bracket"):
        return item._replace(spoiler=brackets.champion(described.bracket))
    standings = among_teams(view.standings())
    ranked = [row.line for row in lines_that_count(standings) if row.line.rank]
    first = "; ".join(f"{line.rank}. {line.bot}" for line in ranked[:_PLACES_NAMED])
    places = f"{first}. {words.headline(standings)}".strip() if first else ""
    if described.final:
        return item._replace(spoiler=places)
    return item._replace(text=f"{played} {places}".strip())


def _leads(snapshot: Snapshot, ladder: View) -> Iterator[Item]:
    newest = select(Lead).where(Lead.tournament_id == ladder.id).order_by(col(Lead.id).desc())
    for lead in snapshot.session.exec(newest.limit(_MOST_OF_A_KIND)).all():
        entry = ladder.entries[lead.entry]
        if entry.bundle and not entry.disqualified:
            where = f"the division {lead.division}" if lead.division else "the ladder"
            proof = (
                "It was shown better than every other team."
                if lead.is_clear
                else "The lead was small, and may be luck."
            )
            text = f"Version {entry.version} took first place. {proof}"
            yield Item(
                f"lead-{lead.id}",
                lead.at,
                f"A new leader of {where}: {entry.name}",
                text,
                ladder.id,
            )
