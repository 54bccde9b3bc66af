import re

import pytest

from dos_referee.records.export import replay_export
from dos_referee.records.narration import narrate, plain
from dos_referee.records.replay import Replay
from dos_referee.rules.settings import HOUSE_RULES, Rules
from tests.support.games import recorded_games
from tests.support.viewer import played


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
        "Ann plays Wild Play Two as yellow on green 3, on the right.",
    ]


def story_of(game):
    return [plain(line.words) for line in narrate(Replay.of(game.record), game.bots)]


def test_after_a_forfeit_the_moves_are_the_referees_and_the_result_is_explained():
    game = played(Rules.of("first", 3, 60), forfeits=((1, 0),))
    story = story_of(game)
    after = story[story.index("Bo forfeits. It ran out of time.") + 1 :]
    assert "the referee makes the first legal move" in after[0]
    assert any(line.startswith("The referee, playing for Bo, matches") for line in after)
    assert not any(re.match(r"Bo (matches|lays|plays|has two|draws\.)", line) for line in after)
    assert game.scores[1] > game.scores[game.winner]
    assert story[-1] == (
        f"Bo has {game.scores[1]} points, but forfeited and cannot win. {game.bots[game.winner]} "
        f"wins the game with {game.scores[game.winner]}, the best score of the others."
    )


def test_each_effect_names_a_card_that_has_it_and_that_its_player_just_played():
    effects = {
        "loses a turn": "Skip|Draw Two|Reverse",
        "Play now goes": "Reverse",
        "must play two cards": "Wild Play Two",
        r"draws \w+ for (?!being)": "Draw Two|Wild Play Two",
    }
    story, seen = story_of(played(Rules.of("second", 2, 300, HOUSE_RULES))), set()
    for place, line in enumerate(story):
        for effect in (each for each in effects if re.search(each, line)):
            player, cards = re.search(r"(\w+)'s (.+)\.", line).groups()
            plays = [told for told in story[:place] if re.match(f"{player} plays .* on the", told)]
            for card in cards.split(" and "):
                assert re.search(effects[effect], card)
                assert card in " ".join(plays[-2:])
            seen.add((effect, cards in plays[-1]))
    assert seen >= {("loses a turn", False), *((effect, True) for effect in effects)}


def test_a_reverse_that_skips_is_put_down_to_the_house_rule():
    story = story_of(played(Rules.of("second", 2, 300, HOUSE_RULES)))
    skips = [line for line in story if "loses a turn" in line]
    kinds = {(line.startswith("By a house rule, "), line.endswith("Reverse.")) for line in skips}
    assert kinds == {(True, True), (False, False)}


def test_a_draw_that_finds_no_card_says_so():
    game = played(Rules.of("second", 4, 1), stalling=0.97)
    replay, empty_handed, held = Replay.of(game.record), [], 28
    for step in replay:
        before, held = held, sum(map(len, replay.game.round.hands))
        if step.move.notation == "draw" and held == before:
            empty_handed.append(step.number)
    lines = narrate(Replay.of(game.record), game.bots)
    assert empty_handed
    assert [line.step for line in lines if "no card is left" in plain(line.words)] == empty_handed


def test_a_catch_says_who_owes_what():
    story = story_of(played())
    place = next(place for place, line in enumerate(story) if " catches " in line)
    caught = story[place - 1].removesuffix(' has two cards and fails to call "DOS".')
    assert story[place].endswith(f"so {caught} owes two cards, to draw as its own turn ends.")
