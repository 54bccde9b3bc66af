import json
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from dos_proto.v1.bot_pb2 import RefereeMessage
from dos_referee.bundles.manifest import Manifest, parse_manifest
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.protocol import codec, messages
from dos_referee.protocol.json_form import as_dict
from dos_referee.rules.settings import Rules
from dos_referee.sandbox.plain import NoSandbox
from dos_sdk import Bot, play_games
from dos_sdk.loading import load_bot
from dos_sdk.sources import split_params, store_bot
from dos_tournaments.authoring.entrants import prepare_entrants
from dos_tournaments.scheduling.plan import Entrant, Plan
from tests.support.bots import SINGLE_ROUNDS, folder_of, sitting_of, source
from tests.support.system import dos, dos_json

DEFAULTS = '[params]\nwild = 0.5\ndepth = 1\nbold = false\nstyle = "calm"\n'
PRINTS = source("print(sorted(self.params.items()))")


@pytest.fixture
def owl():
    return folder_of({"bot.py": PRINTS, "bot.toml": DEFAULTS}).rename("owl")


def entrants(bundle_store, *bots):
    return trio.run(prepare_entrants, bots, bundle_store, NoSandbox(), Limits())


def stored_manifest(bundle_store, bot):
    with zipfile.ZipFile(bundle_store.zip_of(store_bot(bot, bundle_store, Limits()).hash)) as files:
        return parse_manifest(files.read("bot.toml"))


def test_values_take_their_defaults_types_and_show_in_the_name(owl, bundle_store):
    found = entrants(
        bundle_store, "owl", "owl@wild=1, depth=+2,bold=TRUE,style=7", *["owl@depth=3"] * 2
    )
    assert [each.name for each in found] == [
        "owl",
        "owl@wild=1.0,depth=2,bold=true,style=7",
        "owl@depth=3",
        "owl-2@depth=3",
    ]
    assert repr(found[1].params) == "{'wild': 1.0, 'depth': 2, 'bold': True, 'style': '7'}"
    assert len({each.bundle for each in found}) == len([*bundle_store.root.glob("builds/*")]) == 1


@pytest.mark.parametrize(
    ("bot", "problem"),
    [
        ("owl@wlid=1", "owl: It has no parameter 'wlid'. Did you mean wild?"),
        ("owl@x=1", "It has wild, depth, bold, style."),
        ("owl@depth=2.5", "depth must be a whole number, not '2.5'. For fractions, write its"),
        ("owl@depth=9999999999", "depth must be from -2147483648 to 2147483647"),
        ("owl@wild=nan", "wild must be a finite number"),
        ("owl@wild=", "wild must be a number, not ''"),
        ("owl@wild=0,6", "a point in a number"),
        ("owl@bold=1", "bold must be true or false"),
        ("owl@style=\x1b[2J", "style must be one line"),
        ("owl@depth=1,depth=2", "given twice"),
        ("owl@", "as name=value"),
        ("owl@depth", "as name=value"),
        ("lark@depth=1", "lark: There is no such file"),
        ("house:greedy@depth=1", "house:greedy: It has no parameters."),
    ],
)
def test_a_mistake_is_explained(owl, bundle_store, bot, problem):
    with pytest.raises(UserError) as raised:
        entrants(bundle_store, bot)
    assert problem in str(raised.value)


def test_naming_the_folder_that_you_are_in_is_explained(bundle_store, tmp_path, monkeypatch):
    (tmp_path / "lark").mkdir()
    monkeypatch.chdir(tmp_path / "lark")
    with pytest.raises(UserError, match="You are inside the folder lark"):
        entrants(bundle_store, "lark/")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("params = 3", "must be a table"),
        ("# [params]\nwild = 0.5", r"put the line \[params\] above it"),
        ("[params]\nwild = 0,5", "with a point"),
        ('[params]\nrun = ["./bot"]', r"\[params\] goes last"),
        ('[params]\n"a b" = 1', "cannot name a parameter"),
        ("[params]\nday = 2020-01-01", "must be a number, true, false or text"),
    ],
)
def test_a_mistake_in_the_defaults_is_explained(text, problem):
    with pytest.raises(UserError, match=problem):
        parse_manifest(text.encode())


def test_a_file_with_an_at_sign_in_its_name_is_that_file(owl):
    Path("owl@depth=2").mkdir()
    assert split_params("owl@depth=2") == ("owl@depth=2", {})
    assert split_params("owl@depth=2@depth=3") == ("owl@depth=2", {"depth": "3"})
    assert split_params("owl@style=a@b") == ("owl", {"style": "a@b"})
    assert split_params("me@home/bot.py") == ("me@home/bot.py", {})
    assert split_params("owl@style=" + "x" * 5000)[0] == "owl"


def test_a_lone_file_takes_the_names_that_it_reads(bundle_store):
    Path("lone.py").write_text(source("self.params.get('wild', 0), self.params['depth']"))
    (found,) = entrants(bundle_store, "lone.py@wild=0.6,depth=2")
    assert (found.name, repr(found.params)) == (
        "lone@wild=0.6,depth=2",
        "{'wild': 0.6, 'depth': 2}",
    )
    with pytest.raises(UserError, match="Did you mean wild"):
        entrants(bundle_store, "lone.py@wlid=0.6")


def test_a_lone_file_has_the_defaults_beside_it(owl, bundle_store):
    assert stored_manifest(bundle_store, "owl/bot.py") == parse_manifest(DEFAULTS.encode())
    (owl / "bot.toml").write_text("not [ TOML")
    alone = store_bot("owl/bot.py", bundle_store, Limits())
    (owl / "bot.toml").unlink()
    assert alone == store_bot("owl/bot.py", bundle_store, Limits())


def test_a_bundle_for_a_server_has_the_values_as_its_defaults(bundle_store):
    manifest = f'name = "é"\nbuild = ["make"]\nrun = ["./bot"]\nencoding = "json"\n{DEFAULTS}'
    bot = folder_of({"bot.toml": manifest})
    wanted = parse_manifest(manifest.replace("depth = 1", "depth = 4").encode())
    assert stored_manifest(bundle_store, f"{bot}@depth=4") == wanted
    assert (bot / "bot.toml").read_text(encoding="utf-8") == manifest


VALUES = st.one_of(
    st.booleans(),
    st.integers(-(2**31), 2**31 - 1),
    st.floats(allow_nan=False, allow_infinity=False),
    st.text(max_size=20).filter(str.isprintable),
)


@given(st.dictionaries(st.sampled_from(["a", "B_2", "true", "name"]), VALUES))
def test_any_value_comes_whole_through_toml_and_both_encodings(params):
    assert repr(parse_manifest(Manifest(params=params).to_toml()).params) == repr(params)
    hello = messages.with_params(messages.hello(Rules.of(), Limits()), params)
    message = RefereeMessage.FromString(hello)
    assert repr(messages.read_params(message.hello)) == repr(dict(sorted(params.items())))
    assert json.loads(codec.to_json(hello)) == as_dict(message)


def test_each_seat_gets_its_own_values(owl, bundle_store):
    sitting = replace(sitting_of(bundle_store, owl, owl), params=({"depth": 3}, {"wild": 2.0}))
    result = trio.run(sitting.run, bundle_store, NoSandbox())
    assert [seat.log.splitlines()[0] for seat in result.seats] == [
        "[('bold', False), ('depth', 3), ('style', 'calm'), ('wild', 0.5)]",
        "[('bold', False), ('depth', 1), ('style', 'calm'), ('wild', 2.0)]",
    ]


def test_other_values_are_another_tournament_and_none_keep_the_released_fingerprint():
    def fingerprint(**params):
        bots = (Entrant("a", "1", params=params), Entrant("b", "2"))
        return Plan(bots, Rules.of(), Limits(), 5).fingerprint

    assert len({fingerprint(), fingerprint(x=1), fingerprint(x=2)}) == 3
    assert fingerprint() == "3f63f37a9cf2a7968f6a6e6aafc5a832c3661f818589fd65914e34d21ba0cf8d"


def test_play_games_reads_the_defaults_and_takes_values(owl, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "modules", {**sys.modules})
    bot = load_bot(owl / "bot.py")
    tally = play_games([bot, bot], 1, rules=SINGLE_ROUNDS, params=[{"depth": 2}, {}])
    assert tally.names == ("Tested@depth=2", "Tested")
    assert set(capsys.readouterr().out.splitlines()) == {
        f"[('bold', False), ('depth', {depth}), ('style', 'calm'), ('wild', 0.5)]"
        for depth in (1, 2)
    }
    with pytest.raises(ValueError, match="no parameter 'deep'"):
        play_games([bot, bot], 1, params=[{"deep": 2}, {}])


def test_a_bot_keeps_what_it_calls_params_itself():
    class Older(Bot):
        params = (0, -1)

        def choose(self, view):
            return view.legal[self.params[0]]

    assert play_games([Older, Older], 1, rules=SINGLE_ROUNDS).games == 2


def test_a_stored_tournament_plays_with_the_values_and_debug_repeats_them(sandbox):
    Path("lone.py").write_text(source("return view.legal[self.params['place']]"))
    bots = ["lone.py@place=0", "lone.py@place=-1"]
    standings = dos_json("run", *bots, "--deals", 1, "--target", 1, "--seed", 1)["standings"]
    assert {line["bot"]: line["forfeits"] for line in standings} == {
        "lone@place=0": 0,
        "lone@place=-1": 0,
    }
    assert "otherwise in 0 of" in dos("debug", 1, bots[1], "--data", "dos-data").stdout
    assert dos_json("debug", 1, bots[1], "--seat", 1, "--data", "dos-data")["differences"]
