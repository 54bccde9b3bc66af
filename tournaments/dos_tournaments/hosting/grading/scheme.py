"""A grading scheme, as a host writes it in TOML. docs/teaching.md describes it."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from dos_referee.errors import UserError
from dos_referee.text import checked_name, read_toml
from dos_tournaments.hosting.toml_tables import Table

MAX_SCHEME_BYTES = 64 * 1024
_THRESHOLDS = ("beats", "rank", "elo", "share")
_NUMBER = Field(ge=0, le=10**6, description="a number from 0 to 1,000,000, without quotes")
_TIDIED = AfterValidator(lambda name: checked_name(name, "It", longest=255))
_Name = Annotated[str, Field(description="text in quotes"), _TIDIED]
_IF_UNCLEAR = '"pass", "fail", or "estimate" to go by the rating alone'
_LEVELS = "1 to 50 levels, each under a line [[level]]"


class Level(Table):
    """Points for reaching one threshold. If it has none, every bot that played reaches it."""

    points: Annotated[float, _NUMBER]
    beats: _Name = ""
    rank: int | None = Field(None, ge=1, description="a whole number from 1 up")
    elo: Annotated[float | None, _NUMBER] = None
    share: float | None = Field(None, ge=0, le=1, description="from 0 to 1, such as 0.6 for 60%")
    against: _Name = ""  # The house bot that `share` is of the games with.
    if_unclear: Literal["pass", "fail", "estimate", ""] = Field("", description=_IF_UNCLEAR)

    @model_validator(mode="after")
    def _check_threshold(self) -> Self:
        thresholds = [key for key in _THRESHOLDS if key in self.model_fields_set]
        if (self.share is None) != (not self.against):
            raise ValueError(
                "needs both `share` and `against`, such as 0.6 and a house bot's name."
            )
        if len(thresholds) > 1:
            raise ValueError(f"has {' and '.join(thresholds)}. Give each a level of its own.")
        if thresholds and not self.if_unclear:
            raise ValueError(
                "must say what counts if a bot's interval straddles its threshold: "
                f"if_unclear = {_IF_UNCLEAR}."
            )
        if self.if_unclear and not thresholds:
            raise ValueError(f"has `if_unclear`, but none of {', '.join(_THRESHOLDS)}.")
        return self

    def __str__(self) -> str:
        if self.beats:
            return f"beats {self.beats}"
        if self.share is not None:
            return f"wins {100 * self.share:g}% against {self.against}"
        if self.rank:
            return f"rank {self.rank} or better"
        return "played" if self.elo is None else f"{self.elo:g} Elo or more"


class Scheme(Table):
    heading: _Name = "points"
    per_day_late: Annotated[float, _NUMBER] = 0
    excused: list[str] = Field([], description='a list of teams, such as ["Owls"]')
    levels: list[Level] = Field(alias="level", min_length=1, max_length=50, description=_LEVELS)


def read_scheme(text: str) -> Scheme:
    data = text.encode()
    if len(data) > MAX_SCHEME_BYTES:
        raise UserError(f"The scheme is larger than {MAX_SCHEME_BYTES >> 10} KiB, the limit.")
    keys = [field.alias or name for name, field in Scheme.model_fields.items()]
    return Scheme.checked(read_toml(data, "The scheme", keys), "the scheme")
