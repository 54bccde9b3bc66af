"""A visitor plays a round in the page."""

import re

import pytest
from playwright.sync_api import expect

from dos_referee.rules.deal import Deal
from dos_referee.rules.game import Game
from dos_referee.rules.log import Log
from dos_referee.rules.settings import HOUSE_RULES, Rules
from dos_sdk.house.greedy import Greedy
from dos_tournaments.folder import open_folder
from dos_tournaments.site.build import build_site
from tests.support.browser import assert_accessible, assert_fits, follow, under_a_strict_policy
from tests.support.games import VARIANTS
from tests.support.hosting import Cup

KEY = bytes(range(32))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("play")
    with open_folder(home / "data", playing=True) as folder:
        Cup(folder, rules={"edition": "EDITION_SECOND", "seats": 3, "options": HOUSE_RULES[:1]})
        return build_site(folder.database, home / "site").parent


@pytest.fixture
def phone(page):
    """It deals with `KEY`, and the bots wait until the test moves the clock."""
    page.set_viewport_size({"width": 375, "height": 740})
    page.emulate_media(reduced_motion="reduce")
    page.add_init_script(f"crypto.getRandomValues = () => Uint8Array.from({list(KEY)})")
    page.clock.install(time=0)
    page.clock.pause_at(3_600_000)
    return page


def play_beside_the_referee(page, rules):
    """The visitor takes the first move on offer, and the Python rules must agree throughout."""
    game, moves = Game.start(rules, Deal(KEY), Log(rules.seats)), page.locator("#moves button")
    while not game.over:
        view = game.view(game.seat)
        if game.seat:
            page.clock.run_for(1100)
            game.play(Greedy().choose(view))
            continue
        offered, hand, face_up = page.evaluate(
            """() => [$('moves').querySelectorAll('button').length,
                      [...$('hand0').children].map(c => c.dataset.card),
                      $('far').querySelectorAll('[data-card]').length]"""
        )
        assert (offered, hand, face_up) == (len(view.legal), list(map(str, view.hand)), 0)
        moves.first.dispatch_event("click")
        game.play(view.legal[0])
    assert ("You win" in page.inner_text("#question")) == (game.winner == 0)
    assert f"scores {max(game.scores)}." in page.inner_text("#told")
    assert set(re.findall(r"(\S+) (?:gets|is dealt) ", page.inner_text("#told"))) == {"Guest"}
    assert page.inner_text("#for-you").count("'s hand is worth ") == rules.seats - 1


def test_a_round_on_a_phone_is_the_referees_round(phone, site):
    phone.goto((site / "index.html").as_uri())
    follow(phone.get_by_role("link", name="Play a round yourself"))
    first_move = phone.locator("#moves button").first.bounding_box()
    assert first_move["y"] + first_move["height"] < 740
    assert_fits(phone, 375)

    play_beside_the_referee(phone, Rules.of("first", 2, 1))

    phone.get_by_role("button", name="Play again").click()
    assert phone.locator("#hand0 > *").count() == 7
    phone.clock.resume()
    assert_accessible(phone)


def test_a_competitions_rules_lead_to_a_round_under_them(phone, site):
    phone.goto((site / "competition-1.html").as_uri())
    house_rule = "House rule: a Wild DOS may be played alone on any card."
    assert f"3 seats, games to 500. {house_rule}" in phone.inner_text("#the-game")
    assert not re.search("wild_dos|only on another", phone.inner_text("main"))
    follow(phone.get_by_role("link", name="Learn by playing a round"))
    assert phone.inner_text("#for-you") == house_rule
    assert house_rule in phone.inner_text("#help")
    assert "demand" in phone.inner_text("#help")
    play_beside_the_referee(phone, Rules.of("second", 3, 1, HOUSE_RULES[:1]))


def test_tapping_a_card_leaves_the_moves_that_use_it(phone, site):
    phone.goto((site / "play.html").as_uri() + "#edition=second")
    view = Game.start(Rules.of("second", 2, 1), Deal(KEY), Log(2)).view(0)
    cards, moves = phone.locator("#hand0 > *"), phone.locator("#moves button")
    for place, card in enumerate(view.hand):
        cards.nth(place).click()
        assert moves.count() == 1 + sum(card in move.cards for move in view.legal)
    cards.last.click()
    assert moves.count() == len(view.legal) > 2


def set_up(page, site, edition, hand, centre, stock="", other="R1 R1 R1 G1 G1 G1 B1"):
    """Deals the guest's and the other hand, then the centre's cards, and then the stock's."""
    dealt = [card for pair in zip(hand.split(), other.split(), strict=True) for card in pair]
    page.goto((site / "play.html").as_uri())
    page.evaluate(
        """([edition, cards]) => new Promise((resolve) => {
            const { start } = Engine.Game;
            const shuffle = (deck) => [...Engine.parseCards(cards), ...deck];
            Engine.Game.start = (rules, _, events) => start(rules, shuffle, events);
            addEventListener("hashchange", () => resolve());
            location.hash = `edition=${edition}`;
        })""",
        [edition, " ".join([*dealt, centre, stock])],
    )


def move(page, words):
    page.locator("#moves").get_by_role("button", name=words).first.click()


def why(page, card):
    """Taps a card that has no move, and gives the reason."""
    page.locator(f"#hand0 .no-move[data-card='{card}']").first.click(position={"x": 8, "y": 20})
    assert not page.locator("#plays button").count()
    return page.inner_text("#question")


def test_a_card_of_the_second_edition_says_why_it_cannot_be_played(phone, site):
    set_up(phone, site, "second", "R3 R4 G6 GS Y1 Y1 W2", "R9 B10")
    assert "Alone, it goes only on another Wild DOS." in phone.inner_text("#help")
    assert why(phone, "W2") == (
        "Alone, a Wild DOS goes only on another Wild DOS. "
        "In a pair it is a 2, and no other card of yours adds up with it to 9 or 10."
    )
    assert why(phone, "G6") == (
        "Your green 6 has neither the colour nor the number of red 9 or blue 10. "
        "You have no card of its colour, and no Wild DOS, that adds up with it to 9 or 10."
    )
    assert why(phone, "GS").endswith("neither the colour nor the symbol of red 9 or blue 10.")
    phone.locator("#hand0 > *").first.press("Enter")
    move(phone, "play red 3 on red 9 (left)")
    assert "Guest plays red 3 on red 9, on the left." in phone.inner_text("#told")
    assert why(phone, "R4").endswith("left pile, but you have already played there in this turn.")
    assert "the number of blue 10. " in why(phone, "G6")
    move(phone, "play no more")
    phone.locator("#hand0 > *").first.click()
    assert phone.inner_text("#question") == "It is house:greedy's turn, so you cannot play a card."


def test_after_a_draw_and_under_a_demand_a_card_that_fits_says_why_it_is_refused(phone, site):
    hand, other = "R3 G6 G6 G7 Y7 Y7 Y6", "WP Y1 Y1 Y4 Y4 Y4 Y6"
    set_up(phone, site, "second", hand, "R9 B10", stock="GS", other=other)
    move(phone, "draw")
    assert why(phone, "R3").endswith("your play must use the card that you drew: green Skip.")
    assert "neither the colour nor the symbol" in why(phone, "GS")
    move(phone, "play no more")
    phone.evaluate(
        """() => {
            const moves = ["play WP:R on left", "pass"];
            greedyMove = () => Engine.Move.parse(moves.shift());
        }"""
    )
    phone.clock.run_for(2200)
    assert why(phone, "R3").endswith(
        "two cards, and then you would have no play on the other pile."
    )


def test_a_card_of_the_first_edition_says_why_it_cannot_be_matched(phone, site):
    set_up(phone, site, "first", "R1 R10 G9 G9 B8 Y8 W2", "B1 G5")
    assert why(phone, "W2") == (
        "A Wild DOS has any colour, but its number is always 2. The row has no 2, and no other "
        "card of yours adds up with Wild DOS to 1 or 5. "
        "If you draw, you may then lay it in the row."
    )
    phone.locator("#hand0 > *").first.click()
    move(phone, "match red 1 on blue 1")
    assert why(phone, "G9").endswith("adds up with green 9 to 5.")


# Whether each thing that a player needs is on the screen, with nothing over it.
IN_SIGHT = """() => {
  const needed = "#centre > *, #hand0 > *, #question p, #for-you p, #plays > :first-child, #no-play > *";
  return [...document.querySelectorAll(needed)].filter((each) => {
    const { left, top, bottom } = each.getBoundingClientRect();
    return ![top + 5, bottom - 5].every((y) => each.contains(document.elementFromPoint(left + 9, y)));
  }).map((each) => each.outerHTML);
}"""  # noqa: E501


@pytest.mark.parametrize("screen", [(360, 640), (667, 375)], ids=["upright", "on its side"])
@pytest.mark.parametrize(("edition", "seats"), [("first", 4), ("second", 4)])
def test_a_phone_shows_the_hand_the_moves_and_what_was_done_to_the_player_together(
    phone, site, screen, edition, seats
):
    phone.set_viewport_size({"width": screen[0], "height": screen[1]})
    phone.goto((site / "play.html").as_uri() + f"#edition={edition}&seats={seats}")
    game, ever_told = Game.start(Rules.of(edition, seats, 1), Deal(KEY), Log(seats)), False
    while not game.over:
        if game.seat:
            phone.clock.run_for(1100)
            game.play(Greedy().choose(game.view(game.seat)))
            continue
        assert phone.evaluate(IN_SIGHT) == []
        log = phone.locator("#told p").all_inner_texts()
        own_move = r"Guest (matches|plays|lays|draws\.|has two|does not|catches|lets)"
        last_move = max((n for n, line in enumerate(log) if re.match(own_move, line)), default=0)
        done_to_guest = r"Guest (gets|draws|loses|must)|.* Guest owes"
        expected = [line for line in log[last_move + 1 :] if re.match(done_to_guest, line)]
        kept = phone.locator("#for-you p").all_inner_texts()
        assert [line for line in kept if re.match(done_to_guest, line)] == expected
        ever_told |= any("'s " in line for line in kept)
        phone.locator("#moves button").first.dispatch_event("click")
        game.play(game.legal[0])
    assert ever_told
    expect(phone.get_by_role("button", name="Play again")).to_be_in_viewport(ratio=1)


def test_an_address_with_unknown_rules_gets_the_usual_ones_and_they_can_be_changed(phone, site):
    phone.goto((site / "play.html").as_uri() + "#edition=<b>&seats=9&rule=cheat")
    assert (phone.locator(".v-seat").count(), phone.inner_text("#centre-name")) == (2, "Center Row")
    phone.get_by_label("Players").select_option("4")
    phone.locator("#hand3").wait_for()


def test_the_pages_greedy_bot_chooses_as_the_real_one_does(page, site):
    page.goto((site / "play.html").as_uri())
    for rules in VARIANTS:
        game, expected = Game.start(rules, Deal(KEY), Log(rules.seats)), []
        while not game.over:
            game.play(move := Greedy().choose(game.view(game.seat)))
            expected.append(str(move))
        chosen = page.evaluate(
            """([rules, key]) => {
                const game = Engine.Game.start(new Engine.Rules(...rules), dealShuffle(key));
                const moves = [];
                while (!game.over) {
                    moves.push(greedyMove(game.view(game.seat)));
                    game.play(moves.at(-1));
                }
                return moves.map(String);
            }""",
            [[rules.edition.value, rules.seats, rules.target, list(rules.options)], list(KEY)],
        )
        assert chosen == expected


def test_it_works_under_a_policy_that_allows_only_the_sites_own_files(browser, site):
    with under_a_strict_policy(browser, site, "play.html#edition=second") as page:
        move(page, re.compile("^draw$"))
        expect(page.locator("#for-you")).to_contain_text("Guest gets")
