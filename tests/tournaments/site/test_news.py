"""What the site says of a competition as it goes on."""

import re
import time
from itertools import accumulate
from pathlib import Path

import pytest

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_PAUSED
from dos_proto.v1.standings_pb2 import Standing
from dos_tournaments.hosting import competitions, erasing, freeze, publishing, tournaments
from dos_tournaments.results import Results
from dos_tournaments.site import rendering
from dos_tournaments.site.build import build_site
from dos_tournaments.site.rating_history import RatingHistory, Step
from dos_tournaments.site.wording import spoken_time
from dos_tournaments.store.models import Competition, KindName, Submission, Tournament, Trial
from tests.support.hosting import DAY, Cup
from tests.support.ladder_batches import LadderCup
from tests.support.site_files import files_in, text_of

HEBREW = "ינשופים 2"


def page(cup, path="index.html", quick=False):
    build_site(cup.folder.database, Path("site"), replays="0", quick=quick)
    return text_of(Path("site", path))


def entered(folder, *names, **settings):
    cup = Cup(folder, *names, **settings)
    for name in names:
        cup.enter(name, f"# {name}")
    return cup


@pytest.mark.parametrize(
    ("seconds", "zone", "words"),
    [
        (1801436340, "Europe/Berlin", "Sunday 31 January 2027, 23:59 (Europe/Berlin)"),
        (1801436400, "Etc/GMT+12", "Sunday 31 January 2027, 11:00 (UTC-12)"),
        (1801436400, "UTC+5:30", "Monday 1 February 2027, 04:30 (UTC+5:30)"),
        (1801436399, "", "Sunday 31 January 2027, 22:59:59 (UTC)"),
    ],
)
def test_a_time_is_written_in_words(seconds, zone, words):
    assert spoken_time(seconds, zone) == words


def test_the_deadline_and_the_hosts_words_are_shown_as_text(folder):
    cup = LadderCup(folder, "a", "b", description="<b>Bold</b> & free", time_zone="Asia/Tokyo")
    cup.set(deadline={"seconds": 4000000020})
    cup.call(competitions.announce, "<script>first</script>")
    cup.call(competitions.announce, "Second")
    cup.ladder()
    for path in ("index.html", "competition-1.html", "tournament-1/index.html"):
        text = page(cup, path)
        assert "Deadline Tuesday 2 October 2096, 16:07 (Asia/Tokyo)" in text
        assert re.search("Second.*1 earlier announcement.*<script>first</script>", text)
        assert ("<b>Bold</b> & free" in text) == ("/" not in path)
    cup.call(competitions.withdraw_announcement, 2)
    assert "Second" not in page(cup, "tournament-1/index.html")


def test_house_bots_are_not_counted_as_teams(folder):
    cup = LadderCup(folder, "a", "b", house_bots=["house:eager"])
    cup.play(*"ab", deals=1)
    assert "2 teams and 1 house bot, 2 games" in page(cup)


def test_recent_uploads_leave_out_failures_extensions_and_the_disqualified(folder):
    cup = entered(folder, "Owls", "Cheats", house_bots=["house:eager"])
    cup.add("Failing", "Late")
    cup.decide(cup.submit("Failing").id, Trial.FAILED)
    cup.enter("Owls", "# again")
    cup.change_team("Cheats", disqualified=True)
    late = cup.enter("Late")
    cup.set_deadline(DAY)
    with folder.database.write() as session:
        session.get_one(Submission, late.id).uploaded_at += 2 * DAY
    uploads = page(cup).partition("Recent uploads")[2]
    assert re.findall(r"(\S+) v(\d)", uploads) == [("Owls", "2"), ("Owls", "1")]


def test_progress_and_a_pause_show_for_a_tournament_and_a_ladder(folder):
    cup = LadderCup(folder, "a", "b")
    ladder, tournament = cup.ladder(), cup.start()
    assert "Tournament 2 is under way. 0 of 4 games" in page(cup)
    for each in (ladder, tournament):
        cup.call(tournaments.control, each.id, TOURNAMENT_STATE_PAUSED)
    for path in ("index.html", "projector-1.html"):
        text = page(cup, path, quick=True)
        assert "Tournament 2 is paused. 0 of 4 games" in text
        assert "The ladder is paused." in text


def test_an_old_tournament_points_on_and_a_removed_entry_is_noted(folder):
    cup = entered(folder, "a", "b", "Cheats")
    cup.finish()
    assert not re.search("newer|removed", page(cup, "tournament-1/index.html"))
    cup.finish()
    cup.change_team("Cheats", disqualified=True)
    old = page(cup, "tournament-1/index.html")
    assert "Tournament 2 is newer than this" in old
    assert "1 entry has been removed" in old
    assert "newer" not in text_of("site/tournament-2/index.html")


def test_a_ladder_counts_each_removed_team_once(folder):
    cup = LadderCup(folder, "a", "b", "Cheats", "Gone")
    cup.play("Cheats", "Gone", deals=1)
    cup.enter("Gone", "# again")
    cup.enter("a", "# again")
    cup.ladder()
    assert "removed" not in page(cup, "tournament-1/index.html")
    cup.change_team("Cheats", disqualified=True)
    cup.call(erasing.erase_team, "Gone")
    assert "2 teams have been removed" in page(cup, "tournament-1/index.html")


def test_a_quick_build_writes_a_few_files_and_a_whole_one_catches_up(folder):
    cup = LadderCup(folder, *"abcd")
    cup.play(*"ab", deals=1)
    page(cup)
    before = files_in("site")
    cup.play(*"ad", deals=1)
    assert "4 games" in page(cup, quick=True)
    new = {path.removeprefix("site/") for path, _ in files_in("site").items() - before.items()}
    its = "index.html", "standings.json", "standings.csv", "games/0/0.js", "team-4.html"
    its += ("rules.html",)
    assert new == {"index.html", "projector-1.html", *(f"tournament-1/{name}" for name in its)}
    assert "of 2 games" in text_of("site/tournament-1/team-1.html")
    assert "of 4 games" in page(cup, "tournament-1/team-1.html")
    assert '"last_batch": 2' in Path("site/tournament-1/audit/tournament.json").read_text()


def test_a_page_tells_when_it_last_changed(folder, monkeypatch):
    def updated(now):
        monkeypatch.setattr(rendering, "time", lambda: now)
        return re.search("Updated (.*?) UTC", page(cup))[1]

    cup = Cup(folder)
    assert updated(0) == updated(60) == "1 Jan, 00:00"
    cup.call(competitions.announce, "News")
    assert updated(120) == "1 Jan, 00:02"


def test_a_history_has_a_step_for_each_version_and_one_for_going_back(folder):
    cup = LadderCup(folder, "a", "b")
    cup.play(*"ab")
    cup.enter("a", "# second")
    cup.play(*"ab")

    def told():
        cup.ladder()
        page(cup)
        found = re.search(
            'class="history".*?"(.*?with.*?)"', Path("site/tournament-1/team-1.html").read_text()
        )
        return re.findall(r"version (\d)", found[1])

    assert told() == ["1", "2"]
    assert re.search(r"From \d+ with version 1 to", text_of("site/tournament-1/index.html"))
    cup.enter("a", "# a")
    assert told() == ["1", "1"]


def test_steps_are_as_wide_as_their_time_and_as_high_as_their_rating():
    lines = [Standing(group=1, elo=elo, low=elo - 50, high=elo + 50) for elo in (1450, 1550, 1650)]
    steps = RatingHistory(list(map(Step, (0, 20, 100), lines))).chart
    assert [(step.left, step.right) for step in steps] == [(0, 15), (15, 75), (75, 100)]
    assert [step.middle for step in steps] == [83.3, 50, 16.7]
    assert (steps[0].bottom, steps[2].top) == (100, 0)


def test_a_held_final_shows_only_its_hash_until_the_host_publishes(folder):
    cup = LadderCup(folder, "a", "b", hold_final=True, ladder_freeze={"seconds": DAY})
    cup.play(*"ab", deals=1)
    cup.set_deadline(-1)
    with folder.database.write() as session:
        freeze.follow(session, session.get_one(Competition, 1), time.time())
    assert re.search(r"frozen, as they stood on.*Ladder 1 \(frozen\).*2 games", page(cup))
    final = cup.start(final=True)
    promise = f"final are still to come. The hash of its secret is {final.stages[0].commitment}"
    assert promise in page(cup)
    assert promise in text_of("site/projector-1.html")
    before = files_in("site")

    cup.play(*"ab", deals=1)
    cup.finish(final)
    build_site(folder.database, Path("site"), also=final.id)
    assert files_in("site") == before

    cup.call(publishing.publish)
    assert re.search(r"Tournament 2 \(final\).*Ladder 1 ?2 teams, 4 games", page(cup))
    assert not re.search("still to come|frozen", page(cup))
    assert "The final is newer" in text_of("site/tournament-1/index.html")


def test_a_challenge_leaves_the_site_and_a_late_entry_is_shown_with_its_final(folder):
    cup = entered(folder, "a", "b")
    challenge = cup.finish()
    page(cup)
    with folder.database.write() as session:
        session.get_one(Tournament, challenge.id).kind = KindName.CHALLENGE
    cup.set_deadline(-1)
    cup.finish(cup.start(final=True))
    assert "late entry" not in page(cup)
    cup.finish(cup.call(tournaments.judge, "b", 2))
    for path in ("index.html", "projector-1.html", "tournament-2/index.html"):
        assert re.search(r" b late entry \d+", page(cup, path))
    assert sorted(path.name[-1] for path in Path("site").glob("tournament-*")) == ["2", "3"]


def test_a_teams_page_lists_its_entrys_games_by_result(folder):
    cup = LadderCup(folder, "a", "b", "quitter")
    for pair in [("a", "b"), ("b", "quitter"), ("quitter", "a")]:
        cup.play(*pair)
    page(cup)
    games = list(Results(folder.database).games(1))
    for number, team in [(1, "a"), (3, "quitter")]:
        html = Path(f"site/tournament-1/team-{number}.html").read_text()
        listed = {
            game: result
            for result, gaps in re.findall(r'id="(\w+)" [^>]*data-gaps="(.*?)"', html)
            for game in accumulate(map(int, gaps.split()))
        }
        loss = "forfeited" if team == "quitter" else "lost"
        own = [game for game in games if team in game.bots]
        assert listed == {n.id: "won" if n.bots[n.winner] == team else loss for n in own}


def test_a_right_to_left_name_is_set_apart_wherever_it_stands(folder):
    cup = LadderCup(folder, HEBREW, f"{HEBREW} quitter", "c", anchor=HEBREW)
    with folder.database.write() as session:
        session.get_one(Competition, 1).name = f"{HEBREW}027"
    cup.play(HEBREW, f"{HEBREW} quitter", deals=1)
    cup.finish(cup.start(deals=1))
    pages = list(build_site(folder.database, Path("site"), replays="1").parent.rglob("*.html"))
    assert sum(HEBREW in path.read_text() for path in pages) > 10
    apart = "<bdi.*?</bdi>|\N{FIRST STRONG ISOLATE}.*?\N{POP DIRECTIONAL ISOLATE}|<[^>]*>"
    bare = {path.name for path in pages if HEBREW in re.sub(apart, "", path.read_text())}
    assert not bare
