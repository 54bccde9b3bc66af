"""A class from its roster to its gradebook, with the real server and commands."""

import csv
import time
from datetime import UTC, datetime
from pathlib import Path

from tests.support.bots import folder_of, like
from tests.support.server import finish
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

    dos("team", "extend", "Larks", in_seconds(7200), "--late", *host)
    dos("competition", "set", "--deadline", in_seconds(1), *host)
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
    assert f"the late entry of Larks, tournament {late}. `dos" in dos("overview", *host).stdout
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
