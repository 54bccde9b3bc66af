"""Where a command finds its tournaments: in a data folder, or on a server."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from dos_proto.v1.results_pb2 import (
    TOURNAMENT_STATE_CANCELLED,
    TOURNAMENT_STATE_FINISHED,
    Tournament,
)
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_sdk.login import has_joined, invitation_of
from dos_tournaments.cli import options, questions
from dos_tournaments.cli.commands import importing_quickly
from dos_tournaments.cli.login import folder_of_server
from dos_tournaments.cli.options import DEFAULT_DATA, FolderOptions, Which
from dos_tournaments.cli.output import note
from dos_tournaments.cli.standings import title
from dos_tournaments.errors import NotFound
from dos_tournaments.store.last_standings import LastStandings
from dos_tournaments.wording.results import THE_FINAL

if TYPE_CHECKING:
    from dos_proto.v1.referee_pb2 import GetStatusResponse
    from dos_sdk.client import Client
    from dos_tournaments.cli.folder_client import FolderClient
    from dos_tournaments.cli.server_client import ServerClient

# The two have the same methods for reading results. In all of them, tournament 0 is the latest.
Source: TypeAlias = "Client | FolderClient"
OpenSource: TypeAlias = "ServerClient | FolderClient"  # These also have `tournament`.
_CHANGE = "change"


def id_of(source: Source, tournament: Which) -> int:
    """The id of the tournament that --tournament names, or 0."""
    if not isinstance(tournament, str):
        return tournament or 0
    graded = [each for each in source.tournaments() if each.final or each.milestone]
    graded = [each for each in graded if not each.late_for]
    named = [each for each in graded if folded(each.milestone or THE_FINAL) == folded(tournament)]
    if len({each.competition for each in named}) > 1:
        raise UserError(f"Several competitions have {tournament}. Say which, with --competition.")
    if named:  # Newest first. Only if all were cancelled, it is one of those.
        return min(named, key=lambda each: each.state == TOURNAMENT_STATE_CANCELLED).id
    names = ", ".join(dict.fromkeys(each.milestone or THE_FINAL for each in reversed(graded)))
    raise NotFound(
        f"There are no results of {tournament!r:.60} to show. It may be still to come, not yet "
        "published, or of another competition, which --competition names. "
        f"{f'There are those of: {names}.' if names else ''}".strip()
    )


def requested(source: OpenSource, tournament: Which, ladder: bool) -> Tournament:
    """The tournament that --tournament or --ladder names.

    With neither, it is the latest tournament, or else the ladder. A ladder is read like a
    tournament, by its id.
    """
    if tournament and ladder:
        raise UserError("Give either --tournament or --ladder. An earlier ladder has an id too.")
    if ladder:
        return source.ladder()
    try:
        return source.tournament(id_of(source, tournament))
    except UserError as missing:
        if not tournament and _is_not_found(missing):
            with suppress(UserError):
                return source.ladder()
        raise


@contextmanager
def open_tournament(
    tournament: Which, ladder: bool, **where: Any
) -> Iterator[tuple[OpenSource, int]]:
    """Opens the source of the requested games, and gives it with their tournament's id.

    Unless a team gives an id, its late entry stands in for the final or the milestone.
    """
    with open_source(**where, wanted=(tournament, ladder)) as source:
        wanted = requested(source, tournament, ladder)
        is_graded = wanted.final or wanted.milestone
        if is_graded and not isinstance(tournament, int) and (status := own_status(source)):
            own = (
                each
                for each in source.tournaments()
                if (each.late_for, each.late_bot) == (wanted.id, status.team.name)
                and each.state == TOURNAMENT_STATE_FINISHED
                and each.late_bot in each.bots
            )
            wanted = next(own, wanted)
        note(title(wanted))
        yield source, wanted.id


def own_status(source: Source) -> "GetStatusResponse | None":
    """The status of the user's team. It is None for a host, and in a data folder."""
    if hasattr(source, "status"):
        with suppress(UserError):
            return source.status()
    return None


def source_flags(source: Source, data: Path | None, competition: str, **_: object) -> list[object]:
    """The flags that lead another command to this source. It never shows an invitation."""
    flags: list[object] = ["--competition", competition] if competition else []
    if data:
        return ["--data", data, *flags]
    return ["--remote", *flags] if hasattr(source, "status") else flags


def choose_folder(
    data: Path | None, server: str | None, remote: bool, competition: str = "", verb: str = ""
) -> Path | None:
    """The data folder to use, or None for the server.

    Flags decide first. Without any, it is whichever there is. If there are both, a command that
    only shows something takes the folder. One that does more says what, as a `verb`, and asks.
    """
    if data and remote:
        raise UserError("Give either --data or --remote.")
    if data or server or remote:
        return data
    joined, has_folder = has_joined(server), DEFAULT_DATA.is_dir()
    if not (joined or has_folder):
        raise UserError(
            "This folder holds no tournaments, and you have joined no server. "
            "Use `dos run` or `dos join INVITATION`, or give --data."
        )
    if not (joined and has_folder):
        return DEFAULT_DATA if has_folder else None
    if _is_the_servers(DEFAULT_DATA):  # Only the server can write to it.
        return None if verb == _CHANGE else DEFAULT_DATA
    if competition:
        return None
    if verb:
        both = f"This could {verb} the folder ./{DEFAULT_DATA}, or {_server_in_words(None)}."
        answer = questions.choose(both, ["folder", "server"], f"--data {DEFAULT_DATA} or --remote")
        return DEFAULT_DATA if answer == "folder" else None
    return DEFAULT_DATA


@contextmanager
def open_source(
    data: Path | None,
    server: str | None,
    competition: str,
    remote: bool,
    changing: bool = False,
    for_folder: FolderOptions | None = None,
    verb: str = "",
    wanted: tuple[Which, bool] | None = None,
) -> Iterator[OpenSource]:
    """Opens the folder or the server that `choose_folder` picks, and names it.

    A folder that was not asked for gives way to the server if it lacks the `wanted` tournament.
    """
    for_folder = for_folder or FolderOptions()
    doing = "Using" if changing else "Reading"
    if path := choose_folder(data, server, remote, competition, _CHANGE if changing else verb):
        with importing_quickly():  # Only here, so that a team's commands do without SQLAlchemy.
            from dos_tournaments.cli.folder_client import FolderClient
            from dos_tournaments.folder import open_folder
        has_other = _has_server_too(path, data, server)
        with ExitStack() as stack:
            try:
                folder = stack.enter_context(open_folder(path, playing=changing))
                local = FolderClient(folder, competition, for_folder)
                if wanted and has_other:
                    requested(local, *wanted)
            except NotFound:
                if not (wanted and has_other):
                    raise
            else:
                _name_folder(doing, path, has_other)
                yield local
                return
    if for_folder.replays:
        raise UserError("--replays needs the data folder. On the server, add --data DIR.")
    if for_folder.cluster is not None:
        raise UserError("A server has its own workers. Give --cluster to `dos serve`.")
    with connect(server, competition) as client:
        note(f"{doing} {_server_in_words(server)}.")
        yield client


def last_standings(
    data: Path | None, server: str | None, competition: str, remote: bool
) -> Standings | None:
    """The newest standings of the folder that `open_source` would read, if it has them ready."""
    path = None if competition else choose_folder(data, server, remote)
    if path and (standings := LastStandings(path).read()):
        _name_folder("Reading", path, _has_server_too(path, data, server))
        return standings
    return None


def _has_server_too(path: Path, data: Path | None, server: str | None) -> bool:
    return not data and has_joined(server) and not _is_the_servers(path)


def _name_folder(doing: str, path: Path, has_server_too: bool) -> None:
    hint = " For the server that you joined, add --remote." if has_server_too else ""
    note(f"{doing} the folder {path.resolve()}.{hint}")


def with_client(command: options.Command) -> options.Command:
    """Adds the flags of a command for a server. It gets a connected `client`, and `as_json`."""

    @options.server
    @options.as_json
    @wraps(command)
    def connected(server: str | None, competition: str, **rest: Any) -> Any:
        with connect(server, competition) as client:
            name_server(client, server)
            return command(client, **rest)

    return connected


def name_server(client: "Client", server: str | None) -> None:
    """Says which server is in use. A host, who may have several competitions, is told those."""
    competitions = f", for {client.competition}" if client.competition else ""
    if not competitions:
        with suppress(UserError):  # The command's own call reports what is wrong.
            if every := list(client.competitions()):
                names = (f"{each.name} (closed)" if each.closed else each.name for each in every)
                competitions = f", which holds {', '.join(names)}"
    note(f"Using {_server_in_words(server)}{competitions}.")


def connect(server: str | None, competition: str) -> "ServerClient":
    from dos_tournaments.cli.server_client import ServerClient  # A folder needs no grpc.

    return ServerClient(str(invitation_of(server)), competition)


def _is_not_found(error: UserError) -> bool:
    """Whether a folder or a server found nothing. It reads `code`, to avoid importing grpc."""
    code = getattr(error, "code", None)
    return isinstance(error, NotFound) or (code is not None and code.name == "NOT_FOUND")


def _is_the_servers(folder: Path) -> bool:
    return folder.resolve() == folder_of_server(None)


def _server_in_words(server: str | None) -> str:
    return f"the server at {invitation_of(server).address}"
