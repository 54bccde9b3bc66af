"""dos debug."""

import json
import pdb
import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir, redirect_stdout, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from dos_referee.bundles.params import Params
from dos_referee.commands_to_type import with_input
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.records.export import Export
from dos_referee.rules.moves import Move
from dos_referee.text import harmless
from dos_referee.verdicts import Verdict
from dos_sdk import notes
from dos_sdk.loading import load_bot
from dos_sdk.mistakes import hint_for
from dos_sdk.player import Player
from dos_sdk.sources import HOUSE_PREFIX
from dos_tournaments.authoring.debug import PastDecision, PastSeat, game_in_file, read_seat
from dos_tournaments.authoring.debugged_bot import find_bot
from dos_tournaments.authoring.refeeding import Fault, full_clock_ms, messages_of, refeed
from dos_tournaments.cli import options
from dos_tournaments.cli.author.joined import joined_competition
from dos_tournaments.cli.author.workbench import workbench
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.cli.output import Story, note, print_json
from dos_tournaments.cli.own_python import as_a_bot_hint
from dos_tournaments.cli.sources import connect, open_tournament, own_status
from dos_tournaments.wording.counts import counted

_WITH_MESSAGES = with_input(["./bot"], "FILE")


@click.command(epilog="Example: dos debug 17 mybot --step 41")
@click.argument("game", metavar="ID_OR_FILE")
@click.argument("bot")
@options.count("--step", "Stop at this step, and show what the bot sees there.")
@click.option(
    "--seat",
    type=int,
    metavar="N",
    help="The bot's, from 0.  [default: your team's, or by its name]",
)
@click.option("--game", "game_id", metavar="ID", help="Which game, if the file has several.")
@click.option(
    "--pdb", "use_pdb", is_flag=True, help="Python: enter the debugger at a crash, or at --step."
)
@click.option(
    "--messages",
    type=options.FILE,
    metavar="FILE",
    help=f"Write what the referee sent, so that you can run `{_WITH_MESSAGES}`.",
)
@options.limits
@options.joined
@options.source_with_ladder
@options.no_sandbox
@options.as_json
def debug(
    game: str,
    bot: str,
    step: int | None,
    seat: int | None,
    game_id: str | None,
    use_pdb: bool,
    messages: Path | None,
    limits: Mapping[str, int],
    joined: bool | None,
    no_sandbox: bool,
    as_json: bool,
    **where: Any,
) -> None:
    """Run a bot through a finished game again.

    Give the id of a tournament's game, or an exported file. The bot gets the seed that it had, and
    each step at which it would now choose otherwise is shown. A Python bot runs in this process,
    with no sandbox, so a crash happens again with its traceback. Its clock always shows full, and
    never runs out. Any other bot, an archive, or a bot that broke a limit in the game, is built
    and run as in a game.
    """
    export, team = _find_game(game, game_id, **where)
    server = where["server"], where["competition"]
    competition = joined_competition(*server, joined)
    in_force = replace(competition.limits if competition else Limits(), **limits)
    debugged = find_bot(bot, in_force)
    if use_pdb and not debugged.script:
        raise UserError(
            f"{bot}: --pdb needs a Python bot, as a .py file or a folder with bot.py. For another "
            f"debugger, write the bot's input with --messages FILE, and run `{_WITH_MESSAGES}`."
        )
    names = [team, debugged.name] if team else _names(debugged.name, *server)
    past = read_seat(export, names, seat, step)
    whose = f"the limits of {competition.name}" if competition else "the default limits"
    note(f"Using the game's own rules, and {whose}{', with your changes' if limits else ''}.")
    if messages:
        if Path(game).is_file() and messages.exists() and messages.samefile(game):
            raise UserError(f"{messages} holds the game. Give --messages another name.")
        messages.write_bytes(
            b"".join(messages_of(past, in_force, debugged.encoding, debugged.params))
        )
        note(f"Wrote seat {past.seat}'s messages to {messages}, as {debugged.encoding}.")

    choices, fault = _Choices(step), None
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        is_of_the_house = bot.startswith(HOUSE_PREFIX)
        if debugged.script and (use_pdb or is_of_the_house or not _broke_a_limit(past)):
            if (hint := as_a_bot_hint()) and not is_of_the_house:
                note(hint)
            with chdir(debugged.folder):
                _run_here(debugged.script, debugged.params, past, in_force, choices, use_pdb)
        else:
            fault = run_until_interrupted(
                partial(_run_apart, bot, past, in_force, choices, no_sandbox)
            )
    _report(past, choices, fault, as_json)
    sys.exit(1 if fault else 0)


def _broke_a_limit(past: PastSeat) -> bool:
    """Whether the seat forfeited by a limit. Only the sandbox and the clock can repeat that."""
    verdicts = {each["verdict"] for each in past.export["forfeits"] if each["seat"] == past.seat}
    return not verdicts.isdisjoint({Verdict.TIMEOUT, Verdict.MEMORY, Verdict.LIMIT})


class _Choices:
    """Prints each choice that differs from the game's, as it is made."""

    def __init__(self, stop: int | None) -> None:
        self._stop = stop
        self.count = 0
        self.differences: list[dict[str, object]] = []

    def add(self, past: PastDecision, now: Move, remark: str) -> None:
        self.count += 1
        played = past.played and str(past.played)
        if now is not past.played:
            difference = {"step": past.step, "played": played, "now": str(now)}
            self.differences.append(difference | ({"note": remark} if remark else {}))
        if past.step == self._stop or now is not past.played:
            print(f"Step {past.step}: {played or 'a forfeit'} in the game, {now} now.")
            Story().quote(remark)


def _run_here(
    script: Path, params: Params, past: PastSeat, limits: Limits, choices: _Choices, use_pdb: bool
) -> None:
    moment = "at its start"
    try:
        bot_class = load_bot(script)
        player = Player(bot_class, past.seed, params)
        for decision in past.decisions():
            moment = f"at step {decision.step}"
            decision.view.time_left = full_clock_ms(limits) / 1000
            if decision.step == past.last_step:
                print(f"Step {decision.step}: {decision.view}")
                if use_pdb:
                    bot_class.choose = _under_pdb(bot_class.choose)  # type: ignore[method-assign]
            now = decision.view.legal[player.choose(decision.view)]
            choices.add(decision, now, notes.take())
    except (UserError, BrokenPipeError):
        raise
    except Exception as error:
        note(f"The bot raised an error {moment}. {hint_for(error)}".strip())
        if use_pdb:
            pdb.post_mortem(error.__traceback__)
        # It goes uncaught, for an IDE. But `dos` would report an OSError as its own.
        raise RuntimeError(error) if isinstance(error, OSError) else error  # noqa: B904


def _under_pdb(method: Any) -> Any:
    return lambda bot, view: pdb.runcall(method, bot, view)


async def _run_apart(
    bot: str, past: PastSeat, limits: Limits, choices: _Choices, no_sandbox: bool
) -> Fault | None:
    def on_choice(decision: PastDecision, now: Move, remark: str) -> None:
        if decision.step == past.last_step:
            print(f"Step {decision.step}: {decision.view}")
        choices.add(decision, now, remark)

    async with workbench([bot], limits, no_sandbox) as bench:
        start = await bench.connector(bench.entrants[0])
        fault, log = await refeed([(past, on_choice)], start, limits)
    if log.strip():
        note(f"Its log:\n{harmless(log).strip()}")
    return fault


def _report(past: PastSeat, choices: _Choices, fault: Fault | None, as_json: bool) -> None:
    differences, count = choices.differences, choices.count
    if as_json:
        result = {"seat": past.seat, "decisions": count, "differences": differences}
        print_json(result | {"fault": fault and asdict(fault)})
        return
    if count or not fault:
        decisions = counted(count, "decision")
        print(f"It chose otherwise in {len(differences)} of seat {past.seat}'s {decisions}.")
    if fault:
        print(f"It failed at {f'step {fault.step}' if fault.step else 'its start'}. {fault.reason}")


def _find_game(game: str, game_id: str | None, **where: Any) -> tuple[Export, str]:
    """The game from a file or a tournament, and the caller's team if a server tells it."""
    if not (game.isdecimal() and int(game)) or Path(game).is_file():
        return game_in_file(Path(game), game_id), ""
    with open_tournament(**where) as (source, number):
        (line,) = source.export(number, int(game))
        status = own_status(source)
    return dict(json.loads(line)), status.team.name if status else ""


def _names(bot: str, server: str | None, competition: str) -> Iterator[str]:
    """The names that the bot's seat may have: its own, and then its team's.

    The server is asked only if the second is needed.
    """
    yield bot
    team = ""
    with suppress(UserError), connect(server, competition) as client:
        team = client.status().team.name
    yield team
