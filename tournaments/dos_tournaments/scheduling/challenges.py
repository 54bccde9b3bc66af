"""How long a challenge is, how many a team may start, and which are played now."""

from collections.abc import Collection, Mapping

from dos_proto.v1.competition_pb2 import Settings

GAMES = 12  # With 2, 3 or 4 seats, each deal is then played from every seat.
QUOTA_SECONDS = 24 * 3600
PER_DAY = 10
_LADDER_FIRST_SECONDS = 60


def challenges_per_day(settings: Settings) -> int:
    """How many challenges a team may start in a day. It is 0 if they are turned off."""
    return settings.challenges_per_day if settings.HasField("challenges_per_day") else PER_DAY


def whose_turn(
    waited: Mapping[int, float], begun: Collection[int], ladder_is_busy: bool, workers: int
) -> list[int]:
    """The challenges to play while no tournament is, given the seconds since each was asked for.

    Each takes one worker, and together they take at most half. A ladder goes first too, but only
    for a while, since a lively one never rests.
    """
    ready = [
        key
        for key, seconds in waited.items()
        if key in begun or not ladder_is_busy or abs(seconds) >= _LADDER_FIRST_SECONDS
    ]
    return sorted(ready, key=lambda key: (key not in begun, key))[: max(workers // 2, 1)]
