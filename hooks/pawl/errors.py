"""The three outcomes of a run, and the error behind the third."""

PASSED = 0
REFUSED = 1
COULD_NOT_CHECK = 2


class CannotCheck(Exception):
    """pawl has no verdict. The message is one line: the cause, then the remedy."""
