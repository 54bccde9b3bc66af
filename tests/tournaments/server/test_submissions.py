import json
import os
import re
import zipfile
from pathlib import Path

import grpc
import pytest

from dos_proto.v1 import referee_pb2 as rpc
from dos_proto.v1.competition_pb2 import (
    SUBMISSION_STATE_BUILDING,
    SUBMISSION_STATE_FAILED,
    Settings,
)
from dos_proto.v1.referee_pb2_grpc import RefereeServiceStub
from dos_referee.records.export import replay_export
from dos_sdk.house.greedy import Greedy
from dos_sdk.invitation import Invitation
from dos_tournaments.hosting import uploads
from dos_tournaments.store.models import Submission, Trial
from tests.support.bots import (
    PATIENT,
    faulty_after_its_trial,
    folder_of,
    held,
    holdable_bot,
    json_bot,
    like,
    python_bot,
)
from tests.support.server import arena_in, enter, finish, refused, tried
from tests.support.system import dos, dos_json


def test_a_build_that_fails_is_reported_with_its_log(arena):
    _, owls = arena.competition("Owls")
    broken = tried(owls, folder_of({"bot.toml": 'build = ["ls", "nothing"]\nrun = ["./a"]'}))
    assert broken.state == SUBMISSION_STATE_FAILED
    assert "nothing" in broken.log
    with refused("FAILED_PRECONDITION", "not passed"):
        owls.choose_version(1)


@pytest.mark.parametrize(
    ("content", "code"),
    [(os.urandom(2 << 20), "RESOURCE_EXHAUSTED"), (b"text", "INVALID_ARGUMENT")],
    ids=["large", "no archive"],
)
def test_the_server_checks_an_upload_itself(arena, content, code):
    _, owls = arena.competition("Owls", limits={"packed_mib": 1})
    metadata = [("authorization", f"Bearer {Invitation.parse(owls.invitation).token}")]
    with grpc.insecure_channel(arena.invitation.address) as channel:
        upload = RefereeServiceStub(channel).Submit.future(
            iter([rpc.SubmitRequest(chunk=content)]), metadata=metadata
        )
        assert upload.code().name == code
    assert not list(owls.submissions())


def test_a_bundle_larger_than_one_message_is_streamed(arena):
    _, owls = arena.competition("Owls")
    bot = python_bot(at_import="assert os.path.getsize('weights') == 5 << 20")
    (bot / "weights").write_bytes(os.urandom(5 << 20))
    assert enter(owls, bot).is_entry


def wheel_of(module, folder):
    path = folder / f"{module}-1.5-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{module}.py", "ANSWER = 42")
        about = f"{module}-1.5.dist-info"
        wheel.writestr(
            f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.5\n"
        )
        wheel.writestr(
            f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr(f"{about}/RECORD", "")
    return str(path)


def test_bots_have_numpy_and_the_hosts_packages_and_a_missing_one_is_named(arena, tmp_path):
    host, owls = arena.competition("Owls")
    bot = python_bot(at_import="import numpy, oracle; assert oracle.ANSWER == 42")
    assert re.search(r"imports oracle.*numpy \d.*Python 3", tried(owls, bot).reason)
    assert "imports sqlmodel" in tried(owls, python_bot(at_import="import sqlmodel")).reason

    with refused("INVALID_ARGUMENT", "pip could not install"):
        host.update_competition(
            Settings(packages=[str(tmp_path / "a-1-py3-none-any.whl")]), ["packages"]
        )
    host.update_competition(Settings(packages=[wheel_of("oracle", tmp_path)]), ["packages"])
    assert owls.get_competition()[1].packages["oracle"] == "1.5"
    enter(owls, bot)
    enter(host, "house:eager")
    finish(host, host.start_tournament())
    assert not any(line.forfeits for line in host.standings().standings)


def test_a_team_checks_submits_and_finds_out_why_it_forfeited(arena):
    settings = {"rules": {"edition": "EDITION_SECOND", "target": 1}, "limits": {"memory_mib": 300}}
    host, owls = arena.competition("Owls", **settings)
    dos("join", owls.invitation)
    checked = dos_json("check", python_bot(at_import="import numpy, jinja2"))
    assert [(t["edition"], t["target"]) for t in checked["trials"]] == [("second", 1)]
    assert checked["limits"]["memory_mib"] == 300
    assert [warning.split(",")[0] for warning in checked["warnings"]] == ["It imports jinja2"]

    bot = faulty_after_its_trial("assert view.seat == 1, 'only the second seat'")
    enter(owls, bot)
    enter(host, "house:eager")
    finish(host, host.start_tournament())
    status = dos_json("status")
    assert (status["standing"]["forfeits"], len(status["versions"])) == (2, 1)
    lost = status["forfeits"][0]
    assert lost["forfeits"][0]["verdict"] == "error"
    assert "only the second seat" in dos("logs").stdout
    Path("dos-data").mkdir()
    assert "only the second seat" in dos("logs").stdout
    assert (
        "only the second seat"
        in dos("debug", lost["id"], bot, "--remote", status=1, crashes=True).stderr
    )


def test_a_remote_bot_plays_the_game_that_it_would_play_at_home(arena):
    host, owls = arena.competition("Owls")
    bots, cards = ["house:eager", json_bot(), "house:random"], ["--seed", "s"]
    remote = dos_json("play", *bots, *cards, "--remote", "--server", owls.invitation)
    assert remote | {"id": "1"} == dos_json("play", *bots, *cards, "--target", 1)

    game = json.loads(owls.play_remote(Greedy, ["house:random"]))
    assert list(replay_export(game))
    assert (game["bots"], game["forfeits"]) == (["remote", "house:random"], [])
    assert not list(host.tournaments())
    with refused("INVALID_ARGUMENT"):
        owls.play_remote(Greedy, ["Owls"])


def test_a_remote_bot_that_talks_nonsense_forfeits(arena):
    _, owls = arena.competition("Owls")
    game = json.loads(owls.play_remote(lambda _: rpc.PlayRemoteRequest().message, ["house:eager"]))
    assert (game["winner"], game["forfeits"][0]["verdict"]) == (1, "bad_message")


def test_failed_versions_do_not_add_up_on_the_disk(arena):
    _, owls = arena.competition("Owls")
    bundle_store = arena.folder.bundle_store
    good = enter(owls, python_bot("# kept")).bundle
    old, new = (tried(owls, python_bot(f"{n} / 0")).bundle for n in (71, 72))
    assert [bundle_store.zip_of(bundle).exists() for bundle in (good, old, new)] == [
        True,
        False,
        True,
    ]
    assert [bundle_store.build_of(bundle).exists() for bundle in (good, old, new)] == [
        True,
        False,
        False,
    ]


def test_in_a_rush_trials_leave_the_server_a_core(sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "_RUSH_UPLOADS", 1)
    monkeypatch.setattr(uploads, "_RUSH_SECONDS", 3600)
    with arena_in(tmp_path / "data", sandbox) as arena:
        _, owls, hawks = arena.competition("Owls", "Hawks", limits=PATIENT)
        with held(bot := holdable_bot(), arena.folder.bundle_store):
            slow = owls.submit(bot)
            next(each for each in owls.follow_submission(slow.id) if each.state != slow.state)
            quick = hawks.submit(python_bot())
            assert any(each.queue_place for each in hawks.follow_submission(quick.id))
        assert list(hawks.follow_submission(quick.id))[-1].is_entry
        assert next(owls.follow_submission(slow.id)).is_entry  # They had one core, in turn.


def test_a_team_with_sleeping_builds_leaves_a_worker_and_sees_its_place(arena):
    _, owls, hawks = arena.competition("Owls", "Hawks")
    sleeping = [f'build = ["sleep", "5{n}"]\nrun = ["true"]' for n in (0, 1)]
    first = owls.submit(folder_of({"bot.toml": sleeping[0]}))
    # Two that the server notices together may start in either order.
    next(
        each for each in owls.follow_submission(first.id) if each.state == SUBMISSION_STATE_BUILDING
    )
    second = owls.submit(folder_of({"bot.toml": sleeping[1]}))
    next(each for each in owls.follow_submission(second.id) if each.queue_place)
    enter(hawks, like("eager"))
    assert [(each.id, each.queue_place) for each in owls.submissions()] == [
        (second.id, 1),
        (first.id, 0),
    ]
    assert "number 1 in the queue" in dos("status", "--server", owls.invitation).stdout
    with arena.folder.database.write() as session:  # Or they would hold up the later tests.
        for each in (first, second):
            session.get_one(Submission, each.id).state = Trial.FAILED
