"""A version's message, sender and commit."""

import pytest

from dos_proto.v1.competition_pb2 import Member, Team
from dos_referee.errors import UserError
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import rosters, submissions
from dos_tournaments.hosting.paging import Page
from tests.support.hosting import Cup

FIRST, SECOND = "a" * 40, "b" * 40


def senders(cup, by=None):
    versions, _ = cup.call(submissions.listed, "Owls", Page(), by=by)
    return [(each.sender, each.sender_is_claimed) for each in reversed(versions)]


def test_an_invitation_of_ones_own_counts_for_more_than_a_claim(database, tmp_path):
    cup = Cup(DataFolder(tmp_path / "dos-data", database), "Owls")
    people = [Member(name="Ann", key="1"), Member(name="s-4711", key="2", unnamed=True)]
    answer = cup.call(rosters.import_roster, [Team(name="Owls", roster=people)], str, False, True)
    for member in answer.teams[0].roster:
        cup.callers[member.name] = cup.caller_with(member.invitation)
    for by in ("Owls", "Ann", "s-4711", None):
        cup.decide(cup.submit(by, f"# {by}", "Owls", sender="Bo").id)

    seen = [("Bo", True), ("Ann", False), ("a member", False), ("the host", False)]
    assert senders(cup, "Ann") == seen
    assert senders(cup)[2] == ("s-4711", False)
    assert cup.callers["Ann"] == cup.callers["Owls"]  # So they share the team's limits.
    cup.call(rosters.import_roster, [Team(name="Owls", roster=people[1:])], str)
    assert senders(cup)[1] == ("a former member", False)


def test_the_same_files_again_take_a_new_message_and_a_commit_that_has_them(folder):
    cup = Cup(folder, "Owls")

    def send(**origin):
        sent = cup.submit("Owls", **origin)
        return sent.version, sent.sender, sent.message, sent.git_commit, sent.uncommitted_changes

    send(message="Frist", sender="Ann", git_commit=FIRST, uncommitted_changes=True)
    assert send(message="First", sender="Bo") == (1, "Ann", "First", FIRST, True)
    assert send(git_commit=SECOND) == (1, "Ann", "First", SECOND, False)
    assert send(git_commit=FIRST) == (1, "Ann", "First", SECOND, False)


def test_texts_are_short_plain_lines(folder):
    cup = Cup(folder, "Owls")
    with pytest.raises(UserError, match="200 characters, and this one has 201"):
        cup.submit("Owls", message="x" * 201)
    with pytest.raises(UserError, match="not a git commit"):
        cup.submit("Owls", git_commit="\x1b[2J")
    sent = cup.submit("Owls", message="é\n\x1b[2J\u202e\0 b", sender="\r" + "x" * 500)
    assert (sent.version, sent.message, sent.sender) == (1, "é \ufffd[2J\ufffd\ufffd b", "x" * 59)
