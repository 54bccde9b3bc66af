"""How strictly a tournament's places are judged. `settling` says why."""

from dos_proto.v1.results_pb2 import Goal

_ERROR_RATE = 0.05


def error_rate(goal: Goal) -> float:
    """At which each gap is tested."""
    return _ERROR_RATE / max(goal.looks * goal.places, 1)
