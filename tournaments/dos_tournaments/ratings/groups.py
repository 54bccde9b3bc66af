"""Which bots can be compared: those that met, if only through others."""

import numpy as np

from dos_tournaments.ratings.outcomes import Ints, Outcomes


def groups_of(outcomes: Outcomes) -> list[Ints]:
    """Each group's bots, largest group first. A bot with no decided game is in none."""
    wins = outcomes.head_to_head()
    met = (wins + wins.T) > 0
    left = np.asarray(met.any(axis=0))
    groups: list[Ints] = []
    while left.any():
        before = left.copy()
        reached = np.flatnonzero(left)[:1]
        while len(reached):
            left[reached] = False
            reached = np.flatnonzero(met[reached].any(axis=0) & left)
        groups.append(np.flatnonzero(before & ~left))
    return sorted(groups, key=lambda bots: (-len(bots), min(outcomes.names[bot] for bot in bots)))
