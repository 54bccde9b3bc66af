"""Seats: a channel to a bot, and its clock."""
