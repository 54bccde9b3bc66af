import pytest

from dos_referee.records.export import replay_export
from dos_referee.rules.events import Reshuffled, RoundEnded, RoundStarted
from tests.support.games import recorded_games


@pytest.mark.parametrize("export", recorded_games(), ids=lambda export: export["id"])
def test_a_recorded_game_is_reproduced_step_for_step(export):
    replay = replay_export(export)
    rounds = export["rounds"]
    written = [(n, step) for n, played in enumerate(rounds, 1) for step in played["steps"]]
    for step, (round_number, expected) in zip(replay, written, strict=True):
        assert (step.round, step.seat) == (round_number, expected["seat"])
        assert sorted(map(str, step.legal)) == sorted(expected["legal"])

    def logged(kind):
        return [event for event in replay.log.events if isinstance(event, kind)]

    assert [e.dealer for e in logged(RoundStarted)] == [r["dealer"] for r in rounds]
    assert [(e.winner, e.points) for e in logged(RoundEnded)] == [
        (r["winner"], r["points"]) for r in rounds
    ]
    assert len(logged(Reshuffled)) == sum(len(r["reshuffles"]) for r in rounds)
    assert (replay.game.winner, replay.game.scores) == (export["winner"], export["scores"])
