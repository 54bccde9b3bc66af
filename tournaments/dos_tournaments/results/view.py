"""One tournament at one moment, as one audience may see it. All that shows results reads this."""

from collections.abc import Sequence
from functools import cached_property, partial

from sqlmodel import Session

from dos_proto.v1 import results_pb2
from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_tournaments.kinds import kind_of
from dos_tournaments.kinds.base import Kind, Ratings
from dos_tournaments.ratings.counting import CountedLine, last_late_entries
from dos_tournaments.ratings.outcomes import Floats, Outcomes
from dos_tournaments.results import cache
from dos_tournaments.results.games import OpenGames
from dos_tournaments.store import sittings, summaries
from dos_tournaments.store.database import Database
from dos_tournaments.store.games import OpenNumbers, StoredGame
from dos_tournaments.store.models import UNENDED, Tournament
from dos_tournaments.store.shown_batches import Promise, ShownBatches
from dos_tournaments.store.summaries import Conduct, Drama
from dos_tournaments.store.tournaments import EntryInfo
from dos_tournaments.store.visibility import Audience, extended_until

__all__ = ["Conduct", "Drama", "EntryInfo", "Promise", "ShownBatches", "StoredGame", "View"]


class View:
    """A `Snapshot` gives it, and it lasts as long. What is costly is read when it is asked for.

    An `exact` view is for publishing: a ladder's standings then follow from exactly its batches.
    """

    def __init__(
        self,
        database: Database,
        session: Session,
        tournament: Tournament,
        audience: Audience,
        exact: bool = False,
    ) -> None:
        self._database, self._session, self._tournament = database, session, tournament
        self._audience, self._exact = audience, exact
        self._kind = kind_of(session, tournament, audience.is_host)
        self.id, self.competition_id = tournament.id, tournament.competition_id
        self.rules_version, self.rating_method = tournament.rules_version, tournament.rating_method

    # What it is

    @cached_property
    def description(self) -> results_pb2.Tournament:
        return results_pb2.Tournament.FromString(self._described.description)

    @cached_property
    def live_description(self) -> results_pb2.Tournament:
        """Its description, with the hashes of any batches that are in play at this moment."""
        message = results_pb2.Tournament()
        message.CopyFrom(self.description)
        for batch in self.batches.in_play if self.batches else ():
            message.stages.add(
                first_deal=batch.first_deal, deals=batch.deals, commitment=batch.commitment
            )
        return message

    @property
    def rules(self) -> Rules:
        return Rules.of(**self._tournament.rules)

    @property
    def limits(self) -> Limits:
        return Limits(**self._tournament.limits)

    @property
    def deadline(self) -> float | None:
        """The deadline that a final or a milestone was played for."""
        return self._tournament.final.deadline if self._tournament.final else None

    @property
    def packages(self) -> list[str] | None:
        return self._tournament.packages

    @property
    def out_since(self) -> float:
        """When everyone could first see its results."""
        tournament = self._tournament
        waited_for = tournament.released_at or 0, extended_until(self._session, tournament)
        return max(self.description.finished_at.seconds, *waited_for)

    @property
    def entries(self) -> list[EntryInfo]:
        """All its entries, by number. What is published must not name the disqualified."""
        return self._kind.entries

    @property
    def disqualified(self) -> frozenset[int]:
        return self._kind.disqualified

    @cached_property
    def stamp(self) -> object:
        """Two exact views with the same stamp show the same."""
        described = self.live_description.SerializeToString(), self._tournament.started_at
        late = [each.stamp for each in self.late_entries]
        games = self.stamp_of_games(1, self._open.last) if self.batches else self._open
        return described, self._revision, self._tournament.limits, self._usual_anchor, games, late

    # The standings that count

    def standings(self, anchor: str = "") -> Standings:
        """Its standings, with its late entries. With no `anchor`, its competition's is used."""
        standings = Standings.FromString(self._ratings(anchor).standings)
        standings.tournament.CopyFrom(self.live_description if self._exact else self.description)
        standings.provisional = self.description.state != results_pb2.TOURNAMENT_STATE_FINISHED
        standings.late_entries.extend(
            last_late_entries(late.standings(anchor) for late in self.late_entries)
        )
        if self._exact and self.batches:  # It grows with the square of the teams.
            standings.ClearField("head_to_head")
        return standings

    def line(self, entry: int) -> Standing | None:
        """One entry's line, or None if it is disqualified. A ladder's may be a moment old."""
        return self._ratings("", may_be_old=self.description.ladder and not self._exact).line(entry)

    def covariance(self, entries: Sequence[int]) -> Floats | None:
        """How the errors of these entries' ratings go together. Only a ladder keeps that."""
        of_entries = self._ratings("", may_be_old=not self._exact).covariance
        return of_entries(entries) if of_entries else None

    @cached_property
    def late_entries(self) -> list["View"]:
        """Its finished late entries, oldest first, even those that a later one replaces."""
        if not (self.description.final or self.description.milestone):
            return []
        seen = map(self._view_of, self._kind.late_entries(self._audience.sees(self._session)))
        return [late for late in seen if late.description.late_bot in late.description.bots]

    def played_in(self, row: CountedLine) -> "View":
        """The tournament that one of its lines comes from: itself, or a late entry."""
        return next((late for late in self.late_entries if late.id == row.late_entry), self)

    def entry_of(self, row: CountedLine) -> EntryInfo:
        """The entry that played for one of its lines, here or in a late entry."""
        return self.played_in(row).entries[row.line.entry]

    # The games

    @cached_property
    def games(self) -> OpenGames:
        # Reading a large ladder's entries again would take longer than a page of its games.
        kind, goal, entries = self._kind, self.description.goal, self._described.entries
        return OpenGames(
            self._database, self._tournament, entries, self._open, goal, kind.no_such_game
        )

    def stamp_of_games(self, first: int, last: int) -> object:
        """A value that changes only with the open games from `first` to `last`, or their names."""
        if not self.batches:
            return self.stamp
        games = self._open.within(first, last)
        # The hash tells this store from a backup of it that has played on differently.
        return games, self._tournament.team_revision, self.batches.commitment_at(games)

    @property
    def batches(self) -> ShownBatches | None:
        """A ladder's batches. Other kinds have None, and the figures below instead."""
        return self._kind.batches

    @property
    def outcomes(self) -> Outcomes:
        """Who won each game that counts."""
        return self._scheduled.outcomes

    def drama(self, outcomes: Outcomes) -> Drama:
        return summaries.drama(self._session, self._scheduled.tournament, outcomes.number)

    def conduct(self) -> dict[int, Conduct]:
        return summaries.conduct(self._session, self._scheduled.tournament)

    def schedule(self) -> tuple[int, list[list[object]]]:
        """The lineups that play each deal, and each sitting's entries, first deal and deals."""
        return self._scheduled.lineups, sittings.schedule_of(self._session, self.id)

    def check_auditable(self) -> None:
        self._kind.check_auditable()

    @property
    def _scheduled(self) -> Kind:
        """For figures of all stored games, which on a ladder would run on past a freeze."""
        if self.batches:
            raise TypeError("A ladder's results are read from its batches.")
        return self._kind

    # The cache

    @cached_property
    def _described(self) -> cache.Described:
        return cache.described(self._key, self._revision, self._kind)

    @cached_property
    def _open(self) -> OpenNumbers:
        return self._kind.open_games()

    @cached_property
    def _key(self) -> tuple[object, ...]:
        return self._database.engine, self.id, self._kind.frozen_at, self._exact

    @cached_property
    def _revision(self) -> cache.Revision:
        return self._kind.revision(self._exact)

    @cached_property
    def _usual_anchor(self) -> str:
        return self._kind.usual_anchor

    @cached_property
    def _scale(self) -> results_pb2.Tournament:
        scale = self._kind.scale.tournament
        return (self if scale is self._tournament else self._view_of(scale)).description

    def _view_of(self, other: Tournament) -> "View":
        return View(self._database, self._session, other, self._audience, self._exact)

    def _ratings(self, asked: str, may_be_old: bool = False) -> cache.KeptRatings:
        asked = asked or self._usual_anchor
        anchor = asked and self._kind.anchor_named(asked, self._scale.bots)
        key, rate = (self._key, anchor), partial(self._rate, anchor)
        return cache.ratings(key, self._revision, rate, may_be_old, self._database.let_others_read)

    def _rate(self, anchor: str) -> Ratings:
        tournament, folder = self._tournament, self._database.standings_folder
        if not folder or tournament.state in UNENDED or self.batches:
            return self._kind.rate(anchor)
        # The revision is not enough: a database that is put back counts some of them again.
        made_from = [
            (tournament.rating_method, tournament.started_at, tournament.finished_at),
            (self._revision, self.description.games_played, self._scale.games_played),
            (sorted(self.disqualified), sorted(self._kind.scale.disqualified)),
            (self._kind.labels, self._kind.scale.labels),
            anchor and self._scale.bots[:].index(anchor),
        ]
        # One file with an anchor and one without, so that trying anchors cannot fill the disk.
        file = folder / f"{self.id}{'-anchored' if anchor else ''}.binpb"
        standings = cache.through_file(file, made_from, lambda: self._kind.rate(anchor).standings)
        standings.anchor = anchor
        for line in standings.standings:
            line.bot = self.entries[line.entry].name
        return Ratings(standings)
