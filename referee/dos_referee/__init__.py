"""The rules of DOS, and all that it takes to have bots play by them."""
