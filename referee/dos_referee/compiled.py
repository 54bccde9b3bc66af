"""Whether mypyc compiled the hot path, as it does if a wheel is built with a C compiler."""

from dos_referee.rules import game


def is_compiled() -> bool:
    return not game.__file__.endswith(".py")
