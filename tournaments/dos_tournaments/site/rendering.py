"""From a template and its values to a page."""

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
from dos_tournaments.wording.results import interval_in_words, label, ladder_state, state_of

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
    teams_counted=wording.teams_counted,
    as_title=wording.as_title,
    moment=wording.moment,
    recent_moment=wording.recent_moment,
    short_time=wording.short_time,
    machine_time=wording.machine_time,
    state=state_of,
    label=label,
    ladder_state=ladder_state,
    competition_path=competition_path,
    projector_path=projector_path,
    card_name=card_name,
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


def render(path: str, template: str, **values: Any) -> Page:
    return Page(path, _TEMPLATES.get_template(template).render(values, now=time()))
