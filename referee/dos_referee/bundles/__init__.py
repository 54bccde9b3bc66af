"""A bot's files: read from wherever its author has them, named by their hash, and built."""
