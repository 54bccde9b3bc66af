import os
import warnings
from pathlib import Path

import numpy as np
import pytest

from dos_sdk import Bot, GameEnded, Rules
from dos_sdk.house.eager import Eager
from dos_sdk.rl import Encoding, make_gym_env
from dos_sdk.sources import source_of
from tests.support.bots import json_bot, python_bot

pytestmark = pytest.mark.usefixtures("pettingzoo")
RULES = Rules.of("second", target=1)


def episode(env, seed=None):
    """Takes the first legal action at each step. Gives what was seen, and the rewards."""
    seen, rewards, over = [env.reset(seed=seed)[0].tobytes()], [], False
    while not over:
        observation, reward, over, truncated, _ = env.step(env.action_masks().argmax())
        assert not truncated
        seen.append(observation.tobytes())
        rewards.append(reward)
    return seen, rewards


@pytest.mark.parametrize("rules", [Rules.of(target=1), Rules.of("second", 4)], ids=str)
def test_it_passes_gymnasiums_checker_with_no_warning(rules):
    from gymnasium.utils.env_checker import check_env

    with warnings.catch_warnings(action="error"):
        check_env(make_gym_env(rules, "house:eager"))


def test_it_has_what_maskable_ppo_asks_for_through_wrappers():
    import gymnasium

    env = gymnasium.wrappers.RecordEpisodeStatistics(make_gym_env(RULES, Eager))
    assert isinstance(env.observation_space, gymnasium.spaces.Box)
    assert isinstance(env.action_space, gymnasium.spaces.Discrete)
    _, info = env.reset(seed=0)
    mask = env.get_wrapper_attr("action_masks")()
    assert (mask.dtype, mask.shape) == (bool, (env.action_space.n,))
    assert (mask == info["action_mask"]).all()
    legal = tuple(map(Encoding("second").move, np.flatnonzero(mask)))
    assert legal == env.unwrapped.view().legal
    assert not env.step(np.array(mask.argmax()))[4]["forfeited"]  # As `predict` gives it.


def test_the_agent_sits_everywhere_and_is_rewarded_for_its_own_win_at_the_end():
    env = make_gym_env(Rules.of("second", 3, 1), ["house:greedy", Eager])
    ends = set()
    for seed in range(40):
        _, (*before, last) = episode(env, seed)
        view = env.view()
        assert not any(before)
        assert last == (-0.5 if view.hand else 1)
        ends.add((view.seat, last))
    assert len(ends) == 6


@pytest.mark.parametrize("seats", [2, 3])
def test_an_illegal_action_forfeits_and_the_others_hear_the_end_of_every_game(seats):
    ends = []

    class Listening(Eager):
        def observe(self, event):
            if isinstance(event, GameEnded):
                ends.append(event)

    env = make_gym_env(Rules.of("second", seats), Listening)
    env.reset(seed=0)
    _, reward, over, _, info = env.step(env.action_masks().argmin())
    assert (reward, over, info["forfeited"]) == (-1 / (seats - 1), True, True)
    with pytest.raises(RuntimeError, match="The game is over"):
        env.step(0)
    env.reset()
    env.reset()
    assert len(ends) == 2 * (seats - 1)


def test_a_bot_plays_the_same_games_as_a_process_and_as_a_class():
    rules = Rules.of("second", target=100)
    with make_gym_env(rules, source_of("house:eager")) as env:
        env.reset(seed=9)  # This game is left unfinished.
        as_process = [episode(env, seed) for seed in range(3)]
    assert as_process == [episode(make_gym_env(rules, Eager), seed) for seed in range(3)]


def test_a_program_that_crashes_forfeits_with_a_warning_and_is_started_again():
    started = Path("pids").resolve()
    crash = f"""
        if request["id"] == 1: print(os.getpid(), file=open({str(started)!r}, "a"), flush=True)
        if request["id"] == 4 and len(open({str(started)!r}).readlines()) == 1: sys.exit(3)
    """
    with make_gym_env(RULES, json_bot(crash)) as env:
        with pytest.warns(UserWarning, match="forfeits a game"):
            assert episode(env, 0)[1][-1] == 1
        episode(env)
        assert not env.view().forfeited
    _, second = started.read_text().split()
    if os.name == "posix":  # On Windows, signal 0 is Ctrl-C.
        with pytest.raises(ProcessLookupError):
            os.kill(int(second), 0)


def test_what_cannot_be_an_opponent_is_refused_at_once():
    class Own(Bot):
        def choose(self, view): ...

    for against, error, message in [
        (Own(), TypeError, "pass the class"),
        ([Own, Own], ValueError, "a list of 1"),
        ("house:gredy", ValueError, "The house bots are"),
        ("nowhere.py", ValueError, "nowhere.py"),
        (python_bot(at_import="import nothing_such"), RuntimeError, "nothing_such"),
    ]:
        with pytest.raises(error, match=message):
            make_gym_env(RULES, against)


def test_the_example_in_the_docs_plays_a_game_to_its_end(run_example):
    names = run_example("make_gym_env")
    assert (abs(names["reward"]), names["info"]["forfeited"]) == (1, False)
