"""A cup's ladder whose batches the test chooses, with no scheduler."""

from dos_referee.seats.report import SeatReport
from dos_referee.sitting import SittingResult
from dos_tournaments.hosting.ladders import keep_in_step
from dos_tournaments.results import Results
from dos_tournaments.scheduling.matchmaker import Batch
from dos_tournaments.store import ladders, sittings, tournaments
from dos_tournaments.store.models import Tournament
from tests.support.hosting import Cup
from tests.support.stored import STYLE, game


class LadderCup(Cup):
    """A team with "quitter" in its name resigns every game."""

    def __init__(self, folder, *names, seats=2, **settings):
        super().__init__(
            folder, *names, rules={"target": 1, "seats": seats}, ladder=True, **settings
        )
        self.database = folder.database
        for name in names:
            self.enter(name, f"# {name}")

    def ladder(self):
        keep_in_step(self.database)
        return Results(self.database).ladder()

    def change(self, change, *arguments):
        key = self.ladder().id
        with self.database.write() as session:
            ladder = session.get_one(Tournament, key)
            tournaments.mark_changed(ladder)
            return change(session, ladder, *arguments)

    def begin(self, *names, deals=2):
        """Its games are stored, but it stays in play. Gives its stage."""

        def add(session, ladder):
            entry = {each.name: each.number for each in ladders.current_entries(session, ladder.id)}
            stage = ladders.add_batch(session, ladder, Batch(tuple(map(entry.get, names)), deals))
            rows = ladders.sittings_of(session, stage)
            named = {number: name for name, number in entry.items()}
            return stage, {n.number: sittings.to_play(ladder, n, stage.secret, named) for n in rows}

        stage, unplayed = self.change(add)
        reports = [SeatReport("private words", 10, 0.05, 0.0, 0.0, 20 << 20, STYLE)] * len(names)
        for place, sitting in unplayed.items():
            quitter = next((n for n, name in enumerate(sitting.bundles) if "quitter" in name), None)
            games = [game(sitting.rules, deal, place % 3, quitter) for deal in sitting.deals]
            result = SittingResult(games, reports)
            sittings.save_sitting(self.database, stage.tournament_id, place, result)
        return stage

    def end(self, stage):
        self.change(ladders.end_batch, stage.number)
        return stage

    def abandon(self, stage):
        self.change(ladders.abandon_batch, stage.number)
        return stage

    def play(self, *names, deals=2):
        return self.end(self.begin(*names, deals=deals))
