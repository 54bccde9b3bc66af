"""dos competition."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from google.protobuf.field_mask_pb2 import FieldMask

from dos_proto.v1.competition_pb2 import Competition, Settings
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.protocol.json_form import as_dict
from dos_referee.protocol.messages import read_rules
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.host.export import export
from dos_tournaments.cli.host.settings import as_message, gather
from dos_tournaments.cli.host.similar import similar
from dos_tournaments.cli.hosts_words import print_hosts_words
from dos_tournaments.cli.output import note, print_json, print_list, report
from dos_tournaments.cli.questions import confirm
from dos_tournaments.cli.sources import with_client
from dos_tournaments.scheduling.budget import DEFAULT_LENGTH
from dos_tournaments.scheduling.challenges import challenges_per_day
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.times import duration, local_time, zone_name
from dos_tournaments.workers.import_check import on_offer

_settings = options.together(
    click.option("--file", type=options.FILE, metavar="FILE", help="Settings in TOML."),
    click.option("--description", metavar="TEXT", help="Shown on the site and in `dos status`."),
    options.rule_flags,
    click.option(
        "--house-bot",
        "house_bots",
        multiple=True,
        metavar="BOT",
        help="Enter it too. Can be repeated.",
    ),
    click.option(
        "--ladder/--no-ladder", default=None, help="Rate each new version at once.  [default: on]"
    ),
    options.count(
        "--ladder-precision", "It rests at ± this many Elo.  [default: 25]", metavar="ELO"
    ),
    click.option(
        "--ladder-freeze", metavar="LENGTH", help="Freeze it this long before the deadline."
    ),
    click.option(
        "--hold-final/--no-hold-final",
        default=None,
        help="Hide the final until you publish it.  [default: on]",
    ),
    options.count("--submissions-per-day", "For each team.  [default: 10]"),
    click.option(
        "--challenges-per-day", metavar="N", help="For each team. 0 turns them off.  [default: 10]"
    ),
    click.option("--deadline", metavar="TIME", help="Such as '2027-01-31 23:59 Europe/Berlin'."),
    click.option("--time-zone", metavar="ZONE", help="In which times are read and shown."),
    options.count("--deals", "For each pairing, in each tournament.  [default: 100, within 12 h]"),
    click.option("--max-games", metavar="N", help=options.MAX_GAMES_HELP),
    click.option("--settle", metavar="N", help="The final goes on until N places are settled."),
    click.option("--settle-games", metavar="N", help="The most games that --settle may add."),
    options.anchor,
    click.option("--time-budget", metavar="LENGTH", help="In place of --deals, such as 30m."),
    click.option("--interval", metavar="LENGTH", help="Start tournaments this often, such as 6h."),
    click.option(
        "--keep-for", metavar="LENGTH", help="Until old games and logs go.  [default: never]"
    ),
    click.option(
        "--package",
        "packages",
        multiple=True,
        metavar="NAME",
        help="For pip to install for the bots.",
    ),
    options.limits,
    options.yes,
)


@click.group(epilog="Example: dos competition create Spring --edition second")
def competition() -> None:
    """Open and manage competitions."""


competition.add_command(similar)


@competition.command(epilog="Example: dos competition create Spring --house-bot house:greedy")
@click.argument("name", required=False)
@_settings
@with_client
@options.as_json
def create(client: Client, file: Path | None, yes: bool, as_json: bool, **flags: Any) -> None:
    """Open a competition."""
    from dos_tournaments.cli.host import consequences  # It needs NumPy, and `show` does not.

    given = gather(file, flags)
    if "name" not in given:
        raise UserError("The competition needs a name, after `create` or in its file.")
    settings, _ = as_message(given)
    consequences.confirm_deadline(settings, Settings(), yes)
    created = client.create_competition(str(given["name"]), settings)
    _print(created, as_json)
    if not as_json:
        print(f"\n{consequences.what_to_expect(created.settings, client.overview().workers)}")


@competition.command("set", epilog="Example: dos competition set --interval none --deals 500")
@_settings
@with_client
@options.as_json
def change(client: Client, file: Path | None, yes: bool, as_json: bool, **flags: Any) -> None:
    """Change the settings that you name. `none` clears one that is optional."""
    from dos_tournaments.cli.host import consequences
    from dos_tournaments.hosting.settings import changed

    given = gather(file, flags)
    client.competition = client.competition or str(given.get("name", ""))
    old = client.get_competition()[0].settings
    settings, paths = as_message(given, old.time_zone)
    if not paths:
        raise UserError("Name a setting to change, with a flag or in --file.")
    new = changed(old, settings, FieldMask(paths=paths))
    consequences.confirm_deadline(new, old, yes)
    consequences.confirm_end_of_freeze(client, new, old, yes)
    _print(client.update_competition(settings, paths), as_json)
    for consequence in consequences.of_a_change(client, new, old):
        note(consequence)


@competition.command(epilog="Example: dos competition show")
@with_client
@options.as_json
def show(client: Client, as_json: bool) -> None:
    """Print the settings, and the software that bots can use."""
    found, software = client.get_competition()
    if as_json:
        print_json(as_dict(found) | {"software": as_dict(software)})
    else:
        _print(found, as_json)
        print(f"{'Software':<13}{on_offer(software)}")
        print_hosts_words(found)


@competition.command("list", epilog="Example: dos competition list")
@with_client
@options.as_json
def list_all(client: Client, as_json: bool) -> None:
    """List the server's competitions."""

    def row(each: Competition) -> list[object]:
        return [each.name, read_rules(each.settings.rules), _deadline(each)]

    print_list("competitions", client.competitions(), ["Name", "Rules", "Deadline"], row, as_json)


@competition.command(epilog="Example: dos competition link")
@click.option("--close", is_flag=True, help="Withdraw the link. Teams that have joined stay.")
@with_client
@options.as_json
def link(client: Client, close: bool, as_json: bool) -> None:
    """Make a link with which anyone can join. An earlier one stops working."""
    made = client.set_link(not close)
    report({"link": made}, f"dos join {made} --team NAME" if made else "It is closed.", as_json)


@competition.command(epilog='Example: dos competition announce "The deadline is now Friday."')
@click.argument("text", required=False)
@options.count("--withdraw", "Take back the announcement with this number.")
@with_client
@options.as_json
def announce(client: Client, text: str | None, withdraw: int | None, as_json: bool) -> None:
    """Post a message, which the site and `dos status` show."""
    if (text is None) == (withdraw is None):
        raise UserError("Give either the announcement's text, in quotes, or --withdraw.")
    if withdraw:
        client.withdraw_announcement(withdraw)
        report({"withdrawn": withdraw}, f"Announcement {withdraw} is withdrawn.", as_json)
    else:
        posted = client.announce(text or "")
        report(posted, f"Posted as announcement {posted.number}.", as_json)


competition.add_command(export)


@competition.command(epilog="Example: dos competition erase Spring --yes")
@click.argument("name")
@options.yes
@with_client
@options.as_json
def erase(client: Client, name: str, yes: bool, as_json: bool) -> None:
    """Erase a competition for good. Its teams, their code, its tournaments and its pages go too."""
    client.competition = name
    found = client.get_competition()[0].name
    confirm(f"This erases {found} for good, with all its teams, code and tournaments.", yes)
    client.erase_competition(name)
    report({"erased": found}, f"Erased {found}.", as_json)


def own_time_zone(client: Client) -> str:
    """Empty if the host never chose one, since a time that was typed without it is then unclear."""
    return client.get_competition()[0].settings.time_zone


def _deadline(found: Competition) -> str:
    seconds = found.settings.deadline.seconds
    return local_time(seconds, found.settings.time_zone) if seconds else "none"


def _settling(settings: Settings) -> str:
    places = "first place is" if settings.settle == 1 else f"{settings.settle} places are"
    budget = f", for at most {settings.settle_games:,} more games" if settings.settle_games else ""
    return f"goes on until {places} settled{budget}"


def _print(found: Competition, as_json: bool) -> None:
    settings, limits = found.settings, found.settings.limits
    length = DEFAULT_LENGTH
    if settings.deals:
        length = f"{counted(settings.deals, 'deal')} a pairing"
    elif settings.HasField("time_budget"):
        length = f"at most {duration(settings.time_budget.seconds)} each"
    every = (
        f"every {duration(settings.interval.seconds)} if the entries have changed"
        if settings.interval.seconds
        else "by hand"
    )
    clock = f"{limits.bank_ms} ms + {limits.increment_ms} ms a decision"
    unusual = [
        f"{name}={getattr(limits, name)}"
        for name, usual in asdict(Limits()).items()
        if name not in ("bank_ms", "increment_ms", "memory_mib") and getattr(limits, name) != usual
    ]
    kept = duration(settings.keep_for.seconds) if settings.keep_for.seconds else "ever"
    lines = {
        "Competition": found.name + (" (open to anyone with its link)" if found.open else ""),
        "Rules": read_rules(settings.rules),
        "Deadline": _deadline(found),
        "Time zone": zone_name(settings.time_zone),
        "Submissions": f"{settings.submissions_per_day} a day",
        "Challenges": f"{quota} a day" if (quota := challenges_per_day(settings)) else "none",
        "Ladder": f"rests at ±{settings.ladder_precision} Elo" if settings.ladder else "none",
        "Tournaments": f"{length}, started {every}",
        "Old games": f"kept for {kept}, as are logs",
        "House bots": ", ".join(settings.house_bots) or "none",
        "Limits": ", ".join([clock, f"{limits.memory_mib} MiB", *unusual]),
    }
    optional = {
        "Max games": f"{settings.max_games:,}" if settings.max_games else "",
        "Final": _settling(settings) if settings.settle else "",
        "Results": "the final's are held until the host publishes them" * settings.hold_final,
        "Freeze": f"the ladder, from {duration(settings.ladder_freeze.seconds)} before the deadline"
        * settings.HasField("ladder_freeze"),
        "Anchor": settings.anchor,
        "Packages": ", ".join(settings.packages),
    }
    lines |= {label: value for label, value in optional.items() if value}
    report(found, "\n".join(f"{label:<13}{value}" for label, value in lines.items()), as_json)
