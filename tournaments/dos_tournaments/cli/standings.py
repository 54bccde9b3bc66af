"""Standings in the terminal."""

from dos_proto.v1.results_pb2 import Tournament
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.protocol.messages import read_rules
from dos_tournaments.cli.output import print_json, print_table


def title(tournament: Tournament) -> str:
    name = f"{tournament.competition}, tournament" if tournament.competition else "Tournament"
    return f"{name} {tournament.id}{' (final)' * tournament.final}: {read_rules(tournament.rules)}"


def print_standings(table: Standings, as_json: bool = False) -> None:
    if as_json:
        print_json(table)
        return
    if table.HasField("tournament"):
        about = table.tournament
        print(f"{title(about)}; {about.games_played:,} games on {about.deals:,} deals\n")
    print_table(
        [">Rank", "Bot", ">Elo", ">95% interval", ">Games", ">Wins", ">Forfeits"],
        [
            [
                s.rank,
                s.bot,
                f"{s.elo:.0f}",
                f"{s.low:.0f} to {s.high:.0f}",
                s.games,
                s.wins,
                s.forfeits,
            ]
            for s in table.standings
        ],
    )
    if table.HasField("tournament") and any(line.forfeits for line in table.standings):
        print("\n`dos logs BOT` says why a bot forfeited.")
    if table.provisional:
        about = table.tournament
        print(f"\nProvisional: {about.games - about.games_played:,} games are unplayed.")
