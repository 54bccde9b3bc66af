"""The Gymnasium environment: the agent has one seat at the referee's `Table`, and bots the rest."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from dos_referee import verdicts
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_referee.rules.view import View
from dos_referee.table import Table
from dos_sdk.rl.encoding import Encoding
from dos_sdk.rl.episodes import RENDER_MODES, check_arguments, final_reward, render_game
from dos_sdk.rl.listener import Listener
from dos_sdk.rl.opponents import AnyBot, Opponent, open_opponent

Observation = NDArray[np.float32]
Info = dict[str, Any]


class GymEnvironment(gymnasium.Env[Observation, SupportsIndex]):
    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self, rules: Rules, against: AnyBot | Sequence[AnyBot], render_mode: str | None = None
    ) -> None:
        check_arguments(rules, render_mode)
        others = rules.seats - 1
        is_list = isinstance(against, Sequence) and not isinstance(against, str)
        bots: Sequence[Any] = against if is_list else [against] * others  # type: ignore[assignment]
        if len(bots) != others:
            raise ValueError(
                f"Give one opponent, or a list of {others} for the other seats, not of {len(bots)}."
            )
        self.render_mode = render_mode
        arguments = {"rules": rules, "against": against, "render_mode": render_mode}
        self.spec = EnvSpec("DOS-v0", "dos_sdk.rl:make_gym_env", kwargs=arguments)
        self._rules = rules
        self._encoding = Encoding(rules.edition)
        self.observation_space = spaces.Box(0, 1, (self._encoding.observation_size,), np.float32)
        self.action_space = spaces.Discrete(len(self._encoding.moves))
        self._opponents = [open_opponent(bot, rules) for bot in bots]
        self._seated: dict[int, Opponent] = {}
        self._seat = 0
        self._current: Table | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        self._deal()
        while self._table.game.over:  # A short game can end before the agent has had a choice.
            self._deal()
        return self._observe()

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        game = self._table.game
        if self._is_over():
            raise RuntimeError("The game is over. Call reset() to start another.")
        move = self._encoding.move(action)
        if move in game.legal:
            self._table.pick(game.legal.index(move))
        else:  # Gymnasium allows any action of the space, so this cannot be an error.
            self._table.forfeit({self._seat: verdicts.illegal_choice()})
        self._let_others_play()
        observation, info = self._observe()
        over = self._is_over()
        return observation, final_reward(game, self._seat) if over else 0.0, over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal. MaskablePPO looks for this name."""
        return self._encoding.mask(self.view()).astype(np.bool_)

    def view(self) -> View:
        return self._table.game.view(self._seat)

    def render(self) -> Any:
        return render_game(self._table.game, self.render_mode)

    def close(self) -> None:
        for opponent in self._opponents:
            opponent.close()

    @property
    def _table(self) -> Table:
        if self._current is None:
            raise RuntimeError("There is no game yet. Call reset() first.")
        return self._current

    def _is_over(self) -> bool:
        return self._table.game.over or self._seat in self._table.game.forfeited

    def _deal(self) -> None:
        self._end_game()
        seats = self._rules.seats
        table = self._current = Table(self._rules, Deal(self.np_random.bytes(16)), absent={})
        self._seat, *others = map(int, self.np_random.permutation(seats))
        for seat, opponent in zip(others, self._opponents, strict=True):
            opponent.sit_down(Listener(table.game, seat), table.seeds[seat])
            self._seated[seat] = opponent
        self._let_others_play()

    def _let_others_play(self) -> None:
        table = self._table
        while not self._is_over() and (seat := table.game.seat) != self._seat:
            choice = self._seated[seat].choose()
            if isinstance(choice, int):
                table.pick(choice)
            else:
                table.forfeit({seat: choice})
        if table.game.over:
            self._end_game()

    def _end_game(self) -> None:
        """Ends the game and tells the bots, even if the agent has left it unfinished."""
        if self._seated and not (game := self._table.game).over:
            game.forfeit(sorted(set(range(self._rules.seats)) - set(game.forfeited)))
        while self._seated:
            self._seated.popitem()[1].hear_result()

    def _observe(self) -> tuple[Observation, Info]:
        if self.render_mode == "human":
            self.render()
        view = self.view()
        info = {"action_mask": self._encoding.mask(view), "forfeited": self._seat in view.forfeited}
        return self._encoding.observation(view), info
