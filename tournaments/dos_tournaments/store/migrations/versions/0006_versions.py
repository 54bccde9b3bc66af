"""Adds what tells a team's versions apart, and lets a version be withdrawn."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for flag in ("withdrawn", "sent_by_host", "uncommitted_changes"):
        op.add_column(
            "submission", sa.Column(flag, sa.Boolean(), server_default=sa.false(), nullable=False)
        )
    for text in ("message", "claimed_sender", "git_commit"):
        op.add_column("submission", sa.Column(text, sa.String(), server_default="", nullable=False))
    op.add_column("submission", sa.Column("member_id", sa.Integer()))
    op.add_column("submission", sa.Column("params", sa.JSON()))
