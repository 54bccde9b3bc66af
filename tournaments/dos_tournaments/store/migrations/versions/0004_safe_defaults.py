"""Adds what lateness, new trials, resting and time budgets need, and the safe default settings."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_THREE_DAYS = "259200s"


def upgrade() -> None:
    op.add_column("team", sa.Column("late_after", sa.Double()))
    op.add_column("submission", sa.Column("due_at", sa.Double()))
    op.add_column(
        "submission",
        sa.Column("passed_before", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    op.add_column(
        "submission", sa.Column("rested_for", sa.String(), server_default="", nullable=False)
    )
    op.add_column("tournament", sa.Column("deadline", sa.Double()))
    op.add_column("tournament", sa.Column("seconds_left", sa.Double()))
    op.add_column("stage", sa.Column("planned_deals", sa.Integer()))

    connection, schema = op.get_bind(), sa.MetaData()
    schema.reflect(connection)
    competition = schema.tables["competition"]
    for row in connection.execute(sa.select(competition.c.id, competition.c.settings)).all():
        this_one = competition.update().where(competition.c.id == row.id)
        connection.execute(this_one.values(settings=_with_safe_defaults(row.settings)))
        if deadline := row.settings.get("deadline"):
            _note_deadline(connection, schema, row.id, datetime.fromisoformat(deadline).timestamp())


def _with_safe_defaults(settings: dict[str, Any]) -> dict[str, Any]:
    """The old defaults were stored as if the host had chosen them, so they all give way."""
    safe = settings | {"hold_final": True, "ladder": settings.get("ladder", False)}
    safe.pop("late_entries", None)
    if safe.get("keep_for") == _THREE_DAYS:
        safe["keep_for"] = "0s"
    if safe.get("deals") == 100:
        del safe["deals"]
    return safe


def _note_deadline(
    connection: sa.Connection, schema: sa.MetaData, competition: int, deadline: float
) -> None:
    """Earlier deadlines were not kept. Only the host can have uploaded after a team's last one."""
    team, submission, tournament = (schema.tables[n] for n in ("team", "submission", "tournament"))
    extended = sa.select(team.c.id).where(
        team.c.competition_id == competition, team.c.extension >= submission.c.uploaded_at
    )
    in_an_extension = submission.update().where(submission.c.team_id.in_(extended))
    connection.execute(in_an_extension.values(due_at=deadline))
    finals = tournament.update().where(
        tournament.c.competition_id == competition,
        tournament.c.final,
        tournament.c.started_at > deadline,
    )
    connection.execute(finals.values(deadline=deadline))
