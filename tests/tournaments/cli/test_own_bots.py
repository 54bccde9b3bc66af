from pathlib import Path

import pytest

from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_tournaments.cli.host.own_bots import HouseBots
from tests.support.bots import source


@pytest.fixture(autouse=True)
def course():
    for path in ("course/staff.py", "course/greedy.py", "course/old/staff.py"):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(source())


def test_a_path_is_beside_the_settings_file_and_a_bare_name_is_ours():
    bots = HouseBots(["greedy", "house:eager", "./staff.py"], Path("course"), Limits())
    assert bots.names == ["greedy", "house:eager", "house:staff"]
    assert bots.paths == {"house:staff": str(Path("course/staff.py"))}


@pytest.mark.parametrize(
    ("listed", "complaint"),
    [
        (["./greedy.py"], "would be called house:greedy"),
        (["staff.py", "old/staff.py"], "would be called house:staff"),
        (["./missing.py"], "no such file"),
    ],
)
def test_a_bot_that_is_missing_or_would_take_anothers_name_is_refused(listed, complaint):
    with pytest.raises(UserError, match=complaint):
        HouseBots(listed, Path("course"), Limits())
