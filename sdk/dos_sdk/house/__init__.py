"""The house bots. Each is one file, written and bundled like anybody's bot."""
