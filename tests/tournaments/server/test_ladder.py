"""The ladder with real bots. Its rules are tested in `play`."""

import json
import re

from dos_referee.records.export import replay_export
from tests.support.bots import like, python_bot
from tests.support.server import arena_in, finish
from tests.support.system import dos, dos_json, until

NEVER_PLAYS = "return min(view.legal, key=lambda move: len(move.cards))"


def test_an_upload_gets_a_rating_and_a_tournament_runs_beside_it(sandbox, tmp_path):
    settings = {"ladder": True, "ladder_precision": 200, "house_bots": ["house:eager"]}
    with arena_in(tmp_path / "data", sandbox) as arena:
        host, owls = arena.competition("Owls", **settings)
        dos("join", owls.invitation)
        assert dos_json("submit", like("greedy"), "--rating")["rating"]["games"]
        printed = dos("submit", python_bot(NEVER_PLAYS, "print('second')"), "--rating").stdout
        assert re.search(
            r"Version 2: \d+ Elo.*\nVersion 1: \d+ Elo.*\nLadder: rank 1 of 1", printed
        )
        finish(host, host.start_tournament())
        until(lambda: "It rests" in owls.ladder().reason)

        ladder, status = owls.ladder(), owls.status()
        lines = {line.bot: line for line in owls.standings(ladder.id).standings}
        assert (lines["Owls"], lines["Owls"].version) == (status.ladder_standing, 2)
        assert status.previous_standing.elo > status.ladder_standing.elo
        last = list(owls.games(ladder.id))[-1]
        (game,) = owls.export(ladder.id, last.id)
        of_version_2 = [json.loads(line)["id"] for line in owls.export(ladder.id, version=2)]
        listed = [str(each.id) for each in host.games(ladder.id, "Owls", version=2)]
        assert of_version_2 == listed
        assert 0 < len(listed) < len(list(host.export(ladder.id, bot="Owls")))
        assert list(replay_export(json.loads(game)))
        assert [log.text.strip() for log in owls.logs("", ladder.id, last.id)] == ["second"]
        assert [each.id for each in owls.tournaments()] == [ladder.id + 1]

        assert dos("status").stdout.count(" Elo (") == 3  # Two versions, and the tournament.
        assert "prizes and grades" in dos("standings", "--ladder").stdout.lower()
        assert "Owls v2" in dos("replay", "list", "--ladder").stdout
        assert "version 2" in dos("logs", "--ladder", "--game", last.id).stdout
        assert dos_json("replay", "show", last.id, "--ladder") == json.loads(game)
        mine = dos_json("debug", last.id, python_bot(NEVER_PLAYS), "--ladder")
        assert (last.bots[mine["seat"]], mine["differences"]) == ("Owls", [])
        assert "either" in dos("standings", "--ladder", "--tournament", 1, status=1).stderr
        assert dos_json("verify", "--ladder")["games"] == ladder.games
        before = dos_json("standings", "--ladder")

    dos("backup", "backup.zip", "--data", tmp_path / "data")
    dos("restore", "backup.zip", "--data", "restored")
    assert dos_json("standings", "--ladder", "--data", "restored") == before
