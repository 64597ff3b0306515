"""What a governed call raises instead of acting. A program may import these to handle them."""


# Not an OSError, which libraries would take for a passing fault and retry.
class NotAllowed(Exception):
    """The effect did not happen. Left unhandled, this ends the program with `exit_code`."""

    exit_code: int


class Denied(NotAllowed):
    """The policy or a person said no."""

    exit_code = 1


class Refused(NotAllowed):
    """The control plane did not accept the question."""

    exit_code = 3


class CouldNotAsk(NotAllowed):
    """No decision was taken."""

    exit_code = 4


class Suspended(NotAllowed):
    """A person has yet to answer."""

    exit_code = 5


class PackDoesNotFit(NotAllowed):
    """A pack names a call that its module does not have, or that cannot be replaced."""

    exit_code = 64
