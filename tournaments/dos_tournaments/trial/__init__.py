"""The trial: short, staged games that show whether a bot will play in a tournament."""
