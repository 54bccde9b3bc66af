"""Rosters and gradebooks, as spreadsheets and learning platforms save and read them."""
