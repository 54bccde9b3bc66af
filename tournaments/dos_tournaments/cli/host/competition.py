"""dos competition."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_origin

import click
from google.protobuf.field_mask_pb2 import FieldMask

from dos_proto.v1.competition_pb2 import Competition, Settings
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.protocol.json_form import as_dict
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.text import harmless
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.host.export import export
from dos_tournaments.cli.host.similar import similar
from dos_tournaments.cli.hosts_words import print_hosts_words
from dos_tournaments.cli.kit import install_commands, to_send_with_invitations
from dos_tournaments.cli.output import note, print_json, print_list, report
from dos_tournaments.cli.questions import confirm
from dos_tournaments.cli.sources import with_client
from dos_tournaments.hosting.settings import SETTINGS, SWITCH, changed, for_the_next, shown
from dos_tournaments.wording.results import publishing, role
from dos_tournaments.workers.import_check import on_offer


def flag_of(key: str) -> Callable[[options.Command], options.Command]:
    """The option for a row of the table of settings. `as_message` checks its value."""
    row = SETTINGS[key]
    flag = row.flag or f"--{key.replace('_', '-')}"
    usual = row.unset if row.default is None else row.kind.show(row.default, "")
    text = f"{row.help}  [default: {usual}]" if usual else row.help
    if row.kind is SWITCH:
        return click.option(f"{flag}/--no-{flag[2:]}", key, default=None, help=text)
    is_list = get_origin(row.kind.type) is list or isinstance(row.kind.type, list)
    return click.option(flag, key, metavar=row.kind.metavar, multiple=is_list, help=text)


_settings = options.together(
    click.option("--file", type=options.FILE, metavar="FILE", help="Settings in TOML."),
    options.rule_flags,
    *(flag_of(key) for key, row in SETTINGS.items() if row.help),
    options.limits,
    options.yes,
)


def _without_defaults(command: click.Command) -> click.Command:
    """Takes the settings' defaults out of the help, for a command that does not apply them."""
    for option in command.params:
        if isinstance(option, click.Option) and option.help and option.name in SETTINGS:
            option.help = option.help.partition("  [default: ")[0]
    return command


@click.group(epilog="Example: dos competition create Spring --edition second")
def competition() -> None:
    """Open and manage competitions."""


competition.add_command(similar)


@competition.command(epilog="Example: dos competition create Spring --house-bot house:greedy")
@click.argument("name", required=False)
@click.option(
    "--from",
    "earlier",
    default="",
    metavar="OTHER",
    help="Take over its teams, their invitations and its settings, but not its dates.",
)
@_settings
@with_client
def create(
    client: Client, earlier: str, file: Path | None, yes: bool, as_json: bool, **flags: Any
) -> None:
    """Open a competition."""
    from dos_tournaments.cli.host import consequences  # `show` needs neither NumPy nor pydantic.
    from dos_tournaments.cli.host.settings import gather, read_change

    given, old = gather(file, flags), Settings()
    if "name" not in given:
        raise UserError("The competition needs a name, after `create` or in its file.")
    if earlier:
        client.competition = earlier
        old = for_the_next(client.get_competition()[0].settings)
    wanted = read_change(given, old, None if flags["house_bots"] else file)
    consequences.confirm_deadlines(wanted.settings, Settings(), yes)
    created = client.create_competition(
        str(given["name"]), wanted.settings, earlier=earlier, fields=wanted.paths
    )
    client.competition = created.name
    if wanted.house_bots:
        created = wanted.house_bots.enter(client)
    _print(created, as_json)
    if not as_json:
        print(f"\n{consequences.what_to_expect(created.settings, client.overview().workers)}")
    for consequence in consequences.of_taking_over(client, earlier) if earlier else ():
        note(consequence)


@_without_defaults
@competition.command("set", epilog="Example: dos competition set --interval none --deals 500")
@_settings
@with_client
def change(client: Client, file: Path | None, yes: bool, as_json: bool, **flags: Any) -> None:
    """Change the settings that you name. `none` clears one that is optional."""
    from dos_tournaments.cli.host import consequences
    from dos_tournaments.cli.host.settings import gather, read_change

    given = gather(file, flags)
    client.competition = client.competition or str(given.get("name", ""))
    now, _ = client.get_competition()
    old = now.settings
    wanted = read_change(given, old, None if flags["house_bots"] else file)
    if not (wanted.paths or wanted.house_bots):
        raise UserError("Name a setting to change, with a flag or in --file.")
    new = changed(old, wanted.settings, FieldMask(paths=wanted.paths))
    consequences.confirm_deadlines(new, old, yes)
    consequences.confirm_end_of_freeze(client, new, old, yes)
    now = client.update_competition(wanted.settings, wanted.paths)
    _print(wanted.house_bots.enter(client) if wanted.house_bots else now, as_json)
    for consequence in consequences.of_a_change(client, new, old):
        note(consequence)


@competition.command(epilog="Example: dos competition show")
@with_client
def show(client: Client, as_json: bool) -> None:
    """Print the settings, the software that bots can use, and how to install DOS Arena."""
    competition, software = client.get_competition()
    install = install_commands(client.kit())
    if as_json:
        print_json(as_dict(competition) | {"software": as_dict(software), "install": install})
    else:
        _print(competition, as_json)
        print(_line("software", on_offer(software)))
        for line in map(_line, ["to_install", ""], install):
            print(harmless(line))
        print_hosts_words(competition)


@competition.command("list", epilog="Example: dos competition list")
@with_client
def list_all(client: Client, as_json: bool) -> None:
    """List the server's competitions."""

    def row(each: Competition) -> list[object]:
        deadline = "closed" if each.closed else shown(each.settings, "deadline")
        return [each.name, read_rules(each.settings.rules), deadline]

    print_list("competitions", client.competitions(), ["Name", "Rules", "Deadline"], row, as_json)


@competition.command(epilog="Example: dos competition link")
@click.option("--close", is_flag=True, help="Withdraw the link. Teams that have joined stay.")
@with_client
def link(client: Client, close: bool, as_json: bool) -> None:
    """Make a link with which anyone can join. An earlier one stops working."""
    made = client.set_link(not close)
    divisions = client.get_competition()[0].settings.divisions
    command = f"dos join {made} --team NAME --contact MAIL{' --division NAME' if divisions else ''}"
    report({"link": made}, command if made else "It is closed.", as_json)
    if made:
        note(to_send_with_invitations(client.kit()))


@competition.command(epilog="Example: dos competition close Spring")
@click.argument("name", required=False)
@click.option("--undo", is_flag=True, help="Open it again.")
@options.yes
@with_client
def close(client: Client, name: str | None, undo: bool, yes: bool, as_json: bool) -> None:
    """End a competition. It takes no uploads and plays no games, but stays readable."""
    from dos_tournaments.cli.host import consequences

    client.competition = name or client.competition
    now, _ = client.get_competition()
    client.competition = now.name
    if not undo:
        consequences.confirm_closing(client, now, yes)
    state = "open again" if undo else "closed. Teams can still read their results and versions"
    report(client.set_closed(not undo), f"{now.name} is {state}.", as_json)
    for each in () if undo else client.overview().competitions[0].unpublished:
        note(f"The results of {role(each)} are still held. To release them: {publishing(each)}")


@competition.command(epilog='Example: dos competition announce "The deadline is now Friday."')
@click.argument("text", required=False)
@options.count("--withdraw", "Take back the announcement with this number.")
@with_client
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
def erase(client: Client, name: str, yes: bool, as_json: bool) -> None:
    """Erase a competition for good. Its teams, their code, its tournaments and its pages go too."""
    client.competition = name
    full_name = client.get_competition()[0].name
    confirm(f"This erases {full_name} for good, with all its teams, code and tournaments.", yes)
    client.erase_competition(name)
    report({"erased": full_name}, f"Erased {full_name}.", as_json)


def _print(competition: Competition, as_json: bool) -> None:
    settings = competition.settings
    is_open = " (open to anyone with its link)" if competition.open else ""
    name = competition.name + (" (closed)" if competition.closed else is_open)
    lines = {"competition": name, "rules": str(read_rules(settings.rules))}
    lines |= {key: shown(settings, key) for key, row in SETTINGS.items() if row.help}
    lines["limits"] = _limits_text(read_limits(settings.limits))
    if settings.HasField("time_budget"):
        del lines["deals"]
    report(competition, "\n".join(_line(key, text) for key, text in lines.items() if text), as_json)


def _line(key: str, text: str) -> str:
    return key.replace("_", " ").capitalize().ljust(max(map(len, SETTINGS)) + 2) + text


def _limits_text(limits: Limits) -> str:
    unusual = [
        f"{name}={getattr(limits, name)}"
        for name, usual in asdict(Limits()).items()
        if name not in ("bank_ms", "increment_ms", "memory_mib") and getattr(limits, name) != usual
    ]
    clock = f"{limits.bank_ms} ms + {limits.increment_ms} ms a decision"
    return ", ".join([clock, f"{limits.memory_mib} MiB", *unusual])
