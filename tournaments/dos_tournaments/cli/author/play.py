"""dos play."""

import json
import secrets
import tempfile
import webbrowser
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import trio

from dos_proto.v1.bot_pb2 import BotMessage, RefereeMessage
from dos_referee.commands_to_type import command_line
from dos_referee.errors import UserError
from dos_referee.limits import KIB, Limits
from dos_referee.records.export import Export, export_game
from dos_referee.rules.deal import Deal, secret_from_seed
from dos_referee.rules.settings import SEAT_COUNTS, Rules
from dos_referee.sandbox.log import BoundedLog
from dos_referee.seats.totals import SeatTotals
from dos_referee.sitting import SittingResult, play_sitting
from dos_referee.verdicts import BotFault
from dos_sdk.client import Client
from dos_sdk.sources import HOUSE_PREFIX
from dos_tournaments.cli import options
from dos_tournaments.cli.author.person import Person
from dos_tournaments.cli.author.rule_choice import RuleChoice, flags_for, rule_choice, with_copies
from dos_tournaments.cli.author.workbench import workbench
from dos_tournaments.cli.forfeits import forfeit_in_words
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.cli.output import note, print_game
from dos_tournaments.cli.sources import connect
from dos_tournaments.site.game_page import single_game_page

PERSON = "me"
_SNAP_BROWSERS = ("firefox", "chromium", "brave", "opera")


@click.command(epilog="Example: dos play me house:eager --target 1")
@click.argument("bots", nargs=-1, required=True, metavar="BOT BOT [BOT [BOT]]")
@rule_choice
@options.seed
@options.count("--deal", "Which of the seed's deals.", 1)
@click.option("--open", "in_browser", is_flag=True, help="Show the game in the browser.")
@click.option(
    "--remote", is_flag=True, help="Play on the server, by its rules, against house bots."
)
@options.no_sandbox
@options.as_json
def play(
    bots: tuple[str, ...],
    choice: RuleChoice,
    seed: str | None,
    deal: int,
    in_browser: bool,
    remote: bool,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Play one game, and tell it move by move.

    A BOT is a Python file, a folder or archive with bot.py or bot.toml, one of your versions such
    as version:3, or a house bot: house:random, house:eager, house:greedy or house:search. Give `me`
    to play yourself. Copies of the last bot take any seats that are left.
    """
    if len(bots) not in SEAT_COUNTS:
        raise UserError(f"A game takes 2 to 4 bots, not {len(bots)}.")
    if bots.count(PERSON) > 1:
        raise UserError(f"Only one seat can be `{PERSON}`.")
    if PERSON in bots and as_json:
        raise UserError(f"`{PERSON}` needs standard output, so leave out --json.")
    if choice.seats and choice.seats < len(bots):
        raise UserError(f"{len(bots)} bots do not fit in {choice.seats} seats. Leave out --seats.")
    seed = secrets.token_hex(4) if seed is None else seed
    if remote:
        usual = Rules.of(), Limits()
        is_changed = choice.limits or replace(choice, seats=None).override(*usual) != usual
        if PERSON in bots or is_changed or choice.joined is False:
            raise UserError(
                "--remote is for a bot, and under the competition's own rules and limits."
            )
        choice = replace(choice, joined=True)
    rules, limits = choice.resolve(len(bots))
    bots = _whole_table(bots, rules.seats)
    cards_flags = ["--seed", seed, "--deal", str(deal)]
    again = ["play", *bots, *flags_for(rules, limits), *cards_flags]
    notes: list[tuple[int, str]] = []
    if remote:
        with connect(choice.server, choice.competition) as client:
            game, logs = run_until_interrupted(
                lambda: _play_remotely(client, bots, limits, seed, deal, no_sandbox, again)
            )
    else:
        cards = Deal.of(secret_from_seed(seed), deal)
        names, result = run_until_interrupted(
            lambda: _play_here(bots, rules, limits, cards, no_sandbox)
        )
        game = export_game(str(deal), names, result.games[0].record)
        logs = {place: seat.log for place, seat in enumerate(result.seats)}
        notes = [(each.step, each.text) for seat in result.seats for each in seat.notes]

    if as_json:
        print(json.dumps(game, separators=(",", ":")))
    elif PERSON not in bots and not in_browser:
        print_game(game, notes)
    forfeited = {each["seat"]: each["reason"] for each in game["forfeits"]}
    for seat, log in logs.items():
        if log.strip() and seat not in forfeited:
            note(f"\nThe log of {game['bots'][seat]}:\n{log.strip()}")
    failed = [seat for seat in forfeited if bots[seat] != PERSON]
    for seat in failed:
        opening = f"\n{game['bots'][seat]} forfeited."
        log = logs.get(seat, "")
        note(forfeit_in_words(opening, forfeited[seat], log, again, most_lines=len(log)))
    if not failed:
        note(f"\nFor the same cards again, add: {command_line(cards_flags)}")
    if in_browser:
        _open_in_browser(game, notes)


def _whole_table(bots: tuple[str, ...], seats: int) -> tuple[str, ...]:
    """Fills the empty seats with copies of the last bot. A person is never copied."""
    last = next(bot for bot in reversed(bots) if bot != PERSON)
    return (*bots, *with_copies([*bots[:-1], last], seats)[len(bots) :])


async def _play_here(
    bots: tuple[str, ...], rules: Rules, limits: Limits, deal: Deal, no_sandbox: bool
) -> tuple[list[str], SittingResult]:
    async with workbench([bot for bot in bots if bot != PERSON], limits, no_sandbox) as bench:
        names = [entrant.name for entrant in bench.entrants]
        connects = [await bench.connector(entrant) for entrant in bench.entrants]
        if PERSON in bots:
            names.insert(bots.index(PERSON), "Player")
            connects.insert(bots.index(PERSON), Person(names, rules).connect)
        return names, await play_sitting(rules, limits, connects, [deal])


async def _play_remotely(
    client: Client,
    bots: Sequence[str],
    limits: Limits,
    seed: str,
    deal: int,
    no_sandbox: bool,
    again: Sequence[str],
) -> tuple[Export, dict[int, str]]:
    """Plays a game that the server referees. Gives it, and the bot's log by its seat."""
    own = [seat for seat, bot in enumerate(bots) if not bot.startswith(HOUSE_PREFIX)] or [0]
    if len(own) > 1:
        raise UserError("With --remote, one bot is yours and the others are house bots.")
    (seat,) = own
    opponents = [*bots[:seat], *bots[seat + 1 :]]
    totals = SeatTotals(BoundedLog(limits.log_kib * KIB))

    async def exchange(message: RefereeMessage) -> BotMessage:
        channel.clock.add_decisions(len(message.request.decisions))
        try:
            return await channel.exchange(message.SerializeToString())
        except BotFault as fault:
            opening = f"{bots[seat]} failed."
            raise UserError(
                forfeit_in_words(opening, fault.reason, totals.log.text(), again)
            ) from None

    def play() -> str:
        return client.play_remote(
            lambda message: trio.from_thread.run(exchange, message), opponents, seat, seed, deal
        )

    async with (
        workbench([bots[seat]], limits, no_sandbox) as bench,
        trio.open_nursery() as watchers,
    ):
        (entrant,) = bench.entrants
        start = await bench.connector(entrant)
        channel = await start(watchers, limits, totals)
        try:
            game: Export = json.loads(await trio.to_thread.run_sync(play, abandon_on_cancel=True))
        finally:
            with trio.CancelScope(shield=True):
                await channel.close(None)
    game["bots"][seat] = entrant.name
    return game, {seat: totals.log.text()}


def _open_in_browser(game: Export, notes: list[tuple[int, str]]) -> None:
    with tempfile.NamedTemporaryFile(
        prefix="dos-game-", suffix=".html", dir=folder_for_pages(), delete=False
    ) as file:
        file.write(single_game_page(game, notes).encode())
    note(f"Open {file.name}")
    webbrowser.open(Path(file.name).as_uri())


def folder_for_pages(snaps: Path = Path("/snap/bin")) -> Path | None:
    """Where to write a page for the browser, or None for the temporary folder.

    A browser that is a snap, as Ubuntu's are, has a /tmp of its own. It can read the home folder,
    but not the hidden folders there.
    """
    if not any((snaps / browser).is_symlink() for browser in _SNAP_BROWSERS):
        return None
    folder = Path.home() / "dos-games"
    folder.mkdir(exist_ok=True)
    return folder
