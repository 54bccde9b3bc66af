"""Adds milestones, divisions, open sign-up, closing, knock-outs and news."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    added: dict[str, list[sa.Column[Any]]] = {
        "competition": [_flag("closed")],
        "team": [
            _text("division"),
            sa.Column("joined_at", sa.Double),
            *map(_text, ("contact", "address_hash")),
            _flag("awaits_approval"),
        ],
        "tournament": [_text("milestone"), sa.Column("released_at", sa.Double)],
        "final": [_text("name"), sa.Column("anchor", sa.Integer)],
        "entry": [_text("division"), sa.Column("team_disqualified", sa.Boolean)],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)

    _create(
        "milestoneteam",
        "team",
        ["team_id", "milestone"],
        _required("milestone", sa.String),
        sa.Column("extension", sa.Double),
        sa.Column("late_after", sa.Double),
        _required("disqualified", sa.Boolean),
        sa.Column("last_upload", sa.Integer),
    )
    choice = _required("choice", sa.Integer), _required("chosen_at", sa.Double)
    _create("earlierchoice", "submission", ["submission_id", "choice"], *choice)
    _create("knockout", "tournament", ["tournament_id"], _required("bracket", sa.JSON))
    _create(
        "lead",
        "tournament",
        ["id"],
        _required("id", sa.Integer),
        _required("entry", sa.Integer),
        _required("division", sa.String),
        _required("at", sa.Double),
        _required("is_clear", sa.Boolean),
    )
    op.create_index("ix_lead_tournament_id", "lead", ["tournament_id"])
    _create(
        "recipient",
        "competition",
        ["competition_id", "key"],
        _required("key", sa.String),
        _required("since", sa.Double),
        _required("sent", sa.JSON),
    )


def _create(table: str, owner: str, key: list[str], *columns: sa.Column[Any]) -> None:
    """Creates a table whose rows go with a row of the `owner` table."""
    link, name = f"{owner}_id", op.f(f"fk_{table}_{owner}_id")
    op.create_table(
        table,
        _required(link, sa.Integer),
        *columns,
        sa.ForeignKeyConstraint([link], [f"{owner}.id"], name=name, ondelete="CASCADE"),
        sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{table}")),
        sqlite_autoincrement=key == ["id"],
    )


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, server_default=sa.false(), nullable=False)


def _text(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.String, server_default="", nullable=False)
