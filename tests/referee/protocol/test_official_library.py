from pathlib import Path

import pytest

from dos_referee.rules.settings import Rules
from dos_sdk.starters import write_starter
from tests.support.bots import folder_of, forfeits, play
from tests.support.system import ROOT
from tests.support.tools import unavailable


@pytest.mark.needs("protoc", "g++")
def test_a_cpp_bot_generated_from_the_proto_files_plays_as_its_python_twin(sandbox, bundle_store):
    if not Path("/usr/include/google/protobuf/message.h").exists():
        unavailable("protobuf's C++ library is not installed")
    files = {path.name: path.read_bytes() for path in Path(__file__).parent.glob("binary_bot/*")}
    for name in ("dos_proto/v1/bot.proto", "dos_proto/v1/game.proto"):
        files[name] = (ROOT / "proto" / name).read_bytes()
    bot = folder_of(files)
    write_starter("python", Path("twin"))
    for edition in ("first", "second"):
        # The build is not what is being timed, and the machine may be busy.
        options = {"rules": Rules.of(edition, 2, 100), "deals": 8, "build_s": 600}
        result = play(sandbox, bundle_store, bot, "house:random", **options)
        assert not forfeits(result), result.seats[0].log
        twin = play(sandbox, bundle_store, "twin", "house:random", **options)
        assert [game.record for game in result.games] == [game.record for game in twin.games]
