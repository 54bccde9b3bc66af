"""The README's examples work as they are typed."""

import re
import shlex
from contextlib import chdir
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from dos_sdk.client import Client
from tests.support.system import ROOT, dos, serving, until

README = (ROOT / "README.md").read_text(encoding="utf-8")
# The long commands get flags that make them short. `--yes` leaves out the search for copies.
SHORTER = {
    "dos run": "--deals 2",
    "dos competition create": "--deals 2 --ladder-precision 400",
    "dos tournament publish": "--yes",
}


def blocks_in(text):
    return re.findall(r"(?ms)^```\w*\n(.*?)^```", text)


def blocks_under(heading):
    return blocks_in(README.partition(f"\n## {heading}\n")[2].partition("\n## ")[0])


def output_of(line):
    program, *words = shlex.split(line, comments=True)
    assert program == "dos"
    flags = next((flags for start, flags in SHORTER.items() if line.startswith(start)), "")
    return dos(*words, *flags.split()).stdout


def front_page(site):
    try:
        with build_opener(ProxyHandler({})).open(site) as page:
            return page.read()
    except HTTPError:  # Until the site is first written.
        return b""


def test_every_block_but_the_one_of_make_is_run_here():
    make, *others = blocks_in(README)
    assert all(line.startswith("make ") for line in make.splitlines())
    assert others == [*blocks_under("A bot"), *blocks_under("A server")]


def test_the_bot_is_the_one_in_examples():
    assert blocks_under("A bot")[0] == (ROOT / "examples/hasty.py").read_text()


def test_the_bot_plays_a_tournament(sandbox):
    bot, commands = blocks_under("A bot")
    Path("examples").mkdir()
    Path("examples/hasty.py").write_text(bot)
    standings, game = map(output_of, commands.splitlines())
    assert re.search(r"(?m)^ +\d +hasty .* 8 +\d +0$", standings)  # 8 games, and no forfeit.
    assert "Round 1" in game
    assert "hasty" in Path("site/index.html").read_text(encoding="utf-8")


def test_the_server_runs_a_competition_from_its_ladder_to_a_backup(sandbox):
    start, opening, closing = blocks_under("A server")
    on_any_port = shlex.split(start.replace(":8080", ":0"), comments=True)
    assert on_any_port[:3] == ["dos", "serve", "--data"]
    *entering, ladder = opening.splitlines()
    Path("another").mkdir()

    with serving(*on_any_port[3:]) as server, Client() as host, chdir("another"):
        assert "Version 1 is now the entry of Owls" in "".join(map(output_of, entering))
        until(lambda: host.status("Owls").ladder_standing.games)
        assert "Owls" in output_of(ladder)
        until(lambda: b"Owls" in front_page(server.site))

        printed = "".join(map(output_of, closing.splitlines()))

    assert "The final, tournament 2, is published." in printed
    assert "Owls" in Path("another/grading/grades.csv").read_text(encoding="utf-8-sig")
    assert Path("another/arena.zip").is_file()
