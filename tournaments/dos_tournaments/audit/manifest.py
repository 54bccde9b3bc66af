"""Reading a published manifest, and comparing its standings with those that the games give."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from math import isclose
from pathlib import Path
from typing import Any

from google.protobuf.json_format import ParseDict, ParseError

from dos_proto.v1.standings_pb2 import Standings
from dos_referee.errors import UserError
from dos_referee.protocol.json_form import as_dict
from dos_referee.protocol.messages import read_rules
from dos_referee.records.replay import check_version
from dos_referee.text import decode
from dos_tournaments.audit import FORMAT, MANIFEST
from dos_tournaments.kinds import kind_described
from dos_tournaments.ratings.standings import check_method

MALFORMED = (ValueError, LookupError, TypeError, OverflowError, ParseError, RecursionError)


@contextmanager
def reading(path: Path, what: str = f"a tournament's {MANIFEST}") -> Iterator[None]:
    try:
        yield
    except MALFORMED as error:
        raise UserError(f"{path} is not {what} ({error!r:.100}).") from None


class Manifest:
    def __init__(self, path: Path) -> None:
        self.path = path
        with reading(path):
            self.fields: dict[str, Any] = json.loads(decode(path.read_bytes()))
            if self.fields["format"] > FORMAT:
                raise UserError("These files are from a newer release of DOS Arena. Upgrade it.")
            check_version(self.fields["rules_version"])
            self.method = int(self.fields.get("rating_method", 1))  # The first release did not say.
            check_method(self.method)
            self.standings = ParseDict(self.fields, Standings(), ignore_unknown_fields=True)
            self.rules = read_rules(self.standings.tournament.rules)
            self.kind = kind_described(self.standings.tournament)


def compare_standings(
    published: Standings, true: Standings, lines_have_entries: bool = True
) -> Iterator[str]:
    listed = [[line.bot for line in each.standings] for each in (published, true)]
    if listed[0] != listed[1]:
        claimed, given = map(", ".join, listed)
        yield f"The standings list {claimed}, but the games give {given}."
        return
    claims, facts = as_dict(published), as_dict(true)
    del claims["tournament"]
    # A difference is told under the bot's name, with its place if others have that name too.
    shared = Counter(listed[0])
    labels = [
        f"{name} (line {place})" if shared[name] > 1 else name
        for place, name in enumerate(listed[0], 1)
    ]
    for each in (claims, facts):
        if not lines_have_entries:  # The first release did not number them.
            for line in each["standings"]:
                del line["entry"]
        each["standings"] = dict(zip(labels, each["standings"], strict=True))
    for path, claim, fact in _differences("", claims, facts):
        yield f"{path[1:]} is given as {claim!s:.60}, but the games give {fact!s:.60}."


def _differences(path: str, claim: Any, fact: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(claim, list) and isinstance(fact, list) and len(claim) == len(fact):
        claim, fact = dict(enumerate(claim)), dict(enumerate(fact))
    if isinstance(claim, dict) and isinstance(fact, dict):
        for key in claim | fact:
            yield from _differences(f"{path}.{key}", claim.get(key), fact.get(key))
    elif isinstance(claim, float) and isinstance(fact, float):
        # Linear algebra differs in its last digits from machine to machine.
        if not isclose(claim, fact, rel_tol=2e-5, abs_tol=2e-4 if abs(fact) <= 1 else 0.03):
            yield path, claim, fact
    elif claim != fact:
        yield path, claim, fact
