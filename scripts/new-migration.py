"""Writes the migration from the last schema to the models: scripts/new-migration.py "What for"."""

import re
import subprocess
import sys
from pathlib import Path

from alembic import command, config
from sqlalchemy import create_engine

from dos_tournaments.store.database import MIGRATIONS


def main(message: str) -> None:
    number = f"{len(list((MIGRATIONS / 'versions').glob('[0-9]*.py'))) + 1:04}"
    with create_engine("sqlite://").begin() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(settings, "head")
        command.revision(settings, message, autogenerate=True, rev_id=number)
    (path,) = (MIGRATIONS / "versions").glob(f"{number}_*.py")
    source = path.read_text().replace("sqlmodel.sql.sqltypes.AutoString", "sa.String")
    path.write_text(re.sub(r" *# ###.*\n", "", source))
    subprocess.run([Path(sys.executable).parent / "ruff", "format", "--quiet", path], check=True)


if __name__ == "__main__":
    main(sys.argv[1])
