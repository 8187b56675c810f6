"""Python's tracebacks, with their chains and groups, and unittest's report of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from textwrap import dedent

from pawl.compact.classify import telling_lines
from pawl.compact.failure import Failure, FailureKind, Frame, Trace, root_cause
from pawl.compact.log import MAX_CHAIN, Log

_CAUSE = "The above exception was the direct cause of the following exception:"
_CONTEXT = "During handling of the above exception, another exception occurred:"
_FILE = r'File "([^"\n]++)", line (\d++)'
_FRAME = re.compile(rf"^ *+{_FILE}", re.MULTILINE)
_HEADING = r"Traceback \(most recent call last\):"
# The first line that is not indented, after the frames.
_EXCEPTION = re.compile(rf"^(?!{_HEADING}|Exception Group T)\S", re.MULTILINE)
# A `raise` that has a line feed in its text, or whose text the traceback does not show in full.
_RAISES_LINES = re.compile(r'\n ++raise \w[\w.]*+\((?:.*\\n|.*,$|[^"\'\n]*+$)', re.MULTILINE)
# An exception that nothing caught has passed through the start of its program or thread.
_OUTERMOST = re.compile(r"\n.*, in (?:<module>|_run_module_as_main|_bootstrap\w*+)\n")
_LOG_RECORD = re.compile(r"\b(?:DEBUG|INFO|WARNING|ERROR)\b")
# Up to twelve lines, if they are the last of the log.
_LOG_ENDING = rf"(?!.*{_HEADING}).++(?:\n(?!.*{_HEADING}).++){{0,11}}\n*+\Z"
# What joins two tracebacks, after up to 40 more lines of the first one's message.
_LINK = rf"(?:(?!.*{_HEADING}).*+\n){{0,40}}? *+(?:{_CAUSE}|{_CONTEXT})$(?:\s*+{_HEADING}$|\n *+$)?"
_MAX_LINKS = 100
# A doctest's report.
_FAILED_EXAMPLE = re.compile(rf"^{_FILE}.*+\n(Failed example:(?:\n(?!-{{70}}).*+)*)", re.MULTILINE)
# An exception group draws `+-+---- 1 ----` between its members, and `| ` before their lines.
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
    """The exceptions in an exception group, each wrapped in the groups around it."""
    parts = _GROUP_RULE.split(group)
    members = parts[::2]
    opens_group = [*parts[1::2], None]  # Whether the rule after each member starts with `+-`.
    enclosing: list[tuple[int, Trace]] = []  # Innermost first, each with its indentation.
    for member, is_group in zip(members, opens_group, strict=True):
        margin = _GROUP_MARGIN.search(member)
        text = _GROUP_MARGIN.sub("", member)
        if not margin or text.lstrip().startswith(_CAUSE):  # The latter wraps an inner group.
            continue
        depth = len(margin[1])
        enclosing = [outer for outer in enclosing if outer[0] < depth]
        trace = root_cause([traceback(link) for link in _chain(text)])
        if is_group:
            enclosing.insert(0, (depth, trace))
        else:
            yield root_cause([trace, *(outer for _, outer in enclosing)])


def failures(
    text: str, kind: FailureKind, parse: Callable[[str], Trace] = traceback
) -> Iterator[Failure]:
    """A chain of exceptions: its root cause, or each leaf when that is a group."""
    root, *rest = _chain(text)
    wrappers = [parse(link) for link in rest]
    traces = _leaves(root) if _GROUP_RULE.search(root) else [parse(root)]
    for trace in traces:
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
    for _ in range(_MAX_LINKS):
        is_group = log.peek(r" ++[+|] ")
        text += log.until(r"(?! ++[+|])") if is_group else _take_exception(log, margin)
        linked = log.take(_LINK)
        if not linked:
            break
        text = text[-MAX_CHAIN:] + linked[0]
    return re.sub(rf"\n {{{margin}}}", "\n", text) if margin else text


def _looks_caught(chain: str, line_above: str) -> bool:
    last = re.split(_HEADING, chain)[-1]
    return bool(_LOG_RECORD.search(line_above)) or not _OUTERMOST.match(last)


def read_traceback(log: Log) -> Iterator[Failure]:
    """Starts at the first frame, since a syntax error has no heading."""
    first = log.peek(rf"(?P<indent> *+)(?:(?P<frame>{_FILE})(?P<function>,)?|.*)")
    assert first
    earlier, _, heading = log.before.rpartition("\n")
    line_above = earlier.rpartition("\n")[2]
    is_group = not first["frame"]
    has_heading = is_group or re.search(_HEADING, heading)
    if not has_heading and first["function"]:  # A stack that is only shown.
        return
    if re.fullmatch(rf" *+{_HEADING}", heading):
        log.claim_before(len(earlier))
    margin = 0 if is_group else max(len(first["indent"]) - 2, 0)
    # A cause that was never raised has no frames, so the reader starts after it.
    cause = re.search(rf"\n.+\n\n{_CAUSE}\n$", earlier[-1000:])
    text = (cause[0] if cause else "") + _take_chain(log, margin)
    if line_above.startswith("Exception ignored"):
        return
    is_caught = has_heading and _looks_caught(text, line_above) and log.peek(r"\s*+\S")
    yield from failures(text, FailureKind.CAUGHT if is_caught else FailureKind.PRINTED)


def read_fatal_error(log: Log) -> Iterator[Failure]:
    """What `faulthandler` prints, deepest frame first."""
    message = log.line().partition("Fatal Python error: ")[2]
    threads = log.until(r"(?!$|  |Thread 0x|Current thread|Stack \(|Python runtime)")
    frames = _FRAME.findall(threads.rpartition("Current thread")[2])
    yield Failure(FailureKind.CRASH, "python", f"Fatal Python error: {message}", frames)


def _doctest(path: str, line: str, report: str) -> Iterator[Failure]:
    raised = dedent(report.partition("\nException raised:")[2])
    for failure in failures(raised or report, FailureKind.TEST):
        yield failure._replace(frames=[*failure.frames, (path, line)])


def _test_name(title: str) -> str:
    """`FAIL: test_a (shop.Cart.test_a) (n=1)` as `shop.Cart.test_a (n=1)`."""
    name = title.partition(": ")[2]
    return re.sub(r"^(\w++) \(([\w.]+\.\1)\)", r"\2", name)


def read_unittest(log: Log) -> Iterator[Failure]:
    log.line()
    title = log.line()
    report = log.until(r"={70}$|-{70}\nRan \d").partition("-" * 70)[2]
    report, *outputs = re.split(r"\n\nStd(?:out|err):\n", report)
    details = []
    for output in outputs:
        details += telling_lines(output)
    # For a module that does not import, the report wraps the real traceback in a message.
    report = re.sub(r"\A\nImportError: Failed to import test module.*", "", report)
    if example := _FAILED_EXAMPLE.search(report):
        found = _doctest(*example.groups())
    else:
        found = failures(report or title.partition(":")[0], FailureKind.TEST)
    for failure in found:
        yield failure._replace(test=_test_name(title), details=details)


READERS = {
    r'  ++(?:File "[^"\n]++", line \d++(?:,|$)|\+ Exception Group Traceback)': read_traceback,
    r"[.EFsx]*Fatal Python error: ": read_fatal_error,
    r"={70}\n(?:ERROR|FAIL|UNEXPECTED SUCCESS): ": read_unittest,
}
