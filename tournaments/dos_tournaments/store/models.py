"""The schema. A change here needs a migration. Times are seconds since the Unix epoch."""

from enum import StrEnum
from time import time
from typing import Any, Optional

from sqlalchemy import JSON, Double, Enum, Index, UniqueConstraint, false, text
from sqlmodel import Field, Relationship, SQLModel

# Named constraints can be altered by later migrations, on SQLite too.
SQLModel.metadata.naming_convention = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
}
# Rows are never validated, and making pydantic's validators would slow every command's start.
SQLModel.model_config["defer_build"] = True
# An id is never given twice, so a link to something erased cannot lead to something else.
_FRESH_IDS = {"sqlite_autoincrement": True}
LARGEST_ID = 2**31 - 1  # Or number. PostgreSQL refuses to compare a column with a larger one.


class Trial(StrEnum):
    WAITING = "waiting"
    BUILDING = "building"
    PLAYING = "playing"
    PASSED = "passed"
    FAILED = "failed"
    OUTDATED = "outdated"  # Its trial was under earlier rules, limits or packages.


UNDECIDED = (Trial.WAITING, Trial.BUILDING, Trial.PLAYING)


class Notice(StrEnum):
    """What keeps a version from playing, though it has not failed its trial."""

    NONE = ""
    FILES_LOST = "files_lost"
    DOES_NOT_BUILD = "does_not_build"
    TRIAL_DELAYED = "trial_delayed"


class KindName(StrEnum):
    """The kinds of tournament. Each has a module in `kinds/`."""

    ROUND_ROBIN = "round_robin"
    LADDER = "ladder"
    LATE_ENTRY = "late_entry"
    CHALLENGE = "challenge"
    KNOCKOUT = "knockout"


class State(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    CANCELLED = "cancelled"


UNENDED = (State.RUNNING, State.PAUSED)


class Cause(StrEnum):
    """Why a tournament is not playing, unless it has simply finished."""

    NONE = ""
    OTHER = "other"  # Such as a fault of the machine. `Tournament.detail` has the words.
    HOST_PAUSED = "host_paused"
    HOST_CANCELLED = "host_cancelled"
    FINAL_BEGAN = "final_began"
    MILESTONE_BEGAN = "milestone_began"
    CLOSED = "closed"
    TEAM_LEFT = "team_left"
    TOO_FEW_LEFT = "too_few_left"
    PAUSED_BEFORE_ERASURE = "paused_before_erasure"
    CHALLENGES_OFF = "challenges_off"
    UNPLAYABLE = "unplayable"
    LADDER_OFF = "ladder_off"
    RULES_CHANGED = "rules_changed"
    # A ladder that is running rests for one of these.
    TOO_FEW_ENTRIES = "too_few_entries"
    PRECISE = "precise"
    DEADLINE = "deadline"
    TOURNAMENT_FIRST = "tournament_first"


def _enum(default: StrEnum, added_later: bool = False, index: bool = False) -> Any:
    """A column that holds an enum's values as plain text, so that a new one needs no migration."""
    values = [each.value for each in type(default)]
    as_text: Any = Enum(
        type(default),
        native_enum=False,
        length=None,
        validate_strings=True,
        values_callable=lambda _: values,
    )
    options = {"server_default": default.value} if added_later else {}
    return Field(default=default, sa_type=as_text, index=index, sa_column_kwargs=options)


def _row_beside(lazy: str = "select") -> Any:
    """A small row with what only some tournaments have. The others have None."""
    options = {"uselist": False, "lazy": lazy, "cascade": "all, delete-orphan"}
    return Relationship(passive_deletes=True, sa_relationship_kwargs=options)


class Server(SQLModel, table=True):
    """One row, once the folder has been served."""

    id: int = Field(default=1, primary_key=True, sa_column_kwargs={"autoincrement": False})
    host_token_hash: str


class Folder(SQLModel, table=True):
    """On PostgreSQL, one row: the key of the data folder that holds the bundles."""

    key: str = Field(primary_key=True)


class Competition(SQLModel, table=True):
    __table_args__ = _FRESH_IDS

    id: int = Field(default=None, primary_key=True)
    name: str
    folded_name: str = Field(unique=True)
    settings: dict[str, Any] = Field(sa_type=JSON)  # The JSON form of `Settings`.
    link_hash: str | None = Field(default=None, unique=True)
    created_at: float = Field(default_factory=time, sa_type=Double)
    # They are few, and every status call shows them.
    announcements: list[dict[str, Any]] | None = Field(default=None, sa_type=JSON)
    last_announcement: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    frozen_at: float | None = Field(default=None, sa_type=Double)  # While its freeze lasts.
    closed: bool = Field(default=False, sa_column_kwargs={"server_default": false()})


class Team(SQLModel, table=True):
    __table_args__ = (
        UniqueConstraint("competition_id", "folded_name"),
        UniqueConstraint("competition_id", "folded_roster_name"),
        _FRESH_IDS,
    )

    id: int = Field(default=None, primary_key=True)
    competition_id: int = Field(foreign_key="competition.id", ondelete="CASCADE")
    name: str
    folded_name: str
    # What it was added as, if it is published under another name.
    roster_name: str = ""
    folded_roster_name: str | None = None
    token_hash: str | None = Field(default=None, unique=True)
    house: bool = False  # It stands for a house bot that the settings name.
    extension: float | None = Field(default=None, sa_type=Double)
    disqualified: bool = False
    disqualification_reason: str = Field(default="", sa_column_kwargs={"server_default": ""})
    # Without this, nothing that it uploads within its extension counts as late.
    late_after: float | None = Field(default=None, sa_type=Double)
    division: str = Field(default="", sa_column_kwargs={"server_default": ""})
    # The rest is for a team that joined by the link.
    joined_at: float | None = Field(default=None, sa_type=Double)
    contact: str = Field(default="", sa_column_kwargs={"server_default": ""})
    # Of its network address, only to see which teams had the same.
    address_hash: str = Field(default="", sa_column_kwargs={"server_default": ""})
    awaits_approval: bool = Field(default=False, sa_column_kwargs={"server_default": false()})


class MilestoneTeam(SQLModel, table=True):
    """What a team's grade in one milestone depends on, apart from its games."""

    team_id: int = Field(foreign_key="team.id", ondelete="CASCADE", primary_key=True)
    milestone: str = Field(primary_key=True)  # Its folded name.
    extension: float | None = Field(default=None, sa_type=Double)  # These two are as in `Team`.
    late_after: float | None = Field(default=None, sa_type=Double)
    disqualified: bool = False
    last_upload: int | None = None  # Its last submission in time. It is graded if none passed.


class Member(SQLModel, table=True):
    """A person in a team, as a roster lists them."""

    __table_args__ = _FRESH_IDS

    id: int = Field(default=None, primary_key=True)
    team_id: int = Field(foreign_key="team.id", ondelete="CASCADE", index=True)
    name: str
    key: str  # A mail address or an id, by which a later roster finds them. It may be empty.
    cells: list[list[str]] = Field(sa_type=JSON)  # The roster's headings, each with its value.
    token_hash: str | None = Field(default=None, unique=True)
    # Then `name` is other text that stands in for one, and only the host is given it.
    unnamed: bool = Field(default=False, sa_column_kwargs={"server_default": false()})


class Submission(SQLModel, table=True):
    # Without this index, SQLite looks for a team's entry among every team's passed versions.
    __table_args__ = (
        UniqueConstraint("team_id", "version"),
        Index(None, "team_id", "state"),
        _FRESH_IDS,
    )

    id: int = Field(default=None, primary_key=True)
    team_id: int = Field(foreign_key="team.id", ondelete="CASCADE")
    version: int
    bundle: str
    uploaded_at: float = Field(sa_type=Double)
    # A team's entry is the version that it chose last, of those that passed. Uploading chooses.
    chosen_at: float = Field(sa_type=Double)
    state: Trial = _enum(Trial.WAITING, index=True)
    reason: str = ""  # Why it failed its trial.
    log: str = ""
    # Measured in its trial, for telling how long a tournament will take.
    startup_seconds: float = Field(default=0.0, sa_type=Double)
    game_seconds: float = Field(default=0.0, sa_type=Double)
    # Choices are counted over the whole store, since the clock can go back.
    choice: int = Field(default=0, index=True, sa_column_kwargs={"server_default": "0"})
    # The competition's deadline when its team uploaded it. The host's uploads are never late.
    due_at: float | None = Field(default=None, sa_type=Double)
    # It passed under earlier rules, so it is kept and tried again even if it fails under these.
    passed_before: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    # If it was taken off the ladder for forfeiting every game: the reason for one of those.
    rested_for: str = Field(default="", sa_column_kwargs={"server_default": ""})
    notice: Notice = _enum(Notice.NONE, added_later=True)
    log_expired: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    # Its files are gone, and it never plays again. `state` stays, since the quota goes by that.
    withdrawn: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    # The rest tells a team's versions apart. Only the team and the host may see it.
    message: str = Field(default="", sa_column_kwargs={"server_default": ""})
    sent_by_host: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    member_id: int | None = None  # Whose own invitation sent it. They may have been removed since.
    claimed_sender: str = Field(default="", sa_column_kwargs={"server_default": ""})
    git_commit: str = Field(default="", sa_column_kwargs={"server_default": ""})
    uncommitted_changes: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    params: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # Those of its bot.toml.


class EarlierChoice(SQLModel, table=True):
    """A version's `choice` and `chosen_at`, before it was chosen again."""

    submission_id: int = Field(foreign_key="submission.id", ondelete="CASCADE", primary_key=True)
    choice: int = Field(primary_key=True)
    chosen_at: float = Field(sa_type=Double)


class Tournament(SQLModel, table=True):
    __table_args__ = _FRESH_IDS

    id: int = Field(default=None, primary_key=True)
    competition_id: int | None = Field(foreign_key="competition.id", ondelete="CASCADE", index=True)
    rules: dict[str, Any] = Field(sa_type=JSON)
    rules_version: int
    limits: dict[str, Any] = Field(sa_type=JSON)
    packages: list[str] | None = Field(sa_type=JSON)  # None for the host's own environment.
    expected_seconds: float | None = Field(default=None, sa_type=Double)
    fewest_meetings: int = 0
    most_meetings: int = 0
    state: State = _enum(State.RUNNING)
    detail: str = ""
    started_at: float = Field(default_factory=time, sa_type=Double)
    finished_at: float | None = Field(default=None, sa_type=Double)
    expired: bool = False  # Then `ArchivedOutcomes` stands in for its sittings, reports and games.
    rating_method: int = Field(default=1, sa_column_kwargs={"server_default": "1"})
    # It goes up with every change that its description or standings could show.
    revision: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    # Only the host sees it: a result that is not yet published, or one that began in a freeze.
    held: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    kind: KindName = _enum(KindName.ROUND_ROBIN, added_later=True)
    cause: Cause = _enum(Cause.NONE, added_later=True)
    # It goes up only when one of its teams is renamed, moved, disqualified, readmitted or erased.
    team_revision: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    # The folded name of the milestone that it is played for, as its round robin or a late entry.
    milestone: str = Field(default="", sa_column_kwargs={"server_default": ""})
    released_at: float | None = Field(default=None, sa_type=Double)  # If it was held.

    round_robin: "RoundRobin" = _row_beside()
    goal: Optional["Goal"] = _row_beside()
    final: Optional["Final"] = _row_beside()
    late_entry: "LateEntry" = _row_beside()
    challenge: "Challenge" = _row_beside()
    knockout: "Knockout" = _row_beside()
    marks: "LadderMarks" = _row_beside("joined")  # Every status call needs them.


def _part_of_a_tournament() -> Any:
    return Field(default=None, foreign_key="tournament.id", ondelete="CASCADE", primary_key=True)


class RoundRobin(SQLModel, table=True):
    tournament_id: int = _part_of_a_tournament()
    lineups: int  # How many of the possible ones play each deal.
    seed: str | None = None
    fingerprint: str  # Of the entries and settings. It tells what may be resumed.
    # What is left of its time budget, while its first stage has one.
    seconds_left: float | None = Field(default=None, sa_type=Double)
    # Its deals and its `Goal` before the host last added a stage, in case that is cancelled.
    earlier_deals: int = 0
    earlier_goal: dict[str, int] | None = Field(default=None, sa_type=JSON)


class Goal(SQLModel, table=True):
    """A round robin adds stages until its first places are settled. See results.proto."""

    tournament_id: int = _part_of_a_tournament()
    places: int
    looks: int
    max_deals: int
    max_games: int


class Final(SQLModel, table=True):
    """The round robin that is played after a deadline: the competition's, or a milestone's."""

    tournament_id: int = _part_of_a_tournament()
    deadline: float | None = Field(default=None, sa_type=Double)
    last_choice: int = 0  # The last `Submission.choice` that was made before it started.
    # A milestone keeps its name as it was spelt, and the entry that was pinned at 1500 Elo.
    name: str = Field(default="", sa_column_kwargs={"server_default": ""})
    anchor: int | None = None


class LateEntry(SQLModel, table=True):
    """Entry 0 of this tournament plays the field of a final."""

    tournament_id: int = _part_of_a_tournament()
    final_id: int


class Challenge(SQLModel, table=True):
    tournament_id: int = _part_of_a_tournament()
    challenger: int  # The entry that asked for it.


class Knockout(SQLModel, table=True):
    """Its entries are numbered by their seeds."""

    tournament_id: int = _part_of_a_tournament()
    bracket: dict[str, Any] = Field(sa_type=JSON)  # The JSON form of `Bracket`, without `seeds`.


class LadderMarks(SQLModel, table=True):
    """Where a ladder's games begin, and during a freeze, where they end for all but the host."""

    tournament_id: int = _part_of_a_tournament()
    last_expired_batch: int = 0  # It and those before it have lost their games and logs.
    frozen_at: float | None = Field(default=None, sa_type=Double)
    # The rest is how it stood at `frozen_at`.
    last_public_batch: int = 0
    last_public_game: int = 0
    public_entries: int = 0  # How many had joined.
    public_current: list[int] = Field(default_factory=list, sa_type=JSON)


class Entry(SQLModel, table=True):
    tournament_id: int = _part_of_a_tournament()
    number: int = Field(primary_key=True)  # From 0.
    name: str
    bundle: str  # Empty once its team has been erased.
    submission_id: int | None = Field(foreign_key="submission.id", ondelete="SET NULL", index=True)
    disqualified: bool = False  # For good: its team was erased, or missed games meanwhile.
    # The next two are for ladders: the team's version, and whether it is the team's entry now.
    version: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    current: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    # Values that replace the defaults in its bot.toml. Only an author's own entries have any.
    params: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    division: str = Field(default="", sa_column_kwargs={"server_default": ""})
    # In a finished milestone, this stands in for `Team.disqualified`, once the two could differ.
    team_disqualified: bool | None = None


class Stage(SQLModel, table=True):
    __table_args__ = (Index(None, "tournament_id", "ended_at"),)

    tournament_id: int = _part_of_a_tournament()
    number: int = Field(primary_key=True)  # From 1, as are deals, sittings and games.
    secret: bytes
    first_deal: int
    deals: int
    # The next two are for ladders. An abandoned batch has no games, and its secret never opens.
    ended_at: float | None = Field(default=None, sa_type=Double)
    abandoned: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    contenders: list[int] | None = Field(default=None, sa_type=JSON)  # If only they play it.
    planned_deals: int | None = None  # If the time budget cut it short.


class Sitting(SQLModel, table=True):
    # Every status call asks what is unplayed.
    __table_args__ = (Index(None, "tournament_id", "played", "stage", "deals"),)

    tournament_id: int = _part_of_a_tournament()
    number: int = Field(primary_key=True)
    stage: int
    seats: list[int] = Field(sa_type=JSON)  # The entry in each.
    first_deal: int
    deals: int
    first_game: int
    played: bool = False


class SeatReport(SQLModel, table=True):
    """What one bot used and printed in one sitting."""

    __table_args__ = (Index(None, "tournament_id", "entry", "sitting"),)  # It finds a bot's games.

    tournament_id: int = _part_of_a_tournament()
    sitting: int = Field(primary_key=True)
    entry: int = Field(primary_key=True)
    decisions: int
    seconds: float = Field(sa_type=Double)
    peak_memory_kib: int
    style: dict[str, int] = Field(sa_type=JSON)
    log: bytes | None  # Deflated.
    notes: bytes | None = None  # See store/sittings.py.


# A query gets the index of forfeits only if it has this very condition, with no parameter for 0.
HAS_A_FORFEIT = text("forfeited != 0")


class Game(SQLModel, table=True):
    __table_args__ = (
        Index(
            "ix_game_forfeited",
            "tournament_id",
            "number",
            sqlite_where=HAS_A_FORFEIT,
            postgresql_where=HAS_A_FORFEIT,
        ),
    )

    tournament_id: int = _part_of_a_tournament()
    number: int = Field(primary_key=True)
    sitting: int
    deal: int
    winner: int | None  # A seat.
    forfeited: int  # One bit for each seat.
    comeback: int
    scores: list[int] = Field(sa_type=JSON)
    forfeits: list[dict[str, Any]] = Field(sa_type=JSON)
    moves: bytes


class ArchivedOutcomes(SQLModel, table=True):
    """Enough of an expired tournament to rate it again, with any anchor and without any team."""

    __tablename__ = "remains"

    tournament_id: int = _part_of_a_tournament()
    games: int
    games_played: int
    outcomes: bytes


class TallyPage(SQLModel, table=True):
    """The `Tallies` of a run of a ladder's batches. They stay when the games expire."""

    tournament_id: int = _part_of_a_tournament()
    number: int = Field(primary_key=True)
    tallies: bytes


class Lead(SQLModel, table=True):
    """An entry took first place on a ladder, as the public saw it."""

    __table_args__ = _FRESH_IDS

    tournament_id: int = Field(foreign_key="tournament.id", ondelete="CASCADE", index=True)
    id: int = Field(default=None, primary_key=True)
    entry: int
    division: str  # Empty for the lead among all teams.
    at: float = Field(sa_type=Double)
    is_clear: bool  # Whether it was shown better than all the others.


class Recipient(SQLModel, table=True):
    """What one of the addresses in a competition's settings has been sent."""

    competition_id: int = Field(foreign_key="competition.id", ondelete="CASCADE", primary_key=True)
    key: str = Field(primary_key=True)  # A hash of the address and of what it is for.
    since: float = Field(sa_type=Double)  # It gets no news from before.
    sent: dict[str, float] = Field(default_factory=dict, sa_type=JSON)  # When, by message.


class Erasure(SQLModel, table=True):
    """An erasure whose rows have been deleted, while the disk is still to be cleared."""

    __table_args__ = _FRESH_IDS

    id: int = Field(default=None, primary_key=True)
    bundles: list[str] = Field(sa_type=JSON)
