"""A number with its noun."""


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 deal" or "2,000 deals"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
