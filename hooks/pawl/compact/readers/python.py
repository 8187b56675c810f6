"""Python's tracebacks, with their chains and groups, and unittest's report of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from textwrap import dedent

from pawl.compact.failure import Failure, Frame, Kind, Trace, root_cause
from pawl.compact.log import MAX_CHAIN, Log

_CAUSE = "The above exception was the direct cause of the following exception:"
_CONTEXT = "During handling of the above exception, another exception occurred:"
_FILE = r'File "([^"\n]++)", line (\d++)'
_FRAME = re.compile(rf"^ *+{_FILE}", re.MULTILINE)
_HEADING = r"Traceback \(most recent call last\):"
_EXCEPTION = re.compile(rf"^(?!{_HEADING}|Exception Group T)\S", re.MULTILINE)
# A `raise` that has a line feed in its text, or whose text the traceback does not show in full.
_RAISES_LINES = re.compile(r'\n ++raise \w[\w.]*+\((?:.*\\n|.*,$|[^"\'\n]*+$)', re.MULTILINE)
# An exception that nothing caught has passed through the start of its program or thread.
_OUTERMOST = re.compile(r"\n.*, in (?:<module>|_run_module_as_main|_bootstrap\w*+)\n")
_LOG_RECORD = re.compile(r"\b(?:DEBUG|INFO|WARNING|ERROR)\b")
_LOG_ENDING = rf"(?!.*{_HEADING}).++(?:\n(?!.*{_HEADING}).++){{0,11}}\n*+\Z"
_FAILED_EXAMPLE = re.compile(rf"^{_FILE}.*+\n(Failed example:(?:\n(?!-{{70}}).*+)*)", re.MULTILINE)
_GROUP_RULE = re.compile(r"^ ++(\+-)?\+-{16}.*", re.MULTILINE)
_GROUP_MARGIN = re.compile(r"^( ++)[|+] ?", re.MULTILINE)


def frames_in(text: str) -> list[Frame]:
    return _FRAME.findall(text)[::-1]


def traceback(text: str) -> Trace:
    """One traceback. Its message is all that follows the frames."""
    first_frame = _FRAME.search(text)
    exception = _EXCEPTION.search(text, first_frame.end() if first_frame else 0)
    end = exception.start() if exception else len(text)
    return Trace(text[end:], frames_in(text[:end]))


def _chain(text: str) -> list[str]:
    """The exceptions that matter, root cause first: what was merely being handled does not."""
    return text.rpartition(f"\n{_CONTEXT}")[2].split(f"\n{_CAUSE}")


def _leaves(group: str) -> Iterator[Trace]:
    parts = _GROUP_RULE.split(group)
    enclosing: list[tuple[int, Trace]] = []
    for part, opens_group in zip(parts[::2], [*parts[1::2], None], strict=True):
        margin = _GROUP_MARGIN.search(part)
        text = _GROUP_MARGIN.sub("", part)
        if not margin or text.lstrip().startswith(_CAUSE):  # The latter wraps an inner group.
            continue
        enclosing = [outer for outer in enclosing if outer[0] < len(margin[1])]
        trace = root_cause([traceback(link) for link in _chain(text)])
        if opens_group:
            enclosing.insert(0, (len(margin[1]), trace))
        else:
            yield root_cause([trace, *(outer for _, outer in enclosing)])


def failures(text: str, kind: Kind, parse: Callable[[str], Trace] = traceback) -> Iterator[Failure]:
    """A chain of exceptions: its root cause, or each leaf when that is a group."""
    root, *rest = _chain(text)
    wrappers = [parse(link) for link in rest]
    for trace in _leaves(root) if _GROUP_RULE.search(root) else [parse(root)]:
        yield Failure(kind, "python", *root_cause([trace, *wrappers]))


def _take_exception(log: Log, margin: int) -> str:
    """Nothing marks the end of a message, so it goes on only where there is a sign that it does."""
    frames = log.until(rf"(?! {{{margin + 1}}})")
    first = log.line()
    if first.rstrip().endswith(":") or "validation error" in first:
        rest = log.until(rf"$|.*{_HEADING}")
    elif _RAISES_LINES.search(frames.rpartition('File "')[2]) and (ending := log.peek(_LOG_ENDING)):
        rest = ending[0]
    else:
        rest = log.until(rf"(?!DETAIL: | {{{margin + 1}}}(?! *+(?:[+|]|File )))")
    return f"{frames}\n{first}{rest}"


def _take_chain(log: Log, margin: int) -> str:
    text = ""
    link = (
        rf"(?:(?!.*{_HEADING}).*+\n){{0,40}}? *+(?:{_CAUSE}|{_CONTEXT})\n *+(?:\n *+{_HEADING})?$"
    )
    for _ in range(100):
        is_group = log.peek(r" ++[+|] ")
        text += log.until(r"(?! ++[+|])") if is_group else _take_exception(log, margin)
        linked = log.take(link)
        if not linked:
            break
        text = text[-MAX_CHAIN:] + linked[0]
    return re.sub(rf"\n {{{margin}}}", "\n", text) if margin else text


def _looks_caught(chain: str, line_above: str) -> bool:
    last = re.split(_HEADING, chain)[-1]
    return bool(_LOG_RECORD.search(line_above)) or not _OUTERMOST.match(last)


def read_traceback(log: Log) -> Iterator[Failure]:
    first = log.peek(rf"(?P<indent> *+)(?:(?P<frame>{_FILE})(?P<function>,)?|.*)")
    assert first
    earlier, _, heading = log.before.rpartition("\n")
    is_group = not first["frame"]
    has_heading = is_group or re.search(_HEADING, heading)
    margin = 0 if is_group else max(len(first["indent"]) - 2, 0)
    # A cause that was never raised has no frames, so the reader starts after it.
    cause = re.search(rf"\n.+\n\n{_CAUSE}\n$", earlier[-1000:])
    text = (cause[0] if cause else "") + _take_chain(log, margin)
    line_above = earlier.rpartition("\n")[2]
    if line_above.startswith("Exception ignored"):
        return
    if has_heading:
        is_caught = _looks_caught(text, line_above) and log.peek(r"\s*+\S")
        yield from failures(text, Kind.CAUGHT if is_caught else Kind.PRINTED)
    elif not first["function"]:  # A syntax error in the script, not a stack that is only shown.
        yield from failures(text, Kind.PRINTED)


def read_fatal_error(log: Log) -> Iterator[Failure]:
    """What `faulthandler` prints, deepest frame first."""
    message = log.line().partition("Fatal Python error: ")[2]
    threads = log.until(r"(?!$|  |Thread 0x|Current thread|Stack \(|Python runtime)")
    frames = _FRAME.findall(threads.rpartition("Current thread")[2])
    yield Failure(Kind.CRASH, "python", f"Fatal Python error: {message}", frames)


def _doctest(path: str, line: str, report: str) -> Iterator[Failure]:
    raised = dedent(report.partition("\nException raised:")[2])
    for failure in failures(raised or report, Kind.TEST):
        yield failure._replace(frames=[*failure.frames, (path, line)])


def read_unittest(log: Log) -> Iterator[Failure]:
    log.line()
    title = log.line()
    report = log.until(r"={70}$|-{70}\nRan \d").partition("-" * 70)[2]
    report = re.split(r"\n\nStd(?:out|err):\n", report, maxsplit=1)[0]
    # For a module that does not import, the report wraps the real traceback in a message.
    report = re.sub(r"\A\nImportError: Failed to import test module.*", "", report)
    example = _FAILED_EXAMPLE.search(report)
    yield from _doctest(*example.groups()) if example else failures(report or title, Kind.TEST)


READERS = {
    r'  ++(?:File "[^"\n]++", line \d++(?:,|$)|\+ Exception Group Traceback)': read_traceback,
    r"[.EFsx]*Fatal Python error: ": read_fatal_error,
    r"={70}\n(?:ERROR|FAIL|UNEXPECTED SUCCESS): ": read_unittest,
}
