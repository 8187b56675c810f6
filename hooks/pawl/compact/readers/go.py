"""Go's panics and `go test`. Compile errors are in `diagnostics`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pawl.compact.failure import Failure, FailureKind, Frame, last_match
from pawl.compact.log import Log

_GOROUTINE = r"goroutine \d++ .*\]:$"
_PANIC = re.compile(r"^(?:panic: |fatal error: |SIG[A-Z]++: |.*(http: panic serving))", re.M)
_PANIC_END = re.compile(r" \[recovered.*|\n(?:\n|\[signal |\tpanic: |PC=).*", re.DOTALL)
_FRAME = re.compile(r"^\s++(?:Error Trace:\s++)?(\S.*\.go):(\d++)(?: \+0x.*| fp=.*)?$", re.M)
# `log.Fatal` with a place, which only the exit that follows tells from `log.Print`.
_FATAL = r"\d{4}/\d\d/\d\d [\d:.]++ ([^\s:]++)(?<=\.go):(\d++): (.*+)\n(?:exit status \d|FAIL\t)"

# `    a_test.go:12: text`, from t.Log or t.Error.
_ENTRY = r"(?P<indent> ++)(?P<file>(?:[A-Za-z]:)?[^\s:]++)(?<=\.go):(?P<line>\d++): ?(?P<text>.*)"
_FAILED = (
    r"(?P<margin> *+)--- FAIL: (?P<test>\S++).*+"
    r"(?P<example>\ngot:(?:\n.*+){1,20}?\nwant.*\n.*)?"
)
_PACKAGE = r"(?:FAIL|ok  )[\t ]++(?P<package>\S++)"
_PACKAGE_END = rf"(?:FAIL\n)?(?:(?:exit status|coverage:) .*+\n)*{_PACKAGE}"
_RUNNING = re.compile(r"\n *+(?:=== (?:RUN|CONT|NAME)|--- (?:PASS|SKIP):) ++(\S*+)")
# t.Log and t.Error print alike, so only the words tell a complaint from a remark.
_SURE = re.compile(r"Error Trace:|\b(?:want|wanted|(?:un)?expected|mismatch)\b|!=", re.IGNORECASE)
_LIKELY = re.compile(
    r"\b(?:got|fail\w*|error|should|wrong|missing|cannot|not|no such|invalid|unable)\b",
    re.IGNORECASE,
)
_TESTIFY_NOISE = re.compile(
    r"\A.*?\tError: ++|\tDiff:.*?(?=\tTest: |\Z)|\tTest: [^\n]*+", re.DOTALL
)
_MAX_TESTS_HELD = 1000
_MAX_ENTRIES_PER_TEST = 9
_MAX_ENTRY = 2000


def read_panic(log: Log, kind: FailureKind = FailureKind.CRASH) -> Iterator[Failure]:
    """Starts at the first goroutine, and looks back for the message."""
    panic = last_match(_PANIC, log.before)
    if not panic:
        return
    text = log.claim_before(max(panic.start(), panic.start(1)))
    message = _PANIC_END.sub("", text)
    dump = log.until(rf"(?!{_GOROUTINE}|\t|\.\.\.|\n{_GOROUTINE}|.*+\n\t)")
    running, _, others = dump.partition("\n\n")
    # Above the last call of `panic` are the deferred functions that it ran.
    frames = _FRAME.findall(running.rpartition("\npanic(")[2]) + _FRAME.findall(others)
    if panic[1]:  # The HTTP server recovered from it.
        kind = FailureKind.PRINTED
    elif "test timed out" in message:
        kind = FailureKind.TEST
    yield Failure(kind, "go", message, frames)


def read_fatal(log: Log) -> Iterator[Failure]:
    if fatal := log.take(_FATAL):
        path, line, message = fatal.groups()
        yield Failure(FailureKind.CRASH, "go", message, [(path, line)])


class _Entry(NamedTuple):
    """Something that a test logged."""

    message: str
    frames: list[Frame]
    #: 2 for a sure complaint, 1 for a likely one.
    weight: int = 0

    def as_detail(self) -> str:
        place = ":".join(self.frames[0]) if self.frames else ""
        return f"{place}: {self.message}"


def _take_entry(log: Log, first: re.Match[str]) -> _Entry:
    further_lines = log.until(rf"(?! {{{len(first['indent']) + 4}}})")
    text = first["text"] + further_lines
    frames = [(first["file"], first["line"])]
    if "Error Trace:" in text:
        message = _TESTIFY_NOISE.sub("", text[: 4 * _MAX_ENTRY])
        return _Entry(message[:_MAX_ENTRY], frames + _FRAME.findall(text)[:20], 2)
    text = text[:_MAX_ENTRY]
    if _SURE.search(text):
        return _Entry(text, frames, 2)
    return _Entry(text, frames, 1 if _LIKELY.search(text) else 0)


class _TestedPackage:
    """The tests of one package. Its name, which tells where their files are, comes last."""

    def __init__(self) -> None:
        self.entries: dict[str, list[_Entry]] = {}
        self.failed: list[str] = []
        self.panicked = ""

    def add_entry(self, test: str, entry: _Entry) -> None:
        entries = self.entries.setdefault(test, [])
        if len(entries) == _MAX_ENTRIES_PER_TEST:
            remarks = [held for held in entries if not held.weight]
            entries.remove(remarks[0] if remarks else entries[-1])
        entries.append(entry)
        if len(self.entries) > 2 * _MAX_TESTS_HELD:
            del self.entries[next(iter(self.entries))]

    def note_panic(self) -> None:
        """The test that panicked fails last with its parents, in either order."""
        root = self.failed[-1].partition("/")[0]
        family = [test for test in self.failed if test.partition("/")[0] == root]
        self.panicked = max(reversed(family), key=lambda test: test.count("/"))

    def name_panic(self, panic: Failure) -> Failure:
        """Adds the test's name, and what it said before it panicked."""
        details = [entry.as_detail() for entry in self.entries.get(self.panicked, [])]
        return panic._replace(test=self.panicked, details=details)

    def failures(self, name: str) -> Iterator[Failure]:
        by_path = sorted(self.failed, key=lambda test: test.split("/"))
        parents = {test for test, then in pairwise(by_path) if then.startswith(f"{test}/")}
        for test in self.failed:
            if test == self.panicked:
                continue
            entries = self.entries.pop(test, [])
            # A parent fails with its subtests, and then needs no token of its own.
            if test not in parents or any(entry.weight for entry in entries):
                yield _test_failure(name, test, entries or [_Entry(f"{test} failed", [])])
        self.failed = []


def _test_failure(package: str, test: str, entries: list[_Entry]) -> Failure:
    """The token is the first of the surest complaints, or else the last thing that was said."""
    main = max(entries, key=lambda entry: entry.weight)
    if not main.weight:
        main = entries[-1]
    frames = main.frames
    if package and frames:
        file, line = frames[0]
        frames = [(f"/{package}/{file}", line), *frames]
    details = [entry.as_detail() for entry in entries if entry is not main]
    return Failure(FailureKind.TEST, "go", main.message, frames, test, details)


def read_tests(log: Log) -> Iterator[Failure]:
    package = _TestedPackage()
    panics: list[Failure] = []
    # With -v, a line above names the test that logs. Without, entries are indented under it.
    test = ""
    test_by_indent: dict[int, str] = {}
    while True:
        if running := last_match(_RUNNING, log.before):
            test, test_by_indent = running[1], {}
        if not test and not log.peek(_FAILED):  # It only looked like a test's output.
            return
        if entry := log.take(_ENTRY):
            owner = test_by_indent.get(len(entry["indent"]), test)
            package.add_entry(owner, _take_entry(log, entry))
        elif failed := log.take(_FAILED):
            test = test_by_indent[len(failed["margin"]) + 4] = failed["test"]
            package.failed.append(test)
            if failed["example"]:
                package.add_entry(test, _Entry(f"{test}:{failed['example']}", []))
        elif log.peek(_GOROUTINE):
            panics = _read_test_panic(log, package) or panics
        else:
            break
        if len(package.failed) >= _MAX_TESTS_HELD:
            yield from package.failures("")
        log.seek(f"{_ENTRY}|{_FAILED}|{_GOROUTINE}|{_PACKAGE}|(?:PASS|FAIL)$")
    # A package also fails when a test exits the process, and then only this line says so.
    end = log.take(_PACKAGE_END, is_claimed=bool(package.failed or panics))
    yield from package.failures(end["package"] if end else "")
    yield from panics


def _read_test_panic(log: Log, package: _TestedPackage) -> list[Failure]:
    if package.failed and " [recovered" in log.before:  # Else no test is named for it.
        package.note_panic()
    start = log.position
    panics = [package.name_panic(panic) for panic in read_panic(log, FailureKind.TEST)]
    if log.position == start:  # A stack that was only printed.
        log.line()
    return [panic for panic in panics if panic.kind is FailureKind.TEST]


READERS = {
    _GOROUTINE: read_panic,
    _FATAL: read_fatal,
    r"(?:--- FAIL: |    [^\s:]++(?<=\.go):\d++:(?: |$))": read_tests,
}
