import re

import pytest

from dos_sdk import Rules, play_games
from tests.support.system import ROOT


@pytest.fixture(scope="module")
def names():
    """Runs all the examples on the SDK's page, and gives the names that they set."""
    page = (ROOT / "docs/sdk.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", page)), names)
    return names


@pytest.mark.parametrize("edition", ["first", "second"])
def test_the_manuals_bots_play_a_round_from_both_seats(names, edition):
    bots = [names["MostCards"], names["Playouts"]]
    assert sum(play_games(bots, 1, rules=Rules.of(edition, target=1)).wins) == 2
