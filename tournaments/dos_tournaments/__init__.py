"""Schedules, ratings, the store, the server, the site and the `dos` command. All private."""
