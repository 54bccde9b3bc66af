"""From games to Elo. docs/standings.md gives the method."""
