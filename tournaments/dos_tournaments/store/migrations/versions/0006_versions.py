"""Adds what tells a team's versions apart, and lets a version be withdrawn."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for column in (
        _flag("withdrawn"),
        _text("message"),
        _flag("sent_by_host"),
        sa.Column("member_id", sa.Integer()),
        _text("claimed_sender"),
        _text("git_commit"),
        _flag("uncommitted_changes"),
        sa.Column("params", sa.JSON()),
    ):
        op.add_column("submission", column)


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False)


def _text(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.String(), server_default="", nullable=False)
