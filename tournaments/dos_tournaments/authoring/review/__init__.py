"""Finding the habits in which a bot differs from a coach, and what each of them costs."""
