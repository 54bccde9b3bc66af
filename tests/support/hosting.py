"""A competition that is run through the services alone, with no server and no bot started."""

import io
import time
import zipfile
from pathlib import Path

from google.protobuf.field_mask_pb2 import FieldMask
from sqlmodel import select

from dos_proto.v1.competition_pb2 import Settings, Team
from dos_referee.sandbox.plain import NoSandbox
from dos_tournaments.hosting import competitions, submissions, teams, tournaments
from dos_tournaments.hosting.access import HOST, Tokens
from dos_tournaments.hosting.origins import Origin
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.rate_limits import Allowances
from dos_tournaments.hosting.uploads import Uploads
from dos_tournaments.play import lifecycle
from dos_tournaments.store.models import State, Submission, Trial
from tests.support.stored import play_unplayed

DAY = 24 * 3600
# Single rounds, with no ladder or hold unless a test asks. What a test makes old, expires.
PLAIN = {"rules": {"target": 1}, "ladder": False, "hold_final": False}
PLAIN["keep_for"] = {"seconds": 3 * DAY}
HOUSE = ["house:eager", "house:random"]


def archive_of(source):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("bot.py", source)
    return packed.getvalue()


class Cup:
    """Where a method takes a team's name, None is the host."""

    def __init__(self, folder, *names, **settings):
        self.folder, self.uploads, self.allowances = folder, Uploads(), Allowances()
        length = {} if "time_budget" in settings else {"deals": 2}
        wanted = Settings(**PLAIN | length | settings)
        competitions.create(folder, HOST, "Cup", wanted, NoSandbox())
        self.callers = {None: HOST}
        self.add(*names)
        for bot in wanted.house_bots:
            self.decide(self.versions(bot)[0].id)

    def call(self, service, *arguments, by=None):
        return service(self.folder, self.callers[by], "", *arguments)

    def add(self, *names):
        wanted = [Team(name=name) if isinstance(name, str) else name for name in names]
        invited = self.call(teams.add, wanted, str)
        for each in invited:
            if each.invitation:
                self.callers[each.team] = self.caller_with(each.invitation)
        return invited

    def caller_with(self, token):
        return Tokens(self.folder.database).holder_of(token).caller

    def set(self, *fields, **settings):
        mask = FieldMask(paths=fields or settings)
        return self.call(competitions.update, Settings(**settings), mask, NoSandbox()).settings

    def set_deadline(self, from_now):
        self.set(deadline={"seconds": int(time.time() + from_now)})

    def change_team(self, name, **fields):
        return self.call(teams.update, Team(name=name, **fields), list(fields))

    def extend(self, name, from_now):
        self.change_team(name, extension={"seconds": int(time.time() + from_now)})

    def rename(self, team, name):
        return self.call(teams.rename, "", name, self.allowances, by=team)

    def status(self, team):
        return self.call(teams.status, "", by=team)

    def versions(self, team):
        return self.call(submissions.listed, team, Page())[0]

    def submit(self, by, source="", team="", **origin):
        upload = submissions.Upload("", team, "bot", [archive_of(source)], origin=Origin(**origin))
        caller = self.callers[by]
        return submissions.submit(self.folder, caller, upload, self.uploads, self.allowances)

    def decide(self, submission, state=Trial.PASSED):
        """In place of its trial."""
        with self.folder.database.write() as session:
            row = session.get_one(Submission, submission)
            row.state, row.game_seconds = state, 0.01
        return submissions.get(self.folder, HOST, submission)

    def waiting(self):
        with self.folder.database.read() as session:
            return session.exec(select(Submission.id).filter_by(state=Trial.WAITING)).all()

    def pass_all_trials(self):
        for submission in self.waiting():
            self.decide(submission)

    def enter(self, by, source="", team=""):
        return self.decide(self.submit(by, source, team).id)

    def start(self, deals=0, final=False):
        return self.call(tournaments.start, deals, "", final, 2, self.uploads)

    def finish(self, tournament=None):
        number = (tournament or self.start()).id
        play_unplayed(self.folder.database, number)
        lifecycle.stop_running(self.folder.database, number, State.FINISHED)
        return self.call(tournaments.get, number)

    def tournaments(self):
        return self.call(tournaments.listed, Page())[0]


def read_files(files):
    return {Path(path).as_posix(): file.read() for path, file in files}
