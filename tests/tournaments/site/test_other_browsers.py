"""A short run through the site in Firefox and WebKit. The other tests use Chromium."""

from pathlib import Path

import pytest

from dos_tournaments.hosting import competitions
from dos_tournaments.results import Results
from dos_tournaments.site.build import build_site
from tests.support.ladder_batches import LadderCup
from tests.support.other_browsers import firefox, webkit
from tests.support.system import until

pytestmark = pytest.mark.extended


@pytest.mark.parametrize("browser_in", [firefox, webkit])
def test_a_page_renews_itself_a_game_plays_and_a_final_is_revealed(folder, tmp_path, browser_in):
    cup = LadderCup(folder, "Owls", "Ducks")
    cup.play("Owls", "Ducks")
    site = build_site(cup.database, Path("site").resolve()).parent
    (tmp_path / "browser").mkdir()
    with browser_in(tmp_path / "browser") as window:

        def shows(words, selector="main"):
            text = f"document.querySelector('{selector}').innerText"
            return until(lambda: words in window.evaluate(text))

        window.goto((site / "tournament-1/index.html").as_uri())
        shows(" ago", "#age")
        assert window.evaluate("document.documentElement.scrollWidth <= innerWidth")
        cup.call(competitions.announce, "Pizza at noon")
        build_site(cup.database, site, quick=True)
        shows("Pizza at noon")

        window.goto((site / "tournament-1/replay.html").as_uri() + "#game=1&step=100000")
        game = next(Results(cup.database).games(1))
        shows(f"{game.bots[game.winner]} wins", "#story")

        cup.set_deadline(-1)
        final = cup.finish(cup.start(final=True))
        build_site(cup.database, site)
        first, last = (line.bot for line in Results(cup.database).standings(final.id).standings)
        window.goto((site / "projector-1.html").as_uri())
        window.evaluate("document.getElementById('step').click()")
        shows(last, "#board")
        assert first not in window.evaluate("document.getElementById('board').innerText")
