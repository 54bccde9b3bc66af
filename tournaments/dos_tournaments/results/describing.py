"""A stored tournament as the message that commands, calls and pages are given."""

from math import ceil

import numpy as np
from sqlmodel import Session, select

from dos_proto.v1 import results_pb2
from dos_referee.protocol.messages import rules_message
from dos_referee.rules.deal import commitment
from dos_referee.rules.settings import Rules
from dos_tournaments.ratings.outcomes import Ints
from dos_tournaments.scheduling.late_entry import LATE_BOT
from dos_tournaments.store import games, ladders, sittings, tournaments
from dos_tournaments.store.columns import meetings, sitting_columns
from dos_tournaments.store.models import (
    ArchivedOutcomes,
    Competition,
    Entry,
    Stage,
    Tournament,
)
from dos_tournaments.store.stages import last_numbers, stages_of


def describe(session: Session, tournament: Tournament) -> results_pb2.Tournament:
    competition = tournament.competition_id and session.get(Competition, tournament.competition_id)
    message = results_pb2.Tournament(
        id=tournament.id,
        competition=competition.name if competition else "",
        state=results_pb2.TournamentState.Value(f"TOURNAMENT_STATE_{tournament.state.upper()}"),
        reason=tournament.reason,
        rules=rules_message(Rules.of(**tournament.rules)),
        final=tournament.final,
        ladder=tournament.ladder,
        held=tournament.held,
        frozen=tournament.frozen,
    )
    if tournament.late_for:
        message.late_for = tournament.late_for
        message.late_bot = session.get_one(Entry, (tournament.id, LATE_BOT)).name
    if tournament.challenger is not None:
        message.challenger = tournaments.names_in(session, tournament.id)[tournament.challenger]
    message.started_at.FromSeconds(int(tournament.started_at))
    if tournament.expected_seconds:
        message.expected.FromSeconds(ceil(tournament.expected_seconds))
    if tournament.finished_at:
        message.finished_at.FromSeconds(int(tournament.finished_at))
    message.MergeFrom((_ladder_so_far if tournament.ladder else _schedule)(session, tournament))
    return message


def stage_message(stage: Stage, is_open: bool) -> results_pb2.Stage:
    return results_pb2.Stage(
        first_deal=stage.first_deal,
        deals=stage.deals,
        commitment=commitment(stage.secret),
        secret=stage.secret.hex() if is_open else "",
        contenders=stage.contenders,
        planned_deals=stage.planned_deals,
    )


def _ladder_so_far(session: Session, ladder: Tournament) -> results_pb2.Tournament:
    dropped = tournaments.disqualified_entries(session, ladder.id)
    counted = ladders.tallies(session, ladder).without(dropped)
    current = ladders.current_entries(session, ladder.id)
    return results_pb2.Tournament(
        bots=[entry.name for entry in current if entry.number not in dropped],
        deals=int(counted.deals.sum()),
        games=int(counted.games.sum()),
        games_played=int(counted.games.sum()),
    )


def _schedule(session: Session, tournament: Tournament) -> results_pb2.Tournament:
    stages = stages_of(session, tournament.id)
    names = tournaments.names_in(session, tournament.id)
    dropped = tournaments.disqualified_entries(session, tournament.id)
    _, scheduled = last_numbers(session, tournament.id)
    unplayed = sittings.unplayed_games(session, tournament.id)
    message = results_pb2.Tournament(
        bots=[name for number, name in enumerate(names) if number not in dropped],
        fewest_meetings=tournament.fewest_meetings,
        most_meetings=tournament.most_meetings,
        deals=sum(stage.deals for stage in stages),
        games=scheduled,
        games_played=scheduled - sum(unplayed.get(stage.number, 0) for stage in stages),
    )
    # Asked last, since the sittings may have begun to go while they were counted.
    counts = select(ArchivedOutcomes.games, ArchivedOutcomes.games_played)
    if kept := session.exec(counts.where(ArchivedOutcomes.tournament_id == tournament.id)).first():
        message.expired, (message.games, message.games_played) = True, kept
        unplayed = {len(stages): 1} if message.games_played < message.games else {}
    if dropped:
        counting = [entry for entry in range(len(names)) if entry not in dropped]
        _leave_out_dropped_games(session, tournament, counting, message)
    if tournament.settle_places:
        goal = message.goal
        goal.places, goal.max_deals = tournament.settle_places, tournament.settle_deals
        goal.looks = tournament.settle_looks
    message.stages.extend(stage_message(stage, stage.number not in unplayed) for stage in stages)
    return message


def _leave_out_dropped_games(
    session: Session, tournament: Tournament, counting: list[int], message: results_pb2.Tournament
) -> None:
    """This reads every sitting, so it is done only after a disqualification."""
    unknown = 0
    sizes: Ints
    played: Ints
    if message.expired:
        seats = games.archived(session, tournament).seats
        sizes = played = np.ones(len(seats), np.int32)
        # The archive does not say who was to play the games that a cancellation left unplayed.
        unknown = message.games - message.games_played
    else:
        seats, sizes, played = sitting_columns(session, tournament)
    counts = np.asarray(np.isin(seats, counting).all(axis=1))
    message.games = int(sizes[counts].sum()) + unknown
    message.games_played = int((sizes * played)[counts].sum())
    message.fewest_meetings, message.most_meetings = meetings(
        seats[counts], sizes[counts], counting
    )
