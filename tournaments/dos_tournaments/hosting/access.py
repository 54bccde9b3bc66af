"""Who is calling, what they may do, and whose data that reaches.

Only the hashes of tokens are stored. Tokens are random, so a quick hash is enough.
"""

import hashlib
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import wraps
from math import inf
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from sqlalchemy import null
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_sdk.login import which_competition
from dos_tournaments.errors import NotAllowed, NotFound, NotNow, Unauthenticated
from dos_tournaments.folder import DataFolder
from dos_tournaments.store import competitions, teams
from dos_tournaments.store.database import Changes, Database
from dos_tournaments.store.models import Competition, Member, Server, Team

P = ParamSpec("P")
R = TypeVar("R")
Invite = Callable[[str], str]  # Makes an invitation of a token, by adding the server's address.

_TOKENS_KEPT_SECONDS = 10  # A commit whose answer was lost is never announced.


class Role(Enum):
    HOST = "the host"
    TEAM = "a team"
    LINK = "the holder of a link"


class OtherCompetition(NamedTuple):
    name: str
    takes_uploads: bool


@dataclass(frozen=True)
class Caller:
    role: Role
    competition_id: int | None = None
    team_id: int | None = None
    # With a member's own invitation. Members compare as equal, since they share the team's limits.
    member_id: int | None = field(default=None, compare=False)
    # The other competitions that its invitation is good for, newest first.
    others: tuple[OtherCompetition, ...] = field(default=(), compare=False)

    @property
    def is_host(self) -> bool:
        return self.role is Role.HOST

    def competition(self, session: Session, name: str) -> Competition:
        if self.is_host:
            return competitions.find(session, name)
        own = session.get_one(Competition, self.competition_id)
        if name and folded(name) != own.folded_name:
            names = " and ".join([own.name, *(other.name for other in self.others)])
            raise NotAllowed(f"Your invitation is for {names} alone.")
        return own

    def competition_meant(self, session: Session, name: str) -> Competition:
        """Like `competition`, but it refuses to guess while an earlier one takes uploads."""
        own = self.competition(session, name)
        if not name and (earlier := [each.name for each in self.others if each.takes_uploads]):
            raise UserError(which_competition([own.name, *earlier]))
        return own

    def competition_to_change(self, session: Session, name: str) -> Competition:
        """Like `competition_meant`, but it refuses a closed one."""
        own = self.competition_meant(session, name)
        if own.closed:
            cure = "`dos competition close NAME --undo` opens it again." if self.is_host else ""
            raise NotNow(f"{own.name} is closed, so it can only be read. {cure}".strip())
        return own

    def team(self, session: Session, competition: Competition, name: str) -> Team:
        if not self.is_host:
            own = session.get_one(Team, self.team_id)
            if name and folded(name) not in (own.folded_name, folded(own.roster_name)):
                raise NotAllowed(
                    f"Your invitation is for {own.name} alone. Give that name, or none."
                )
            return own
        if not name:
            raise UserError("Say which team, with --team.")
        if team := teams.named(session, competition, name):
            return team
        raise NotFound(f"{competition.name} has no team {name!r:.60}.")


HOST = Caller(Role.HOST)
Service = Callable[Concatenate[DataFolder, Caller, P], R]


def allowed_for(*roles: Role) -> Callable[[Service[P, R]], Service[P, R]]:
    """Makes a service refuse other callers, before it looks at any argument."""

    def decorate(service: Service[P, R]) -> Service[P, R]:
        @wraps(service)
        def checked(folder: DataFolder, caller: Caller, /, *rest: P.args, **named: P.kwargs) -> R:
            if caller.role not in roles:
                who = " or ".join(role.value for role in roles)
                raise NotAllowed(
                    f"Only {who} can do that, and you have joined as {caller.role.value}."
                )
            return service(folder, caller, *rest, **named)

        return checked

    return decorate


@dataclass(frozen=True)
class TokenHolder:
    token_hash: str
    caller: Caller
    name: str
    disqualified: bool = False
    competition: str = ""  # A team's, with the time until which it can submit there.
    submits_until: float = -inf


class Tokens:
    """Every valid token, in memory, so that wrong ones cost the database nothing."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._version = object()
        # The version that they were read at, when that was, and the holders by their hashes.
        # A team's token has one for each of its competitions, newest first.
        self._known: tuple[object, float, dict[str, list[TokenHolder]]] = (None, -inf, {})

    def outdate(self, changes: Changes) -> bool:
        """Notes a commit, and says whether it may have changed a token."""
        if concerned := bool(changes.tables & {Team, Member, Competition, Server}):
            self._version = object()
        return concerned

    def holder_of(self, token: str, competition: str = "") -> TokenHolder:
        """Who has this token. Of a team's competitions, it is in the named one, or the newest."""
        if not (holders := self._holders().get(token_hash(token))):
            raise Unauthenticated(
                "The server does not know this token. Ask the host for a new invitation."
            )
        if len(holders) == 1:
            return holders[0]
        named = (each for each in holders if folded(each.competition) == folded(competition))
        holder, now = next(named, holders[0]), time.time()
        others = tuple(
            OtherCompetition(each.competition, now <= each.submits_until)
            for each in holders
            if each is not holder
        )
        return replace(holder, caller=replace(holder.caller, others=others))

    def is_revoked(self, holder: TokenHolder) -> bool:
        """Whether its token has since gone or moved to another team, or it was disqualified."""
        for now in self._holders().get(holder.token_hash, ()):
            if now.caller == holder.caller:
                return now.disqualified and not holder.disqualified
        return True

    def _holders(self) -> dict[str, list[TokenHolder]]:
        if (holders := self._if_current()) is not None:
            return holders
        with self._database.read() as session:
            if (holders := self._if_current()) is None:  # Another thread may have been quicker.
                version = self._version
                holders = {}
                for holder in _read_holders(session):
                    holders.setdefault(holder.token_hash, []).append(holder)
                self._known = version, time.monotonic(), holders
            return holders

    def _if_current(self) -> dict[str, list[TokenHolder]] | None:
        version, read_at, holders = self._known
        fresh = version is self._version and time.monotonic() - read_at < _TOKENS_KEPT_SECONDS
        return holders if fresh else None


def _read_holders(session: Session) -> Iterator[TokenHolder]:
    for host_hash in session.exec(select(Server.host_token_hash)):
        yield TokenHolder(host_hash, HOST, Role.HOST.value)
    every = {each.id: each for each in session.exec(select(Competition))}
    for each in every.values():
        if each.link_hash:
            yield TokenHolder(each.link_hash, Caller(Role.LINK, each.id), Role.LINK.value)
    deadlines = {
        key: competitions.settings_of(each).deadline.seconds for key, each in every.items()
    }
    columns: list[Any] = [
        Team.competition_id,
        Team.id,
        Team.name,
        Team.disqualified,
        Team.extension,
    ]
    teams_columns = select_columns(*columns)
    shared = teams_columns.add_columns(col(Team.token_hash), null())
    own = teams_columns.add_columns(col(Member.token_hash), col(Member.id)).join_from(Team, Member)
    rows = sorted(session.execute(shared.union_all(own)), key=lambda row: -row[0])
    for key, team_id, name, disqualified, extension, stored, member_id in rows:
        if stored and (competition := every.get(key)):
            caller = Caller(Role.TEAM, key, team_id, member_id)
            until = -inf if competition.closed else max(deadlines[key] or inf, extension or 0)
            yield TokenHolder(bare(stored), caller, name, disqualified, competition.name, until)


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def shared_with(stored: str | None, competition: Competition) -> str | None:
    """A stored hash, as a later competition stores it: with its id, as the columns are unique."""
    return stored and f"{bare(stored)}/{competition.id}"


def bare(stored: str) -> str:
    """A stored hash, without what `shared_with` added."""
    return stored.partition("/")[0]


def new_token() -> str:
    return secrets.token_hex(16)


def make_host_token(database: Database, replace: bool) -> str | None:
    """A new token at the first start, or if asked. Otherwise None: the old one cannot be shown."""
    with database.write() as session:
        if session.get(Server, 1) and not replace:
            return None
        token = new_token()
        session.merge(Server(host_token_hash=token_hash(token)))
        return token
