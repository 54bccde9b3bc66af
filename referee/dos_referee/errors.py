"""The two kinds of failure that reach a person. A bot's faults are in `verdicts`."""


class UserError(Exception):
    """A mistake that the user can mend. The message names the cause and the cure."""


class HostFault(Exception):
    """The machine failed, not a bot. Nothing that it touched may be scored."""
