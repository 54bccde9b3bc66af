"""The rules and limits that a command plays under at home: the competition's, and the flags."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import wraps
from typing import Any

from dos_referee.errors import user_errors
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_sdk.login import has_joined
from dos_tournaments.cli import options
from dos_tournaments.cli.author.joined import Joined, joined_competition, say_whose_rules
from dos_tournaments.cli.output import note
from dos_tournaments.scheduling.plan import fill_seats


@dataclass(frozen=True)
class RuleChoice:
    """What the user typed. What was left out is None or empty."""

    edition: str | None
    seats: int | None
    target: int | None
    house_rules: tuple[str, ...]
    limits: Mapping[str, int]
    joined: bool | None
    server: str | None
    competition: str

    @property
    def changes_the_rules(self) -> bool:
        return bool(self.edition or self.seats or self.target or self.house_rules)

    def resolve(self, bots: int = 0) -> tuple[Rules, Limits]:
        """The joined or default rules and limits, changed by the flags. It prints which.

        The table grows to hold so many `bots`, unless the seats were typed.
        """
        joined = self.joined_competition()
        usual = (joined.rules, joined.limits) if joined else (Rules.of(), Limits())
        chosen = replace(self, seats=self.seats or max(usual[0].seats, bots)).override(*usual)
        say_whose_rules(joined, chosen != usual, chosen[0])
        return chosen

    def joined_competition(self) -> Joined | None:
        return joined_competition(self.server, self.competition, self.joined)

    def override(self, rules: Rules, limits: Limits) -> tuple[Rules, Limits]:
        with user_errors():
            if self.edition not in (None, rules.edition):  # It has its own target and house rules.
                rules = Rules.of(self.edition, rules.seats)
            rules = Rules.of(
                rules.edition,
                self.seats or rules.seats,
                self.target or rules.target,
                self.house_rules or rules.options,
            )
        return rules, replace(limits, **self.limits)


def rule_choice(command: options.Command) -> options.Command:
    """The flags for the rules, the limits and the server, given to the command as one `choice`."""

    @options.rule_flags
    @options.limits
    @options.joined
    @options.server
    @wraps(command)
    def with_choice(**given: Any) -> Any:
        typed = {field.name: given.pop(field.name) for field in fields(RuleChoice)}
        return command(choice=RuleChoice(**typed), **given)

    return with_choice


def with_copies(bots: Sequence[str], seats: int) -> list[str]:
    """The bots for a whole table. It says so if any are added."""
    seated = fill_seats(bots, seats)
    if len(seated) > len(bots):
        tell_of_copies(bots[-1], seats)
    return seated


def tell_of_copies(bot: str, seats: int) -> None:
    note(f"There are {seats} seats, so copies of {bot} take the rest.")


def flags_for(rules: Rules, limits: Limits) -> list[str]:
    """What to type for just these rules and limits, but for the seats."""
    flags: list[str] = []
    if rules.edition != Rules.of().edition:
        flags += ["--edition", rules.edition]
    if rules.target != Rules.of(rules.edition).target:
        flags += ["--target", str(rules.target)]
    for option in rules.options:
        flags += ["--house-rule", option]
    return flags + limit_flags(limits)


def limit_flags(limits: Limits) -> list[str]:
    """What to type for just these limits, whichever competition has been joined."""
    flags = ["--no-joined"] if has_joined(os.environ.get("DOS_SERVER")) else []
    for name, usual in asdict(Limits()).items():
        if getattr(limits, name) != usual:
            flags += ["--limit", f"{name}={getattr(limits, name)}"]
    return flags
