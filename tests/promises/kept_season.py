"""A season with divisions, a host's own bot, a milestone, a freeze, a knock-out and a sequel."""

import json
import time
from pathlib import Path

from dos_proto.v1.competition_pb2 import Settings, Team
from dos_referee.protocol.json_form import as_dict
from dos_sdk.client import Client
from tests.support.bots import python_bot
from tests.support.server import enter, finish
from tests.support.system import dos, serving, until

BACKUP, NOTED, AUDITS = "season-backup.zip", "season.json", "season-audits"
NAME = "Season"
FAR_OFF = 4_000_000_000  # In 2096.


def keep_a_season(kept):
    tomorrow = int(time.time()) + 86_400
    settings = Settings(rules={"target": 1}, deals=2, divisions=["new", "open"], approve_teams=True)
    settings.MergeFrom(Settings(ladder_precision=2000, hold_final=True))
    settings.milestones.add(name="First", deadline={"seconds": tomorrow})
    with serving("season") as server, Client(server.invitation, NAME) as host:
        host.create_competition(NAME, settings)
        enter(host, python_bot("return view.legal[-1]"), "house:staff")
        host.update_competition(Settings(house_bots=["house:staff"]), ["house_bots"])
        teams = [Team(name="Owls", division="new"), Team(name="Hawks", division="open")]
        owls, _ = host.add_teams(teams)
        with Client(host.set_link()) as newcomer:
            newcomer.join("Ducks", contact="ducks@example.org", division="open")
        enter(host, "house:random", "Hawks")
        with Client(owls.invitation) as team:
            enter(team, python_bot(at_import="# To be withdrawn."))
            list(team.follow_submission(team.submit(python_bot(), message="The second.").id))
            team.withdraw_version(1)
        until(lambda: host.ladder().games_played and host.ladder().reason)

        settings.milestones[0].deadline.seconds = int(time.time())
        host.update_competition(settings, ["milestones"])
        milestone = finish(host, until(lambda: next(host.tournaments(), None)))
        host.publish_tournament(milestone.id)
        knockout = finish(host, host.start_knockout(2, milestone.id, deals=4, hold=False))
        end = Settings(deadline={"seconds": FAR_OFF})
        end.ladder_freeze.seconds = FAR_OFF - int(time.time())  # Frozen whenever it is read.
        host.update_competition(end, ["deadline", "ladder_freeze"])
        host.create_competition("Sequel", earlier=NAME)
        for name, each in (
            ("milestone", milestone),
            ("knockout", knockout),
            ("ladder", host.ladder()),
        ):
            host.download_audit(kept / AUDITS / name, each.id)
        noted = {"host": server.invitation, "read": read_the_season(host)}
        dos("backup", "--data", "season", kept / BACKUP)
    Path(kept, NOTED).write_text(json.dumps(noted, separators=(",", ":")) + "\n")


def read_the_season(host):
    played = [host.ladder(), *host.tournaments()]
    return {
        "competitions": list(map(as_dict, host.competitions())),
        "teams": list(map(as_dict, host.teams())),
        "versions": list(map(as_dict, host.submissions("Owls"))),
        "standings": [as_dict(host.standings(each.id)) for each in played],
        "games": [list(map(as_dict, host.games(each.id))) for each in played],
    }
