"""The files of a packed bot, in a line or two."""

from collections import Counter
from collections.abc import Mapping, Sequence

from dos_referee.bundles.listing import size_text
from dos_tournaments.wording.counts import counted

_MOST_NAMED = 20


def files_in_words(sizes: Mapping[str, int]) -> str:
    """Lists files, as in "3 files (2,048 bytes): bot.py, data/ (2 files)".

    Folders are summed up only if there are many files.
    """
    names = list(sizes)
    if len(names) > _MOST_NAMED:
        tops = Counter("".join(path.partition("/")[:2]) for path in sizes)
        names = [
            f"{top} ({counted(count, 'file')})" if top.endswith("/") else top
            for top, count in tops.items()
        ]
    return f"{counted(len(sizes), 'file')} ({size_text(sum(sizes.values()))}): {_listed(names)}"


def withheld_in_words(paths: Sequence[str]) -> str:
    return f"These stay at home, since they hold secrets: {_listed(paths)}"


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
