"""Adds the indexes that find one bot's games, and the forfeits, among millions."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    columns = ["tournament_id", "entry", "sitting"]
    op.create_index("ix_seatreport_tournament_id_entry_sitting", "seatreport", columns)
    forfeited = sa.text("forfeited != 0")
    op.create_index(
        "ix_game_forfeited",
        "game",
        ["tournament_id", "number"],
        sqlite_where=forfeited,
        postgresql_where=forfeited,
    )
