"""Standings in the terminal."""

from collections.abc import Iterator, Sequence

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_RUNNING, Tournament
from dos_proto.v1.standings_pb2 import LateEntry, Standing, Standings, WinShare
from dos_referee.errors import UserError
from dos_referee.protocol.messages import read_rules
from dos_referee.text import harmless
from dos_tournaments.cli.output import print_columns, print_json, state_of
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.results import (
    cut_short,
    interval_in_words,
    more_deals,
    played_by_contenders,
)

_PAIRINGS_SHOWN = 6  # All those of four bots.
_HEADER = (
    *(">Rank", "Bot", ">Elo", ">95% interval", ">Could be", ">Better than next"),
    *(">Games", ">Wins", ">Forfeits"),
)
FROZEN = "The ladder is frozen until the final's results are out. Only the host sees newer ratings."
_LATE_RANK = "The Elo is on the final's scale, and the rank is the one that it would have had."


def title(tournament: Tournament) -> str:
    if tournament.ladder and not tournament.competition:
        return f"League: {read_rules(tournament.rules)}"
    if tournament.ladder:
        return f"{tournament.competition}, ladder {tournament.id}: {read_rules(tournament.rules)}"
    name = f"{tournament.competition}, tournament" if tournament.competition else "Tournament"
    kind = " (late entry)" if tournament.late_for else " (final)" * tournament.final
    return f"{name} {tournament.id}{kind}: {read_rules(tournament.rules)}"


def check_pinned(standings: Standings, anchor: str) -> None:
    """`anchor` is the bot that the user asked to have pinned."""
    if anchor and not standings.anchor:
        raise UserError(f"There is no bot {anchor!r} to pin.")


def print_standings(standings: Standings, as_json: bool = False, anchor: str = "") -> None:
    check_pinned(standings, anchor)
    if as_json:
        print_json(standings)
        return
    about = standings.tournament
    if standings.HasField("tournament"):
        played = f"{counted(about.games_played, 'game')} on {counted(about.deals, 'deal')}"
        print(f"{title(about)}; {played}\n")
    if about.late_for:
        _print_late([LateEntry(tournament=about.id, standing=e) for e in standings.standings])
        print(f"\nIt played the field of the final, tournament {about.late_for}.")
        print(_LATE_RANK)
    else:
        _print_field(standings)
    if standings.late_entries:
        print("\nLate entries, which played the same field afterwards on fresh deals:\n")
        _print_late(standings.late_entries)
        print(f"\n{_LATE_RANK}\nA late entry counts in place of its team's line above.")
    if standings.provisional and not about.ladder:
        print(f"\nProvisional: {about.games - about.games_played:,} games are unplayed.")
    if about.held:
        is_of_a_final = about.final or about.late_for
        until = "`dos tournament publish`" if is_of_a_final else "the freeze ends"
        print(f"\nOnly the host sees this, until {until}.")


def _print_late(results: Sequence[LateEntry]) -> None:
    rows = [[*_row(each.standing), each.tournament] for each in results]
    header = [*_HEADER, ">Tournament"]
    unused = header.index(">Better than next")
    del header[unused]
    print_columns(header, [row[:unused] + row[unused + 1 :] for row in rows])


def _print_field(standings: Standings) -> None:
    about, header = standings.tournament, list(_HEADER)
    rows = [_row(line) for line in standings.standings]
    is_ladder = about.ladder or any(line.version for line in standings.standings)
    if is_ladder:
        header.insert(2, ">Version")
        for line, row in zip(standings.standings, rows, strict=True):
            row.insert(2, line.version)
    if standings.groups > 1:
        header.insert(0, ">Group")
        for line, row in zip(standings.standings, rows, strict=True):
            row.insert(0, line.group or "-")
    print_columns(header, rows)
    findings = _ladder_findings if is_ladder else _findings
    for paragraph in (findings(standings), () if is_ladder else _pairings(standings)):
        if lines := list(paragraph):
            print("", *map(harmless, lines), sep="\n")
    if standings.HasField("tournament") and any(line.forfeits for line in standings.standings):
        print(f"\n`dos logs BOT{' --ladder' * about.ladder}` says why a bot forfeited.")


def _row(line: Standing) -> list[object]:
    counts = [line.games, line.wins, line.forfeits]
    if not line.group:
        return ["-", line.bot, "-", "-", "-", "-", *counts]
    ranks = " to ".join(map(str, sorted({line.best_rank, line.worst_rank})))
    chance = ">99%" if line.better_than_next > 0.99 else f"{line.better_than_next:.0%}"
    return [
        line.rank,
        line.bot,
        f"{line.elo:.0f}",
        interval_in_words(line),
        ranks,
        chance if line.HasField("better_than_next") else "-",
        *counts,
    ]


def _findings(standings: Standings) -> Iterator[str]:
    unrated = any(not line.group for line in standings.standings)
    if standings.groups > 1:
        count = standings.groups
        yield f"These {count} groups never met, so ranks and Elo hold only within a group."
    if unrated:
        yield "A bot with no rank is not rated: it has played no game that had a winner."
    if standings.groups == 1 and not unrated:
        yield _settled(standings)
    about = standings.tournament
    if standings.settled_places < about.goal.places and not standings.provisional:
        yield f"Not settled: the budget of {about.goal.max_deals:,} deals is spent."
    if cut := cut_short(about):
        yield cut
    if later := played_by_contenders(about):
        yield later
    if about.fewest_meetings != about.most_meetings:
        yield f"Pairs of bots met in {about.fewest_meetings:,} to {about.most_meetings:,} games."
    if standings.anchor:
        yield f"{standings.anchor} is pinned at 1500, so each interval is of the gap to it."
    if standings.HasField("first_seat"):
        seat = standings.first_seat
        yield f"The first seat won {_share(seat)}; with no advantage, {seat.expected:.1%}."


def _ladder_findings(standings: Standings) -> Iterator[str]:
    """No place is called settled, since a ladder is looked at again and again."""
    about = standings.tournament
    if standings.groups > 1:
        yield f"These {standings.groups} groups have not met, so ranks hold only within a group."
    if any(not line.group for line in standings.standings):
        yield "A bot with no rank is not yet rated."
    if standings.anchor:
        yield f"{standings.anchor} is pinned at 1500."
    if not about.competition:  # A league plays only while its command runs.
        return
    if about.state == TOURNAMENT_STATE_RUNNING:
        yield f"The ladder is not playing. {about.reason}" if about.reason else "It is playing."
    elif about.frozen:
        yield FROZEN
    else:
        yield f"The ladder is {state_of(about)}. {about.reason}"
    yield "The ladder is for feedback. Prizes and grades come from the final."


def _settled(standings: Standings) -> str:
    count = standings.settled_places
    if count == len(standings.standings):
        return "Every place is settled."
    known = {0: "No place is", 1: "First place is"}.get(count, f"The first {count} places are")
    if not standings.more_deals:
        return f"{known} settled. Place {count + 1} is tied."
    deals = more_deals(standings)
    return f"{known} settled. Place {count + 1} would take about {deals}, if the gaps hold."


def _pairings(standings: Standings) -> Iterator[str]:
    """All of a few pairings. Of many, only the largest surprises."""
    pairs = list(standings.head_to_head)
    if len(pairs) > _PAIRINGS_SHOWN:
        pairs = [pair for pair in pairs if pair.surprising]
        pairs.sort(key=lambda pair: -abs(pair.result.share - pair.result.expected))
        verb = "departs" if len(pairs) < 2 else "depart"
        yield f"Of the pairings, {len(pairs) or 'none'} {verb} from the ratings. --json lists all."
    for pair in pairs[:_PAIRINGS_SHOWN]:
        bot, opponent = standings.standings[pair.bot].bot, standings.standings[pair.opponent].bot
        surprise = f", but the ratings predict {pair.result.expected:.1%}" * pair.surprising
        yield f"{bot} against {opponent}: won {_share(pair.result)}{surprise}."


def _share(result: WinShare) -> str:
    return f"{result.share:.1%} ({result.low:.1%} to {result.high:.1%}) of {result.games:,}"
