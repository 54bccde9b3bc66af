"""A cup around its deadline, with a clock that the test moves."""

import time

from dos_tournaments.hosting import publishing, results, tournaments
from dos_tournaments.hosting.timetable import Timetable
from dos_tournaments.results import Results
from dos_tournaments.store.visibility import THE_PUBLIC
from tests.support.hosting import Cup


class FinalCup(Cup):
    """Each team but Larks has an entry. The deadline has just passed."""

    def __init__(self, folder, *names, **settings):
        super().__init__(folder, *names, "Larks", **settings)
        for name in names:
            self.enter(name, f"# {name}")
        self.set_deadline(-5)
        self.public = Results(folder.database, audience=THE_PUBLIC)

    def started(self):
        """What the timetable of a server that has just been restarted begins, oldest first."""
        before = {each.id for each in self.tournaments()}
        Timetable(self.folder.database, self.uploads, time.time).start_what_is_due(2)
        return [each for each in reversed(self.tournaments()) if each.id not in before]

    def play_what_is_due(self):
        return [self.finish(each) for each in self.started()]

    def standings(self, tournament=0, anchor="", by=None):
        return self.call(results.standings, tournament, anchor, by=by)

    def judge(self, team, deals=0):
        return self.call(tournaments.judge, team, deals)

    def publish(self):
        return self.call(publishing.publish)


def move_clock(monkeypatch, seconds):
    earlier = time.time
    monkeypatch.setattr(time, "time", lambda: earlier() + seconds)
