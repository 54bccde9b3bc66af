"""The database. Workers never touch it."""
