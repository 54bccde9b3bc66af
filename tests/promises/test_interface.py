"""A program written against a release keeps working in every later one."""

from tests.promises.surface import offered, promised


def test_no_public_name_argument_command_or_flag_has_gone():
    assert sorted(promised() - offered()) == []


def test_all_that_is_offered_is_on_the_list():
    assert sorted(offered() - promised()) == [], "If these are here to stay: make promises"
