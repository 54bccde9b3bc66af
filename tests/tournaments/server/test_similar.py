import json
import re
import threading

import pytest
import trio

from dos_proto.v1.similarity_pb2 import Similarity
from dos_sdk.starters import PYTHON_STARTER
from dos_tournaments.hosting.copying import search
from tests.support.bots import folder_of, like
from tests.support.server import enter, refused
from tests.support.system import dos

BOT = """\
from dos_sdk import Bot, effect

def liking(view, move):
    result = effect(view, move)
    spare = len({card.number for card in result.hand})
    return 10 * result.shed + spare - sum(card.colour is None for card in move.cards) * 12

class Owl(Bot):
    tables = 32

    def choose(self, view):
        return max(reversed(view.legal), key=lambda move: liking(view, move))
"""


def class_of(arena, **bots):
    host, *teams = arena.competition(*bots)
    for team, source in zip(teams, bots.values(), strict=True):
        enter(team, folder_of({"bot.py": source}))
    return host


def test_a_renamed_copy_and_a_rewritten_one_show_and_the_starter_is_set_aside(arena):
    host = class_of(
        arena,
        Owls=BOT,
        Ducks=re.sub(r"\b(liking|move|result|spare|Owl)\b", r"\1_2", BOT),
        Geese=BOT.replace("reversed(view.legal)", "view.legal[::-1]"),
        Hawks=BOT.replace("spare - sum", "result.points / 9 - 0 * sum"),
        Wrens=(PYTHON_STARTER / "bot.py").read_text(),
    )
    where = "--server", host.invitation, "--competition", host.competition
    printed = dos("competition", "similar", "--rounds", "20", *where).stdout
    assert "Ducks, Owls: bot.py, apart from names, comments and layout" in printed
    pairs = re.findall(r"(?m)^ +1 +(\w+) +(\w+) +\d+ +0\.0% ", printed)
    assert pairs == [("Ducks", "Geese"), ("Ducks", "Owls")]
    assert "The same choices as the starter: Wrens" in printed
    assert "Hawks" not in printed
    assert "evidence for a person to weigh" in printed

    found = json.loads(dos("competition", "similar", "--rounds", "1", "--json", *where).stdout)
    assert found["same_files"][0]["teams"] == ["Ducks", "Owls"]
    assert len(found["not_compared"]) == 5
    assert "evidence" in found["caution"]


class HeldSearch:
    """In place of a search's games. It ends with no findings once it is released."""

    def __init__(self):
        self.began, self.released, self.ended = (threading.Event() for _ in range(3))

    async def run(self, workers, on_games):
        self.began.set()
        try:
            await trio.to_thread.run_sync(self.released.wait, abandon_on_cancel=True)
        finally:
            self.ended.set()
        return Similarity(entries=2)


@pytest.fixture
def held(monkeypatch):
    held = HeldSearch()
    monkeypatch.setattr(search.Search, "run", held.run)
    yield held
    held.released.set()


def two_entries_and_an_idle_team(arena):
    host, owls, ducks, _ = arena.competition("Owls", "Ducks", "Idle")
    enter(owls, like("eager"))
    enter(ducks, like("eager"))
    return host


@pytest.mark.parametrize("erased", ["team", "competition"])
def test_erasing_stops_a_search_that_would_name_the_team(arena, held, erased):
    host = two_entries_and_an_idle_team(arena)
    reports = host.find_similar()
    next(reports)
    assert held.began.wait(60)
    if erased == "team":
        host.erase_team("Owls")
    else:
        host.erase_competition(host.competition)
    assert held.ended.is_set()
    with refused("FAILED_PRECONDITION", "A team was erased.*Run it again"):
        list(reports)


def test_a_search_does_not_begin_if_a_team_was_erased_as_it_was_arranged(arena, held, monkeypatch):
    host, arrange = two_entries_and_an_idle_team(arena), search.arrange

    def arrange_and_erase(*arguments):
        arranged = arrange(*arguments)
        host.erase_team("Owls")
        return arranged

    monkeypatch.setattr(search, "arrange", arrange_and_erase)
    held.released.set()
    with refused("FAILED_PRECONDITION", "A team was erased"):
        list(host.find_similar())
    assert not held.began.is_set()


def test_a_search_goes_on_if_a_team_with_no_entry_is_erased(arena, held):
    host = two_entries_and_an_idle_team(arena)
    reports = host.find_similar()
    next(reports)
    assert held.began.wait(60)
    host.erase_team("Idle")
    held.released.set()
    assert list(reports)[-1].similarity.entries == 2
