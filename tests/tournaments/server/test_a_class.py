"""A class from its roster to its gradebook, with the real server and commands."""

import csv
import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkdtemp

from tests.support.bots import folder_of, held, like
from tests.support.server import enter, finish
from tests.support.system import dos, dos_json, until
from tests.support.traces import traces

ROSTER = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Adler, Ann",101,0101,aadler@example.edu,CS101-A,Owls,11,
"Böhm, Bo",102,0102,bboehm@example.edu,CS101-A,Owls,11,
"Chen, Cy",103,0103,cchen@example.edu,CS101-A,Ducks,12,
"Díaz, Di",104,0104,ddiaz@example.edu,CS101-B,Larks,13,
"Eze, Ed",105,0105,eeze@example.edu,CS101-B,Moles,14,
"Fox, Flo",106,0106,ffox@example.edu,CS101-B,,,
"""
BOT = """\
from dos_sdk import Bot, effect

def liking(view, move):
    result = effect(view, move)
    spare = len({card.number for card in result.hand})
    return 10 * result.shed + spare - sum(card.colour is None for card in move.cards) * 12

class Owl(Bot):
    def choose(self, view):
        return max(reversed(view.legal), key=lambda move: liking(view, move))
"""
# No bot has 1 Elo or 100,000, so the luck of a tiny final decides nothing.
SCHEME = """\
heading = "DOS bot (991)"
per_day_late = 5
level = [
  { points = 40 },
  { points = 70, elo = 1, if_unclear = "pass" },
  { points = 100, elo = 100_000, if_unclear = "fail" },
]
"""
BY_RANK = """\
per_day_late = 5
level = [
  { points = 40 },
  { points = 80, rank = 2, if_unclear = "estimate" },
  { points = 100, rank = 1, if_unclear = "estimate" },
]
"""


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def in_seconds(count):
    return datetime.fromtimestamp(int(time.time()) + count, UTC).isoformat()


def test_a_class_goes_from_a_canvas_export_to_the_students_file(arena):
    client = arena.client(competition="CS101")
    host = "--server", client.invitation, "--competition", "CS101"
    settings = "--target", 1, "--deals", 2, "--house-bot", "house:eager"
    settings += "--no-ladder", "--deadline", in_seconds(3600)
    dos("competition", "create", "CS101", *settings, *host)

    Path("groups.csv").write_text(ROSTER, encoding="utf-8")
    added = dos("team", "add", "groups.csv", "--invitations", "mail.csv", *host)
    assert "Skipped, with no team: Fox, Flo (line 7)." in added.stdout
    mail = {row["email"]: ("--server", row["invitation"]) for row in rows_of("mail.csv")}
    ann, bo, cy, di, _ = mail.values()

    dos("submit", folder_of({"bot.py": BOT}), *ann)
    dos("submit", folder_of({"bot.py": BOT.replace("liking", "worth")}), *cy)
    assert dos_json("status", *bo)["team"]["entry"] == 1
    (copy,) = dos_json("competition", "similar", "--rounds", 1, *host)["same_files"]
    assert copy["teams"] == ["Ducks", "Owls"]
    dos("team", "disqualify", "Ducks", "--reason", "It is a copy.", *host)
    assert "The reason: It is a copy." in dos("submit", "house:eager", *cy, status=1).stderr

    dos("competition", "set", "--deadline", in_seconds(1), *host)
    dos("team", "extend", "Larks", in_seconds(7200), "--late", *host)
    final = finish(client, until(lambda: next(client.tournaments(), None)))
    assert "extension" in dos("submit", "house:eager", *bo, status=1).stderr
    Path("points.toml").write_text(SCHEME)
    export = "competition", "export", "--scheme", "points.toml", *host
    said = dos(*export, "--out", "early").stderr
    assert "No points yet for Larks." in said
    assert "Left out of canvas.csv and moodle.csv, because the team has no points" in said
    assert "Díaz, Di (Larks)." in said

    dos("submit", like("greedy"), *di)
    dos("team", "extend", "Larks", in_seconds(1), "--late", *host)
    late = until(lambda: client.standings(final.id).late_entries)[0].tournament
    assert "standing" not in dos_json("status", *ann)
    assert f"the late entry of Larks, tournament {late}. To" in dos("overview", *host).stdout
    assert (
        f"Larks, tournament {late}, is published."
        in dos("tournament", "publish", "--yes", *host).stdout
    )
    assert f"Tournament {late} (late entry): rank" in dos("status", *di).stdout
    assert all(dos_json("status", *student)["standing"]["games"] for student in (ann, di))
    dos(*export, "--out", "grading")

    students, listed = rows_of("grading/students.csv"), rows_of("groups.csv")[:5]
    assert [{key: row[key] for key in listed[0]} for row in students] == listed
    assert [(row["status"], row["DOS bot (991)"]) for row in students] == [
        ("played", "70"),
        ("played", "70"),
        ("disqualified", "0"),
        ("played", "65"),
        ("never submitted", "0"),
    ]
    assert students[:2] == rows_of("early/students.csv")[:2]
    assert (students[0]["team_rank"], students[0]["hours_late"]) == ("1", "0")
    assert rows_of("grading/canvas.csv")[3]["ID"] == "104"
    site = client.download_site("site").parent
    assert traces(site, "Larks", "Adler", "example.edu", "CS101-A", "It is a copy").keys() == {
        "Larks"
    }


def test_with_only_a_deadline_no_team_changes_the_grade_of_another(arena):
    client = arena.client(competition="CS102")
    host = "--server", client.invitation, "--competition", "CS102"
    dos("competition", "create", "CS102", "--deadline", in_seconds(3600), *host)
    owls, _, larks, ducks = (
        ("--server", invited.invitation)
        for invited in client.add_teams(["Owls", "Hawks", "Larks", "Ducks"])
    )
    mortal = like("greedy", "os.path.exists('held') and os._exit(3)")
    enter(client, mortal, "Ducks")
    Path("points.toml").write_text(BY_RANK)

    def grades():
        out = mkdtemp(dir=".")
        dos("competition", "export", "--scheme", "points.toml", "--out", out, *host)
        return {row["team"]: row for row in rows_of(Path(out, "grades.csv"))}

    def late_entry_of(team):
        entries = client.tournaments
        return finish(
            client, until(lambda: next((t for t in entries() if t.late_bot == team), None))
        )

    dos("team", "extend", "Larks", in_seconds(7200), *host)
    with held(mortal, arena.folder.bundle_store):
        for team, bot in [("Owls", "greedy"), ("Hawks", "eager"), ("Larks", "random")]:
            enter(client, like(bot), team)
        until(lambda: "Ducks" in client.overview().competitions[0].not_working)
        assert "taken off the ladder" in dos("status", *ducks).stdout
        dos("competition", "set", "--deadline", in_seconds(1), *host)
        final = finish(client, until(lambda: next(client.tournaments(), None)))
    before = grades()
    assert before["Ducks"]["forfeits"] == before["Ducks"]["games"] == "600"
    assert [row["points"] for row in before.values()] == ["100", "80", "", "40"]
    for team in (owls, larks):
        unseen = dos("replay", "export", "--tournament", final.id, *team, status=1)
        assert f"no tournament {final.id}" in unseen.stderr

    # Both now play as well as the best, which would move every rank in a new final.
    enter(arena.client(larks[1]), like("greedy", "pass"))
    dos("team", "extend", "Larks", in_seconds(1), *host)
    late_entry_of("Larks")
    asked = dos("tournament", "publish", *host, status=1)
    assert "Ducks forfeited 600 of 600 games" in asked.stdout
    enter(client, like("greedy", "..."), "Ducks")
    dos("tournament", "judge", "Ducks", *host)
    late_entry_of("Ducks")
    dos("tournament", "publish", "--yes", *host)

    after = grades()
    assert [each.id for each in client.tournaments() if each.final] == [final.id]
    assert (after["Owls"], after["Hawks"]) == (before["Owls"], before["Hawks"])
    for row in (after["Larks"], after["Ducks"]):
        assert (row["version"], row["forfeits"], row["penalty"]) == ("2", "0", "0")
        assert float(row["elo"]) > float(after["Hawks"]["elo"])
    assert dos_json("status", *owls)["standing"]["games"] == 600
