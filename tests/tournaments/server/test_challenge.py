import shutil
from pathlib import Path

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED, TOURNAMENT_STATE_RUNNING
from dos_tournaments.hosting import challenges
from tests.support.bots import source
from tests.support.hosting import Cup
from tests.support.server import arena_in, finish
from tests.support.system import dos, dos_json


def test_a_server_takes_up_a_stored_challenge_once_no_tournament_is_played(sandbox, folder):
    cup = Cup(folder, "Owls", "Larks")
    cup.enter("Owls", source("print('our plan')"))
    cup.enter("Larks", source())
    key = cup.call(challenges.start, "", ["Larks"], by="Owls")[0].tournament.id
    long = cup.start(deals=20_000)

    with arena_in(Path(shutil.copytree(folder.path, "served")), sandbox) as arena:
        host = arena.client()
        owls, larks = (arena.client(host.replace_token(n).invitation) for n in ("Owls", "Larks"))
        next(now for now in host.follow_tournament(long.id) if now.games_played >= 100)
        waiting = next(larks.follow_tournament(key))
        assert (waiting.state, waiting.games_played) == (TOURNAMENT_STATE_RUNNING, 0)
        host.cancel_tournament()
        assert finish(larks, waiting).state == TOURNAMENT_STATE_FINISHED

        as_larks = "--server", larks.invitation
        assert "Wins in 12 games: " in dos("challenge", "owls", *as_larks).stdout
        status = dos("status", *as_larks).stdout
        assert f"Challenge {key}, by Owls: " in status
        assert "by Larks" not in status
        silent = dos("logs", "--version", 1, *as_larks)
        assert (silent.stdout, silent.stderr.splitlines()[-1]) == ("", "It printed nothing.")
        assert len(dos_json("challenge", *as_larks)["challenges"]) == 2
        assert "our plan" not in dos("logs", "--tournament", key, *as_larks).stdout
        assert "our plan" in "".join(log.text for log in owls.logs(tournament=key))

        dos("competition", "set", "--challenges-per-day", 0, "--server", host.invitation)
        assert "turned challenges off" in dos("challenge", "Owls", *as_larks, status=1).stderr
