"""A class's term and a club's year, by the commands alone, with real bots on a real server."""

import csv
import re
import time
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.bots import like, source
from tests.support.browser import assert_accessible, assert_fits, follow
from tests.support.server import arena_in
from tests.support.system import dos, dos_json, until
from tests.support.traces import traces

ATOM = "{http://www.w3.org/2005/Atom}"
SCHEME = """
[[level]]
points = 40
[[level]]
points = 100
share = 0.5
against = "house:staff"
if_unclear = "fail"
"""


@pytest.fixture
def arena(sandbox, tmp_path):
    with arena_in(tmp_path / "data", sandbox) as arena:
        dos("join", arena.invitation)
        yield arena


def moment(from_now):
    return datetime.fromtimestamp(time.time() + from_now, UTC).isoformat(" ", "seconds")


def pass_deadline(flag, prefix=""):
    """Sets a deadline that is after all uploads so far, and waits for the games that follow."""
    before = len(dos_json("tournament", "list")["tournaments"])
    dos("competition", "set", flag, prefix + moment(1))
    until(lambda: len(dos_json("tournament", "list")["tournaments"]) > before)
    return dos_json("tournament", "follow")


def export(out, *flags):
    dos("competition", "export", "--out", out, "--scheme", "points.toml", *flags)
    with Path(out, "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["team"]: row for row in csv.DictReader(file)}


def test_a_class_goes_through_a_milestone_a_final_and_a_second_assignment(arena):
    Path("course").mkdir()
    Path("course/staff.py").write_text(source("return view.legal[-1]  # staff only"))
    Path("course/first.toml").write_text(
        f"""name = "First"
        target = 1
        deals = 20
        ladder = false
        time_zone = "Europe/Berlin"
        house_bots = ["./staff.py"]
        deadline = "{moment(7200)}"
        [[milestone]]
        name = "Week 3"
        deadline = "{moment(3600)}"
        """
    )
    Path("points.toml").write_text(SCHEME)
    Path("roster.csv").write_text("Team,Name,Email\nOwls,Ann,a@example.org\nHawks,Bo,b@example.org")
    assert "house:staff" in dos("competition", "create", "--file", "course/first.toml").stdout
    invited = dos_json("team", "add", "roster.csv")["teams"]
    owls, hawks = (["--server", each["invitation"]] for each in invited)

    another = dos("competition", "set", "--milestone", f"Week 5={moment(5400)}", status=1)
    assert "leaves out Week 3" in another.stderr
    assert "for the milestone Week 3" in dos("status", *owls).stdout
    dos("site", "--out", "site")
    assert "Next deadline: <bdi>Week 3" in Path("site/index.html").read_text()
    dos("submit", like("greedy"), *owls)
    assert "house:staff" in dos("challenge", "house:staff", *owls).stdout
    dos("download", 1, "--team", "house:staff", "--out", "stolen", *owls, status=1)

    pass_deadline("--milestone", "Week 3=")
    assert "milestone Week 3 are still to come" in dos("status", *owls).stdout
    dos("standings", "--tournament", "Week 3", *owls, status=1)
    dos("tournament", "publish", "--yes")
    assert "last looked:\n  The results of the milestone" in dos("status", *owls).stdout
    assert dos_json("verify", "--tournament", "week 3", *owls)["verified"]
    milestone = export("week-3", "--tournament", "Week 3")
    assert [(row["status"], row["points"], row["team_rank"]) for row in milestone.values()] == [
        ("played", "100", "1"),
        ("never submitted", "0", ""),
    ]

    dos("submit", like("eager"), *hawks)
    assert pass_deadline("--deadline")["tournament"]["final"]
    dos("tournament", "publish", "--yes")
    assert [row["status"] for row in export("final").values()] == ["played", "played"]
    dos("site", "--out", "site", *owls)
    assert not traces(Path("site"), "staff only")

    dos("competition", "create", "Second", "--from", "First", "--edition", "second")
    dos("team", "extend", "Hawks", moment(600), "--competition", "First")
    assert "Say which this is for" in dos("submit", like("greedy"), *hawks, status=1).stderr
    assert dos_json("submit", like("greedy"), "--competition", "First", *hawks)["version"] == 2
    sent = dos("submit", like("greedy"), *owls)
    assert "First takes no more uploads from you, so this is for Second" in sent.stderr
    assert "entry of Owls in Second" in sent.stdout

    dos("competition", "close", "First", "--yes")
    assert dos_json("competition", "show")["settings"]["house_bots"] == ["house:staff"]
    assert dos_json("submit", like("eager"), *hawks)["competition"] == "Second"
    assert (
        "is closed"
        in dos("submit", like("eager"), "--competition", "First", *owls, status=1).stderr
    )
    assert (
        "Owls" in dos("standings", "--tournament", "Week 3", "--competition", "First", *owls).stdout
    )
    assert export("again", "--tournament", "Week 3", "--competition", "First") == milestone


def test_a_club_with_two_divisions_goes_from_sign_up_to_a_revealed_bracket(arena, page):
    settings = ["--target", 1, "--deals", 10, "--no-ladder", "--approve-teams"]
    dos("competition", "create", "Club", *settings, "--division", "juniors", "--division", "open")
    link = dos_json("competition", "link")["link"]
    members = {
        "Owls": "open",
        "Hawks": "open",
        "<b>Wrens": "juniors",
        "Larks": "juniors",
        "Crows": "juniors",
    }
    logins = {}
    for number, (team, division) in enumerate(members.items()):
        contact = f"member{min(number, 3)}@example.org"
        joined = dos("join", link, "--team", team, "--division", division, "--contact", contact)
        logins[team] = ["--server", joined.stdout.split()[-1]]
    dos("join", arena.invitation)
    listed = dos("team", "list")
    assert listed.stdout.count("awaits approval") == 5
    assert "2 teams joined with the same contact: Larks, Crows." in listed.stderr
    assert "yet to approve" in dos("submit", like("greedy"), *logins["Owls"], status=1).stderr
    assert "were changed: Owls." in dos("team", "approve", "Owls", "Nobody", status=1).stderr
    dos("team", "approve", *members)
    for (team, login), bot in zip(
        logins.items(), ["greedy", "eager", "greedy", "eager", "random"], strict=True
    ):
        dos("submit", like(bot, f"assert {team!r}"), *login)

    pass_deadline("--deadline")
    knockout = dos_json("tournament", "start", "--knockout", 8, "--deals", 8)
    juniors = dos_json("standings", "--division", "juniors")["standings"]
    assert (len(juniors), juniors[0]["rank"]) == (3, 1)
    assert [line["rank"] for line in knockout["standings"]] == [1, 2, 3, 4, 5]
    winner, folder = knockout["standings"][0]["bot"], f"tournament-{knockout['tournament']['id']}"
    dos("site", "--out", "site")
    assert not list(Path("site").glob("tournament-*"))
    assert "<entry>" not in Path("site/feed.xml").read_text()
    assert "knock-out are still to come" in Path("site/index.html").read_text()
    for command in re.findall("dos (tournament publish .*)", dos("overview").stdout):
        dos(*command.split(), "--yes")
    dos("site", "--out", "site", *logins["Owls"])
    assert not traces(Path("site"), "member0@")
    promised = knockout["tournament"]["stages"][0]["commitment"]
    assert "and the bracket" in dos("verify", f"site/{folder}", "--hash", promised).stdout
    entries = ElementTree.parse("site/feed.xml").findall(f"{ATOM}entry")
    assert [entry.findtext(f"{ATOM}title") for entry in entries] == [
        "Club: The results of the knock-out are out",
        "Club: The results of the final are out",
    ]
    assert winner in entries[0].findtext(f"{ATOM}content")
    assert all(Path("site", entry.find(f"{ATOM}link").get("href")).is_file() for entry in entries)

    page.goto(Path("site/index.html").resolve().as_uri())
    follow(page.get_by_role("link", name="Tournament 1 (final)"))
    assert page.locator("section:has(h2:has-text('juniors')) tbody tr").count() == 3
    assert_accessible(page)
    assert_fits(page, 320)
    page.goto(Path("site", folder, "index.html").resolve().as_uri())
    assert page.locator(".match.bye").count() == 3
    assert "<b>Wrens" in page.inner_text(".bracket")
    assert_accessible(page)
    assert_fits(page, 320)

    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto(Path("site/projector-1.html").resolve().as_uri())
    assert page.locator("#board h2 bdi").all_inner_texts() == ["juniors", "open"]
    follow(page.get_by_role("link", name="Knock-out"))
    assert page.evaluate(
        "board.scrollHeight <= board.clientHeight && board.scrollWidth <= board.clientWidth"
    )
    last = page.locator(".bracket section:last-child li:not(.third)")
    games = set()
    for shown in range(5):
        assert page.locator(".wins:visible").count() == 2 * shown
        assert last.locator("bdi:visible").count() == max(min(shown - 1, 2), 0)
        assert not page.is_visible(".verdict")
        page.keyboard.press("ArrowRight")
        names = page.locator(".match.current bdi").all_inner_texts()
        table = page.frame_locator("#stage iframe").locator("#felt")
        for name in names:
            table.get_by_text(name, exact=True).wait_for()
        games.add(page.get_attribute("#stage iframe", "src"))
        assert page.locator(".wins:visible").count() == 2 * shown
        page.keyboard.press("ArrowRight")
    assert len(games) == 5
    assert winner in page.inner_text(".verdict")
    assert page.is_visible(".verdict")
