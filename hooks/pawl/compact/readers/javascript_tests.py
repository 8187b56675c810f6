"""The reports of Jest, Vitest and `node --test`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.compact.failure import Failure, Frame, Kind, margin_of
from pawl.compact.log import Log
from pawl.compact.readers.javascript import failures

_NOT_A_JEST_TEST = re.compile(r" *+● (?:Console|.* Warning:?)$")
_JEST_ADVICE = re.compile(r"\A\s*+Jest encountered an unexpected token.*?Details:", re.DOTALL)
_VITEST_TITLE = re.compile(r"^ FAIL .*", re.MULTILINE)
_VITEST_STRAYS = "Unhandled Rejection|Unhandled Error|Uncaught Exception|Startup Error"
_DECLARED_AT = re.compile(r"(?:test at |')?(.+):(\d++):\d++'?")
# What Node says of a file or a suite whose real error is reported elsewhere.
_ECHO = re.compile(r"\s*+'?(?:test failed|\d++ subtests? failed)'?\s*+")


def read_jest(log: Log) -> Iterator[Failure]:
    title = log.line()
    report = log.indented(2)
    if not _NOT_A_JEST_TEST.match(title):
        yield from failures(_JEST_ADVICE.sub("", report).strip("\n") or title, Kind.TEST)


def read_vitest(log: Log) -> Iterator[Failure]:
    log.line()
    report = log.until(r"⎯⎯| Test Files ").partition("\nThis error originated")[0]
    yield from failures(_VITEST_TITLE.sub("", report), Kind.TEST)


def skip_console(log: Log) -> list[Failure]:
    """What a test printed, under Jest's or Vitest's heading."""
    if log.line().startswith(" "):
        log.indented(2)
    else:
        log.until("$")
    return []


def _node_test(error: str, location: str) -> Iterator[Failure]:
    declared = _DECLARED_AT.fullmatch(location)
    frames: list[Frame] = [(declared[1], declared[2])] if declared else []
    for failure in failures(error, Kind.PRINTED if _ECHO.fullmatch(error) else Kind.TEST):
        yield failure._replace(frames=[*failure.frames, *frames])


def read_node_spec(log: Log) -> Iterator[Failure]:
    location, _title = log.line(), log.line()
    return _node_test(log.indented(0), location)


def read_node_tap(log: Log) -> Iterator[Failure]:
    title = log.line()
    margin = margin_of(title)
    yaml_entry = rf"\n {{{margin + 2}}}(\w++): ?(.*(?:\n {{{margin + 4}}}.*|\n(?=\n))*)"
    entries = re.findall(yaml_entry, log.indented(margin))
    fields = {key: value.removeprefix("|-") for key, value in entries}
    if " # TODO" in title or "subtestsFailed" in fields.get("failureType", ""):
        return
    message = re.sub(r"\A(['\"`])(.*)\1\Z", r"\2", fields.get("error", title).strip())
    name = fields.get("name", "").strip("'")
    stack = re.sub(r"\n *+", "\n    at ", fields.get("stack", ""))
    error = f"{name}: {message}{stack}" if name else message + stack
    yield from _node_test(error, fields.get("location", ""))


def read_tap_crash(log: Log) -> Iterator[Failure]:
    """A test file that dies as it loads is reported in comments."""
    comments = log.until(r"(?!# )|# Subtest: ")
    if "\n# Node.js v" in comments:
        yield from failures(re.sub(r"\n# ?", "\n", comments).partition("\nNode.js v")[0], Kind.TEST)


READERS = {
    r"  ● ": read_jest,
    rf"⎯⎯(?:.*+\n\n? FAIL |⎯*+ (?:{_VITEST_STRAYS}) ⎯)": read_vitest,
    r"(?:  console\.[a-z]++$|std(?:out|err) \| )": skip_console,
    r"test at .*+\n✖ ": read_node_spec,
    r" *+not ok \d.*+\n *+---$": read_node_tap,
    r"# .*:\d++\n# .*+\n# ++\^": read_tap_crash,
}
