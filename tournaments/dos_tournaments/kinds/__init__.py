"""The kinds of tournament. Each is one module, which answers the questions in `base.py`."""

from sqlmodel import Session

from dos_proto.v1 import results_pb2
from dos_tournaments.kinds.base import Kind
from dos_tournaments.kinds.challenge import ChallengeKind
from dos_tournaments.kinds.knockout import KnockoutKind
from dos_tournaments.kinds.ladder import LadderKind
from dos_tournaments.kinds.late_entry import LateEntryKind
from dos_tournaments.kinds.round_robin import RoundRobinKind
from dos_tournaments.store.models import KindName, Tournament

KINDS: dict[KindName, type[Kind]] = {
    KindName.ROUND_ROBIN: RoundRobinKind,
    KindName.LADDER: LadderKind,
    KindName.LATE_ENTRY: LateEntryKind,
    KindName.CHALLENGE: ChallengeKind,
    KindName.KNOCKOUT: KnockoutKind,
}


def kind_of(session: Session, tournament: Tournament, for_host: bool = True) -> Kind:
    return KINDS[tournament.kind](session, tournament, for_host)


def describe(session: Session, tournament: Tournament) -> results_pb2.Tournament:
    """Describes a tournament to whoever is changing it. Readers ask a view, which caches this."""
    return kind_of(session, tournament).describe()


def kind_described(description: results_pb2.Tournament) -> type[Kind]:
    """The kind of a tournament that is known only from its published files."""
    if description.ladder:
        return LadderKind
    if description.HasField("bracket"):
        return KnockoutKind
    return LateEntryKind if description.late_for else RoundRobinKind
