"""dos verify."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from dos_referee.commands_to_type import command_line
from dos_referee.errors import UserError
from dos_referee.fresh_files import temporary_folder
from dos_referee.text import folded
from dos_tournaments.audit import GAMES, MANIFEST
from dos_tournaments.audit.manifest import Manifest
from dos_tournaments.audit.verify import Audit
from dos_tournaments.audit.verify_ladder import LadderAudit
from dos_tournaments.cli import options, output
from dos_tournaments.cli.sources import open_source, requested
from dos_tournaments.cli.standings import title
from dos_tournaments.errors import Expired
from dos_tournaments.wording.results import THE_FINAL

_PROBLEMS_SHOWN = 20
_FOLDERS_SHOWN = 5
# A download, a tournament's folder of the site, and a whole site.
_NEARBY = (f"*/{MANIFEST}", f"*/audit/{MANIFEST}", f"*/tournament-*/audit/{MANIFEST}")
_ELSEWHERE = "To check what a data folder or the server holds, give --data DIR or --remote."
_Report = tuple[dict[str, Any], list[str]]  # For --json, and the lines to print if all is well.


@click.command(epilog="Example: dos verify site/tournament-3 --hash HASH")
@click.argument("published", type=click.Path(path_type=Path), required=False)
@click.argument("games", type=options.FILE, required=False)
@click.option(
    "--hash",
    "promised",
    multiple=True,
    metavar="HASH",
    help="A secret's hash, as you saw it before play. Repeat it for each stage or batch.",
)
@options.source_with_ladder
@options.as_json
def verify(
    published: Path | None,
    games: Path | None,
    promised: tuple[str, ...],
    tournament: options.Which,
    ladder: bool,
    as_json: bool,
    **where: Any,
) -> None:
    """Check a tournament's or a ladder's games and standings.

    PUBLISHED is its tournament.json, or the folder with it. GAMES is the games.jsonl.gz beside
    that, unless you name another, or a full export. With neither, it checks the files in the
    current folder. If there are none, they come from the data folder or the server.
    """
    server_from = click.get_current_context().get_parameter_source("server")
    if not (where["data"] or where["remote"] or server_from is ParameterSource.COMMANDLINE):
        published = published or _files_here()
    elif published:
        raise UserError(
            f"This checks the files in {published}. Leave out --data, --remote and --server."
        )
    with temporary_folder() as scratch:
        manifest = published or scratch
        if not published:
            with open_source(**where, verb="verify") as source:
                source.download_audit(manifest, requested(source, tournament, ladder).id)
        if manifest.is_dir():
            manifest = next(manifest.glob(f"audit/{MANIFEST}"), manifest / MANIFEST)
        if not manifest.exists():
            _check_not_expired(manifest.with_name("standings.json"))
        contents = Manifest(manifest)
        checked = contents.standings.tournament
        if published:
            output.note(f"Reading {manifest.resolve()} and {games or 'the files beside it'}.")
        output.note(title(checked))
        if published:
            _check_is_requested(contents, tournament, ladder, where["competition"])
        if checked.late_for:
            raise UserError(
                "A late entry is checked with its final. Name the folder above, which has the "
                f"final's {MANIFEST}."
            )
        if not checked.ladder:
            result, lines = _check_tournament(manifest, games, promised)
        elif games:
            raise UserError("A ladder's games are read from the files beside it. Leave out GAMES.")
        else:
            result, lines = _check_ladder(contents, promised)

    if problems := result["problems"]:
        lines = [*problems, "Not verified."]
    names = {"competition": checked.competition, "tournament": checked.id}
    output.report({"verified": not problems} | names | result, "\n".join(lines), as_json)
    sys.exit(1 if problems else 0)


def _files_here() -> Path | None:
    """The current folder if it has a tournament's files, or None. Files nearby are an error."""
    here = Path()
    if (here / MANIFEST).exists() or (here / "audit" / MANIFEST).exists():
        return here
    if nearby := sorted(file.parent for pattern in _NEARBY for file in here.glob(pattern)):
        more = " and others" if len(nearby) > _FOLDERS_SHOWN else ""
        raise UserError(
            f"There are published files in {', '.join(map(str, nearby[:_FOLDERS_SHOWN]))}{more}. "
            f"Name the ones to check, as in `{command_line(['dos', 'verify', str(nearby[0])])}`. "
            f"{_ELSEWHERE}"
        )
    if (here / GAMES).exists():
        raise UserError(f"To check the {GAMES} here, put its {MANIFEST} beside it. {_ELSEWHERE}")
    return None


def _check_is_requested(
    manifest: Manifest, tournament: options.Which, ladder: bool, competition: str
) -> None:
    checked = manifest.standings.tournament
    late = (each.tournament for each in manifest.standings.late_entries)
    names = checked.id, *late, THE_FINAL if checked.final else folded(checked.milestone)
    tournament = folded(tournament) if isinstance(tournament, str) else tournament
    if (
        (tournament and tournament not in names)
        or (ladder and not checked.ladder)
        or (competition and folded(competition) != folded(checked.competition))
    ):
        raise UserError(f"These files are not of the tournament that you asked for. {_ELSEWHERE}")


def _check_tournament(manifest: Path, games: Path | None, promised: Sequence[str]) -> _Report:
    audit = Audit(manifest)
    with output.progress_bar(audit.games) as advance:
        games = games or manifest.with_name(GAMES)
        problems = list(islice(audit.problems(games, promised, advance), _PROBLEMS_SHOWN))
    hashes = audit.hashes
    late = ", with the late entries" if audit.late else ""
    outcome = "the bracket" if audit.description.HasField("bracket") else "the standings"
    lines = [f"Verified: all {audit.games:,} games and {outcome}{late}."]
    if len(promised) < len(hashes):
        lines.append(f"Compare with what was published before play: {', '.join(hashes)}")
    return {"games": audit.games, "hashes": hashes, "problems": problems}, lines


def _check_ladder(manifest: Manifest, promised: Sequence[str]) -> _Report:
    audit = LadderAudit(manifest)
    with output.progress_bar(audit.games) as advance:
        problems = list(islice(audit.problems(promised, advance), _PROBLEMS_SHOWN))
    lines = [
        f"Verified: {audit.games:,} games, the tallies of their batches, and the standings.",
        f"Games that have expired, and are taken on trust from tallies: {audit.expired_games:,}.",
        f"Batches that were abandoned, and do not count: {audit.abandoned_batches:,}.",
    ]
    if audit.uncounted_games:
        lines.append(f"Games of disqualified teams, which do not count: {audit.uncounted_games:,}.")
    if audit.hashes_in_play:
        lines.append("The batches in play have these hashes. Give one to --hash once it has ended.")
        lines.extend(audit.hashes_in_play)
    counts = ("games", "batches", "expired_games", "uncounted_games", "abandoned_batches")
    result = {key: getattr(audit, key) for key in (*counts, "hashes_in_play")}
    return result | {"problems": problems}, lines


def _check_not_expired(standings: Path) -> None:
    """Raises Expired for an expired tournament, whose folder has standings but no audit files."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        tournament = json.loads(standings.read_bytes())["tournament"]
        if tournament["expired"]:
            raise Expired(int(tournament["id"]))
