"""The files from which anyone can check a tournament, and the check. See docs/security.md."""

from pathlib import Path

FORMAT = 2
MANIFEST = "tournament.json"
GAMES = "games.jsonl.gz"
LATE_ENTRY = "late-*"  # In a final's folder, one like it for each late entry. The star is its id.
# A ladder has these in place of GAMES. A star is the number of the first batch or entry in a file.
BATCHES = "batches-*.jsonl.gz"
TALLIES = "tallies-*.jsonl.gz"
ENTRIES = "entries-*.jsonl.gz"
FILE_LIST = "files.txt"  # A final with late entries has one too.


def late_folder(of_final: Path, tournament: int) -> Path:
    return of_final / LATE_ENTRY.replace("*", str(tournament))
