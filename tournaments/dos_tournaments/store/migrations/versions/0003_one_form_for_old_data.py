"""Gives the data of releases 0.1.0 and 0.2.0 the form that new data has."""

import json
import os
import re
import unicodedata
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import context, op

revision = "0003"
down_revision = "0002"

_MAX_GAMES = 20_000_000
_SEAL = "._sizes.json"
# The headings that 0.2.0 took names from, without their accents, spaces and punctuation.
_NAME_HEADING = re.compile(
    "(first|given|fore)name|vorname|prenom|voornaam|imie"
    "|(last|family|sur)name|nachname|nomdefamille|apellidos?|cognome|achternaam|nazwisko"
    "|(full|your)?names?|nom|nombre|nome|naam"
    "|(student|participant|(team|group)?member|partner|teammate)s?(full)?(names?)?"
)
_LONGEST_NAME = 254


def upgrade() -> None:
    op.add_column(
        "member", sa.Column("unnamed", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    connection, schema = op.get_bind(), sa.MetaData()
    schema.reflect(connection)
    _give_goals_a_budget_of_games(connection, schema.tables["tournament"])
    _number_choices(connection, schema.tables["submission"], schema.tables["tournament"])
    _skip_dropped_entries(connection, schema)
    _mark_unnamed_members(connection, schema.tables["member"])
    _make_members_of_texts(connection, schema.tables["team"], schema.tables["member"])
    # Not in a batch: on SQLite, making a table anew would delete the rows that refer to it.
    op.drop_column("team", "members")
    if folder := context.config.attributes.get("folder"):
        _seal_builds(folder)


def _give_goals_a_budget_of_games(connection: sa.Connection, tournament: sa.Table) -> None:
    """Only their deals bounded them, so they get the most games that any tournament may have."""

    def with_budget(goal: dict[str, Any]) -> dict[str, Any]:
        lacks_one = goal["settle_places"] and not goal["settle_games"]
        return goal | {"settle_games": _MAX_GAMES} if lacks_one else goal

    goals = sa.select(tournament).where(tournament.c.settle_places > 0)
    for row in connection.execute(goals).all():
        values = {"settle_games": with_budget(row._asdict())["settle_games"]}
        if row.before_reopening:
            values["before_reopening"] = with_budget(row.before_reopening)
        connection.execute(tournament.update().where(tournament.c.id == row.id).values(values))


def _number_choices(connection: sa.Connection, submission: sa.Table, tournament: sa.Table) -> None:
    """Those with no number were made before all others, and before any that a final missed."""
    unnumbered = sa.select(submission.c.id).where(submission.c.choice == 0)
    ids = connection.scalars(unnumbered.order_by(submission.c.chosen_at, submission.c.id)).all()
    if not ids:
        return
    connection.execute(submission.update().values(choice=submission.c.choice + len(ids)))
    connection.execute(tournament.update().values(last_choice=tournament.c.last_choice + len(ids)))
    connection.execute(
        submission.update().where(submission.c.id == sa.bindparam("submission")),
        [{"submission": key, "choice": choice} for choice, key in enumerate(ids, 1)],
    )


def _skip_dropped_entries(connection: sa.Connection, schema: sa.MetaData) -> None:
    """The sittings of a disqualified or erased entry count as played, and get no games."""
    tournament, entry, submission, team, sitting = (
        schema.tables[name] for name in ("tournament", "entry", "submission", "team", "sitting")
    )
    dropped = (
        sa.select(entry.c.tournament_id, entry.c.number, tournament.c.rules)
        .join_from(entry, tournament)
        .outerjoin(submission, submission.c.id == entry.c.submission_id)
        .outerjoin(team, team.c.id == submission.c.team_id)
        .where(tournament.c.state.in_(["running", "paused"]), ~tournament.c.ladder)
        .where(entry.c.disqualified | team.c.disqualified | (entry.c.bundle == ""))
    )
    for tournament_id, number, rules in connection.execute(dropped).all():
        seats = (sitting.c.seats[seat].as_integer() == number for seat in range(rules["seats"]))
        unplayed = sitting.update().where(sitting.c.tournament_id == tournament_id, sa.or_(*seats))
        connection.execute(unplayed.values(played=True))


def _mark_unnamed_members(connection: sa.Connection, member: sa.Table) -> None:
    """With no name in a roster, 0.2.0 made one of a student's id, or of all their cells."""
    for person in connection.execute(sa.select(member)).all():
        if not _is_a_name(person.name, person.key, person.cells):
            connection.execute(member.update().where(member.c.id == person.id).values(unnamed=True))


def _is_a_name(name: str, key: str, cells: list[list[str]]) -> bool:
    if name == key[:_LONGEST_NAME] or re.search(r"@|\d{4}", name):
        return False
    sources = [
        re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading).casefold())
        for heading, value in cells
        if value and f"{name} ".startswith(f"{value} "[:_LONGEST_NAME])
    ]
    return not sources or any(map(_NAME_HEADING.fullmatch, sources))


def _make_members_of_texts(connection: sa.Connection, team: sa.Table, member: sa.Table) -> None:
    """A text cannot be split into people, as in "Adler, Cy, Di", so it becomes one member.

    That member is unnamed, since 0.1.0 put whole rows of a roster in the text.
    A later roster's text only repeats its members' cells. One that says more is kept as a cell.
    """
    texts = sa.select(team.c.id, team.c.members).where(team.c.members != "")
    for team_id, text in connection.execute(texts.order_by(team.c.id)).all():
        listed = sa.select(member).where(member.c.team_id == team_id).order_by(member.c.id)
        people = connection.execute(listed).all()
        if not people:
            one = {"team_id": team_id, "name": text, "key": "", "cells": [], "unnamed": True}
            connection.execute(member.insert().values(one))
            continue
        kept = [person.name for person in people]
        kept += [value for person in people for _, value in person.cells]
        if _words(text) - _words(" ".join(kept)):
            first = member.update().where(member.c.id == people[0].id)
            connection.execute(first.values(cells=[*people[0].cells, ["members", text]]))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _seal_builds(folder: Path) -> None:
    """Lists the sizes of each build's and environment's files, or it would count as damaged.

    An empty file is the only sign of a power cut. So a build with one is left to be made again.
    """
    for made in [*folder.glob("builds/*/"), *folder.glob("environments/*/")]:
        if (made / _SEAL).exists():
            continue
        paths = [Path(parent, name) for parent, _, names in os.walk(made) for name in names]
        sizes = {path.relative_to(made).as_posix(): path.lstat().st_size for path in paths}
        if made.parent.name == "environments" or all(sizes.values()):
            (made / _SEAL).write_text(json.dumps(sizes), encoding="ascii")
