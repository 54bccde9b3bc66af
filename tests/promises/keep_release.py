"""Keeps what this release stores: python -m tests.promises.keep_release NAME"""

import gzip
import json
import os
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from dos_proto.v1.competition_pb2 import Settings, Team
from dos_sdk.client import Client
from tests.promises.kept_class import keep_a_class
from tests.promises.kept_season import keep_a_season
from tests.support.bots import faulty_after_its_trial, python_bot
from tests.support.server import enter, finish, tried
from tests.support.system import dos, dos_json, serving, until


def hold_a_competition(kept):
    """With a failed version, a forfeit, an erased team, an expired tournament and two stages."""
    rules = {"edition": "EDITION_SECOND", "seats": 3, "target": 60}
    rules["options"] = ["wild_dos_on_anything"]
    with serving("data") as server, Client(server.invitation) as host:
        host.create_competition(
            "Cup", Settings(rules=rules, deals=1, house_bots=["house:eager"], ladder=False)
        )
        owls, *_ = host.add_teams([Team(name="Owls", members="first member"), "Hawks", "Gone"])
        with Client(owls.invitation) as team:
            tried(team, python_bot("os._exit(1)"))
            enter(team, python_bot(at_import="print('Owls says hello')"))
        enter(host, faulty_after_its_trial("if view.seat == 0: os._exit(3)"), "Hawks")
        enter(host, "house:random", "Gone")
        finish(host, host.start_tournament())
        finish(host, host.start_tournament())
        host.erase_team("Gone")
        host.update_competition(Settings(keep_for={"seconds": 1}), ["keep_for"])
        until(lambda: list(host.tournaments())[-1].expired, 300)
        host.update_competition(Settings(keep_for={"seconds": 0}), ["keep_for"])
        finish(host, host.start_tournament())
        finish(host, host.add_stage(deals=1))
        host.download_audit(kept / "audit")
        dos("backup", "--data", "data", kept / "backup.zip")
    return {"host": server.invitation, "Owls": owls.invitation}


def keep(kept):
    dos("run", "house:greedy", "house:eager", "--deals=2", "--target=60", "--data=data")
    noted = hold_a_competition(kept) | {"standings": {}}
    for number in range(1, 5):
        source = ("--data=data", f"--tournament={number}")
        standings = noted["standings"][number] = dos_json("standings", *source)
        if not standings["tournament"]["expired"]:
            export = dos("replay", "export", *source).stdout
            (kept / f"export-{number}.jsonl.gz").write_bytes(gzip.compress(export.encode()))
    for made_again in ("builds", "environments", "scratch", "site"):
        shutil.rmtree(Path("data", made_again), ignore_errors=True)
    Path("data/kit.whl").unlink()
    shutil.make_archive(kept / "data", "zip", "data")
    (kept / "noted.json").write_text(json.dumps(noted, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    release = Path(__file__).resolve().with_name("releases") / sys.argv[1]
    release.mkdir(parents=True)
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ["DOS_CONFIG"] = folder
        keep(release)
        keep_a_class(release)
        keep_a_season(release)
