import numpy as np
import pytest

from dos_tournaments.hosting.copying.choices import compare_choices


@pytest.fixture
def changed():
    """Gives a bot that chooses as another does, except in a share of its choices."""
    rng = np.random.default_rng(0)
    return lambda bot, share: bot + (rng.random(bot.shape) < share) * rng.integers(1, 9, bot.shape)


SENSIBLE = np.zeros((100, 12), int)


@pytest.fixture
def given(changed):
    return {"the starter": changed(SENSIBLE, 0.15), "house:greedy": changed(SENSIBLE, 0.1)}


def groups(found):
    return [list(group.teams) for group in found.alike]


def test_positions_are_shared_until_the_first_difference_or_a_forfeit(given):
    a, b = SENSIBLE.tolist(), SENSIBLE.tolist()
    b[0][2] = b[0][5] = 1
    b[1] = b[1][:4]
    (pair,) = compare_choices({"a": a, "b": b}, given).alike[0].pairs
    assert (pair.positions, pair.differences) == (3 + 4 + 98 * 12, 1)


@pytest.mark.parametrize("others", [0, 3, 198])
def test_a_copy_that_was_changed_a_little_shows_and_nobody_else_does(others, changed, given):
    teams = {f"team {n}": changed(SENSIBLE, 0.08) for n in range(others + 1)}
    teams["copy"] = changed(teams["team 0"], 0.005)
    assert groups(compare_choices(teams, given)) == [["team 0", "copy"]]


def test_copies_show_as_one_group_even_when_most_of_the_class_has_copied(changed, given):
    original = changed(SENSIBLE, 0.1)
    teams = dict.fromkeys("abcdefg", original) | {"h": changed(original, 0.005)}
    found = compare_choices(teams | {"own": changed(SENSIBLE, 0.1)}, given)
    assert groups(found) == [list("abcdefgh")]
    assert len(found.alike[0].pairs) == 7
    assert found.usual_difference > 0.1


def test_being_close_to_the_starter_explains_being_close_to_each_other(changed, given):
    teams = {name: changed(given["the starter"], 0.005) for name in "ab"}
    teams |= {name: changed(SENSIBLE, 0.2) for name in "cde"}
    found = compare_choices(teams, given)
    assert (groups(found), list(found.set_aside)) == ([], [])


def test_many_bots_near_one_common_idea_are_not_listed_but_a_copy_among_them_is(changed, given):
    idea = changed(SENSIBLE, 0.3)
    teams = {f"near {n}": changed(idea, 0.01) for n in range(20)}
    teams |= {f"far {n}": changed(SENSIBLE, 0.2) for n in range(30)}
    assert groups(compare_choices(teams | {"copy": teams["near 3"]}, given)) == [["near 3", "copy"]]


def test_given_bots_are_set_aside_and_a_bot_that_forfeits_is_not_judged(given):
    starter = given["the starter"]
    teams = {"a": starter, "b": starter, "c": given["house:greedy"], "d": [[]] * 100}
    found = compare_choices(teams, given)
    aside = {each.team: each.plays_as for each in found.set_aside}
    assert aside == {"a": "the starter", "b": "the starter", "c": "house:greedy"}
    assert ([each.team for each in found.not_compared], groups(found)) == (["d"], [])


def test_a_bot_that_nearly_always_chooses_as_a_house_bot_is_listed(changed, given):
    teams = {"near": changed(given["house:greedy"], 0.03), "own": changed(SENSIBLE, 0.1)}
    (listed,) = compare_choices(teams, given).set_aside
    assert (listed.team, listed.plays_as) == ("near", "house:greedy")
    assert listed.difference == pytest.approx(0.03, abs=0.015)
