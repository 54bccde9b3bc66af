"""Alembic runs this, with the connection that `Database.migrate` gives it."""

from alembic import context
from sqlmodel import SQLModel

import dos_tournaments.store.models  # noqa: F401

context.configure(
    context.config.attributes["connection"], target_metadata=SQLModel.metadata, render_as_batch=True
)
with context.begin_transaction():
    context.run_migrations()
