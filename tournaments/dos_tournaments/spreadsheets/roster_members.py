"""The people in one row of a roster. A form's row has several, and any other row has one."""

import re
from collections.abc import Collection, Iterator

from dos_proto.v1.competition_pb2 import Member
from dos_referee.text import MAX_PRIVATE_NAME
from dos_tournaments.spreadsheets.roster_headings import (
    KEYS,
    NAMES,
    PERSONAL,
    SHORTEST_ID,
    Kind,
    is_one_mail_address,
    kind_of,
    numbered,
)

Cells = list[tuple[str, str]]  # Each heading with its value.
_ADDRESS_OR_ID = re.compile(r"@|\d{4}")


class People:
    def __init__(self, headings: list[str], about_teams: Collection[int | None]) -> None:
        """Sorts the columns by person. Those at the places `about_teams` are about none."""
        self._about_teams = about_teams
        self._columns: dict[str, dict[int, str]] = {"": {}}  # By a person's number, and by place.
        self._kinds: dict[str, Kind] = {}
        for place, (number, heading) in enumerate(map(numbered, headings)):
            self._columns.setdefault(number, {})[place] = heading
            self._kinds[heading] = kind_of(heading)
        self._numbers = list(filter(None, self._columns))

    @property
    def is_a_form(self) -> bool:
        return bool(self._numbers)

    def in_row(self, values: list[str]) -> Iterator[Member]:
        def cells(wanted: str, without: Collection[int | None] = ()) -> Cells:
            return [
                (heading, values[place])
                for place, heading in self._columns[wanted].items()
                if place not in without and (heading or values[place])
            ]

        shared, personal = cells(""), cells("", without=self._about_teams)
        # In a form, the columns with no number are about whoever filled it in. If they give no
        # name, that is one of the numbered people, and we cannot tell which.
        if self._values(personal, *NAMES) if self.is_a_form else any(v for _, v in personal):
            yield self._member(personal, shared)
            shared = [cell for cell in shared if self._kinds[cell[0]] not in PERSONAL]
        for own in map(cells, self._numbers):
            if any(value for _, value in own):
                yield self._member(own, [cell for cell in shared if cell[0] not in dict(own)] + own)

    def _values(self, cells: Cells, *kinds: Kind) -> list[str]:
        return [
            value
            for kind in kinds
            for heading, value in cells
            if value and self._kinds[heading] is kind
        ]

    def _member(self, own: Cells, kept: Cells) -> Member:
        """The member whom the `own` cells name, with the `kept` cells."""
        addresses = [value for _, value in own if is_one_mail_address(value)]
        keys = [
            value
            for value in self._values(own, *KEYS)
            if not value.isdecimal() or len(value) >= SHORTEST_ID
        ]
        if not keys and len(addresses) == 1:
            keys = addresses
        name = self._name(own)
        stand_in = " ".join(self._values(own, *NAMES) or keys[:1] or [v for _, v in own if v])
        cells = [Member.Cell(heading=heading, value=value) for heading, value in kept]
        return Member(
            name=(name or stand_in)[:MAX_PRIVATE_NAME],
            unnamed=not name,
            key=keys[0] if keys else "",
            cells=cells,
        )

    def _name(self, own: Cells) -> str:
        """The name that teammates may be told, or nothing. A column Student may well hold ids."""
        candidates = [" ".join(self._values(own, *NAMES))]
        candidates += [each for each in self._values(own, Kind.IDENTIFIER) if " " in each]
        names = [each for each in candidates if each and not _ADDRESS_OR_ID.search(each)]
        return next(iter(names + self._values(own, Kind.GITHUB)), "")
