import json
import sys
from pathlib import Path

import pytest
import trio

from dos_referee.bundles.store import BundleStore
from dos_referee.errors import BuildFailed
from dos_referee.limits import Limits
from tests.referee.bundles.archives import zipped
from tests.support.bots import folder_of, forfeits, json_bot, play, source

NAMESAKES = {
    f"{name}.py": "raise SystemExit('a namesake was imported')"
    for name in [*sys.stdlib_module_names, "sitecustomize", "dos_sdk", "dos_proto/__init__"]
}


def building(script, files=None):
    manifest = f"build = {json.dumps(['sh', '-c', script])}"
    return folder_of({"bot.py": source(), "bot.toml": manifest} | (files or {}))


def build(sandbox, bundle_store, folder, **limits):
    return trio.run(
        bundle_store.build, bundle_store.add(folder, Limits()).hash, sandbox, Limits(**limits)
    )


def test_a_zipped_windows_script_with_no_executable_bit_plays(sandbox, bundle_store):
    files = {
        "démarrer ici": '#!/bin/sh\nexec python3 "mon côté.py"\n',
        "mon côté.py": (json_bot() / "main.py").read_text(),
        "bot.toml": 'run = ["./démarrer ici"]\nencoding = "json"\n',
    }
    saved = {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in files.items()}
    Path("my bot.zip").write_bytes(zipped(saved))
    assert forfeits(play(sandbox, bundle_store, Path("my bot.zip"))) == []


def test_a_bot_finds_its_modules_and_data_whatever_the_paths_are(sandbox, tmp_path):
    imports = """
        import cards, rules.table, bot.part
        assert cards.N + rules.table.N + bot.part.N == int(open("mes données/é 1.txt").read())
    """
    files = {"cards.py": "N = 1", "rules/table.py": "N = 2", "bot/part.py": "N = 4"}
    script = source(at_import=imports).replace("\n", "\r\n").encode("utf-8-sig")
    bot = folder_of(files | {"bot.py": script, "mes données/é 1.txt": "7"})
    assert forfeits(play(sandbox, BundleStore(tmp_path / "Zoë's bundle_store"), bot)) == []


def test_files_named_like_standard_modules_or_ours_do_not_disturb_the_sdk(sandbox, bundle_store):
    script = """\
from dos_sdk import Bot

class Mine(Bot):
    def choose(self, view):
        print(view)
        return view.legal[0]
"""
    files = NAMESAKES | {"bot.py": script, "google/__init__.py": "1/0", "dos_referee/a.txt": ""}
    assert forfeits(play(sandbox, bundle_store, folder_of(files))) == []


@pytest.mark.parametrize("line", ["def choose(self, view): return 'é', 1 / 0", "x = 'é', 1 / 0"])
def test_such_files_do_not_hide_a_traceback(sandbox, bundle_store, line):
    script = f"from dos_sdk import Bot\nclass Mine(Bot):\n    {line}\n"
    result = play(sandbox, bundle_store, folder_of(NAMESAKES | {"bot.py": script}))
    assert line in result.seats[0].log
    assert "ZeroDivisionError" in result.seats[0].log
    assert "namesake" not in result.seats[0].log


def test_a_bot_plays_with_what_its_build_made(sandbox, bundle_store):
    script = source(at_import="import made")
    bot = building("echo > real.py; ln -s real.py made.py; rm bot.toml", {"bot.py": script})
    assert forfeits(play(sandbox, bundle_store, bot)) == []


def test_a_bundle_stored_before_folders_were_limited_still_builds(sandbox, bundle_store):
    deep = "a/" * 117 + "z"
    bundle = bundle_store.add(building("touch made", {deep: "kept"}), Limits(), is_new=False)
    built = trio.run(bundle_store.build, bundle.hash, sandbox, Limits()).folder
    assert (built / "made").exists()
    assert (built / deep).read_text() == "kept"


def test_a_build_cannot_touch_the_hosts_files(sandbox, bundle_store, tmp_path):
    (tmp_path / "secret").write_text("hidden")
    bot = building(f"cat '{tmp_path}/secret' > seen; touch '{tmp_path}/left'; true")
    assert (build(sandbox, bundle_store, bot).folder / "seen").read_text() == ""
    assert not (tmp_path / "left").exists()


def test_a_build_runs_once_for_each_bundle(sandbox, bundle_store):
    script = "head -c 16 /dev/urandom > stamp"
    first, copy, other = (
        (
            build(sandbox, bundle_store, building(script, {"data": data})).folder / "stamp"
        ).read_bytes()
        for data in ("a", "a", "b")
    )
    assert first == copy != other


def test_a_failed_build_shows_the_compilers_words_and_leaves_nothing(sandbox, bundle_store):
    bot = building("printf '\\033[2J'; python3 -m py_compile bad.py", {"bad.py": "def oops(:"})
    with pytest.raises(BuildFailed, match=r"(?s)exit status 1.*def oops.*SyntaxError") as failure:
        build(sandbox, bundle_store, bot)
    assert "\x1b" not in str(failure.value)
    assert (
        list(bundle_store.root.glob("builds/*")) == list(bundle_store.root.glob("scratch/*")) == []
    )


@pytest.mark.parametrize(
    ("script", "limits", "words"),
    [
        ("exec sleep 30 >&- 2>&-", {"build_s": 1}, "sat idle for more than 1 s"),
        ("head -c 1500000 /dev/zero > big", {"unpacked_mib": 1}, "more than 1 MiB"),
        ("truncate -s 20M big", {"unpacked_mib": 1}, "left more than 1 MiB"),
        ("touch $(seq 20)", {"files": 10}, "more than 10 files"),
        (f"mkdir -p {'a/' * 41}; touch {'a/' * 41}z", {}, "more than 40 folders deep"),
        (
            f"for n in $(seq 40); do d=$n/{'a/' * 30}; mkdir -p $d; touch $d/z; done",
            {"files": 50},
            "more than 1,000 folders",
        ),
        ("rm bot.py", {}, "left no bot to run"),
    ],
)
def test_a_build_that_hangs_or_leaves_no_fit_bundle_fails(
    sandbox, bundle_store, script, limits, words
):
    with pytest.raises(BuildFailed, match=words):
        build(sandbox, bundle_store, building(script), **limits)
