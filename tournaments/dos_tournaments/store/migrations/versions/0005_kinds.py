"""Gives tournaments a kind, stores causes by name, and makes a freeze a mark on one ladder."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_CAUSES = {
    "": "",
    "The host paused it.": "host_paused",
    "The host cancelled it.": "host_cancelled",
    "The final took its place.": "final_began",
    "One of its teams is no longer playing.": "team_left",
    "A team was erased, and too few were left.": "too_few_left",
    "It was paused before a team was erased. The host can resume it.": "paused_before_erasure",
    "The host has turned challenges off.": "challenges_off",
    "The server could not play it. The host's log says why.": "unplayable",
    "The host turned it off.": "ladder_off",
    "The rules or limits changed, so a new ladder began.": "rules_changed",
    "It waits for more entries.": "too_few_entries",
    "It rests, as more games would not make any rating more precise than was asked.": "precise",
    "The deadline has stopped it.": "deadline",
    "It waits while a tournament is played.": "tournament_first",
}
_NOTICES = {
    "The server has lost its files, ": "files_lost",
    "Its build had to be made again, and failed, ": "does_not_build",
    "A fault of the server is holding up its trial. ": "trial_delayed",
}
_GOAL = {
    "places": "settle_places",
    "looks": "settle_looks",
    "max_deals": "settle_deals",
    "max_games": "settle_games",
}
_MOVED = (
    *("groups", "seed", "fingerprint", "seconds_left", "before_reopening", *_GOAL.values()),
    *("final", "deadline", "last_choice", "late_for", "challenger"),
    *("ladder", "last_expired_stage", "frozen"),
)

Tables = dict[str, sa.Table]


def upgrade() -> None:
    _add_columns_and_tables()
    connection, schema = op.get_bind(), sa.MetaData()
    schema.reflect(connection)
    tables = dict(schema.tables)
    rows = connection.execute(sa.select(tables["tournament"]).order_by("id")).all()
    for row in rows:
        _give_kind(connection, tables, row)
    for row in reversed(rows):
        if row.frozen or (row.held and not (row.final or row.late_for or row.ladder)):
            began = row.finished_at if row.frozen else row.started_at
            _update(connection, tables["competition"], {"id": row.competition_id}, frozen_at=began)
        if row.frozen:
            ladders = (n for n in rows if n.ladder and n.competition_id == row.competition_id)
            _merge_frozen(connection, tables, row, next(n for n in ladders if n.id > row.id))
    _name_notices(connection, tables["submission"])
    for column in _MOVED:  # Not in a batch: making the table anew would delete its games.
        op.drop_column("tournament", column)


def _add_columns_and_tables() -> None:
    def required(name: str, kind: Any = sa.Integer, default: Any = None) -> sa.Column[Any]:
        return sa.Column(name, kind, nullable=False, server_default=default)

    op.alter_column("tournament", "reason", new_column_name="detail")
    op.add_column("tournament", required("kind", sa.String, "round_robin"))
    op.add_column("tournament", required("cause", sa.String, ""))
    op.add_column("tournament", required("team_revision", default="0"))
    op.add_column("competition", sa.Column("frozen_at", sa.Double))
    op.add_column("submission", required("notice", sa.String, ""))
    op.add_column("submission", required("log_expired", sa.Boolean, sa.false()))
    for table, columns in {
        "roundrobin": [
            required("lineups"),
            sa.Column("seed", sa.String),
            required("fingerprint", sa.String),
            sa.Column("seconds_left", sa.Double),
            required("earlier_deals"),
            sa.Column("earlier_goal", sa.JSON),
        ],
        "goal": list(map(required, _GOAL)),
        "final": [sa.Column("deadline", sa.Double), required("last_choice")],
        "lateentry": [required("final_id")],
        "challenge": [required("challenger")],
        "laddermarks": [
            required("last_expired_batch"),
            sa.Column("frozen_at", sa.Double),
            *map(required, ("last_public_batch", "last_public_game", "public_entries")),
            required("public_current", sa.JSON),
        ],
    }.items():
        op.create_table(
            table,
            required("tournament_id"),
            *columns,
            sa.ForeignKeyConstraint(
                ["tournament_id"],
                ["tournament.id"],
                name=op.f(f"fk_{table}_tournament_id"),
                ondelete="CASCADE",
            ),
            sa.PrimaryKeyConstraint("tournament_id", name=op.f(f"pk_{table}")),
        )


def _give_kind(connection: sa.Connection, tables: Tables, row: sa.Row[Any]) -> None:
    def add(table: str, **values: object) -> None:
        connection.execute(tables[table].insert().values(tournament_id=row.id, **values))

    def goal_in(old: dict[str, Any]) -> dict[str, int] | None:
        return {new: old[name] for new, name in _GOAL.items()} if old.get("settle_places") else None

    if row.ladder:
        kind, unfrozen = "ladder", {"last_public_batch": 0, "last_public_game": 0}
        unfrozen["public_entries"] = 0
        add("laddermarks", last_expired_batch=row.last_expired_stage, public_current=[], **unfrozen)
    elif row.challenger is not None:
        kind = "challenge"
        add("challenge", challenger=row.challenger)
    elif row.late_for:
        kind = "late_entry"
        add("lateentry", final_id=row.late_for)
    else:
        kind, before = "round_robin", row.before_reopening or {}
        kept = {name: getattr(row, name) for name in ("seed", "fingerprint", "seconds_left")}
        earlier = {"earlier_deals": before.get("deals", 0), "earlier_goal": goal_in(before)}
        add("roundrobin", lineups=row.groups, **kept, **earlier)
        if goal := goal_in(row._asdict()):
            add("goal", **goal)
        if row.final:
            add("final", deadline=row.deadline, last_choice=row.last_choice)
    _update(connection, tables["tournament"], {"id": row.id}, kind=kind, **_cause_of(row))


def _cause_of(row: sa.Row[Any]) -> dict[str, str]:
    cause = _CAUSES.get(row.detail, "other")
    return {"cause": cause, "detail": row.detail if cause == "other" else ""}


def _merge_frozen(
    connection: sa.Connection, tables: Tables, public: sa.Row[Any], hidden: sa.Row[Any]
) -> None:
    """A freeze ended the `public` ladder, and a `hidden` copy played on. The public id stays."""

    def largest(table: str, value: Any) -> int:
        query = sa.select(sa.func.max(value)).where(tables[table].c.tournament_id == public.id)
        return connection.scalar(query) or 0

    stage, sitting, entry = tables["stage"], tables["sitting"], tables["entry"]
    last_batch = largest("stage", stage.c.number)
    entries = connection.execute(sa.select(entry).filter_by(tournament_id=public.id)).all()
    # The copy began with all the earlier batches counted as expired.
    expired = hidden if hidden.last_expired_stage > last_batch else public
    _update(
        connection,
        tables["laddermarks"],
        {"tournament_id": public.id},
        last_expired_batch=expired.last_expired_stage,
        frozen_at=public.finished_at,
        last_public_batch=last_batch,
        last_public_game=largest("sitting", sitting.c.first_game + sitting.c.deals - 1),
        public_entries=len(entries),
        public_current=sorted(each.number for each in entries if each.current),
    )
    for table, batch in ((stage, stage.c.number), (sitting, sitting.c.stage)):
        connection.execute(
            table.delete().filter_by(tournament_id=hidden.id).where(batch <= last_batch)
        )
    for name in ("entry", "tallypage"):  # The copy has all of these, and more.
        connection.execute(tables[name].delete().filter_by(tournament_id=public.id))
    for name in ("entry", "tallypage", "stage", "sitting", "seatreport", "game"):
        _update(connection, tables[name], {"tournament_id": hidden.id}, tournament_id=public.id)
    now = {name: getattr(hidden, name) for name in ("state", "finished_at", "limits", "packages")}
    now |= _cause_of(hidden) | {"revision": public.revision + hidden.revision}
    _update(connection, tables["tournament"], {"id": public.id}, **now)
    connection.execute(tables["tournament"].delete().filter_by(id=hidden.id))


def _name_notices(connection: sa.Connection, submission: sa.Table) -> None:
    alive = submission.update().where(submission.c.state != "failed")
    for opening, notice in _NOTICES.items():
        posted = alive.where(submission.c.reason.startswith(opening))
        connection.execute(posted.values(notice=notice, reason=""))
    _update(connection, submission, {"log": "This log has expired."}, log="", log_expired=True)


def _update(
    connection: sa.Connection, table: sa.Table, where: dict[str, object], **values: object
) -> None:
    connection.execute(table.update().filter_by(**where).values(values))
