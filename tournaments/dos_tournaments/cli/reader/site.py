"""dos site."""

from pathlib import Path
from typing import Any

import click

from dos_tournaments.cli import options
from dos_tournaments.cli.output import report
from dos_tournaments.cli.sources import open_source
from dos_tournaments.site.build import check_site_folder


@click.command(epilog="Example: dos site --out site")
@options.out_folder
@options.replays
@options.source
@options.as_json
def site(
    out: Path, replays: str | None, tournament: options.Which, as_json: bool, **where: Any
) -> None:
    """Write the static site, with every finished tournament.

    It shows the competitions, or the one named. Practice runs are shown only if the data folder has
    no competition, or if --tournament names one of them.

    From a data folder, the latest or named tournament is included even if it is unfinished.
    """
    check_site_folder(out)
    for_folder = options.FolderOptions(replays=replays, site_includes=tournament)
    with open_source(**where, for_folder=for_folder, verb="publish") as source:
        index = source.download_site(out)
    report({"index": str(index)}, f"Open {index}", as_json)
