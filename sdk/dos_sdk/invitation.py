"""An invitation: a server's address and a token, as one word that is safe to paste in a shell."""

import re
from dataclasses import dataclass, field

from dos_referee.errors import UserError

_FORM = re.compile(r"dos://(?P<token>[\w-]+)@(?P<address>([\w.-]+|\[[0-9a-fA-F:]+\]):\d+)/?", re.A)


@dataclass(frozen=True)
class Invitation:
    address: str
    token: str = field(repr=False)

    @staticmethod
    def parse(text: str) -> "Invitation":
        found = _FORM.fullmatch(text.strip().strip("<>\"'."))
        if not found:
            raise UserError("That is not an invitation. One looks like dos://TOKEN@HOST:PORT.")
        return Invitation(found["address"], found["token"])

    def __str__(self) -> str:
        return f"dos://{self.token}@{self.address}"
