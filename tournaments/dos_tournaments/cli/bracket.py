"""A knock-out in the terminal."""

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_CANCELLED, Bracket, Match
from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_referee.text import harmless
from dos_tournaments.cli.output import print_columns
from dos_tournaments.wording import brackets
from dos_tournaments.wording.results import possible_ranks, warnings


def print_bracket(standings: Standings) -> None:
    tournament, bracket = standings.tournament, standings.tournament.bracket
    begun = [match for match in bracket.matches if match.entries]
    print_columns(["Round", "Winner", "Against", ">Wins", ""], (_match(bracket, n) for n in begun))
    print()
    print_columns(
        [">Rank", "Bot", ">Seed", ">Games", ">Wins", ">Forfeits"], map(_line, standings.standings)
    )
    lines = [brackets.champion(bracket), *warnings(standings)]
    lines.append(f"The seeds are from tournament {bracket.seeded_from}.")
    if tournament.state == TOURNAMENT_STATE_CANCELLED:
        lines.append("It was cancelled, and does not count.")
    elif tournament.held:
        lines.append("Only the host sees this, until `dos tournament publish`.")
    print("", *map(harmless, filter(None, lines)), sep="\n")


def _match(bracket: Bracket, match: Match) -> list[object]:
    """A row, with the winner first."""
    order = sorted(range(len(match.entries)), key=lambda n: match.entries[n] != match.winner)
    names = [brackets.side(bracket, match.entries[n]) for n in order]
    wins = " to ".join(str(match.wins[n]) for n in order) if match.wins else ""
    sides = [*names, ""][:2] if match.ending else ["?", " and ".join(names)]
    return [
        brackets.round_name(bracket, match),
        *sides,
        wins,
        brackets.ending(bracket, match).in_full,
    ]


def _line(line: Standing) -> list[object]:
    return [possible_ranks(line), line.bot, line.entry + 1, line.games, line.wins, line.forfeits]
