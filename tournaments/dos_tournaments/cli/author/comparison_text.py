"""A comparison of two bots, in words and as data."""

from collections.abc import Iterator

from dos_referee.errors import UserError
from dos_tournaments.authoring.compare import Comparison, Duel
from dos_tournaments.authoring.sequential import (
    MOST_ELO,
    Estimate,
    Finding,
    Measure,
    SequentialTest,
)
from dos_tournaments.cli.author.rule_choice import flags_for
from dos_tournaments.cli.forfeits import forfeit_in_words
from dos_tournaments.wording.counts import counted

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


def command_for(duel: Duel, new: str, old: str, deal: int, new_seat: int = 0) -> list[str]:
    """The words after `dos` that play one of a duel's games again."""
    seated = [new if seat == new_seat else old for seat in range(duel.rules.seats)]
    cards = ["--seed", duel.seed, "--deal", str(deal)]
    return ["play", *seated, *flags_for(duel.rules, duel.limits), *cards]


def forfeits_in_words(comparison: Comparison, new: str, old: str) -> Iterator[str]:
    games = counted(comparison.test.deals * comparison.duel.rules.seats, "game")
    for bot, forfeits in zip((new, old), comparison.forfeits, strict=True):
        if forfeits.games:
            command = command_for(comparison.duel, new, old, forfeits.deal, forfeits.new_seat)
            opening = f"{bot} forfeited {forfeits.games:,} of {games}."
            yield forfeit_in_words(opening, forfeits.reason, forfeits.log, command)


def check_both_played(comparison: Comparison, new: str, old: str) -> None:
    """Refuses a comparison with a bot that does not work, since any bot beats that."""
    if comparison.has_a_broken_bot:
        lines = forfeits_in_words(comparison, new, old)
        raise UserError("\n".join(["They cannot be compared until both work.", *lines]))


def comparison_as_data(comparison: Comparison) -> dict[str, object]:
    test = comparison.test
    return {
        "finding": test.finding,
        "too_early": test.too_early,
        "by": test.by,
        **dict(zip(("elo", "low", "high"), test.elo, strict=True)),
        **dict(zip(("points", "points_low", "points_high"), test.points, strict=True)),
        "deals": test.deals,
        "forfeits": [each.games for each in comparison.forfeits],
    }
