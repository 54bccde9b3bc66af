import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from dos_proto.v1.results_pb2 import Tournament
from dos_referee.protocol.messages import rules_message
from dos_referee.records.export import export_game
from dos_referee.records.narration import card_name
from dos_referee.records.record import Forfeit, pack_moves, unpack_moves
from dos_referee.records.replay import Replay
from dos_referee.rules.events import Received
from dos_referee.rules.settings import HOUSE_RULES, Rules
from dos_tournaments.site.game_page import game_page, single_game_page, transcript, viewer_page
from dos_tournaments.site.game_pieces import GAMES_A_PIECE, piece_script
from dos_tournaments.site.rendering import ASSETS, ENGINE, engine_script
from tests.support.browser import assert_accessible, assert_fits, under_a_strict_policy
from tests.support.games import VARIANTS
from tests.support.viewer import FIRST, NAMES, frames_by_the_rules, played

expect.set_options(timeout=60_000)

LONG_NAMES = tuple(f"house:{'W' * 30} {n}" for n in range(4))
FOUR = Rules.of("second", 4, 1)
SCREENS = {"desktop": (1280, 800), "phone": (360, 640), "landscape": (667, 375)}

# Presses a button until the game's end or start, and notes each frame on the way.
WALK = """(button) => {
  const $ = (id) => document.getElementById(id);
  const cards = (zone) => [...zone.children].map((card) => card.dataset.card ?? "?").join(" ");
  const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
  const seen = [];
  for (let before; before !== $("scrub").value; $(button).click()) {
    before = $("scrub").value;
    seen.push({
      position: {
        hands: [...document.querySelectorAll("[id^=hand]")]
          .sort((a, b) => a.id.localeCompare(b.id)).map(cards),
        centre: cards($("centre")),
        stock: $("stock-size").textContent,
        clockwise: !$("centre-name").textContent.includes("anti"),
        scores: [...texts("#near .v-score"), ...texts("#far .v-score")].map(Number),
      },
      place: $("place").textContent,
      captions: texts("#captions p"),
      passed: texts("#passed li"),
    });
  }
  return seen;
}"""


def forfeited(game, step, seat=1):
    forfeit = Forfeit(seat, step, "timeout", "It ran out of time.")
    return game._replace(record=replace(game.record, forfeits=(forfeit,)))


def engine_frames(game):
    """In the form that WALK gives."""
    for step, position in frames_by_the_rules(game.record):
        drawn = {
            "hands": list(map(" ".join, position["hands"])),
            "centre": " ".join(position["centre"]),
            "stock": f"Stock {position['stock']}",
        }
        yield step, drawn | {key: position[key] for key in ("clockwise", "scores")}


def save(folder, name, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.fixture
def write(tmp_path):
    """Writes games of one piece, and gives the viewer's address."""
    shutil.copytree(ASSETS, tmp_path / "assets")
    save(tmp_path / "assets", ENGINE, engine_script())

    def write(*games):
        about = Tournament(id=1, competition="Cup", rules=rules_message(games[0].record.rules))
        piece = f"{(games[0].number - 1) // GAMES_A_PIECE}.js"
        save(tmp_path / "cup/games/0", piece, piece_script(games, frozenset()).decode())
        save(tmp_path / "cup", *game_page(games[0], about))
        return save(tmp_path / "cup", *viewer_page(about)).as_uri()

    return write


@pytest.fixture
def visit(page, write):
    def visit(game, address="", twins=()):
        viewer = write(game._replace(twin_offsets=[twin.number - 1 for twin in twins]), *twins)
        page.emulate_media(reduced_motion="reduce")
        page.goto(f"{viewer}#game=1&{address.lstrip('#')}")
        page.wait_for_selector("#viewer")

    return visit


@pytest.fixture
def open_alone(page, tmp_path):
    def open_alone(game, address, notes=()):
        export = export_game("7", game.bots, game.record)
        (tmp_path / "one.html").write_text(single_game_page(export, notes), encoding="utf-8")
        page.goto((tmp_path / "one.html").as_uri() + address)

    return open_alone


def face_up(page):
    return [seat for seat in range(4) if page.locator(f"#hand{seat} [data-card]").count()]


def assert_at(page, step):
    expect(page.locator("#place")).to_contain_text(f"step {step} of")


@pytest.mark.parametrize("rules", [VARIANTS[0], VARIANTS[5]], ids=lambda rules: rules.edition)
def test_every_step_shows_the_engines_position_forwards_and_backwards(page, visit, rules):
    game = played(replace(rules, target=40), deal=1)
    positions = [position for _, position in engine_frames(game)]
    visit(game)
    assert [frame["position"] for frame in page.evaluate(WALK, "next")] == positions
    assert [frame["position"] for frame in page.evaluate(WALK, "back")] == positions[::-1]


@pytest.mark.parametrize(
    ("view", "seats"), [("all", {0, 1, 2}), ("1", {1}), ("public", set())], ids=str
)
def test_a_view_shows_its_own_cards_and_choices_and_no_others(page, visit, view, seats):
    game = played(Rules.of("first", 3, 60))
    visit(game, f"#view={view}")
    for (step, position), frame in zip(
        engine_frames(game), page.evaluate(WALK, "next"), strict=True
    ):
        round_is_over = any("goes out" in caption for caption in frame["captions"])
        assert frame["position"]["hands"] == [
            hand if seat in seats or round_is_over else " ".join("?" for _ in hand.split())
            for seat, hand in enumerate(position["hands"])
        ]
        told = {c.split()[0] for c in frame["captions"] if " gets " in c or " is dealt " in c}
        assert told <= {NAMES[seat] for seat in seats}
        if step and not round_is_over:
            drew = {event.seat for event in step.events if isinstance(event, Received)}
            assert told == {NAMES[seat] for seat in drew & seats}
        assert len(frame["passed"]) == (len(step.legal) - 1 if step and step.seat in seats else 0)


def test_a_double_colour_match_is_told_with_what_it_causes(page, visit):
    game = played()
    step = next(s for s in Replay.of(game.record) if s.move.colour_match and s.move.cards[1:])
    visit(game, f"#step={step.number}")
    told = page.locator("#captions p").first.inner_text()
    assert told.startswith(f"{NAMES[step.seat]} matches ")
    assert told.endswith(f": a double colour match, so {NAMES[1 - step.seat]} will draw one.")


def test_a_play_is_told_with_the_card_that_it_went_on(page, visit):
    game = played(FOUR)
    visit(game)
    told = [frame["captions"][0] for frame in page.evaluate(WALK, "next")[1:]]
    replay, covered = Replay.of(game.record), []
    tops = list(replay.game.round.piles)
    for step, sentence in zip(replay, told, strict=True):
        if step.move.top:
            covered.append(card_name(tops[step.move.pile]))
            assert f" on {covered[-1]}, on the {step.move.pile}." in sentence
        tops = list(replay.game.round.piles)
    assert any(" as " in name for name in covered)


@pytest.mark.parametrize("rules", [Rules.of("first", 3, 1), FOUR], ids=lambda rules: rules.edition)
def test_the_end_of_a_round_counts_up_the_points(page, visit, rules):
    game = played(rules)
    visit(game, "#step=999999&view=public")
    replay = Replay.of(game.record)
    list(replay)
    told = page.inner_text("#captions")
    for name, hand in zip(game.bots, replay.game.round.hands, strict=True):
        points = [card.points(rules.edition) for card in hand]
        parts = " + ".join(
            card_name(card) if worth == card.number else f"{card_name(card)} ({worth})"
            for card, worth in zip(hand, points, strict=True)
        )
        assert (f"{name}'s hand is worth {sum(points)}: {parts}." in told) == bool(hand)


def test_the_address_names_the_step_and_the_view(page, visit):
    visit(played(), "#step=12")
    assert_at(page, 12)
    page.click("#next")
    page.select_option("#view", "public")
    page.wait_for_url("**/replay.html#game=1&step=13&view=public")
    page.reload()
    assert_at(page, 13)
    assert not page.locator(".v-seat [data-card]").count()
    page.locator("#chart a").nth(1).click()
    page.wait_for_url("**/replay.html#game=1&round=2&view=public")
    expect(page.locator("#place")).to_have_text("Round 2 · the deal")


@pytest.mark.parametrize(
    ("address", "told"), [("#step=999999", "wins the game"), ("#step=x", "is dealt")]
)
def test_an_address_beyond_the_game_shows_its_end_or_start(page, visit, address, told):
    visit(played(), address)
    expect(page.locator("#captions")).to_contain_text(told)


def test_keys_move_by_step_turn_and_round(page, visit):
    game = played()
    replay = Replay.of(game.record)
    third_turn = next(step.number for step in replay if replay.game.round.turns_taken == 2) + 1
    visit(game)
    for keys, place in [
        ("ArrowRight ArrowRight ArrowLeft", "step 1 of"),
        ("Shift+ArrowRight Shift+ArrowRight", f"step {third_turn} of"),
        ("Shift+ArrowRight Shift+ArrowLeft", f"step {third_turn} of"),
        ("PageDown PageDown PageUp", "Round 2 · the deal"),
        ("End", f"step {len(list(Replay.of(game.record)))} of"),
        ("Home", "Round 1 · the deal"),
    ]:
        for key in keys.split():
            page.keyboard.press(key)
        assert place in page.text_content("#place"), keys


def test_play_runs_at_the_chosen_speed_until_paused(page, visit):
    page.clock.install(time=0)
    visit(played())
    page.clock.pause_at(100_000)
    page.keyboard.press("Space")
    page.clock.run_for(3000)
    assert_at(page, 3)
    page.keyboard.press("+")
    page.clock.run_for(3000)
    assert_at(page, 7)
    page.get_by_label("Pause").click()
    page.clock.run_for(3000)
    assert_at(page, 7)


def test_the_slider_and_a_swipe_move_through_the_game(page, visit):
    visit(played())
    page.fill("#scrub", "5")
    assert_at(page, 5)
    page.drag_and_drop("#discarded", "#stock")
    assert_at(page, 6)


def test_cards_move_unless_the_reader_prefers_reduced_motion(page, visit):
    moving = "document.getElementById('next').click(), document.getAnimations().length"
    game = played(Rules.of("first", 2, 1))
    visit(game)
    assert page.evaluate(moving) == 0
    page.click("#back")
    page.emulate_media(reduced_motion="no-preference")
    assert page.evaluate(moving) > 0
    positions = [position for _, position in engine_frames(game)]
    assert [frame["position"] for frame in page.evaluate(WALK, "next")] == positions[1:]
    assert [frame["position"] for frame in page.evaluate(WALK, "back")] == positions[::-1]


def test_one_click_leads_to_where_the_twin_game_parts_in_the_same_view(page, visit):
    game = played()
    picks = unpack_moves(game.record.moves)
    parts_at = [step.number for step in Replay.of(game.record) if step.decided][5]
    other = replace(game.record, moves=pack_moves([*picks[:5], int(not picks[5])]))
    twin = game._replace(number=2, bots=game.bots[::-1], entries=[1, 0], record=other)
    visit(game, twins=[forfeited(twin, parts_at)])
    page.select_option("#view", "1")
    page.click(".v-twin")
    expect(page.locator("#bots")).to_have_text("Bo against Ann")
    assert page.url.endswith(f"#game=2&step={parts_at}&view=1")
    assert_at(page, parts_at)
    assert face_up(page) == [1]
    page.go_back()
    expect(page.locator("#bots")).to_have_text("Ann against Bo")


def test_twins_that_never_part_or_end_early_say_so(page, visit):
    game = played()
    visit(game, twins=[game._replace(number=2), forfeited(game._replace(number=3), 9)])
    expect(page.locator("#twins p")).to_contain_text(["Every move is the same", "part at step 9"])


def test_it_loads_only_the_piece_that_has_its_game(page, write):
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    write(played())
    page.goto(write(played(deal=1)._replace(number=2 * GAMES_A_PIECE)) + "#game=512&step=3")
    assert_at(page, 3)
    assert [url.rpartition("/")[2] for url in loaded if "/games/" in url] == ["1.js"]


def test_a_page_of_text_leads_on_to_its_step_and_view(page, write):
    page.goto(write(played()).replace("replay.html", "game-1.html") + "#step=12&view=1")
    assert_at(page, 12)
    assert page.url.endswith("/replay.html#game=1&step=12&view=1")
    assert face_up(page) == [1]


def test_the_keys_step_through_the_game_and_keep_the_view_after_it_is_chosen(page, visit):
    visit(played())
    page.focus("#view")
    page.select_option("#view", "0")
    for key in ["ArrowRight", "ArrowRight", "ArrowLeft"]:
        page.keyboard.press(key)
    assert_at(page, 1)
    assert face_up(page) == [0]
    page.keyboard.press("Home")
    assert face_up(page) == [0]


def test_it_works_under_a_policy_that_allows_only_the_sites_own_files(browser, write, tmp_path):
    write(played())
    with under_a_strict_policy(browser, tmp_path, "cup/game-1.html#step=12") as page:
        page.click("#next")
        assert_at(page, 13)


def test_an_unknown_seat_shows_no_hand(page, visit):
    visit(played(), "#view=2")
    assert face_up(page) == []
    assert "is dealt" not in page.inner_text("main")


def test_no_hand_shows_until_the_scripts_arrive(page, write, tmp_path):
    viewer = write(played())
    for script in (tmp_path / "assets").glob("*.js"):
        script.write_text("")
    alone = single_game_page(export_game("7", NAMES[:2], played().record))
    (tmp_path / "cup/alone.html").write_text(alone.rpartition("<script>")[0], encoding="utf-8")
    for name in ["replay.html", "game-1.html", "alone.html"]:
        page.goto(viewer.replace("replay.html", name) + "#game=1&view=1")
        assert "trademark" in page.inner_text("body")
        assert "is dealt" not in page.inner_text("body")


@pytest.mark.parametrize("text_size", [16, 32])
@pytest.mark.parametrize("screen", SCREENS)
def test_buttons_stay_put_the_sentence_stays_in_view_and_names_are_whole(
    page, visit, screen, text_size
):
    width, height = SCREENS[screen]
    page.set_viewport_size({"width": width, "height": height})
    sizes = {"fontSizes": {"standard": text_size, "fixed": text_size}}
    page.context.new_cdp_session(page).send("Page.setFontSizes", sizes)
    visit(played(FOUR, bots=LONG_NAMES))
    seen = page.evaluate(
        """() => Array.from({ length: 25 }, () => {
          const box = (id) => document.getElementById(id).getBoundingClientRect();
          const { x, y, bottom } = box("next"), sentence = box("captions");
          const isCut = (each) => each.scrollWidth > each.clientWidth + 1;
          const found = {
            button: [x, y, bottom <= innerHeight],
            inView: document.getElementById("captions").contains(
              document.elementFromPoint(sentence.x + 4, sentence.y + 12)),
            cut: [...document.querySelectorAll("html, #felt, .v-plate, .v-plate bdi")].some(isCut),
          };
          document.getElementById("next").click();
          return found;
        })"""
    )
    assert seen == [{"button": [*seen[0]["button"][:2], True], "inView": True, "cut": False}] * 25
    assert page.evaluate("parseInt(getComputedStyle(document.body).fontSize)") == text_size


def test_all_moves_passed_over_are_shown_and_counted(page, visit):
    game = played(FOUR, stalling=0.97)
    step = max(Replay.of(game.record), key=lambda step: len(step.legal))
    assert len(step.legal) > 20
    visit(game, f"#step={step.number}")
    expect(page.locator("#passed-title")).to_have_text(f"Moves passed over ({len(step.legal) - 1})")
    box, final = (page.locator(each).last.bounding_box() for each in ("#passed", "#passed li"))
    assert final["y"] + final["height"] <= box["y"] + box["height"]


def test_the_chart_of_a_single_round_is_labelled_with_the_winning_score(page, visit):
    game = played(Rules.of("first", 3, 1))
    visit(game)
    assert page.locator("#chart > text").all_text_contents() == ["0", str(max(game.scores))]


def test_a_ten_is_never_half_covered(page, visit):
    visit(played())
    page.set_viewport_size({"width": 360, "height": 640})
    half_covered, large = page.evaluate(
        """() => {
          const zone = document.getElementById("hand0"), halfCovered = [], large = [];
          for (let count = 2; count < 40; count++) {
            zone.replaceChildren(...Array(count).fill("R10").map(cardElement));
            zone.style.setProperty("--count", count);
            const edge = zone.children[1].getBoundingClientRect().left;
            const [corner, face] = [...zone.firstChild.children].map((each) => each.getBoundingClientRect());
            if (corner.right > edge || (face.width && face.right > edge)) halfCovered.push(count);
            if (face.width) large.push(count);
          }
          return [halfCovered, large];
        }"""  # noqa: E501
    )
    assert not half_covered
    assert large[:3] == [2, 3, 4]


@pytest.mark.parametrize(("rules", "word"), [(FIRST, "owes"), (FOUR, "demand")])
def test_the_page_explains_its_words_and_names_its_keys(page, visit, rules, word):
    visit(played(rules), "#step=2")
    page.get_by_role("link", name="How to read this").click()
    expect(page.locator("#help-title")).to_be_in_viewport()
    assert re.search(f"(?s){word}.*Page Down", page.inner_text("#help"))
    assert page.url.endswith("#game=1&step=2")


def test_the_help_says_where_a_wild_dos_goes_and_house_rules_are_in_words(page, visit):
    visit(played(FOUR))
    assert "Alone, it goes only on another Wild DOS." in page.inner_text("#help")
    assert "House rule" not in page.inner_text("main")
    page.goto("about:blank")
    visit(played(Rules.of("second", 2, 1, HOUSE_RULES)))
    for part in ("#heading", "#help"):
        assert "House rule: a Wild DOS may be played alone on any card." in page.inner_text(part)
        assert "a Reverse also acts as a Skip" in page.inner_text(part)
    assert not re.search("_|only on another", page.inner_text("main"))


def test_in_a_frame_it_plays_by_itself_and_tells_the_parent_of_each_end(page, write, tmp_path):
    write(forfeited(played(), 3))
    (tmp_path / "parent.html").write_text(
        """<script>ended = []; onmessage = (event) => ended.push(event.data)</script>
        <iframe src="cup/replay.html#game=1&autoplay=1&speed=8"></iframe>"""
    )
    page.goto((tmp_path / "parent.html").as_uri())
    page.wait_for_function("ended.length")
    frame = page.frame_locator("iframe")
    assert "step 3 of 3" in frame.locator("#place").text_content()
    expect(frame.locator("#controls")).to_be_hidden()
    page.evaluate("document.querySelector('iframe').src = 'cup/replay.html#game=2&autoplay=1'")
    page.wait_for_function("ended.length > 1")
    assert page.evaluate("ended") == [{"type": "dos-game-ended", "game": n} for n in (1, 2)]


def test_in_a_frame_the_result_of_a_game_is_in_sight(page, write, tmp_path):
    write(played(FOUR))
    (tmp_path / "parent.html").write_text(
        '<iframe width=1000 height=600 src="cup/replay.html#game=1&autoplay=1&step=9999"></iframe>'
    )
    page.goto((tmp_path / "parent.html").as_uri())
    result = page.frame_locator("iframe").locator("#captions p", has_text="wins the game")
    expect(result).to_be_in_viewport(ratio=0.9)


def test_a_single_file_shows_each_note_at_its_step_to_those_who_see_that_seat(page, open_alone):
    game = played()
    own = [step.number for step in Replay.of(game.record) if step.seat == 1 and step.decided]
    note = "</script></noscript><img src=x>\nSo it goes."
    open_alone(forfeited(game, own[5] - 1), f"#step={own[0]}", [(own[0], note), (own[5], "I quit")])
    expect(page.locator(".v-note > bdi")).to_have_text(note)
    expect(page.locator(".v-note small")).to_have_text("Note by Bo")
    assert not page.locator("img").count()
    page.keyboard.press("Home")
    assert not page.locator(".v-note").count()
    page.keyboard.press("End")
    expect(page.locator(".v-note").last).to_contain_text("I quit")
    page.select_option("#view", "0")
    assert not page.locator(".v-note").count()


@pytest.mark.parametrize("step", [0, 9])
def test_a_forfeit_shows_where_and_why(page, visit, step):
    visit(forfeited(played(), step), "#step=3")
    page.get_by_role("link", name=f"Bo forfeits after step {step}").click()
    expect(page.locator("#captions")).to_contain_text("Bo forfeits. It ran out of time.")
    expect(page.locator("#far")).to_contain_text("forfeited")


@pytest.mark.parametrize(
    ("rules", "zone"), [(Rules.of("first", 2, 1), "centre"), (Rules.of("second", 4, 1), "hand1")]
)
def test_a_hundred_cards_in_one_place_fit_on_a_phone(page, visit, rules, zone):
    visit(played(rules, bots=("W" * 40,) * 4))
    page.evaluate(
        """(id) => {
          const zone = document.getElementById(id);
          while (zone.children.length < 100) zone.append(zone.firstChild.cloneNode(true));
          zone.style.setProperty("--count", 100);
        }""",
        zone,
    )
    assert_fits(page, 375)
    felt = page.locator("#felt").bounding_box()
    boxes = page.eval_on_selector_all(
        f"#{zone} .v-card", "(cards) => cards.map((card) => card.getBoundingClientRect().toJSON())"
    )
    assert all(
        felt["x"] <= box["left"] < box["right"] <= felt["x"] + felt["width"] for box in boxes
    )
    assert len({(box["top"], box["left"] // 15) for box in boxes}) == 100


@pytest.mark.parametrize(("scheme", "rules"), [("light", FIRST), ("dark", VARIANTS[5])])
def test_the_viewer_is_accessible_and_fits_a_phone(page, visit, scheme, rules):
    game = played(rules)
    page.emulate_media(color_scheme=scheme)
    visit(game, "#step=1", [game._replace(number=2)])
    assert_fits(page, 375)
    assert_accessible(page)


def test_without_javascript_there_is_the_game_as_text(browser, write):
    game = played()
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(write(game).replace("replay.html", "game-1.html"))
        text = page.inner_text("main")
        text, _, explained = text.partition("How to read this")
    assert "Center Row" in explained
    assert text.count("matches ") == sum(bool(s.move.target) for s in Replay.of(game.record))
    assert text.strip().endswith(f"{NAMES[game.winner]} wins the game.")
    assert "Speed" not in text


def test_a_single_file_plays_alone_and_keeps_a_hostile_name_as_text(page, open_alone):
    name = '</script></noscript><img src=x onerror="alert(1)">{1}{R5}'
    open_alone(played(bots=(name, "Bo")), "#step=1")
    expect(page.locator("#captions p").first).to_contain_text(name)
    page.click("#next")
    page.wait_for_url("**/one.html#step=2")
    assert not page.locator("img").count()


def test_the_text_has_notes_after_their_step_and_of_a_very_long_game_only_the_ends(monkeypatch):
    game = played()
    first, *_ = transcript(Replay.of(game.record), game.bots, [(2, "Why not")])
    assert re.search(r"\n2\. .*\nNote: Why not\n3\. ", first)
    monkeypatch.setattr("dos_tournaments.site.game_page._MOST_STEPS", 10)
    rounds = transcript(Replay.of(game.record), game.bots)
    assert all(re.fullmatch(r".* deals\..*\n.*too many.*\n\d+\. .*Scores.*", n) for n in rounds)
