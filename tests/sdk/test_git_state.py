"""The commit that a bot is at, and whether its own files have changed since."""

import pytest

from dos_sdk.git_state import commit_of, users_name
from tests.support.bots import committed, folder_of


@pytest.mark.parametrize(
    ("bot", "changed", "has_changes"),
    [
        ("owl", "owl/bot.py", True),
        ("owl", "owl/new.py", True),
        ("owl", "owl/__pycache__/bot.pyc", False),
        ("owl", "lark.py", False),
        ("owl/bot.toml", "owl/bot.py", True),
        ("lark.py", "lark.py", True),
        ("lark.py", "shared.py", True),
        ("lark.py", "bot.py", False),
    ],
)
def test_only_a_change_to_the_bots_own_files_counts(bot, changed, has_changes):
    project = folder_of(dict.fromkeys(["owl/bot.py", "owl/bot.toml", "lark.py", "shared.py"], ""))
    head = committed(project)
    (project / changed).parent.mkdir(exist_ok=True)
    (project / changed).write_text("changed")
    assert commit_of(project / bot, ["bot.py", "shared.py"]) == (head, has_changes)


def test_there_is_no_commit_for_a_bot_that_git_does_not_track_or_without_git(monkeypatch):
    project = folder_of({"owl.py": ""})
    assert commit_of(project, []) == ("", False)
    committed(project)
    (project / "new.py").touch()
    assert commit_of(project / "new.py", []) == ("", False)
    assert users_name(project) == "Ann Example"
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("LOGNAME", "ann")
    assert (commit_of(project, []), users_name(project)) == (("", False), "ann")
