"""The three outcomes of a run, and the error behind the third."""

import os

PASSED = 0
REFUSED = 1
COULD_NOT_CHECK = 2


class CannotCheck(Exception):
    """pawl has no verdict. The message is one line: the cause, then the remedy."""


def describe(error: Exception) -> str:
    """The cause and the remedy, for an expected error or a crash."""
    if isinstance(error, CannotCheck):
        return str(error)
    if isinstance(error, MemoryError):
        return "ran out of memory; allow it more, or add very large files to `exclude`"
    if isinstance(error, OSError) and error.strerror:
        return f"the system refused: {error}; correct that and run again"
    if os.environ.get("PAWL_DEBUG"):
        import traceback

        traceback.print_exception(error)
    return (
        f"internal error ({type(error).__name__}: {error}); this is a fault in pawl,"
        " and PAWL_DEBUG=1 shows where"
    )
