"""pytest's report, in every `--tb` style."""

from __future__ import annotations

import re
from collections.abc import Iterator
from textwrap import dedent

from pawl.compact.classify import telling_lines
from pawl.compact.failure import Failure, FailureKind, Trace
from pawl.compact.log import Log
from pawl.compact.readers import python

_SUMMARY = "short test summary info"
_OTHER_SECTIONS = "PASSES|XFAILURES|XPASSES|warnings summary|tests coverage|slowest .*"
_HEADER = r".*+(?:\n.++){0,15}?\n(?:collect(?:ed|ing) |\d++ workers? \[).*"
# `==== FAILURES ====`
_SECTION = rf"=(?=.{{39}})=*+ (?P<section>FAILURES|ERRORS|{_SUMMARY}|{_OTHER_SECTIONS}) =++$"
# The closing counts, or the next session.
_END = r"(?:=++ )?(?:\d++ [a-z ]++, )*\d++ [a-z ]+ in [\d.]++s|=++ test session starts"
# Plugins add sections and verdicts of their own, which are left unclaimed.
_PLUGIN = r"-++ (?:coverage:|snapshot report|generated) |-- Docs: |FAIL Required "
_BOUNDARY = rf"(?=.{{40}})[=!]++ .* [=!]++$|{_PLUGIN}|{_END}"
# `____ test_name ____`
_TITLE = r"(?=.{40})_++ (?!_ )(?:ERROR (?:at|collecting) )?(?P<test>.*) _++$"
# With --tb=line there are no titles, and this ends each test's report.
_CRASH_LINE = r"(?:/|[A-Za-z]:[\\/])[^:\n]*+:\d++: "
# `tests/test_a.py::test_b[1 - 2]`. Its parameters may hold a dash.
_TEST_ID = r"(?P<test>[^\s\[]++\[.*?\]|.+?)"
# `FAILED tests/test_a.py::test_b - message`
_LISTED = rf"(?:FAILED|ERROR|SUBFAILED(?P<sub>\(.*?\)|\[.*?\])?) {_TEST_ID}(?: - (?P<message>.*))?$"

_CAPTURED = re.compile(r"^-++ Captured .*", re.MULTILINE)
_FRAME = re.compile(r"^((?:[A-Za-z]:)?[^\s:][^:\n]*+):(\d++)(?:: ?(.*))?$", re.MULTILINE)
_MARKED = re.compile(r"^E(?: (.*)|$)", re.MULTILINE)
_WRAPPED = re.compile(r"^E .*+(?:\n {4}.*+)+", re.MULTILINE)
# The call behind a bare `assert False`, or a process whose status was compared.
_TELLING_OPERAND = re.compile(
    r"^E +\+ ++(where (?:(?:False|True|None) = \w|.*(?:CompletedProcess\(|<Result )).*)",
    re.MULTILINE,
)
_ONLY_SUBTESTS = re.compile(r"\s*+contains \d++ failed subtest")
_UNMARKED_NOISE = re.compile(r"^(?:\d{3} |\[gw\d|Traceback \(|  File ).*", re.MULTILINE)


def _exception(text: str) -> Trace:
    marked = dedent("\n".join(_MARKED.findall(text)))
    frames = [(path, line) for path, line, _ in reversed(_FRAME.findall(text))]
    if marked.lstrip().startswith('File "'):  # A syntax error names its own place.
        message, deeper = python.traceback(marked)
        return Trace(message, [*deeper, *frames])
    if marked:
        return Trace(marked, frames)
    if text.lstrip().startswith(("Traceback (", "[gw")) and python.frames_in(text):
        return python.traceback(text)
    # A doctest, a strict xfail, or a failure with no traceback.
    return Trace(_UNMARKED_NOISE.sub("", _FRAME.sub(r"\3", text)), frames)


def _test_failures(test: str, report: str) -> Iterator[Failure]:
    traceback, *outputs = _CAPTURED.split(report)
    if _ONLY_SUBTESTS.match(traceback):
        return
    details = _TELLING_OPERAND.findall(traceback)[:1]
    for output in outputs:
        details += telling_lines(output)
    for failure in python.failures(traceback.strip("\n") or "failed", FailureKind.TEST, _exception):
        yield failure._replace(test=test, details=details)


def _read_reports(log: Log) -> Iterator[Failure]:
    while not log.peek(_TITLE):
        report = log.until(f"{_CRASH_LINE}|{_TITLE}|{_BOUNDARY}")
        if not log.peek(_CRASH_LINE):
            break
        report = _WRAPPED.sub(lambda lines: lines[0].replace("\n ", "\nE"), report)
        traceback = _CAPTURED.split(report)[0]
        yield from _test_failures("", f"{traceback}\n{log.line()}")
    # A test's own output may hold what looks like a boundary, so the search goes on after one.
    while log.seek(f"{_TITLE}|{_SECTION}|{_END}") and (title := log.take(_TITLE)):
        yield from _test_failures(title["test"], log.until(f"{_TITLE}|{_BOUNDARY}"))


def _read_summary(log: Log, has_reports: bool, are_whole: bool) -> Iterator[Failure]:
    """The list of failing tests adds to reports that lack a name or a place, or replaces them."""
    while log.seek(f"{_LISTED}|{_BOUNDARY}") and (listed := log.take(_LISTED, are_whole)):
        if not has_reports:  # --tb=no
            test = f"{listed['test']} {listed['sub']}" if listed["sub"] else listed["test"]
            yield Failure(FailureKind.TEST, "python", listed["message"] or "failed", [], test)


def read_session(log: Log) -> Iterator[Failure]:
    has_reports = False
    are_whole = True
    while heading := log.take(_SECTION):
        if heading["section"] in ("FAILURES", "ERRORS"):
            for failure in _read_reports(log):
                has_reports = True
                are_whole &= bool(failure.test and failure.frames)
                yield failure
        elif heading["section"] == _SUMMARY:
            yield from _read_summary(log, has_reports, are_whole)
        else:
            log.until(_BOUNDARY)
        log.seek(f"{_SECTION}|{_END}")


def read_conftest_error(log: Log) -> Iterator[Failure]:
    log.line()
    frames = log.until(r"E |$")
    yield from _test_failures("", frames + log.until(r"(?!E\b)"))


def skip_header(log: Log) -> list[Failure]:
    log.take(_HEADER)
    return []


READERS = {
    _SECTION: read_session,
    "ImportError while loading conftest": read_conftest_error,
    "=++ test session starts": skip_header,
}
