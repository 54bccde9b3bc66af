import ast

import pytest

from dos_referee.errors import HostFault, ungrouped
from tests.support.system import ROOT


def test_a_group_of_faults_comes_out_as_its_first():
    nested = ExceptionGroup("", [HostFault("first")])
    with pytest.raises(HostFault, match="first"), ungrouped(HostFault):
        raise ExceptionGroup("", [nested, HostFault("second")])


def test_a_fault_hides_no_other_error():
    with pytest.RaisesGroup(HostFault, KeyError), ungrouped(HostFault):
        raise ExceptionGroup("", [HostFault(), KeyError()])


def test_nothing_is_raised_from_except_star_which_early_pythons_would_wrap():
    raising = [
        f"{path}:{inner.lineno}"
        for path in ROOT.glob("[a-z]*/dos_*/**/*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.TryStar)
        for handler in node.handlers
        for inner in ast.walk(handler)
        if isinstance(inner, ast.Raise)
    ]
    assert not raising
