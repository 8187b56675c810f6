"""pytest's report, in every `--tb` style."""

from __future__ import annotations

import re
from collections.abc import Iterator
from textwrap import dedent

from pawl.compact.failure import Failure, Kind, Trace
from pawl.compact.log import Log
from pawl.compact.readers import python

_SUMMARY = "short test summary info"
_OTHER_SECTIONS = "PASSES|XFAILURES|XPASSES|warnings summary|tests coverage|slowest .*"
_SECTION = rf"=(?=.{{39}})=*+ (FAILURES|ERRORS|{_SUMMARY}|{_OTHER_SECTIONS}) =++$"
_END = r"(?:=++ )?(?:\d++ [a-z ]++, )*\d++ [a-z ]+ in [\d.]++s|=++ test session starts"
_TEST = r"(?=.{40})_++ (?!_ ).* _++$"
_CRASH_LINE = r"(?:/|[A-Za-z]:[\\/])[^:\n]*+:\d++: "

_CAPTURED = re.compile(r"^-++ (?:Captured|generated|coverage:) .*", re.MULTILINE | re.DOTALL)
_FRAME = re.compile(r"^((?:[A-Za-z]:)?[^\s:][^:\n]*+):(\d++)(?:: ?(.*))?$", re.MULTILINE)
_MARKED = re.compile(r"^E(?: (.*)|$)", re.MULTILINE)
_WRAPPED = re.compile(r"^E .*+(?:\n {4}.*+)+", re.MULTILINE)
_ONLY_SUBTESTS = re.compile(r"\s*+contains \d++ failed subtest")
_UNMARKED_NOISE = re.compile(r"^(?:\d{3} |\[gw\d|Traceback \(|  File ).*", re.MULTILINE)


def _exception(text: str) -> Trace:
    marked = dedent("\n".join(_MARKED.findall(text)))
    places = _FRAME.findall(text)
    frames = [(path, line) for path, line, _ in reversed(places)]
    if marked.lstrip().startswith('File "'):  # A syntax error names its own place.
        message, deeper = python.traceback(marked)
        return Trace(message, [*deeper, *frames])
    if marked:
        return Trace(marked, frames)
    if text.lstrip().startswith(("Traceback (", "[gw")) and python.frames_in(text):
        return python.traceback(text)
    # A doctest, a strict xfail, or a failure with no traceback.
    return Trace(_UNMARKED_NOISE.sub("", _FRAME.sub(r"\3", text)), frames)


def _failures(report: str) -> Iterator[Failure]:
    return python.failures(report, Kind.TEST, _exception)


def _read_reports(log: Log) -> Iterator[Failure]:
    while not log.peek(_TEST):  # --tb=line has no titles, and ends each test with its place.
        report = log.until(f"{_CRASH_LINE}|{_TEST}|{_SECTION}|{_END}")
        if not log.peek(_CRASH_LINE):
            break
        report = _WRAPPED.sub(lambda lines: lines[0].replace("\n ", "\nE"), report)
        yield from _failures(f"{_CAPTURED.sub('', report)}\n{log.line()}")
    while title := log.take(_TEST):
        report = _CAPTURED.sub("", log.until(f"{_TEST}|{_SECTION}|{_END}"))
        if not _ONLY_SUBTESTS.match(report):
            yield from _failures(report if report.strip() else title[0].strip("\n_ ") + " failed")


def _read_summary(log: Log) -> Iterator[Failure]:
    """With --tb=no, the log holds no line numbers."""
    while log.seek(f"(?:FAILED|ERROR) |{_SECTION}|{_END}") and log.peek("FAILED|ERROR"):
        test, _, message = log.line().partition(" ")[2].partition(" - ")
        yield Failure(Kind.TEST, "python", f"{message or 'failed'} ({test})", [])


def read_session(log: Log) -> Iterator[Failure]:
    has_reports = False
    while section := log.take(_SECTION):
        if section[1] in ("FAILURES", "ERRORS"):
            has_reports = True
            yield from _read_reports(log)
        elif section[1] == _SUMMARY and not has_reports:
            yield from _read_summary(log)
        log.seek(f"{_SECTION}|{_END}")


def read_conftest_error(log: Log) -> Iterator[Failure]:
    log.line()
    yield from _failures(log.until(r"E |$") + log.until(r"(?!E\b)"))


READERS = {_SECTION: read_session, "ImportError while loading conftest": read_conftest_error}
