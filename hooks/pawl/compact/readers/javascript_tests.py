"""The reports of Jest, Vitest and `node --test`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.compact.failure import Failure, FailureKind, Frame, last_match, margin_of
from pawl.compact.log import Log
from pawl.compact.readers.javascript import failures

_JEST_FILE = re.compile(r"^ ?FAIL ++(.+?)(?: \([\d.]++ m?s\))?$", re.MULTILINE)
_JEST_ADVICE = re.compile(r"\A\s*+Jest encountered an unexpected token.*?Details:", re.DOTALL)
_VITEST_TITLE = re.compile(r"^ FAIL ++(.*)", re.MULTILINE)
_VITEST_STRAYS = "Unhandled Rejection|Unhandled Error|Uncaught Exception|Startup Error"
_DECLARED_AT = re.compile(r"(?:test at |')?(.+):(\d++):\d++'?")
# What Node says of a file or a suite whose real error is reported elsewhere.
_ECHO = re.compile(r"\s*+'?(?:test failed|\d++ subtests? failed)'?\s*+")


def read_jest(log: Log) -> Iterator[Failure]:
    """`  ● suite \u203a test`, and the report indented under it."""
    test = log.line().removeprefix("  ● ")
    if test == "Console" or test.rstrip(":").endswith(" Warning"):
        return
    report = log.indented(2)
    if test == "Test suite failed to run" and (file := last_match(_JEST_FILE, log.before)):
        test = file[1]
    report = _JEST_ADVICE.sub("", report).strip("\n")
    yield from failures(report or "failed", FailureKind.TEST, test)


def read_vitest(log: Log) -> Iterator[Failure]:
    """Tests that failed alike share one report, under a ` FAIL ` line for each."""
    log.line()
    report = log.until(r"⎯⎯| Test Files ").partition("\nThis error originated")[0]
    tests = _VITEST_TITLE.findall(report)
    for failure in failures(_VITEST_TITLE.sub("", report), FailureKind.TEST):
        for test in tests or [""]:
            yield failure._replace(test=test)


def skip_console(log: Log) -> list[Failure]:
    """What a test printed is no failure, but the first line of a complaint may explain one."""
    heading = log.line()
    if heading.lstrip().startswith(("console.error", "stderr")):
        log.take(".+", is_claimed=False)
    if heading.startswith(" "):  # Jest
        log.indented(margin_of(heading))
    else:  # Vitest ends it with a blank line, which pnpm drops.
        log.until(r"$|⎯⎯| [❯✓] | Test Files |std(?:out|err) \| ")
    return []


def _node_test(test: str, error: str, location: str) -> Iterator[Failure]:
    declared = _DECLARED_AT.fullmatch(location)
    frames: list[Frame] = [(declared[1], declared[2])] if declared else []
    kind = FailureKind.PRINTED if _ECHO.fullmatch(error) else FailureKind.TEST
    for failure in failures(error, kind, test):
        yield failure._replace(frames=[*failure.frames, *frames])


def read_node_spec(log: Log) -> Iterator[Failure]:
    location = log.line()
    test = re.sub(r"^✖ | \([\d.]++ms\)$", "", log.line())
    yield from _node_test(test, log.indented(0), location)


def read_tap(log: Log) -> Iterator[Failure]:
    """`not ok 1 - name`, and the YAML indented under it."""
    title = log.line()
    margin = margin_of(title)
    yaml_entry = rf"\n {{{margin + 2}}}(\w++): ?(.*(?:\n {{{margin + 4}}}.*|\n(?=\n))*)"
    yaml = log.indented(margin)
    fields = {key: value.removeprefix("|-") for key, value in re.findall(yaml_entry, yaml)}
    if " # TODO" in title or "subtestsFailed" in fields.get("failureType", ""):
        return
    test = re.sub(r"^ *+not ok \d++(?: -)? ?", "", title)
    if "error" not in fields:  # Another program than Node wrote it, with keys of its own.
        report = re.sub(r"\n *+(?:---|stack:.*\n.*)", "", yaml).replace(" at: ", " at ")
        yield from failures(report, FailureKind.TEST, test)
        return
    error = re.sub(r"\A(['\"`])(.*)\1\Z", r"\2", fields["error"].strip())
    if name := fields.get("name", "").strip("'"):
        error = f"{name}: {error}"
    stack = re.sub(r"\n *+", "\n    at ", fields.get("stack", ""))
    yield from _node_test(test, error + stack, fields.get("location", ""))


def read_tap_crash(log: Log) -> Iterator[Failure]:
    """A test file that dies as it loads is reported in comments."""
    comments = log.until(r"(?!# )|# Subtest: ")
    if "\n# Node.js v" in comments:
        crash = re.sub(r"\n# ?", "\n", comments).partition("\nNode.js v")[0]
        yield from failures(crash, FailureKind.TEST)


READERS = {
    r"  ● ": read_jest,
    rf"⎯⎯(?:.*+\n\n? FAIL |⎯*+ (?:{_VITEST_STRAYS}) ⎯)": read_vitest,
    r"(?: {2,4}console\.[a-z]++$|std(?:out|err) \| )": skip_console,
    r"test at .*+\n✖ ": read_node_spec,
    r" *+not ok \d.*+\n *+---$": read_tap,
    r"# .*:\d++\n# .*+\n# ++\^": read_tap_crash,
}
