"""A house bot is no team's entry, and no upload takes its place."""

import pytest

from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_sdk.sources import store_bot
from dos_tournaments.hosting import submissions
from tests.support.hosting import Cup


@pytest.fixture
def cup(folder):
    return Cup(folder, "Owls", house_bots=["house:greedy"], anchor="house:greedy")


def send(cup, bot, by, team=""):
    bundle_store = cup.folder.bundle_store
    packed = bundle_store.zip_of(store_bot(bot, bundle_store, Limits()).hash).read_bytes()
    upload = submissions.Upload("", team, bot, [packed])
    return submissions.submit(cup.folder, cup.callers[by], upload, cup.uploads, cup.allowances)


def test_a_team_cannot_hand_in_a_house_bot_but_the_host_can_for_it(cup):
    with pytest.raises(UserError, match="That is house:search, and a team must enter a bot of its"):
        send(cup, "house:search", "Owls")
    assert not cup.versions("Owls")
    assert send(cup, "house:search", None, "Owls").version == 1


@pytest.mark.parametrize("name", ["house:greedy", "House:Greedy", "house:search", "h\u043euse:x"])
def test_the_hosts_upload_cannot_take_a_house_bots_name(cup, name):
    with pytest.raises(UserError, match="is kept for a house bot"):
        cup.submit(None, "# mine", name)
    assert [each.version for each in cup.versions("house:greedy")] == [1]


def test_the_host_can_send_a_house_bot_under_its_own_name_only(cup):
    assert send(cup, "house:greedy", None).version == 1
    with pytest.raises(UserError, match="is kept for a house bot"):
        send(cup, "house:eager", None, "house:greedy")
