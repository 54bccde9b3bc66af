"""The PettingZoo environment. It plays on the referee's own `Table`."""

import secrets
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from dos_referee.rules.deal import Deal, secret_from_seed
from dos_referee.rules.illegal import IllegalMove
from dos_referee.rules.settings import Rules
from dos_referee.rules.view import View
from dos_referee.table import Table
from dos_sdk.rl.encoding import Encoding
from dos_sdk.rl.episodes import RENDER_MODES, check_arguments, final_reward, render_game

Observation = dict[str, Any]


class Environment(AECEnv[str, Observation, SupportsIndex | None]):
    metadata: dict[str, Any] = {  # noqa: RUF012 (PettingZoo declares it so)
        "name": "dos_v0",
        "render_modes": RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules, render_mode: str | None = None) -> None:
        check_arguments(rules, render_mode)
        self.render_mode = render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(rules.seats)]
        self._rules = rules
        self._encoding = Encoding(rules.edition)
        self._secret = secrets.token_bytes(32)
        self._deals = 0
        self._current: Table | None = None

        # A space holds its own random state, so agents share none.
        size, actions = self._encoding.observation_size, len(self._encoding.moves)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (size,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[SupportsIndex | None]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deals a new game. A seed starts a series of deals, and without one it goes on."""
        if seed is not None:
            self._secret, self._deals = secret_from_seed(str(seed)), 0
        self._current = Table(self._rules, Deal.of(self._secret, self._deals), absent={})
        self._deals += 1
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._move_on()

    def step(self, action: SupportsIndex | None) -> None:
        game = self._table.game
        if not self.agents:
            raise RuntimeError("The game is over. Call reset() to start another.")
        if game.over:
            self._was_dead_step(action)
            return
        if action is None:
            raise IllegalMove(f"The game is not over, so {self.agent_selection} needs an action.")
        move = self._encoding.move(action)
        if move not in game.legal:
            raise IllegalMove(
                f"Action {action} is {move}, which is not legal here. "
                f"The legal moves are {game.legal}."
            )
        self._table.pick(game.legal.index(move))
        self._move_on()

    def view(self, agent: str) -> View:
        """What the seat knows, for a policy or an opponent that works on a `View`."""
        return self._table.game.view(self.possible_agents.index(agent))

    def observe(self, agent: str) -> Observation:
        view = self.view(agent)
        return {
            "observation": self._encoding.observation(view),
            "action_mask": self._encoding.mask(view),
        }

    def render(self) -> str | None:
        return render_game(self._table.game, self.render_mode) if self.render_mode else None

    def close(self) -> None:
        """Does nothing. PettingZoo asks for this beside `render`."""

    @property
    def _table(self) -> Table:
        if self._current is None:
            raise RuntimeError("There is no game yet. Call reset() first.")
        return self._current

    def _move_on(self) -> None:
        game = self._table.game
        self.agent_selection = self.possible_agents[game.seat]
        if game.over:
            for seat, agent in enumerate(self.agents):
                self.rewards[agent] = final_reward(game, seat)
                self.terminations[agent] = True
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()
