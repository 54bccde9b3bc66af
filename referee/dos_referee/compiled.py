"""A wheel has the hot path compiled by mypyc, if a C compiler was there when it was built."""

from dos_referee.rules import game


def is_compiled() -> bool:
    return not game.__file__.endswith(".py")
