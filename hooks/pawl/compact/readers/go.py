"""Go's panics and `go test`. Compile errors are in `diagnostics`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pawl.compact.failure import Failure, Frame, Kind, last_match
from pawl.compact.log import Log

_GOROUTINE = r"goroutine \d++ .*\]:$"
_PANIC = re.compile(r"^(?:panic: |fatal error: |SIG[A-Z]++: |.*(http: panic serving))", re.M)
_PANIC_END = re.compile(r" \[recovered.*|\n(?:\n|\[signal |\tpanic: |PC=).*", re.DOTALL)
_FRAME = re.compile(r"^\s++(?:Error Trace:\s++)?(\S.*\.go):(\d++)(?: \+0x.*| fp=.*)?$", re.M)

_ENTRY = r"( ++)((?:[A-Za-z]:)?[^\s:]++)(?<=\.go):(\d++): ?(.*)"
_FAILED = r"( *+)--- FAIL: (\S++).*+(\ngot:(?:\n.*+){1,20}?\nwant.*\n.*)?"
_PACKAGE = r"(?:FAIL|ok  )[\t ]++(\S++)"
_SPEAKER = re.compile(r"\n *+(?:=== (?:RUN|CONT|NAME)|--- (?:PASS|SKIP):) ++(\S*+)")
# t.Log and t.Error print alike, so only the words tell a complaint from a remark.
_SURE = re.compile(r"Error Trace:|\b(?:want|wanted|(?:un)?expected|mismatch)\b|!=", re.IGNORECASE)
_LIKELY = re.compile(
    r"\b(?:got|fail\w*|error|should|wrong|missing|cannot|not|no such|invalid|unable)\b",
    re.IGNORECASE,
)
_TESTIFY_NOISE = re.compile(
    r"\A.*?\tError: ++|\tDiff:.*?(?=\tTest: |\Z)|\tTest: [^\n]*+", re.DOTALL
)
# `log.Fatal` with a place, which only the exit that follows tells from `log.Print`.
_FATAL = r"\d{4}/\d\d/\d\d [\d:.]++ ([^\s:]++)(?<=\.go):(\d++): (.*+)\n(?:exit status \d|FAIL\t)"
_MAX_TESTS_HELD = 1000
_MAX_ENTRY = 8000


def read_panic(log: Log, kind: Kind = Kind.CRASH) -> Iterator[Failure]:
    """Starts at the first goroutine, and looks back for the message."""
    panic = last_match(_PANIC, log.before)
    dump = log.until(rf"(?!{_GOROUTINE}|\t|\.\.\.|\n{_GOROUTINE}|.*+\n\t)")
    if panic:
        message = _PANIC_END.sub("", log.before[max(panic.start(), panic.start(1)) :])
        running, _, others = dump.partition("\n\n")
        # Above the last call of `panic` are the deferred functions that it ran.
        frames = _FRAME.findall(running.rpartition("\npanic(")[2]) + _FRAME.findall(others)
        kind = Kind.PRINTED if panic[1] else Kind.TEST if "test timed out" in message else kind
        yield Failure(kind, "go", message, frames)


def read_fatal(log: Log) -> Iterator[Failure]:
    if fatal := log.take(_FATAL):
        yield Failure(Kind.CRASH, "go", fatal[3], [(fatal[1], fatal[2])])


class _Entry(NamedTuple):
    """Something that a test logged."""

    message: str
    frames: list[Frame]
    #: 2 for a sure complaint, 1 for a likely one.
    weight: int = 0


class _Package:
    """The tests of one package. Its name, which tells where their files are, comes last."""

    def __init__(self) -> None:
        self.entries: dict[str, _Entry] = {}
        self.failed: list[str] = []
        self.panicked = ""

    def note(self, test: str, entry: _Entry) -> None:
        """Keeps a test's first weightiest complaint, or else the last thing it said."""
        held = self.entries.get(test)
        if not held or not held.weight or entry.weight > held.weight:
            self.entries[test] = entry
        if len(self.entries) > 2 * _MAX_TESTS_HELD:
            del self.entries[next(iter(self.entries))]

    def note_panic(self) -> None:
        """The test that panicked fails last with its parents, in either order."""
        root = self.failed[-1].partition("/")[0]
        family = [test for test in self.failed if test.partition("/")[0] == root]
        self.panicked = max(reversed(family), key=lambda test: test.count("/"))

    def failures(self, name: str) -> Iterator[Failure]:
        by_path = sorted(self.failed, key=lambda test: test.split("/"))
        parents = {test for test, then in pairwise(by_path) if then.startswith(f"{test}/")}
        for test in self.failed:
            message, frames, weight = self.entries.pop(test, _Entry(f"{test} failed", []))
            if test != self.panicked and (weight or test not in parents):
                in_package = [(f"/{name}/{path}", line) for path, line in frames[:1] if name]
                yield Failure(Kind.TEST, "go", message, in_package + frames)
        self.failed = []


def _take_entry(log: Log, first: re.Match[str]) -> _Entry:
    text = (first[4] + log.until(rf"(?! {{{len(first[1]) + 4}}})"))[:_MAX_ENTRY]
    frames = [(first[2], first[3])]
    weight = 2 if _SURE.search(text) else 1 if _LIKELY.search(text) else 0
    if "Error Trace:" in text:
        return _Entry(_TESTIFY_NOISE.sub("", text), frames + _FRAME.findall(text), weight)
    return _Entry(text, frames, weight)


def read_tests(log: Log) -> Iterator[Failure]:
    package, test = _Package(), ""
    panics: list[Failure] = []
    # With -v a line above names the test that speaks. Without, entries are indented under it.
    by_margin: dict[int, str] = {}
    while True:
        if speaker := last_match(_SPEAKER, log.before):
            test, by_margin = speaker[1], {}
        if entry := log.take(_ENTRY):
            package.note(by_margin.get(len(entry[1]), test), _take_entry(log, entry))
        elif failed := log.take(_FAILED):
            test = by_margin[len(failed[1]) + 4] = failed[2]
            package.failed.append(test)
            if failed[3]:
                package.note(test, _Entry(f"{test}:{failed[3]}", []))
            if len(package.failed) >= _MAX_TESTS_HELD:
                yield from package.failures("")
        elif log.peek(_GOROUTINE):
            if package.failed and " [recovered" in log.before:  # Else no test is named for it.
                package.note_panic()
            panics = [p for p in read_panic(log, Kind.TEST) if p.kind is Kind.TEST] or panics
        else:
            break
        if not test:  # It only looked like a test's output.
            return
        log.seek(f"{_ENTRY}|{_FAILED}|{_GOROUTINE}|{_PACKAGE}|(?:PASS|FAIL)$")
    end = log.take(rf"(?:FAIL\n)?(?:(?:exit status|coverage:) .*+\n)*{_PACKAGE}")
    yield from package.failures(end[1] if end else "")
    yield from panics


READERS = {
    _GOROUTINE: read_panic,
    _FATAL: read_fatal,
    r"(?:--- FAIL: |    [^\s:]++(?<=\.go):\d++:(?: |$))": read_tests,
}
