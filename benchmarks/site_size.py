"""The size of the default site of a large tournament.

    python benchmarks/site_size.py --bots 100 --deals 10 --sample 100

A few games are played on each deal, always with the most cards possible, and stand for those of
every pairing. All pages are made, except that the replays are estimated from a sample of them.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from time import process_time
from unittest.mock import patch

from sqlalchemy import insert, update
from sqlmodel import select

from dos_referee.limits import Limits
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_referee.table import GameResult, Table
from dos_tournaments.entrants import Entrant
from dos_tournaments.folder import open_folder
from dos_tournaments.site import replays, tournament_pages
from dos_tournaments.site.build import build_site
from dos_tournaments.store import tournaments
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Game, Sitting, State
from dos_tournaments.store.stages import stages_of

GAMES_A_DEAL = 6


def play(rules: Rules, deal: Deal, rng: Random) -> GameResult:
    table = Table(rules, deal, {})
    while not table.game.over:
        worth = [len(move.cards) + rng.random() for move in table.game.legal]
        table.pick(worth.index(max(worth)))
    return table.result()


def fill(database: Database, rules: Rules, bots: int, deals: int) -> None:
    rng = Random(0)
    entrants = tuple(Entrant(f"Team number {n:03}", str(n)) for n in range(bots))
    with database.write() as session:
        plan = tournaments.Plan(entrants, rules, Limits(), deals, "size")
        tournament = tournaments.create(session, plan).id
        secret = stages_of(session, tournament)[0].secret
        played = {
            deal: [play(rules, Deal.of(secret, deal), rng) for _ in range(GAMES_A_DEAL)]
            for deal in range(1, deals + 1)
        }
        rows = []
        for sitting in session.exec(select(Sitting)):
            for offset in range(sitting.deals):
                games = played[sitting.first_deal + offset]
                strength = [10 ** (-2 * sitting.seats[game.winner or 0] / bots) for game in games]
                (game,) = rng.choices(games, strength)
                rows.append(
                    {
                        "tournament_id": tournament,
                        "number": sitting.first_game + offset,
                        "sitting": sitting.number,
                        "deal": sitting.first_deal + offset,
                        "winner": game.winner,
                        "forfeited": 0,
                        "comeback": game.comeback,
                        "scores": game.scores,
                        "forfeits": [],
                        "moves": game.record.moves,
                    }
                )
        session.execute(insert(Game), rows)
        session.execute(update(Sitting).values(played=True))
    tournaments.stop_running(database, tournament, State.FINISHED)


def measure(database: Database, site: Path, sample: int) -> None:
    counts: Counter[str] = Counter()
    sizes: Counter[str] = Counter()

    def sampled(shown, table):
        counts["chosen"] = len(shown)
        return replays.replay_pages(Random(0).sample(shown, min(sample, len(shown))), table)

    started = process_time()
    with patch.object(tournament_pages, "replay_pages", sampled):
        build_site(database, site)
    print(f"Written in {process_time() - started:.0f} CPU-seconds")
    for path in site.rglob("[!.]*"):
        if path.is_file():
            kind = "audit" if path.parent.name == "audit" else path.stem.split("-")[0]
            counts[kind] += 1
            sizes[kind] += path.stat().st_size
    print(f"{counts['game']} replays in the sample, of {sizes['game'] // counts['game']:,} bytes")
    sizes["game"] = sizes["game"] * counts["chosen"] // counts["game"]
    counts["game"] = counts["chosen"]
    for kind, size in sizes.most_common():
        print(f"{kind:10} {counts[kind]:6,} files {size / 1e6:7.1f} MB")
    print(f"Without the audit files: {(sizes.total() - sizes['audit']) / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edition", default="first")
    parser.add_argument("--bots", type=int, default=100)
    parser.add_argument("--deals", type=int, default=10)
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--out", type=Path, help="Keep the site in this new folder.")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_folder(Path(scratch, "data"), playing=True) as folder,
    ):
        fill(folder.database, Rules.of(given.edition), given.bots, given.deals)
        measure(folder.database, given.out or Path(scratch, "site"), given.sample)


if __name__ == "__main__":
    main()
