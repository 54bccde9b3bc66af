"""What viewer.js is given: JSON, deflated, in base64, so that no name in it can be markup."""

import json
import zlib
from base64 import b64encode
from collections.abc import Sequence

from dos_referee.rules.game import Game
from dos_tournaments.site.frames import Frame


def viewer_data(game: Game, bots: Sequence[str], frames: Sequence[Frame]) -> str:
    # By column, because like deflates best beside like.
    data = {
        "bots": list(bots),
        "edition": str(game.rules.edition),
        "target": game.rules.target,
        "winner": game.winner,
        "seats": [frame.step.seat if frame.step else None for frame in frames],
        "opensTurn": [int(frame.opens_turn) for frame in frames],
        "captions": [frame.captions for frame in frames],
        "passedOver": [_passed_over(frame) for frame in frames],
        "changes": [frame.changes for frame in frames],
    }
    text = json.dumps(data, separators=(",", ":"), check_circular=False)
    return b64encode(zlib.compress(text.encode(), 7)).decode()


def _passed_over(frame: Frame) -> str:
    if not (step := frame.step):
        return ""
    return ",".join([move.notation for move in step.legal if move is not step.move])
