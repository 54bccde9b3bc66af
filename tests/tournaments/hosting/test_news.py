import re
import time
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import pytest

from dos_proto.v1.competition_pb2 import Team
from dos_referee.errors import UserError
from dos_tournaments.hosting import alerts, competitions, erasing, ladders, recipients
from dos_tournaments.hosting.leaders import note_new_leaders
from dos_tournaments.play import lifecycle
from dos_tournaments.results import Results
from dos_tournaments.results.news import news_of
from dos_tournaments.site.build import build_site
from dos_tournaments.store.models import State, Submission
from dos_tournaments.wording.chat import inert, without_mentions
from tests.support.ladder import never_rest_between_ratings, play_until_it_rests
from tests.support.season import RiggedWorkers, SeasonCup, at, in_order, seconds
from tests.support.traces import traces

# Nothing is sent in these tests. They only read what would be.
NEWS, ALERTS = "json://127.0.0.1:1/news-token", "json://127.0.0.1:1/alerts-token"


def news(cup):
    with Results(cup.folder.database).snapshot() as snapshot:  # Even from the host's snapshot.
        return news_of(snapshot, 1)


def sent(cup, address, from_now=0):
    """The letters that the address is owed, which then count as sent. Not the first welcome."""
    now, letters = time.time() + from_now, []
    for outbox in recipients.outboxes(cup.folder, now):
        for letter in outbox.letters if outbox.address == address else ():
            recipients.mark_sent(cup.folder.database, outbox, letter, now)
            letters.append(f"{letter.title} | {letter.body}")
    return [each for each in letters if "will come here" not in each]


async def leaders_after_play(cup, *order):
    ladders.keep_in_step(cup.folder.database)
    await play_until_it_rests(cup, RiggedWorkers(cup.folder.database, in_order(order)))
    note_new_leaders(cup.folder.database, time.time())
    return [item.title for item in reversed(news(cup)) if item.key.startswith("lead")]


def test_held_results_are_no_news_and_a_chat_gets_no_spoiler(folder):
    cup = SeasonCup(folder, "Owls", "Hawks", hold_final=True, news_to=[NEWS])
    cup.play_the_final(["Owls", "Hawks"])
    cup.play(cup.start_knockout(2), ["Owls", "Hawks"])
    assert (news(cup), sent(cup, NEWS)) == ([], [])
    cup.publish()
    (item,) = news(cup)
    assert item.spoiler.startswith("1. Owls; 2. Hawks.")
    assert sent(cup, NEWS) == ["Cup: The results of the final are out | 2 bots played 4 games."]
    assert sent(cup, NEWS) == []
    cup.extend("Hawks", 600)
    assert news(cup) == []


@pytest.mark.parametrize("is_milestone", [False, True])
def test_results_are_fresh_news_when_a_long_extension_ends(folder, is_milestone):
    cup = SeasonCup(folder, "Owls", "Hawks", news_to=[NEWS])
    if is_milestone:
        cup.set_milestone(-5)
        cup.change_in_milestone("Owls", extension=seconds(200_000))
    else:
        cup.set_deadline(-5)
        cup.extend("Owls", 200_000)
    cup.play(cup.started()[0])
    assert sent(cup, NEWS) == []
    with at(200_100):
        assert len(sent(cup, NEWS)) == 1


def test_an_address_gets_nothing_from_before_it_was_given(folder):
    cup = SeasonCup(folder)
    with at(-60):
        cup.call(competitions.announce, "Old")
    cup.set(news_to=[NEWS])
    cup.call(
        competitions.announce, "New, @everyone: see https://example.org/a_b or ann@example.org"
    )
    assert sent(cup, NEWS) == [
        "Cup: From the host | New, \uff20everyone: see https://example.org/a_b or ann@example.org"
    ]


async def test_a_new_leader_is_told_once_and_not_in_a_freeze(folder, monkeypatch):
    never_rest_between_ratings(monkeypatch)
    teams = [Team(name=name, division="open") for name in ("Owls", "Hawks")]
    settings = {"ladder": True, "ladder_precision": 400, "divisions": ["open"]}
    cup = SeasonCup(folder, *teams, house_bots=["house:eager"], **settings)
    first = ["A new leader of the division open: Owls", "A new leader of the ladder: Owls"]
    assert sorted(await leaders_after_play(cup, "house:eager", "Owls", "Hawks")) == first
    assert sorted(await leaders_after_play(cup, "house:eager", "Owls", "Hawks")) == first

    cup.set(deadline=seconds(600), ladder_freeze={"seconds": 3600})
    cup.started()
    cup.enter("Hawks", "# better")
    assert sorted(await leaders_after_play(cup, "Hawks", "house:eager", "Owls")) == first
    cup.set("ladder_freeze")
    cup.started()
    assert "A new leader of the ladder: Hawks" in await leaders_after_play(
        cup, "Hawks", "house:eager", "Owls"
    )
    cup.call(erasing.erase_team, "Owls")
    assert "Owls" not in str(news(cup))


def test_the_host_hears_of_each_trouble_once(folder, monkeypatch):
    cup = SeasonCup(folder, "Owls", "Hawks", hold_final=True, alerts_to=[ALERTS], news_to=[NEWS])
    assert sent(cup, ALERTS) == []
    played = cup.start()
    lifecycle.stop_running(folder.database, played.id, State.PAUSED, "The sandbox failed.")
    with folder.database.write() as session:
        session.get_one(Submission, 1).rested_for = "It crashed."
    monkeypatch.setattr(alerts, "SHORT_BYTES", 1 << 60)
    cup.submit("Hawks", "# still on trial")
    cup.set_deadline(-600)
    assert [each.partition(" | ")[0] for each in sent(cup, ALERTS)] == [
        "Cup: The disk is short",
        f"Cup: Tournament {played.id} is paused",
        "Cup: The entry of Owls has stopped working",
        "Cup: The final has not started",
    ]
    cup.pass_all_trials()
    cup.play(cup.started()[0], ["Owls", "Hawks"])
    (held,) = sent(cup, ALERTS)
    assert held.startswith("Cup: The final waits to be published | To release it: dos tournament")
    assert sent(cup, ALERTS) == sent(cup, NEWS) == []


def test_an_alert_comes_again_only_after_its_cause_has_been_gone_for_a_while(folder, monkeypatch):
    cup = SeasonCup(folder, alerts_to=[ALERTS])
    counts = []
    for from_now, short in [
        (0, 1 << 60),
        (10, 0),
        (20, 1 << 60),
        (4000, 1 << 60),
        (4010, 0),
        (4020, 1 << 60),
    ]:
        monkeypatch.setattr(alerts, "SHORT_BYTES", short)
        counts.append(len(sent(cup, ALERTS, from_now)))
    assert counts == [1, 0, 0, 0, 0, 1]


def test_only_the_host_is_given_the_addresses(folder):
    cup = SeasonCup(folder, "Owls", news_to=[NEWS], alerts_to=[ALERTS])
    link = cup.caller_with(cup.call(competitions.set_link, True, str))
    build_site(folder.database, Path("site"))
    told = [
        cup.status("Owls"),
        cup.call(competitions.get, by="Owls"),
        competitions.get(folder, link, ""),
    ]
    assert "-token" not in str(told)
    assert not traces(Path("site"), "news-token", "alerts-token")
    assert cup.call(competitions.get).settings.news_to == [NEWS]


def test_an_address_that_apprise_cannot_use_is_refused_without_being_repeated(folder):
    with pytest.raises(UserError, match="address 2 of `news_to`") as refusal:
        SeasonCup(folder, news_to=[NEWS, "pigeon://password"])
    assert "password" not in str(refusal.value)


@pytest.mark.parametrize(
    "name",
    [
        *("@everyone", "x@here", "<@123>", "<@&9>", "<!channel>", "#general", "&lt;b&gt;"),
        *("[a](b)", "<b>a</b>", "**a**", "_a_", "||a||", "`a`", "~~a~~", ":skull:"),
        *("http://a", "evil.example", "/start"),
    ],
)
def test_a_name_is_no_markup_link_or_mention(name):
    shown = inert(name)
    assert not re.search(r"[@<>\[\]*~`|#&]|(?<![a-z])_|:\S|\w\.\w|^/", shown)
    assert unicodedata.normalize("NFKC", shown) == name


def test_an_announcement_keeps_a_link_that_a_name_would_lose():
    assert without_mentions("https://example.org/@club @ann") == "https://example.org/@club ＠ann"  # noqa: RUF001
    assert "10.0" not in inert("10.0.0.1")


def test_plain_words_stay_as_they_are():
    for text in ("my_bot v2.1: 1. Owls; 2. A/B", "Über-Eulen 🦉"):
        assert inert(text) == without_mentions(text) == text


def test_the_feed_keeps_names_as_text_and_its_ids_when_a_team_is_renamed(folder):
    cup = SeasonCup(folder, "<b>Owls & co", "Hawks")
    cup.call(competitions.announce, "]]> \uffff <script>")
    cup.play(cup.start(), ["<b>Owls & co", "Hawks"])

    def entries():
        build_site(folder.database, Path("site"))
        every = ElementTree.parse("site/feed.xml").iterfind("{*}entry")
        return {each.findtext("{*}id"): each.findtext("{*}content") for each in every}

    before = entries()
    assert "]]> \ufffd <script>" in before.values()
    assert any("1. <b>Owls & co; 2. Hawks" in text for text in before.values())
    cup.rename("Hawks", "Wrens")
    assert entries().keys() == before.keys()
    assert "Hawks" not in str(entries())
