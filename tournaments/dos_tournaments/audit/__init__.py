"""The files from which anyone can check a tournament, and the check. See docs/audit.md."""

FORMAT = 1  # It also names the method of rating, which older files must still be checked by.
MANIFEST = "tournament.json"
GAMES = "games.jsonl.gz"
