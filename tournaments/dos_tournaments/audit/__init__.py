"""The files from which anyone can check a tournament, and the check. See docs/audit.md."""
