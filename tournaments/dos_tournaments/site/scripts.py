"""The scripts that pages load. They are classic scripts, as browsers refuse modules from file://."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from dos_tournaments.site.rendering import ASSETS
from dos_tournaments.site.writer import Page

ENGINE = "engine.js"
# Each needs only those before it. These touch no page, so they also run in Node.
GAME_SCRIPTS = (ENGINE, "shuffle.js", "narration.js", "playback.js")
TABLE_SCRIPTS = ("cards.js", "motion.js", "table.js")
VIEWER_SCRIPTS = (*GAME_SCRIPTS, *TABLE_SCRIPTS, "chart.js", "records.js", "viewer.js")
PLAY_SCRIPTS = (*GAME_SCRIPTS, *TABLE_SCRIPTS, "house-bot.js", "refusals.js", "play.js")


def assets() -> Iterator[Page]:
    for name in (ENGINE, *(asset.name for asset in ASSETS.iterdir())):
        yield Page(name, joined_assets(name))


@cache
def engine_script() -> str:
    """The JavaScript starter's engine, with all that it exports in the one name `Engine`."""
    folder = files("dos_sdk") / "starters" / "javascript" / "engine"
    modules = re.findall(r'from "\./(.+)"', (folder / "index.mjs").read_text(encoding="utf-8"))
    source = "".join((folder / name).read_text(encoding="utf-8") for name in modules)
    exported = ", ".join(re.findall(r"(?m)^export \w+ (\w+)", source))
    body = re.sub(r"(?m)^import .*\n|^export ", "", source)
    return f'const Engine = (() => {{\n"use strict";\n{body}\nreturn {{ {exported} }};\n}})();\n'


def joined_assets(*names: str) -> str:
    """The text of these assets, one after another."""
    return "".join(
        engine_script() if name == ENGINE else (ASSETS / name).read_text(encoding="utf-8")
        for name in names
    )
