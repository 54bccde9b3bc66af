"""The checks of secrets and their hashes, which are the same for stages and for batches."""

from collections.abc import Container, Iterator, Mapping, Sequence

from dos_referee.rules.deal import commitment

_SECRET_BYTES = 32


def check_secret(stage: str, secret: bytes, promised: str) -> Iterator[str]:
    """Says if a secret is not the one that was promised. `stage` is such as "batch 3"."""
    if commitment(secret) != promised or len(secret) != _SECRET_BYTES:
        yield f"The secret of {stage} does not have the hash {promised}."


def check_promises(
    noun: str, promised: Sequence[str], opened: Container[str], closed: Mapping[str, str], hint: str
) -> Iterator[str]:
    """Says which hashes that a reader noted have no open secret. `closed` has why some are not."""
    for noted in promised:
        if (wanted := noted.strip(" .").lower()) in closed:
            yield f"The {noun} with the hash {noted} {closed[wanted]}, so it is not open."
        elif wanted not in opened:
            yield f"No {noun}'s secret has the hash {noted}.{hint}"
