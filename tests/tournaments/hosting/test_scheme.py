import pytest

from dos_referee.errors import UserError
from dos_tournaments.hosting.grading.scheme import read_scheme

LEVEL = "[[level]]\npoints = 70\n"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "needs `level`: 1 to 50 levels"),
        ("[level]\npoints = 1", r"each under a line \[\[level"),
        ("#" * 70_000, "larger than 64 KiB"),
        (LEVEL + 'beats = "house:greedy"', "Level 1 of the scheme must say what counts"),
        (LEVEL + 'rank = 1\nif_unclear = "maybe"', '"pass", "fail", or "estimate"'),
        (LEVEL + 'if_unclear = "pass"', "but none of beats, rank, elo"),
        (LEVEL + "rank = 1\nelo = 1600", "has rank and elo"),
        (LEVEL + 'rank = 0\nif_unclear = "pass"', "`rank` in level 1 .* whole number from 1"),
        (LEVEL + 'beats = ""\nif_unclear = "pass"', "must have 1 to"),
        (LEVEL + 'beat = "house:greedy"', "Did you mean 'beats'"),
        (LEVEL + "per_day_late = 5", "Put `per_day_late` above"),
        (LEVEL + "[[level]]", "Level 2 of the scheme needs `points`"),
        ("[[level]]\npoint = 70", "Did you mean 'points'"),
        ("level = [70]", r"each under a line \[\[level"),
        (LEVEL * 51, "1 to 50 levels"),
        ("[[level]]\npoints = true", "must be a number"),
        ('[[level]]\npoints = "70"', "without quotes"),
        ("[[level]]\npoints = nan", "must be a number"),
        ('excused = "Owls"\n' + LEVEL, "a list of teams"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_scheme_that_is_unclear_is_refused_with_the_cause(text, complaint):
    with pytest.raises(UserError, match=complaint):
        read_scheme(text)
