import pytest

from dos_referee.records.export import replay_export
from dos_referee.records.narration import narrate, plain
from tests.support.games import recorded_games


@pytest.mark.parametrize("export", recorded_games()[-12:], ids=lambda export: export["id"])
def test_every_step_has_one_numbered_sentence_about_its_seat(export):
    lines = [line for line in narrate(replay_export(export), export["bots"]) if line.step]
    steps = [step for played in export["rounds"] for step in played["steps"]]
    assert [(line.step, line.words[0]) for line in lines] == [
        (number, export["bots"][step["seat"]]) for number, step in enumerate(steps, 1)
    ]


def test_a_wild_card_is_told_with_its_colour():
    export = recorded_games()[-1]
    story = [plain(line.words) for line in narrate(replay_export(export), ["Ann", "Bo"])]
    assert story[3:5] == [
        "The piles start with red 3 on the left and green 3 on the right.",
        "Ann plays Wild Play Two as yellow on the right.",
    ]
