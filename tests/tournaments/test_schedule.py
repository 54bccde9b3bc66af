from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dos_referee.errors import UserError
from dos_tournaments.schedule import game_count, schedule


@given(st.integers(2, 4), st.integers(0, 2), st.integers(1, 300))
def test_every_group_plays_every_deal_once_in_each_rotation(seats, extra, deals):
    entries = seats + extra
    tables = {}
    for block in schedule(entries, seats, 1, deals):
        for deal in range(block.first_deal, block.first_deal + block.deals):
            tables.setdefault((frozenset(block.seats), deal), []).append(block.seats)
    groups = map(frozenset, combinations(range(entries), seats))
    assert tables.keys() == {(group, deal) for group in groups for deal in range(1, deals + 1)}
    for seatings in tables.values():
        first = seatings[0]
        assert sorted(seatings) == sorted(first[turn:] + first[:turn] for turn in range(seats))
    assert sum(map(len, tables.values())) == game_count(entries, seats, deals)


@pytest.mark.parametrize("seats", [3, 4])
def test_who_sits_after_whom_evens_out(seats):
    follows = Counter()
    for block in schedule(5, seats, 1, 60):
        for seat in range(seats):
            follows[block.seats[seat - 1], block.seats[seat]] += block.deals
    assert len(follows) == 20
    assert len(set(follows.values())) == 1


def test_fewer_entries_than_seats_is_a_clear_error():
    with pytest.raises(UserError, match="needs at least 3 bots, not 2"):
        game_count(2, 3, 10)
