"""A competition's settings, in one table. Flags, keys, checks, defaults and texts come from it.

A team's `dos competition show` loads this module, so it imports neither NumPy nor pydantic.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from math import inf
from typing import Any

from google.protobuf.field_mask_pb2 import FieldMask
from google.protobuf.timestamp_pb2 import Timestamp

from dos_proto.v1.competition_pb2 import Milestone, Settings
from dos_referee.errors import UserError, user_errors
from dos_referee.limits import LARGEST, Limits
from dos_referee.protocol.messages import limits_message, read_limits, read_rules, rules_message
from dos_referee.rules.settings import USUAL_TARGET, Rules
from dos_referee.text import checked_name, folded, harmless
from dos_sdk.sources import HOUSE_PREFIX
from dos_tournaments.scheduling.budget import DEFAULT_LENGTH, DEFAULT_PRECISION
from dos_tournaments.scheduling.challenges import PER_DAY
from dos_tournaments.wording.results import THE_FINAL
from dos_tournaments.wording.times import (
    duration,
    is_none,
    local_time,
    parse_duration,
    parse_time,
    zone_name,
)

_MOST_NAMES = 30
_LAST_SECOND = 4102444800  # The year 2100.
# They bound a bundle, its build or its log.
_LIMITS_OF_NO_GAME = ("build_s", "packed_mib", "unpacked_mib", "files", "log_kib")


@dataclass(frozen=True)
class Kind:
    """A kind of value. `read` and `show` are also given the competition's time zone."""

    metavar: str
    type: Any  # Of what `read` gives. For a table, it is a dict with the kind of each key.
    # For several tables, it is a list with one such dict.
    must_be: str = ""
    read: Callable[[Any, str], Any] = lambda typed, _: typed  # To what `Settings` takes.
    show: Callable[[Any, str], str] = lambda value, _: str(value)
    least: int | None = None
    most: int | None = None


@dataclass(frozen=True)
class Setting:
    """A row of the table. Its key is that of the TOML file, and the name of its field."""

    kind: Kind
    help: str = ""  # Empty for the rules and limits, which all commands take and show alike.
    line: str = "{}"  # How `dos competition show` words its value.
    default: Any = None
    unset: str = ""  # What holds while it has no value, if that is worth saying.
    check: Callable[[Any], Any] = lambda value: value  # The server's. It gives what is stored.
    flag: str = ""  # If it is not spelt like the key.
    in_file: str = ""  # Likewise, its key in the TOML file.
    private: bool = False  # Only the host is given it.
    rule: str = ""  # The name of its field, if that is in `rules`.


def _values_in(settings: Settings) -> dict[str, Any]:
    """The value of each field that is set. A time or a length of zero counts as not set."""
    values = {field.name: value for field, value in settings.ListFields()}
    return {name: value for name, value in values.items() if getattr(value, "seconds", None) != 0}


def _number(typed: Any, _: str) -> Any:
    is_number = isinstance(typed, str) and typed.strip().isdecimal() and len(typed) < 20
    return int(typed) if is_number else typed


def _text(typed: Any, _: str) -> Any:
    """Trims a text. Only `none` itself clears it, since a team may be called Never."""
    text = typed.strip() if isinstance(typed, str) else typed
    return "" if text == "none" else text


def _names(typed: Any, zone: str) -> list[Any]:
    names = [_text(name, zone) for name in (typed if isinstance(typed, list | tuple) else [typed])]
    return [name for name in names if name != "" and not is_none(name)]


def _lifetime(typed: Any, _: str) -> dict[str, int]:
    if not (seconds := parse_duration(typed)) and not is_none(typed):
        raise UserError("It must be at least 1s. To keep everything, give none.")
    return {"seconds": seconds}


def _house_bots(names: Iterable[str]) -> list[str]:
    return sorted({HOUSE_PREFIX + name.removeprefix(HOUSE_PREFIX) for name in names})


def _milestone_tables(typed: Any, zone: str) -> Any:
    """The tables of a file, or those that flags of the form NAME=TIME stand for."""
    if not isinstance(typed, tuple):
        return [] if is_none(typed) else typed
    parts = [flag.rpartition("=") for flag in _names(typed, zone)]
    if not all(equals for _, equals, _ in parts):
        raise UserError("Write it as NAME=TIME, such as 'Week 3=2027-01-17 23:59'.")
    return [{"name": name, "deadline": deadline} for name, _, deadline in parts]


def _milestones(given: Iterable[Milestone]) -> list[Milestone]:
    milestones = sorted(given, key=lambda each: each.deadline.seconds)
    names = _distinct([each.name for each in milestones], "milestone")
    for name, milestone in zip(names, milestones, strict=True):
        if name.isdecimal() or folded(name) == THE_FINAL:
            raise UserError(
                f"A milestone cannot be called {name}, since --tournament {name} means something "
                "else. Give it a name such as 'Milestone 1'."
            )
        if not milestone.deadline.seconds:
            raise UserError(f"The milestone {name} needs a deadline.")
        check_time(milestone.deadline.seconds, f"deadline of {name}")
    return [
        Milestone(name=name, deadline=Timestamp(seconds=each.deadline.seconds))
        for name, each in zip(names, milestones, strict=True)
    ]


def _distinct(given: Sequence[str], what: str) -> list[str]:
    """Checks the names of the milestones or of the divisions."""
    if len(given) > _MOST_NAMES:
        raise UserError(f"A competition can have at most {_MOST_NAMES} {what}s.")
    names = [checked_name(name, f"A {what}'s name") for name in given]
    if twice := [name for name in names if list(map(folded, names)).count(folded(name)) > 1]:
        raise UserError(f"Two {what}s are called {twice[0]}. Give each a name of its own.")
    return names


def _show_milestones(milestones: Iterable[Milestone], zone: str) -> str:
    return "; ".join(f"{n.name}, {local_time(n.deadline.seconds, zone)}" for n in milestones)


def _show_addresses(addresses: Iterable[str], _: str) -> str:
    """Only the kind of each address, since the rest is as good as a password."""
    return ", ".join(f"{address.partition('://')[0]}://…" for address in addresses)


# fmt: off
COUNT = Kind("N", int, "a whole number from 1 up", _number, lambda n, _: f"{n:,}", 1, 2**31 - 1)
COUNT_OR_NONE = replace(COUNT, type=int | None,
                        read=lambda typed, zone: None if is_none(typed) else _number(typed, zone))
QUOTA = replace(COUNT, must_be="a whole number, or 0 for none", least=0,
                read=lambda typed, zone: 0 if is_none(typed) else _number(typed, zone))
SWITCH = Kind("", bool, "true or false, without quotes", show=lambda on, _: "on" if on else "off")
TEXT = Kind("TEXT", str, "text in quotes", _text)
NAMES = Kind("NAME", list[str], "a list of names in quotes", _names,
             lambda names, _: ", ".join(names))
TIME = Kind("TIME", dict, read=lambda typed, zone: {"seconds": parse_time(typed, zone)[0]},
            show=lambda moment, zone: local_time(moment.seconds, zone))
LENGTH = Kind("LENGTH", dict, read=lambda typed, _: {"seconds": parse_duration(typed)},
              show=lambda length, _: duration(length.seconds))
_EDITION = Kind("", int, read=lambda typed, _: rules_message(Rules.of(folded(str(typed)))).edition)
_LIMIT = replace(COUNT, must_be=f"a whole number from 1 to {LARGEST:,}", most=LARGEST)
_MILESTONES = Kind("NAME=TIME", [{"name": TEXT, "deadline": TIME}],
                   "tables, each under a line [[milestone]]", _milestone_tables, _show_milestones)
_ADDRESSES = replace(NAMES, metavar="URL", must_be="a list of URLs in quotes", show=_show_addresses)
_LIMITS = Kind("", dict.fromkeys(asdict(Limits()), _LIMIT), "a table under a line [limits]")

SETTINGS = {
    "description": Setting(TEXT, "Shown on the site and in `dos status`.", line="",
                           check=lambda text: hosts_text(text, "The description", 4000)),
    "edition": Setting(_EDITION, rule="edition"),
    "seats": Setting(COUNT, rule="seats"),
    "target": Setting(COUNT, rule="target"),
    "house_rules": Setting(NAMES, rule="options"),
    "house_bots": Setting(replace(NAMES, metavar="BOT"), "A house bot, or a path. Can be repeated.",
                          unset="none", check=_house_bots, flag="--house-bot"),
    "divisions": Setting(NAMES, "Rank its teams by themselves too. Can be repeated.",
                         check=lambda names: _distinct(names, "division"), flag="--division"),
    "approve_teams": Setting(SWITCH, "Approve each team that joins by the link."),
    "submissions_per_day": Setting(COUNT, "For each team.", default=10),
    "challenges_per_day": Setting(QUOTA, "For each team. 0 turns them off.", default=PER_DAY),
    "deadline": Setting(TIME, "Such as '2027-01-31 23:59 Europe/Berlin', or now.", unset="none"),
    "milestones": Setting(_MILESTONES, "An earlier deadline, with grades. Can be repeated.",
                          check=_milestones, flag="--milestone", in_file="milestone"),
    "time_zone": Setting(replace(TEXT, metavar="ZONE"), "In which times are read and shown.",
                         check=zone_name),
    "ladder": Setting(SWITCH, "Rate each new version at once.", default=True),
    "ladder_precision": Setting(replace(COUNT, metavar="ELO"), "It rests at ± this many Elo.",
                                "±{} Elo", default=DEFAULT_PRECISION),
    "ladder_freeze": Setting(LENGTH, "Freeze it this long before the deadline.",
                             "from {} before the deadline"),
    "hold_final": Setting(SWITCH, "Hide results that count until you publish them.", default=True),
    "deals": Setting(COUNT, "For each pairing, in each tournament.", "{} a pairing",
                     unset=DEFAULT_LENGTH),
    "time_budget": Setting(LENGTH, "In place of --deals, such as 30m.", "{} for each tournament"),
    "max_games": Setting(COUNT_OR_NONE, "Play only as many deals and lineups as fit in this."),
    "settle": Setting(COUNT_OR_NONE, "The final goes on until N places are settled.",
                      "the final goes on until it has settled the top {}"),
    "settle_games": Setting(COUNT_OR_NONE, "The most games that --settle may add.", "at most {}"),
    "interval": Setting(LENGTH, "Start tournaments this often, such as 6h.",
                        "a tournament every {}, if the entries have changed"),
    "anchor": Setting(replace(TEXT, metavar="BOT"), "Pin this bot at 1500 Elo.", "{}, at 1500 Elo"),
    "keep_for": Setting(replace(LENGTH, read=_lifetime), "How long old games and logs stay.",
                        "{}, then old games and logs go", unset="ever"),
    "packages": Setting(NAMES, "For pip to install for the bots.", flag="--package"),
    "news_to": Setting(_ADDRESSES, "Send the news to this Apprise URL.", private=True),
    "alerts_to": Setting(_ADDRESSES, "Send your alerts to this Apprise URL.", private=True),
    "limits": Setting(_LIMITS),
}
# fmt: on


def shown(settings: Settings, key: str) -> str:
    """One of the settings in words. It is empty if there is nothing to say."""
    row = SETTINGS[key]
    value = _values_in(settings).get(key, row.default)
    return row.unset if value is None else row.line.format(row.kind.show(value, settings.time_zone))


def without_private(settings: Settings) -> Settings:
    """Clears the settings that only the host may see, and gives the rest."""
    for key, row in SETTINGS.items():
        if row.private:
            settings.ClearField(key)  # type: ignore[arg-type]
    return settings


def for_the_next(settings: Settings) -> Settings:
    """Clears the dates, which the next assignment does not take over, and gives the rest."""
    settings.ClearField("deadline")
    settings.ClearField("milestones")
    return settings


def completed(given: Settings) -> Settings:
    """The settings as they are stored: checked, and with their defaults filled in."""
    with user_errors():
        rules, limits = read_rules(given.rules), read_limits(given.limits)
    stored = {key: row.default for key, row in SETTINGS.items()}
    stored["keep_for"] = {"seconds": 0}  # Programs that read the JSON count on this key.
    for key, value in _values_in(given).items():
        if hasattr(value, "seconds"):
            check_time(value.seconds, key)
            stored[key] = SETTINGS[key].check({"seconds": value.seconds})
        elif key != "rules" and (value or not SETTINGS[key].kind.least):  # 0 deals is no choice.
            stored[key] = SETTINGS[key].check(value)
    stored |= {"rules": rules_message(rules), "limits": limits_message(limits)}
    return Settings(**{key: value for key, value in stored.items() if value is not None})


def changed(old: Settings, new: Settings, mask: FieldMask) -> Settings:
    """The old settings, with the fields that the mask names taken from the new ones."""
    if not mask.IsValidForDescriptor(Settings.DESCRIPTOR):
        raise UserError(f"There are no such settings as {', '.join(mask.paths)[:200]}.")
    merged = Settings()
    merged.CopyFrom(old)
    rules = read_rules(old.rules)
    if rules.target == USUAL_TARGET[rules.edition]:
        merged.rules.target = 0  # It follows the edition.
    mask.MergeMessage(new, merged, replace_message_field=True, replace_repeated_field=True)
    if "deals" not in mask.paths and not merged.time_budget.seconds:
        merged.deals = old.deals  # Clearing a budget that was not set leaves the deals.
    for key, row in SETTINGS.items():
        if row.kind is SWITCH and key in mask.paths:
            setattr(merged, key, getattr(new, key))  # Named but absent, it is turned off.
    return completed(merged)


def freeze_starts_at(settings: Settings) -> float:
    deadline, length = settings.deadline.seconds, settings.ladder_freeze.seconds
    return deadline - length if deadline and length else inf


def limits_of_play(limits: Limits) -> dict[str, int]:
    """The limits that can change how a game goes."""
    return {name: n for name, n in asdict(limits).items() if name not in _LIMITS_OF_NO_GAME}


def terms_of_a_trial(settings: Settings) -> tuple[Rules, dict[str, int], list[str]]:
    """The settings that a passed trial holds for."""
    limits = limits_of_play(read_limits(settings.limits))
    return read_rules(settings.rules), limits, sorted(settings.packages)


def hosts_text(text: str, what: str, longest: int) -> str:
    """Checks a text that teams will read in their terminals, and everyone on the site."""
    if len(text := text.strip()) > longest:
        raise UserError(f"{what} can have at most {longest:,} characters, not {len(text):,}.")
    return harmless(text)


def check_time(seconds: int, what: str) -> None:
    if not 0 <= seconds < _LAST_SECOND:
        raise UserError(f"The {what} is out of range.")
