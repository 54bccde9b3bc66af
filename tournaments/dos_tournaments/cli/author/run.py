"""dos run: a whole tournament with no server."""

from dataclasses import replace
from pathlib import Path

import click

from dos_referee.errors import UserError
from dos_tournaments.authoring.entrants import check_is_no_bot, check_kept_apart, prepare_entrants
from dos_tournaments.cli import options, output
from dos_tournaments.cli.author.rule_choice import RuleChoice, limit_flags, rule_choice, with_copies
from dos_tournaments.cli.commands import importing_quickly
from dos_tournaments.cli.folder_client import FolderClient
from dos_tournaments.cli.forfeits import explain_forfeits
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.cli.launchers import CAN_SANDBOX, bot_files, hosts_launcher
from dos_tournaments.cli.playing import FAREWELL, play_here, read_cluster
from dos_tournaments.cli.standings import print_standings
from dos_tournaments.folder import DataFolder, open_folder
from dos_tournaments.play.lifecycle import start_or_resume
from dos_tournaments.scheduling.budget import Size, within_games
from dos_tournaments.scheduling.plan import Plan
from dos_tournaments.scheduling.round_robin import DEFAULT_DEALS
from dos_tournaments.store.tournaments import bundles_in_play


@click.command(epilog="Example: dos run mybot.py house:greedy house:eager --deals 200 --site site")
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@rule_choice
@options.count(
    "--deals", f"For each pairing.  [default: {DEFAULT_DEALS}, or what fits in --max-games]"
)
@options.max_games
@options.goal
@options.seed
@options.workers
@options.cluster
@options.data
@options.database
@click.option("--site", type=options.FOLDER, metavar="DIR", help="Write the site here afterwards.")
@options.replays
@options.no_sandbox
@options.as_json
def run(
    bots: tuple[str, ...],
    choice: RuleChoice,
    deals: int | None,
    max_games: int | None,
    settle: int | None,
    max_deals: int | None,
    seed: str | None,
    workers: int | None,
    cluster: str | None,
    data: Path | None,
    database: str | None,
    site: Path | None,
    replays: str | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Play a tournament with no server, and print the standings.

    A BOT is a Python file, a folder or archive with bot.py or bot.toml, one of your versions such
    as version:3, or a house bot: house:random, house:eager, house:greedy or house:search. Copies of
    the last bot take any seats that are left.

    The same command again resumes a tournament that was interrupted.
    """

    async def play(folder: DataFolder) -> tuple[int, dict[int, str]]:
        keys = on_cluster.secrets if on_cluster else ()
        hidden = [folder.path, *bot_files(bots), *keys]
        launcher = await hosts_launcher(no_sandbox or not CAN_SANDBOX, hidden)
        with folder.database.read() as session:
            in_play = bundles_in_play(session)
        entrants = await prepare_entrants(bots, folder.bundle_store, launcher, limits, in_play)
        check_kept_apart(bots, entrants, folder.bundle_store)
        plan = Plan(entrants, rules, limits, size.deals, seed, launcher.sandboxed)
        plan = replace(plan, max_games=max_games or 0, goal=(goal.places, goal.max_deals))
        with folder.database.write() as session:
            tournament, resumed = start_or_resume(session, plan, goal)
        output.note(
            f"{'Resuming' if resumed else 'Playing'} tournament {tournament.id} in {folder.path}."
        )
        await play_here(folder, launcher, on_cluster or workers, tournament.id)
        typed = {entrant.name: bot for entrant, bot in zip(entrants, bots, strict=True)}
        return tournament.id, {n: typed[each.name] for n, each in enumerate(plan.in_order)}

    rules, limits = choice.resolve()
    bots = tuple(with_copies(bots, rules.seats))
    check_is_no_bot(data or options.DEFAULT_DATA, bots)
    goal = options.read_goal(settle, max_deals)
    on_cluster = read_cluster(cluster, workers)
    if deals:
        size = Size.of(len(bots), rules.seats, deals, max_games or 0)
    else:
        size = within_games(len(bots), rules.seats, max_games or 0)
    if site:  # Its module is slow to import.
        from dos_tournaments.site.build import PRACTICE, build_site, check_site_folder

        check_site_folder(site)
    elif replays:
        raise UserError("--replays is for the site. Add --site DIR.")
    with open_folder(data or options.DEFAULT_DATA, playing=True, url=database) as folder:
        number, typed = run_until_interrupted(lambda: play(folder), FAREWELL)
        with importing_quickly():  # The fit imports SciPy.
            standings = FolderClient(folder).standings(number)
        print_standings(standings, as_json)
        flags = [*(["--data", data] if data else []), *limit_flags(limits)]
        explain_forfeits(FolderClient(folder), standings, typed, flags)
        if site:
            index = build_site(folder.database, site, replays=replays, scope=PRACTICE)
            output.note(f"Open {index}")
