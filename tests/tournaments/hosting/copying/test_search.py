import pytest

from dos_referee.errors import HostFault, UserError
from dos_referee.sitting import SittingResult
from dos_tournaments.errors import NotNow
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting.copying.search import arrange
from dos_tournaments.workers.building import DoesNotBuild
from tests.support.hosting import Cup


@pytest.fixture
def cup(tmp_path):
    with open_folder(tmp_path / "data", playing=True) as folder:
        cup = Cup(folder, "Owls", "Ducks", "Hawks", house_bots=["house:eager"])
        for team in ("Owls", "Ducks", "Hawks"):
            cup.enter(team, f"# {team}")
        yield cup


class Failing:
    """Workers that cannot build one bundle."""

    capacity = 2

    def __init__(self, bundle):
        self.bundle = bundle

    async def play(self, sitting, on_games):
        if self.bundle in (*sitting.bundles, None):
            raise DoesNotBuild(sitting.bundles[0], "A build failed.\nits own words")
        return SittingResult([], [])


def test_it_needs_a_team_that_is_not_disqualified_and_few_enough_rounds(cup):
    with pytest.raises(UserError, match="at most 1,000 rounds"):
        cup.call(arrange, 1001)
    cup.change_team("Hawks", disqualified=True)
    assert list(cup.call(arrange, 0).entries) == ["Ducks", "Owls"]
    cup.change_team("Owls", disqualified=True)
    assert list(cup.call(arrange, 0).entries) == ["Ducks"]  # It may still be a house bot's copy.
    cup.change_team("Ducks", disqualified=True)
    with pytest.raises(NotNow, match="No team has an entry"):
        cup.call(arrange, 0)


async def test_a_broken_entry_is_named_but_a_broken_house_bot_stops_the_search(cup):
    search = cup.call(arrange, 1)
    cup.folder.bundle_store.zip_of(search.entries["Hawks"]).write_bytes(b"damaged")
    found = await search.run(Failing(search.entries["Owls"]), int)
    reasons = {each.team: each.reason for each in found.not_compared}
    assert reasons["Owls"] == "A build failed."
    assert "missing or damaged" in reasons["Hawks"]
    with pytest.raises(HostFault):
        await search.run(Failing(None), int)
