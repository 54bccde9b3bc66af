"""Standings in the terminal."""

from collections.abc import Iterator, Sequence
from textwrap import fill

from dos_proto.v1.results_pb2 import Tournament
from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_referee.errors import UserError
from dos_referee.protocol.messages import read_rules
from dos_referee.text import harmless
from dos_tournaments.cli.bracket import print_bracket
from dos_tournaments.cli.output import print_columns, print_json
from dos_tournaments.ratings.counting import lines_that_count, replaced_bots
from dos_tournaments.ratings.divisions import among_teams, divisions_in, in_division
from dos_tournaments.wording import results as words
from dos_tournaments.wording.counts import counted

_PAIRINGS_SHOWN = 6  # All those of four bots.
_HEADER = (
    *(">Rank", "Bot", ">Elo", ">95% interval", ">Could be", ">Better than next"),
    *(">Games", ">Wins", ">Forfeits"),
)


def title(tournament: Tournament) -> str:
    return f"{words.title(tournament)}: {read_rules(tournament.rules)}"


def check_pinned(standings: Standings, anchor: str) -> None:
    """Refuses an `anchor` that the user asked for, if no bot has that name."""
    if anchor and not standings.anchor:
        raise UserError(f"There is no bot {anchor!r} to pin.")


def print_standings(standings: Standings, as_json: bool = False, anchor: str = "") -> None:
    check_pinned(standings, anchor)
    if as_json:
        print_json(standings)
        return
    tournament = standings.tournament
    if standings.HasField("tournament"):
        games, deals = counted(tournament.games_played, "game"), counted(tournament.deals, "deal")
        print(f"{title(tournament)}; {games} on {deals}\n")
    if tournament.HasField("bracket"):
        print_bracket(standings)
        return
    standings = among_teams(standings)
    _print_table(standings)
    findings = [
        words.headline(standings),
        *_of_divisions(standings),
        *words.warnings(standings),
        *words.notes(standings),
    ]
    for paragraph in (findings, _pairings(standings), _hints(standings)):
        if lines := list(filter(None, paragraph)):
            print("", *map(harmless, lines), sep="\n")


def _print_table(standings: Standings) -> None:
    counting = lines_that_count(standings)
    header, rows = list(_HEADER), [_row(each.line) for each in counting]

    def add_column(place: int, heading: str, cells: Sequence[object]) -> None:
        header.insert(place, heading)
        for row, cell in zip(rows, cells, strict=True):
            row.insert(place, cell)

    if standings.late_entries:
        late = [f"tournament {each.late_entry}" if each.late_entry else "" for each in counting]
        add_column(len(header), "Late entry", late)
    if len({each.line.division for each in counting if not each.line.house}) > 1:
        add_column(2, "Division", [_division(each.line) for each in counting])
    if any(each.line.version for each in counting):
        add_column(2, ">Version", [each.line.version for each in counting])
    if standings.groups > 1:
        add_column(0, ">Group", [each.line.group or "-" for each in counting])
    print_columns(header, rows)


def _division(line: Standing) -> str:
    """Its division and its place there, such as "open: 2 (1 to 3)"."""
    place = line.in_division
    could_be = (
        f" ({place.best_rank} to {place.worst_rank})" if place.best_rank != place.worst_rank else ""
    )
    return f"{line.division}: {place.rank}{could_be}" if place.rank else line.division


def _of_divisions(standings: Standings) -> Iterator[str]:
    """Which places are settled in each division, unless all the lines are of one."""
    if len({line.division for line in standings.standings}) > 1:
        for division in divisions_in(standings):
            if headline := words.headline(in_division(standings, division)):
                yield f"In {division}: {headline}"


def _hints(standings: Standings) -> Iterator[str]:
    tournament = standings.tournament
    if tournament.late_for:
        field = words.played_for(tournament.milestone)
        yield f"It played the field of {field}, tournament {tournament.late_for}."
    if tournament.late_for or standings.late_entries:
        yield fill(words.LATE_ENTRIES, 100)
    if tournament.id and any(row.line.forfeits for row in lines_that_count(standings)):
        yield f"`dos logs BOT{' --ladder' if tournament.ladder else ''}` says why a bot forfeited."
    if tournament.held:
        until = (
            "`dos tournament publish`"
            if words.waits_for_the_host(tournament)
            else "the freeze ends"
        )
        yield f"Only the host sees this, until {until}."


def _row(line: Standing) -> list[object]:
    counts = [line.games, line.wins, line.forfeits]
    if not line.group:
        return ["-", line.bot, "-", "-", "-", "-", *counts]
    chance = ">99%" if line.better_than_next > 0.99 else f"{line.better_than_next:.0%}"
    return [
        line.rank or "-",
        line.bot,
        f"{line.elo:.0f}",
        words.interval_in_words(line),
        words.possible_ranks(line) if line.rank else "-",
        chance if line.HasField("better_than_next") else "-",
        *counts,
    ]


def _pairings(standings: Standings) -> Iterator[str]:
    """Lists all of a few pairings, or the largest surprises of many. A ladder's are left out."""
    if any(line.version for line in standings.standings):
        return
    pairs = list(standings.head_to_head)
    if len(pairs) > _PAIRINGS_SHOWN:
        pairs = [pair for pair in pairs if pair.surprising]
        pairs.sort(key=lambda pair: -abs(pair.result.share - pair.result.expected))
        verb = "departs" if len(pairs) < 2 else "depart"
        yield f"Of the pairings, {len(pairs) or 'none'} {verb} from the ratings. --json lists all."
    replaced = replaced_bots(standings)
    names = [f"{n.bot} (replaced)" if n.bot in replaced else n.bot for n in standings.standings]
    for pair in pairs[:_PAIRINGS_SHOWN]:
        result = pair.result
        won = f"won {words.share_in_words(result)} of {result.games:,}"
        surprise = f", but the ratings predict {result.expected:.1%}" if pair.surprising else ""
        yield f"{names[pair.bot]} against {names[pair.opponent]}: {won}{surprise}."
