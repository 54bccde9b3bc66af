from dos_tournaments.wording.seat_names import told_apart


def test_no_two_seats_of_a_game_are_called_the_same():
    assert told_apart(["owl", "lark"], [2, 1]) == ["owl", "lark"]
    assert told_apart(["owl", "owl"], [2, 1]) == ["owl v2", "owl v1"]
    assert told_apart(["lark", "owl", "lark", "lark"], []) == ["lark", "owl", "lark-2", "lark-3"]
