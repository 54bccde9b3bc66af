"""A comparison of two bots, in words and as data."""

from collections.abc import Iterator, Sequence

from dos_referee.errors import UserError
from dos_tournaments.authoring.compare import FIRST_OPPONENT, NEW, OLD, Comparison, Duel, Seating
from dos_tournaments.authoring.sequential import (
    MOST_ELO,
    Finding,
    Measure,
    Meetings,
    PairedTest,
    SequentialTest,
)
from dos_tournaments.cli.author.rule_choice import flags_for
from dos_tournaments.cli.forfeits import forfeit_in_words
from dos_tournaments.cli.output import in_columns
from dos_tournaments.ratings.running_mean import Estimate
from dos_tournaments.wording.counts import counted

_LOPSIDED = 0.02  # A share of games that is won or lost.
_FINDINGS = {
    Finding.BETTER: "{new} is better than {old}",
    Finding.WORSE: "{new} is worse than {old}",
    Finding.NO_DIFFERENT: "{new} and {old} are no more than {margin} Elo apart",
    Finding.UNDECIDED: "The deals ran out before {new} and {old} could be told apart",
}


def progress_in_words(test: SequentialTest) -> str:
    after = f"after {counted(test.deals, 'deal')}"
    if test.too_early:
        return f"Too early to tell {after}"
    if test.by is Measure.WINS:
        return f"{_elo_in_words(test.elo)} {after}"
    points, low, high = test.points
    return f"{points:+z.1f} points a game ({low:+.1f} to {high:+.1f}) {after}"


def finding_in_words(test: SequentialTest, new: str, old: str) -> str:
    if test.too_early:
        return f"{progress_in_words(test)}. Allow more with --deals."
    finding = _FINDINGS[test.finding].format(new=new, old=old, margin=test.margin)
    if isinstance(test, PairedTest):
        finding += ", against this field"
    if test.by is Measure.WINS:
        return f"{finding}: {progress_in_words(test)}."
    return f"{finding}, by points: {progress_in_words(test)}.\nBy wins: {_elo_in_words(test.elo)}."


def _elo_in_words(estimate: Estimate) -> str:
    """A gap in Elo, with its interval. An end that the deals put no limit on is left out."""
    elo, low, high = estimate
    if max(-low, high) < MOST_ELO:
        return f"{elo:+z.0f} Elo ({low:+.0f} to {high:+.0f})"
    if low > 0:
        return f"at least {low:.0f} Elo ahead"
    return f"at least {-high:.0f} Elo behind" if high < 0 else "too early to tell"


def opponents_in_words(comparison: Comparison, bots: Sequence[str]) -> Iterator[str]:
    """A table of how the two bots fared against each opponent. Nothing if there were none."""
    if not isinstance(test := comparison.test, PairedTest):
        return

    def row(opponent: str, met: Meetings) -> list[str]:
        shares = (f"{wins / met.games:.1%}" for wins in (met.new_wins, met.old_wins))
        return [opponent, f"{met.games:,}", *shares, _elo_in_words(met.elo)]

    header = ["Against", ">Games each", f">{bots[NEW]} won", f">{bots[OLD]} won", "Difference"]
    yield ""
    yield from in_columns(header, map(row, bots[FIRST_OPPONENT:], test.meetings))
    if len(test.meetings) > 1:
        yield "A line shows a difference only if its interval leaves out 0."
    if all(min(met.share, 1 - met.share) < _LOPSIDED for met in test.meetings):
        yield "Nearly all games went the same way. Opponents nearer to their strength tell more."


def command_for(duel: Duel, bots: Sequence[str], deal: int, seating: Seating) -> list[str]:
    """The words after `dos` that play one of a duel's games again. `bots` are as typed."""
    seated = [bots[seating.in_seat(seat)] for seat in range(duel.rules.seats)]
    cards = ["--seed", duel.seed, "--deal", str(deal)]
    return ["play", *seated, *flags_for(duel.rules, duel.limits), *cards]


def forfeits_in_words(comparison: Comparison, bots: Sequence[str]) -> Iterator[str]:
    for bot, forfeits in enumerate(comparison.forfeits):
        if forfeits.games:
            yield forfeit_of(comparison, bots, bot)


def forfeit_of(comparison: Comparison, bots: Sequence[str], bot: int) -> str:
    """How often one of the bots forfeited, with its first forfeit."""
    forfeits, games = comparison.forfeits[bot], counted(comparison.games_of(bot), "game")
    command = command_for(comparison.duel, bots, forfeits.deal, forfeits.seating)
    opening = f"{bots[bot]} forfeited {forfeits.games:,} of {games}."
    return forfeit_in_words(opening, forfeits.reason, forfeits.log, command)


def check_opponents_played(comparison: Comparison, bots: Sequence[str]) -> None:
    for bot in comparison.broken:
        if bot >= FIRST_OPPONENT:
            problem = f"The opponent {bots[bot]} does not work. Mend it, or leave it out."
            raise UserError(f"{problem}\n{forfeit_of(comparison, bots, bot)}")


def check_all_played(comparison: Comparison, bots: Sequence[str]) -> None:
    """Refuses a comparison with a bot that does not work, since any bot beats that."""
    check_opponents_played(comparison, bots)
    if comparison.broken:
        lines = forfeits_in_words(comparison, bots)
        raise UserError("\n".join(["They cannot be compared until both work.", *lines]))


def comparison_as_data(comparison: Comparison, bots: Sequence[str]) -> dict[str, object]:
    test = comparison.test
    data: dict[str, object] = {
        "finding": test.finding,
        "too_early": test.too_early,
        "by": test.by,
        **dict(zip(("elo", "low", "high"), test.elo, strict=True)),
        **dict(zip(("points", "points_low", "points_high"), test.points, strict=True)),
        "deals": test.deals,
        "forfeits": [comparison.forfeits[bot].games for bot in (NEW, OLD)],
    }
    if isinstance(test, PairedTest):
        data["against"] = [
            {"bot": bots[bot], "games": met.games, "wins": [met.new_wins, met.old_wins]}
            | dict(zip(("elo", "low", "high"), met.elo, strict=True))
            | {"forfeits": comparison.forfeits[bot].games}
            for bot, met in enumerate(test.meetings, FIRST_OPPONENT)
        ]
    return data
