from pathlib import Path

from dos_tournaments.cli.author.changes import changes_since_last_look
from dos_tournaments.hosting import competitions
from dos_tournaments.store.models import Trial
from tests.support.season import SeasonCup, seconds


def look(cup):
    return changes_since_last_look(Path("memory"), cup.status("Owls"), cup.versions("Owls"), [])


def test_each_change_is_told_once_and_nothing_that_is_held(folder):
    cup = SeasonCup(folder, "Owls", "Hawks", hold_final=True)
    assert look(cup) == look(cup) == []
    cup.call(competitions.announce, "Hello")
    cup.enter("Owls", "# second")
    cup.decide(cup.submit("Owls", "# third").id, Trial.FAILED)
    cup.set(deadline={"seconds": 4_000_000_000})
    assert look(cup) == [
        "Your deadline for the final is now 2096-10-02 07:06:40+00:00.",
        "The host has posted announcement 1.",
        "Version 2 has passed.",
        "Version 3 has failed.",
        "Your entry is now version 2.",
    ]
    cup.set(deadline=seconds(-5))
    look(cup)
    cup.play(cup.started()[0])
    assert look(cup) == []
    cup.publish()
    assert look(cup) == ["You have a result in tournament 1 (final)."]


def test_a_milestone_or_a_knockout_is_told_when_it_is_published_in_any_order(folder):
    cup = SeasonCup(folder, "Owls", "Hawks", hold_final=True)
    cup.set_milestone(-5)
    milestone = cup.play(cup.started()[0])
    cup.play(cup.start())
    knockout = cup.play(cup.start_knockout(2))
    look(cup)
    for each, name in [(knockout, "the knock-out"), (milestone, "the milestone Week 3")]:
        cup.publish(each.id)
        assert look(cup) == [
            f"The results of {name} are out. `dos standings --tournament {each.id}` has them."
        ]


def test_a_damaged_memory_counts_as_a_first_look(folder):
    cup = SeasonCup(folder, "Owls")
    for damage in (b"\xff", b"[1]", b"3"):
        Path("memory").write_bytes(damage)
        assert look(cup) == []
