"""Go's panics and `go test`. Compile errors are in `diagnostics`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pawl.compact.failure import Failure, Frame, Kind, last_match
from pawl.compact.log import Log

_GOROUTINE = r"goroutine \d++ .*\]:$"
_PANIC = re.compile(r"^(?:panic: |fatal error: |SIG[A-Z]++: |.*(http: panic serving))", re.M)
_PANIC_END = re.compile(r" \[recovered.*|\n(?:\n|\[signal |\tpanic: |PC=).*", re.DOTALL)
_FRAME = re.compile(r"^\s++(?:Error Trace:\s++)?(\S.*\.go):(\d++)(?: \+0x.*| fp=.*)?$", re.M)

_ENTRY = r"( ++)((?:[A-Za-z]:)?[^\s:]++)(?<=\.go):(\d++): ?(.*)"
_FAILED = r" *+--- FAIL: (\S++)"
_PACKAGE = r"(?:FAIL|ok  )[\t ]++(\S++)"
_RACE = r"WARNING: DATA RACE$"
_SPEAKER = re.compile(r"\n *+(?:=== (?:RUN|CONT|NAME)|--- (?:PASS|SKIP):) ++(\S*+)")
# t.Log and t.Error print alike, so only the words tell a complaint from a remark.
_COMPLAINT = re.compile(r"Error Trace:|\b(?:want|wanted|(?:un)?expected|mismatch)\b|!=", re.I)
_TESTIFY_NOISE = re.compile(r"\A.*?\tError: ++|\tDiff:.*?(?=\tTest: )|\tTest: [^\n]*+", re.DOTALL)
_MAX_TESTS_HELD = 2000


def read_panic(log: Log, kind: Kind = Kind.CRASH) -> Iterator[Failure]:
    """Starts at the first goroutine, and looks back for the message."""
    panic = last_match(_PANIC, log.before)
    dump = log.until(rf"(?!{_GOROUTINE}|\t|\.\.\.|\n{_GOROUTINE}|.*+\n\t)")
    if panic:
        message = _PANIC_END.sub("", log.before[max(panic.start(), panic.start(1)) :])
        running, _, others = dump.partition("\n\n")
        # Above the last call of `panic` are the deferred functions that it ran.
        frames = _FRAME.findall(f"{running.rpartition(chr(10) + 'panic(')[2]}\n{others}")
        kind = Kind.PRINTED if panic[1] else Kind.TEST if "test timed out" in message else kind
        yield Failure(kind, "go", message, frames)


class _Entry(NamedTuple):
    """Something that a test logged."""

    message: str
    frames: list[Frame]
    is_complaint: bool = False


class _Package:
    """The tests of one package. Its name, which tells where their files are, comes last."""

    def __init__(self) -> None:
        self.entries: dict[str, _Entry] = {}
        self.failed: list[str] = []

    def note(self, test: str, entry: _Entry) -> None:
        """Keeps a test's first complaint, or else the last thing it said."""
        if test not in self.entries or not self.entries[test].is_complaint:
            self.entries[test] = entry
        if len(self.entries) > 2 * _MAX_TESTS_HELD:
            del self.entries[next(iter(self.entries))]

    def failures(self, name: str, has_panicked: bool = False) -> Iterator[Failure]:
        explained = {test[:at] for test in self.failed for at, c in enumerate(test) if c == "/"}
        explained.update(self.failed[-1:] if has_panicked else [])
        for test in self.failed:
            message, frames, is_complaint = self.entries.pop(test, _Entry(f"{test} failed", []))
            if is_complaint or test not in explained:
                in_package = [(f"//{name}/{path}", line) for path, line in frames[:1] if name]
                yield Failure(Kind.TEST, "go", message, in_package + frames)
        self.failed = []


def _take_entry(log: Log, first: re.Match[str]) -> _Entry:
    text = first[4] + log.until(rf"(?! {{{len(first[1]) + 4}}})")
    is_complaint = bool(_COMPLAINT.search(text))
    if "Error Trace:" not in text:
        return _Entry(text, [(first[2], first[3])], is_complaint)
    return _Entry(_TESTIFY_NOISE.sub("", text), [(first[2], first[3]), *_FRAME.findall(text)], True)


def read_tests(log: Log) -> Iterator[Failure]:
    package, test = _Package(), ""
    panics: list[Failure] = []
    while True:
        if speaker := last_match(_SPEAKER, log.before):
            test = speaker[1]
        if entry := log.take(_ENTRY):
            package.note(test, _take_entry(log, entry))
        elif failed := log.take(_FAILED):
            test = failed[1]
            package.failed.append(test)
            if len(package.failed) >= _MAX_TESTS_HELD:
                yield from package.failures("")
        elif log.take(_RACE):
            frames = _FRAME.findall(log.until("={18}$"))
            package.note(test, _Entry("data race", frames[:20], is_complaint=True))
        elif log.peek(_GOROUTINE):
            panics = [p for p in read_panic(log, Kind.TEST) if p.kind is Kind.TEST] or panics
        else:
            break
        log.seek(f"{_ENTRY}|{_FAILED}|{_RACE}|{_GOROUTINE}|{_PACKAGE}|(?:PASS|FAIL)$")
    end = log.take(rf"(?:FAIL\n)?(?:(?:exit status|coverage:) .*+\n)*+{_PACKAGE}")
    yield from package.failures(end[1] if end else "", has_panicked=bool(panics))
    yield from panics


READERS = {
    _GOROUTINE: read_panic,
    rf"(?:--- FAIL: |    [^\s:]++(?<=\.go):\d++: |{_RACE})": read_tests,
}
