"""A competition's settings: checking them, and filling in their defaults."""

from dataclasses import asdict
from math import inf

from google.protobuf.field_mask_pb2 import FieldMask

from dos_proto.v1.competition_pb2 import Settings
from dos_referee.errors import UserError, user_errors
from dos_referee.limits import Limits
from dos_referee.protocol.messages import limits_message, read_limits, read_rules, rules_message
from dos_referee.rules.settings import USUAL_TARGET, Rules
from dos_referee.text import harmless
from dos_sdk.sources import HOUSE_PREFIX, source_of
from dos_tournaments.scheduling.ladder_field import DEFAULT_PRECISION
from dos_tournaments.wording.times import zone_name

_SUBMISSIONS_PER_DAY = 10
_LAST_SECOND = 4102444800  # The year 2100.
_LONGEST_DESCRIPTION = 4000
# They bound a bundle, its build or its log.
_LIMITS_OF_NO_GAME = ("build_s", "packed_mib", "unpacked_mib", "files", "log_kib")


def completed(given: Settings) -> Settings:
    settings = Settings()
    settings.CopyFrom(given)
    settings.DiscardUnknownFields()
    with user_errors():
        settings.rules.CopyFrom(rules_message(read_rules(given.rules)))
        settings.limits.CopyFrom(limits_message(read_limits(given.limits)))
    for name in ("time_budget", "interval", "deadline", "ladder_freeze"):
        check_time(getattr(given, name).seconds, name)
        if given.HasField(name) and not getattr(given, name).seconds:
            settings.ClearField(name)
        elif given.HasField(name):
            getattr(settings, name).nanos = 0
    if not given.deals:
        settings.ClearField("deals")
    settings.ladder = given.ladder or not given.HasField("ladder")
    settings.hold_final = given.hold_final or not given.HasField("hold_final")
    check_time(given.keep_for.seconds, "keep_for")
    settings.keep_for.FromSeconds(given.keep_for.seconds)
    settings.submissions_per_day = given.submissions_per_day or _SUBMISSIONS_PER_DAY
    settings.description = hosts_text(given.description, "The description", _LONGEST_DESCRIPTION)
    if settings.ladder:
        settings.ladder_precision = given.ladder_precision or DEFAULT_PRECISION
    if given.time_zone:
        settings.time_zone = zone_name(given.time_zone)
    settings.house_bots[:] = sorted(
        {HOUSE_PREFIX + bot.removeprefix(HOUSE_PREFIX) for bot in given.house_bots}
    )
    for bot in settings.house_bots:
        source_of(bot)
    return settings


def changed(old: Settings, new: Settings, mask: FieldMask) -> Settings:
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
    for name in {"ladder", "hold_final"}.intersection(mask.paths):
        setattr(merged, name, getattr(new, name))  # Named but absent, it is turned off.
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
    """Text that teams will read in their terminals, and everyone on the site."""
    if len(text := text.strip()) > longest:
        raise UserError(f"{what} can have at most {longest:,} characters, not {len(text):,}.")
    return harmless(text)


def check_time(seconds: int, what: str) -> None:
    if not 0 <= seconds < _LAST_SECOND:
        raise UserError(f"The {what} is out of range.")
