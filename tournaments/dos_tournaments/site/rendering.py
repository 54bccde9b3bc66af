"""From a template and its values to a page, and the scripts and styles that pages load."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from time import time
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dos_referee.protocol.messages import read_rules
from dos_referee.records.narration import card_name, house_rule_in_words, rules_in_words
from dos_referee.rules.cards import parse_cards
from dos_tournaments.site import wording
from dos_tournaments.site.addresses import competition_path, game_address, projector_path
from dos_tournaments.site.rating_chart import margin
from dos_tournaments.site.writer import Page
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.results import (
    interval_in_words,
    label,
    ladder_state,
    played_for,
    role,
    state_of,
    still_to_come,
    upper_first,
    waits_for_the_host,
)

ASSETS = Path(__file__).parent / "assets"
_TEMPLATES = Environment(
    loader=PackageLoader("dos_tournaments.site"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    name=wording.name,
    in_colour=wording.in_colour,
    teams_counted=wording.teams_counted,
    as_title=wording.as_title,
    moment=wording.moment,
    recent_moment=wording.recent_moment,
    short_time=wording.short_time,
    machine_time=wording.machine_time,
    state=state_of,
    label=label,
    capitalize=upper_first,
    role=role,
    waits_for_the_host=waits_for_the_host,
    played_for=played_for,
    still_to_come=still_to_come,
    ladder_state=ladder_state,
    competition_path=competition_path,
    projector_path=projector_path,
    card_names=lambda cards: ", ".join(map(card_name, parse_cards(cards))),
    game_address=game_address,
    rules=read_rules,
    in_words=rules_in_words,
    house_rule=house_rule_in_words,
    thousands="{:,}".format,
    margin=margin,
    whole="{:.0f}".format,
    percent="{:.1%}".format,
    counted=counted,
    interval=interval_in_words,
    day=lambda moment: moment.ToDatetime().date().isoformat(),
)
ENGINE = "engine.js"
# Each needs only those before it. These touch no page, so they also run in Node.
GAME_SCRIPTS = (ENGINE, "shuffle.js", "narration.js", "playback.js")
TABLE_SCRIPTS = ("cards.js", "motion.js", "table.js")
VIEWER_SCRIPTS = (*GAME_SCRIPTS, *TABLE_SCRIPTS, "chart.js", "advice.js", "records.js", "viewer.js")
PLAY_SCRIPTS = (*GAME_SCRIPTS, *TABLE_SCRIPTS, "house-bot.js", "refusals.js", "play.js")


def render(path: str, template: str, **values: Any) -> Page:
    return Page(path, _TEMPLATES.get_template(template).render(values, now=time()))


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
