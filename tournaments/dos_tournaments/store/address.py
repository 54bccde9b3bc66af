"""What --database names."""

from dataclasses import dataclass, field

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from dos_referee.errors import UserError


@dataclass(frozen=True)
class Address:
    """The address of a PostgreSQL database. It prints without its password."""

    text: str = field(repr=False)

    def __post_init__(self) -> None:
        try:
            scheme = make_url(self.text).drivername
        except (ArgumentError, ValueError):
            scheme = ""
        # After a second @, the rest of the password would be taken for the host, and be shown.
        if scheme not in ("postgresql", "postgres") or self.text.count("@") > 1:
            raise UserError(
                "The database's URL must look like postgresql://user:password@host/name. "
                "In a password, write @ as %40 and % as %25. For SQLite, give no URL."
            )

    @property
    def url(self) -> URL:
        return make_url(self.text).set(drivername="postgresql+psycopg")

    def __str__(self) -> str:
        url = self.url
        bare = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
        return bare.render_as_string()
