"""The three exit codes, and the errors behind the third."""

PASSED = 0
REFUSED = 1
COULD_NOT_CHECK = 2


class PawlError(Exception):
    """pawl has no verdict. The message is one line: the cause, then the remedy."""


class CannotCheck(PawlError):
    """The input is malformed or past a limit. In a base it is forgiven, so a repair can land."""


class ReadError(PawlError):
    """Git or the disk failed to deliver. Nothing is known of the content, so never forgive it."""


def describe(error: Exception) -> str:
    """The cause and the remedy, for an expected error or a crash."""
    if isinstance(error, PawlError):
        return str(error)
    if isinstance(error, MemoryError):
        return "ran out of memory; allow it more, or add very large files to `exclude`"
    if isinstance(error, OSError) and error.strerror:
        return f"the system refused: {error}; correct that and run again"
    return (
        f"internal error ({type(error).__name__}: {error}); this is a fault in pawl,"
        f" and {_save_traceback(error)}"
    )


def _save_traceback(error: Exception) -> str:
    import os
    import tempfile
    import traceback

    if os.environ.get("PAWL_DEBUG"):
        traceback.print_exception(error)
    try:
        descriptor, path = tempfile.mkstemp(prefix="pawl-crash-", suffix=".log")
        with open(descriptor, "w", encoding="utf-8", errors="backslashreplace") as log:
            traceback.print_exception(error, file=log)
    except OSError:
        return "PAWL_DEBUG=1 shows its traceback"
    return f"its traceback is in {path}"
