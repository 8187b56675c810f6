"""Short logs in which the error has to be told from what surrounds it."""

import pytest

from support import Repo

HEADING = "Traceback (most recent call last):\n"
CAUSE = "\nThe above exception was the direct cause of the following exception:\n\n"
CRASH = f'{HEADING}  File "a.py", line 9, in <module>\nKeyError: 1\n'
CRASH_TOKEN = "[ERR_FAILED: a.py:9] KeyError: 1"
CAUGHT = f'{HEADING}  File "a.py", line 2, in retry\nOSError: busy\n'
CAUGHT_TOKEN = "[ERR_FAILED: a.py:2] OSError: busy"
SET_ASIDE = "1 other trace left out as mere output."
DOCTEST = (
    f"{'=' * 70}\nFAIL: f (a)\nDoctest: a.f\n{'-' * 70}\n{HEADING}"
    '  File "/usr/lib/python3.11/doctest.py", line 2241, in runTest\n'
    f"AssertionError: Failed doctest test for a.f\n\n{'-' * 70}\n"
    'File "a.py", line 3, in a.f\nFailed example:\n    f()\n'
)
GO_FAILURE = "--- FAIL: TestA (0.00s)\n    a_test.go:4: one is off\n"
GO_STACK = "\n\ngoroutine 7 [running]:\nshop.F()\n\ta.go:5 +0x1\n"

CASES = {
    "caught, then a crash": (CAUGHT + CRASH, [CRASH_TOKEN, SET_ASIDE]),
    "logged at the top level, then a crash": (
        f"WARNING:root:again\n{CAUGHT.replace('retry', '<module>')}{CRASH}",
        [CRASH_TOKEN, SET_ASIDE],
    ),
    "logged, then raised again": (f"ERROR:root:stop\n{CRASH}{CRASH}", [CRASH_TOKEN]),
    "a caught trace ends the log": (CRASH + CAUGHT, [CRASH_TOKEN, CAUGHT_TOKEN]),
    "only a caught trace": (f"{CAUGHT}bye\n", [CAUGHT_TOKEN, "  | bye"]),
    "a cause with no words": (
        f'{HEADING}  File "a.py", line 2, in f\nCancelledError\n{CAUSE}'
        f'{HEADING}  File "a.py", line 9, in <module>\nTimeoutError\n',
        ["[ERR_NETWORK_TIMEOUT: a.py:2] CancelledError, which led to TimeoutError"],
    ),
    "a doctest that raises": (
        f"{DOCTEST}Exception raised:\n    {HEADING}"
        '      File "a.py", line 7, in f\n    ValueError: no\n',
        ["[ERR_TEST_FAILED: a.py:7] ValueError: no"],
    ),
    "a doctest that differs": (
        f"{DOCTEST}Expected:\n    2\nGot:\n    1\n",
        ["[ERR_TEST_FAILED: a.py:3] Failed example: f(); Expected: 2; Got: 1"],
    ),
    "pytest's parent of subtests": (
        f"{' FAILURES ':=^80}\n{' test_a [one] ':_^80}\nE   assert 5 == 6\n\na.py:2: Assertion\n"
        f"{' test_a ':_^80}\ncontains 1 failed subtest\n",
        ["[ERR_TEST_FAILED: a.py:2] assert 5 == 6"],
    ),
    "a code among Node's properties": (
        "Error: no reply\n    at f (a.js:1:2) {\n  code: 'ETIMEDOUT'\n}\n",
        ["[ERR_NETWORK_TIMEOUT: a.js:1] Error: no reply; ETIMEDOUT"],
    ),
    "Jest's AggregateError": (
        "  ● any\n\n    AggregateError: all\n\n    Errors contained in AggregateError:\n"
        "        one down\n\n          at a.js:2:1\n\n        two down\n\n          at a.js:3:1\n",
        ["[ERR_TEST_FAILED: a.js:2] one down", "[ERR_TEST_FAILED: a.js:3] two down"],
    ),
    "a Go test that complains, then panics": (
        f"{GO_FAILURE.replace('is off', 'is wrong')}panic: boom [recovered]{GO_STACK}",
        ["[ERR_TEST_FAILED: a.go:5] panic: boom"],
    ),
    "a failed Go test, then another's goroutine": (
        f"{GO_FAILURE}panic: boom{GO_STACK}",
        ["[ERR_TEST_FAILED: a_test.go:4] one is off", "[ERR_TEST_FAILED: a.go:5] panic: boom"],
    ),
    "Go's log.Fatal with a place": (
        "2026/03/01 10:20:30 a.go:1: up\n2026/03/01 10:20:30 a.go:8: no port\nexit status 1\n",
        ["[ERR_FAILED: a.go:8] no port"],
    ),
    "a runner's last word": (
        "read: i/o timeout\nexit status 1\n",
        ["[ERR_NETWORK_TIMEOUT] read: i/o timeout", "  | read: i/o timeout", "  | exit status 1"],
    ),
    "a blank line in a Rust panic": (
        "thread 'main' panicked at a.rs:2:5:\nbad:\n\nno port\nstack backtrace:\n"
        "   0: shop::load\n             at ./a.rs:9:5\n",
        ["[ERR_FAILED: a.rs:2] bad: no port"],
    ),
    "Rust's causes": (
        "Error: no settings\n\nCaused by:\n    0: reading port\n    1: invalid digit\n",
        ["[ERR_FAILED] Error: no settings: reading port: invalid digit"],
    ),
    "a panic that Cargo quotes": (
        "error: failed to run custom build command\n\nCaused by:\n  process failed\n"
        "  --- stderr\n  thread 'main' panicked at a.rs:2:5:\n  no protoc\n",
        ["[ERR_FAILED: a.rs:2] no protoc", SET_ASIDE],
    ),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("short") / "shop")
    repo.stage(dict.fromkeys(["a.py", "a.js", "a.go", "a_test.go", "a.rs"], ""))
    return repo


@pytest.mark.parametrize(("log", "report"), CASES.values(), ids=CASES)
def test_the_whole_report(log, report, project):
    assert project.pawl("compact", stdin=log).out.splitlines()[:-2] == report
