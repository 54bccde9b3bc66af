"""What ties a data folder to its PostgreSQL database, since neither is whole without the other.

Both hold the same random key. The folder also remembers the address, so that no command can
forget it and start afresh on SQLite.
"""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path

from sqlmodel import Session, select

from dos_referee.errors import UserError
from dos_tournaments.store.address import Address
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Folder
from dos_tournaments.whole_files import write_secret

_FILE = "postgresql.json"


@dataclass(frozen=True)
class PostgresLink:
    folder: Path
    key: str
    address: Address | None  # None until the database has the key too.

    @staticmethod
    def of(folder: Path) -> "PostgresLink":
        file = folder / _FILE
        try:
            kept = json.loads(file.read_bytes())
            return PostgresLink(folder, kept["key"], Address(kept["url"]) if kept["url"] else None)
        except FileNotFoundError:
            return PostgresLink(folder, secrets.token_hex(16), None)
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{file} is damaged. Mend it, or use `dos restore`.") from None

    def check(self, database: Database) -> None:
        """Refuses a database that is not this folder's, unless both are new."""
        key = key_in(database)
        if key is None and self.address:
            raise UserError(
                f"{database.place} is empty, but {self.folder} has its data in {self.address}. "
                "If that data is lost, use `dos restore` with a new folder."
            )
        if key not in (None, self.key):
            raise UserError(
                f"{database.place} belongs to another data folder, which holds its bots. "
                "Give that folder with --data, or give this one an empty database."
            )

    def offer_key(self, session: Session) -> None:
        """The folder has it first, so that a kill cannot leave a database with no folder."""
        if session.get(Folder, self.key) is None:
            self.remember(None)
            session.add(Folder(key=self.key))

    def remember(self, address: Address | None) -> None:
        kept = {"key": self.key, "url": address and address.text}
        write_secret(self.folder / _FILE, json.dumps(kept).encode())


def key_in(database: Database) -> str | None:
    if database.revision() is None:
        return None
    with database.read() as session:
        return session.exec(select(Folder.key)).first()
