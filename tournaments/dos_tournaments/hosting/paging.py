"""Lists that are given a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlmodel import Session
from sqlmodel.sql.expression import SelectOfScalar

from dos_referee.errors import UserError

T = TypeVar("T")


@dataclass(frozen=True)
class Page:
    """The page that a caller asks for. It comes with the next one's token, or an empty one."""

    wanted_size: int = 0
    token: str = ""

    @property
    def size(self) -> int:
        return min(self.wanted_size or 100, 500)

    @property
    def after(self) -> int:
        """The id of the last item that was given, or 0."""
        token = self.token or "0"
        if not token.isdecimal() or len(token) > 9:
            raise UserError("The page token is not one that this server gave.")
        return int(token)

    def cut(self, items: Sequence[T]) -> tuple[Sequence[T], str]:
        """Gives this page and the next one's token, from items with ids, one more than fit."""
        last: Any = items[self.size - 1] if items[self.size :] else None
        return items[: self.size], str(last.id) if last else ""

    def read(
        self, session: Session, query: SelectOfScalar[T], key: Any, newest_first: bool = False
    ) -> tuple[Sequence[T], str]:
        if self.after:
            query = query.where(key < self.after if newest_first else key > self.after)
        in_order = query.order_by(key.desc() if newest_first else key)
        return self.cut(session.exec(in_order.limit(self.size + 1)).all())
