"""An invitation: a server's address and a token, as one word that is safe to paste in a shell."""

import hashlib
import re
from dataclasses import dataclass, field

from dos_referee.errors import UserError

ADDRESS = r"([A-Za-z0-9_.-]+|\[[0-9a-fA-F:]+\]):[0-9]{1,5}"
PINNED_NAME = "dos-arena"  # What a server's own certificate is made out to, wherever it runs.
_FORM = re.compile(
    rf"dos(?P<tls>\+tls)?://(?P<token>[\w-]+)@(?P<address>{ADDRESS})/?(?P<pin>[0-9a-f]{{32}})?",
    re.A,
)


def pin_of(certificate: bytes) -> str:
    """The fingerprint of a certificate in DER form."""
    return hashlib.sha256(certificate).hexdigest()[:32]


@dataclass(frozen=True)
class Invitation:
    address: str
    token: str = field(repr=False)
    tls: bool = False
    pin: str = ""

    @staticmethod
    def parse(text: str) -> "Invitation":
        # Mail programs wrap a long word, and people paste its quotes or full stop along.
        parts = _FORM.fullmatch("".join(text.split()).strip("<>\"'`."))
        if not parts or (parts["pin"] and not parts["tls"]):
            raise UserError("That is not a whole invitation. One looks like dos://TOKEN@HOST:PORT.")
        return Invitation(parts["address"], parts["token"], bool(parts["tls"]), parts["pin"] or "")

    def __str__(self) -> str:
        scheme = "dos+tls" if self.tls else "dos"
        return f"{scheme}://{self.token}@{self.address}/{self.pin}".removesuffix("/")
