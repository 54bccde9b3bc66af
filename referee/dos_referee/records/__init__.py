"""Finished games: their stored form, their export, and playing them back."""
