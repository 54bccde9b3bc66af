"""The page where a visitor plays a round against a house bot."""

from itertools import combinations

from dos_referee.rules.settings import HOUSE_RULES, Edition, Rules
from dos_tournaments.site.addresses import PLAY
from dos_tournaments.site.rendering import Page, render
from dos_tournaments.site.scripts import GAME_SCRIPTS, TABLE_SCRIPTS


def play_page() -> Page:
    variants = [Rules.of("first", target=1)] + [
        Rules.of("second", target=1, options=house_rules)
        for count in range(len(HOUSE_RULES) + 1)
        for house_rules in combinations(HOUSE_RULES, count)
    ]
    return render(
        PLAY,
        "play.html",
        editions=list(Edition),
        variants=variants,
        scripts=(*GAME_SCRIPTS, *TABLE_SCRIPTS, "house-bot.js", "refusals.js", "play.js"),
    )
