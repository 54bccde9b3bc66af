"""Looking for entries that were copied from each other. docs/teaching.md has the method."""
