"""What deserves a host's look before a final, a milestone or a knock-out is published."""

from collections.abc import Callable
from dataclasses import dataclass

from dos_proto.v1.final_report_pb2 import FinalReport, PlaceChange
from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.publishing import to_publish
from dos_tournaments.hosting.results import snapshot_of
from dos_tournaments.ratings.counting import lines_that_count
from dos_tournaments.ratings.divisions import among_teams, labels_in
from dos_tournaments.ratings.late_entry import joined, late_standings
from dos_tournaments.ratings.odd_pairings import odd_pairings, without_pairings
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.ratings.standings import standings_of
from dos_tournaments.results import Snapshot
from dos_tournaments.scheduling.late_entry import LATE_BOT


@dataclass(frozen=True)
class _Played:
    standings: Standings
    method: int
    games: Outcomes
    late_games: dict[int, Outcomes]  # Of each late entry that counts, by its tournament.

    @property
    def is_ranked_by_rating(self) -> bool:
        return not self.standings.tournament.HasField("bracket")

    def changes_with(self, keep: Callable[[Outcomes], Outcomes]) -> list[PlaceChange]:
        """The ranks that would differ if only some of the games counted."""
        field, error_rate = keep(self.games), self.standings.error_rate
        labels = labels_in(self.standings.standings)
        other = standings_of(field, error_rate, method=self.method, labels=labels)
        for late in self.standings.late_entries:
            games, own = (
                keep(self.late_games[late.tournament]),
                labels_in([late.standing])[LATE_BOT],
            )
            rated = late_standings(field, games, LATE_BOT, error_rate, "", self.method, labels, own)
            other.late_entries.add(tournament=late.tournament, standing=rated.standings[0])
        ranks, without = (
            {row.line.bot: row.line.rank for row in lines_that_count(among_teams(each))}
            for each in (self.standings, other)
        )
        return [
            PlaceChange(bot=bot, rank=ranks[bot], rank_without=without[bot])
            for bot in sorted(ranks, key=ranks.__getitem__)
            if ranks[bot] != without[bot]
        ]


@allowed_for(Role.HOST)
def get(folder: DataFolder, caller: Caller, competition: str, tournament: int = 0) -> FinalReport:
    with snapshot_of(folder, caller, competition) as (snapshot, own):
        final = to_publish(snapshot, own, tournament)
        standings = final.standings()
        late = [each.tournament for each in standings.late_entries]
        late_games = {number: snapshot.view(number).outcomes for number in late}
        played = _Played(standings, final.rating_method, final.outcomes, late_games)
        report = FinalReport(final=standings.tournament)
        _add_forfeits(report, played, snapshot)
    if played.is_ranked_by_rating:
        _add_pairings(report, played)
    return report


def _add_forfeits(report: FinalReport, played: _Played, snapshot: Snapshot) -> None:
    """Lists the forfeits, with the field's against a late entry, which may raise its rating."""
    for tournament, outcomes in ({report.final.id: played.games} | played.late_games).items():
        forfeits = outcomes.count_forfeits().tolist()
        counts = zip(outcomes.names, forfeits, outcomes.count(outcomes.seats).tolist(), strict=True)
        for bot, lost, total in sorted(counts, key=lambda each: -each[1]):
            if lost:
                game = next(snapshot.view(tournament).games.summaries(bot, forfeits_only=True))
                reason = next(each.reason for each in game.forfeits if game.bots[each.seat] == bot)
                report.forfeits.add(
                    bot=bot, tournament=tournament, forfeits=lost, games=total, reason=reason
                )
    if report.forfeits and played.is_ranked_by_rating:
        changes = played.changes_with(lambda every: every.where(every.forfeited == 0))
        report.without_forfeits.extend(changes)


def _add_pairings(report: FinalReport, played: _Played) -> None:
    in_the_final = odd_pairings(played.games, played.method)
    by_tournament = {report.final.id: in_the_final}
    field = without_pairings(played.games, in_the_final)
    field = field.where(field.winner != NO_WINNER)
    for tournament, late in played.late_games.items():
        both = joined(field, late, late.bots_of([LATE_BOT])[0], played.method)
        by_tournament[tournament] = odd_pairings(both, played.method, both.entries[-1])
    for tournament, pairings in by_tournament.items():
        for each in pairings:
            report.pairings.add(
                bot=each.bot, opponent=each.opponent, tournament=tournament, result=each.result
            )
    if every_pairing := [each for pairings in by_tournament.values() for each in pairings]:
        changes = played.changes_with(lambda every: without_pairings(every, every_pairing))
        report.without_pairings.extend(changes)
