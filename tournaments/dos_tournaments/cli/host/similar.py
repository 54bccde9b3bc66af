"""dos competition similar."""

from collections import defaultdict

import click

from dos_proto.v1.similarity_pb2 import SameFiles, Similarity
from dos_referee.protocol.json_form import as_dict
from dos_referee.text import harmless
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.output import print_columns, print_json, status_line
from dos_tournaments.cli.sources import id_of, with_client
from dos_tournaments.wording.counts import counted

_CAUTION = (
    "This is evidence for a person to weigh, not proof. Teams can share a library, or arrive\n"
    "at the same simple idea. Read their code first: `dos competition export` writes it."
)
_PATHS_SHOWN = 3


@click.command(epilog="Example: dos competition similar")
@options.count("--rounds", "That each entry plays, to show its choices.  [default: 100]")
@options.which_tournament("Compare the versions that played in it.  [default: today's entries]")
@with_client
def similar(client: Client, rounds: int | None, tournament: options.Which, as_json: bool) -> None:
    """List teams with the same files, or whose bots choose alike.

    It is evidence of copying for a person to weigh, not proof.
    """
    similarity = compare_entries(client, id_of(client, tournament), rounds or 0)
    if as_json:
        print_json(as_dict(similarity) | {"caution": _CAUTION.replace("\n", " ")})
    else:
        _print(similarity)


def compare_entries(client: Client, tournament: int, rounds: int = 0) -> Similarity:
    with status_line("Comparing the entries") as show:
        for latest in client.find_similar(rounds, tournament=tournament):
            show(f"Comparing the entries: {latest.games_played:,} of {latest.games:,} rounds")
    return latest.similarity


def signs_of_copying(similarity: Similarity) -> list[str]:
    """A line for each sign of copying, under a heading. It is empty if there are none."""
    signs = [
        f"{', '.join(each.teams)} have the same {_files(each)}" for each in similarity.same_files
    ]
    signs += [f"{', '.join(group.teams)} choose alike" for group in similarity.alike]
    signs += _like_given_bots(similarity)
    return ["\nSigns of copying", *(f"  {sign}" for sign in signs)] if signs else []


def _like_given_bots(similarity: Similarity) -> list[str]:
    teams = defaultdict(list)
    for each in similarity.set_aside:
        if each.difference:
            teams[f"Nearly the same choices as {each.plays_as}"].append(
                f"{each.team} ({each.difference:.1%} differ)"
            )
        else:
            teams[f"The same choices as {each.plays_as}"].append(each.team)
    for used in similarity.borrowed:
        teams[f"Uses the code of {used.house_bot}"].append(f"{used.team} ({used.path})")
    return [f"{likeness}: {', '.join(names)}" for likeness, names in teams.items()]


def _print(similarity: Similarity) -> None:
    print(
        f"{similarity.entries:,} entries played the same {counted(similarity.rounds, 'round')}. "
        f"Two bots usually differ in {similarity.usual_difference:.0%} of their choices."
    )
    print("\nSame files" if similarity.same_files else "\nNo teams have the same files.")
    for shared in similarity.same_files:
        print(harmless(f"  {', '.join(shared.teams)}: {_files(shared)}"))

    print("\nBots that choose alike" if similarity.alike else "\nNo bots choose unusually alike.")
    if similarity.alike:
        print_columns(
            [">Group", "Team", "Other team", ">Positions", ">Differ", ">Expected"],
            (
                [
                    number,
                    *pair.teams,
                    f"{pair.positions:,}",
                    f"{pair.differences / pair.positions:.1%}",
                    f"{pair.expected_difference:.1%}",
                ]
                for number, group in enumerate(similarity.alike, 1)
                for pair in group.pairs
            ),
        )

    if likenesses := _like_given_bots(similarity):
        print("\nLike a bot that everyone has")
    for line in likenesses:
        print(harmless(f"  {line}"))
    if similarity.not_compared:
        print("\nNot fully compared")
    for each in similarity.not_compared:
        print(harmless(f"  {each.team}: {each.reason}"))
    print(f"\n{_CAUTION}")


def _files(shared: SameFiles) -> str:
    paths = ", ".join(shared.paths[:_PATHS_SHOWN])
    if shared.files > _PATHS_SHOWN:
        paths += f" and {shared.files - _PATHS_SHOWN:,} more"
    return f"{paths}, apart from names, comments and layout" if shared.renamed else paths
