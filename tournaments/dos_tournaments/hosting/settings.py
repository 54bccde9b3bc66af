"""A competition's settings: checking them, and filling in their defaults."""

from google.protobuf.field_mask_pb2 import FieldMask

from dos_proto.v1.competition_pb2 import Settings
from dos_referee.errors import UserError, user_errors
from dos_referee.protocol.messages import limits_message, read_limits, read_rules, rules_message
from dos_referee.rules.settings import USUAL_TARGET
from dos_referee.text import harmless
from dos_sdk.sources import HOUSE_PREFIX, source_of
from dos_tournaments.formats.times import zone_name
from dos_tournaments.scheduling.ladder_field import DEFAULT_PRECISION
from dos_tournaments.scheduling.round_robin import DEFAULT_DEALS

_SUBMISSIONS_PER_DAY = 10
_KEEP_SECONDS = 3 * 24 * 3600
_LAST_SECOND = 4102444800  # The year 2100.
_LONGEST_DESCRIPTION = 4000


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
    if not settings.HasField("time_budget"):
        settings.deals = given.deals or DEFAULT_DEALS
    check_time(given.keep_for.seconds, "keep_for")
    keep_for = given.keep_for.seconds if given.HasField("keep_for") else _KEEP_SECONDS
    settings.keep_for.FromSeconds(keep_for)
    settings.submissions_per_day = given.submissions_per_day or _SUBMISSIONS_PER_DAY
    settings.description = hosts_text(given.description, "The description", _LONGEST_DESCRIPTION)
    if given.ladder:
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
    if not (merged.deals or merged.time_budget.seconds):  # A budget was cleared that was not set.
        merged.deals = old.deals
    return completed(merged)


def hosts_text(text: str, what: str, longest: int) -> str:
    """Text that teams will read in their terminals, and everyone on the site."""
    if len(text := text.strip()) > longest:
        raise UserError(f"{what} can have at most {longest:,} characters, not {len(text):,}.")
    return harmless(text)


def check_time(seconds: int, what: str) -> None:
    if not 0 <= seconds < _LAST_SECOND:
        raise UserError(f"The {what} is out of range.")
