"""Short logs in which the error has to be told from what surrounds it."""

from textwrap import indent

import pytest

from support import Repo

HEADING = "Traceback (most recent call last):\n"
CAUSE = "\nThe above exception was the direct cause of the following exception:\n\n"
CRASH = f'{HEADING}  File "a.py", line 9, in <module>\nKeyError: 1\n'
CRASH_TOKEN = "[ERR_FAILED: a.py:9] KeyError: 1"
CAUGHT = f'{HEADING}  File "a.py", line 2, in retry\nOSError: busy\n'
CAUGHT_TOKEN = "[ERR_FAILED: a.py:2] OSError: busy"
SET_ASIDE = "Also printed: a.py:2: OSError: busy"
DOCTEST = (
    f"{'=' * 70}\nFAIL: f (a)\nDoctest: a.f\n{'-' * 70}\n{HEADING}"
    '  File "/usr/lib/python3.11/doctest.py", line 2241, in runTest\n'
    f"AssertionError: Failed doctest test for a.f\n\n{'-' * 70}\n"
    'File "a.py", line 3, in a.f\nFailed example:\n    f()\n'
)
DOCTEST_QUOTE = "| AssertionError: Failed doctest test for a.f"
GO_FAILURE = "--- FAIL: TestA (0.00s)\n    a_test.go:4: one is off\n"
PYTEST = f"{'_' * 30} {{}} {'_' * 30}\nE   assert False\n\na.py:2: AssertionError\n"
GO_STACK = "\n\ngoroutine 7 [running]:\nshop.F()\n\ta.go:5 +0x1\n"

CASES = {
    "caught, then a crash": (CAUGHT + CRASH, [CRASH_TOKEN, SET_ASIDE]),
    "logged at the top level, then a crash": (
        f"WARNING:root:again\n{CAUGHT.replace('retry', '<module>')}{CRASH}",
        [CRASH_TOKEN, SET_ASIDE, "| WARNING:root:again"],
    ),
    "logged, then raised again": (
        f"ERROR:root:stop\n{CRASH}{CRASH}",
        [CRASH_TOKEN, "| ERROR:root:stop"],
    ),
    "a caught trace ends the log": (CRASH + CAUGHT, [CRASH_TOKEN, CAUGHT_TOKEN]),
    "only a caught trace": (f"{CAUGHT}bye\n", [CAUGHT_TOKEN, "| bye"]),
    "a cause with no words": (
        f'{HEADING}  File "a.py", line 2, in f\nCancelledError\n{CAUSE}'
        f'{HEADING}  File "a.py", line 9, in <module>\nTimeoutError\n',
        ["[ERR_NETWORK_TIMEOUT: a.py:2] CancelledError, which led to TimeoutError"],
    ),
    "a doctest that raises": (
        f"{DOCTEST}Exception raised:\n    {HEADING}"
        '      File "a.py", line 7, in f\n    ValueError: no\n',
        ["[ERR_TEST_FAILED: a.py:7] ValueError: no (in f (a))", DOCTEST_QUOTE],
    ),
    "a doctest that differs": (
        f"{DOCTEST}Expected:\n    2\nGot:\n    1\n",
        [
            "[ERR_TEST_FAILED: a.py:3] Failed example: f(); Expected: 2; Got: 1 (in f (a))",
            DOCTEST_QUOTE,
        ],
    ),
    "pytest's parent of subtests": (
        f"{' FAILURES ':=^80}\n{' test_a [one] ':_^80}\nE   assert 5 == 6\n\na.py:2: Assertion\n"
        f"{' test_a ':_^80}\ncontains 1 failed subtest\n",
        ["[ERR_TEST_FAILED: a.py:2] assert 5 == 6 (in test_a [one])"],
    ),
    "a code among Node's properties": (
        "Error: no reply\n    at f (a.js:1:2) {\n  code: 'ETIMEDOUT'\n}\n",
        ["[ERR_NETWORK_TIMEOUT: a.js:1] Error: no reply; ETIMEDOUT"],
    ),
    "Jest's AggregateError": (
        "  ● any\n\n    AggregateError: all\n\n    Errors contained in AggregateError:\n"
        "        one down\n\n          at a.js:2:1\n\n        two down\n\n          at a.js:3:1\n",
        [
            "[ERR_TEST_FAILED: a.js:2] one down (in any)",
            "[ERR_TEST_FAILED: a.js:3] two down (in any)",
            "|     AggregateError: all",
        ],
    ),
    "a Go test that complains, then panics": (
        f"{GO_FAILURE.replace('is off', 'is wrong')}panic: boom [recovered]{GO_STACK}",
        ["[ERR_TEST_FAILED: a.go:5] panic: boom (in TestA)", "  | a_test.go:4: one is wrong"],
    ),
    "a failed Go test, then another's goroutine": (
        f"{GO_FAILURE}panic: boom{GO_STACK}",
        [
            "[ERR_TEST_FAILED: a_test.go:4] one is off (in TestA)",
            "[ERR_TEST_FAILED: a.go:5] panic: boom",
        ],
    ),
    "Go's log.Fatal with a place": (
        "2026/03/01 10:20:30 a.go:1: up\n2026/03/01 10:20:30 a.go:8: no port\nexit status 1\n",
        ["[ERR_FAILED: a.go:8] no port", "| 2026/03/01 10:20:30 a.go:1: up"],
    ),
    "a runner's last word": (
        "read: i/o timeout\nexit status 1\n",
        ["[ERR_NETWORK_TIMEOUT] read: i/o timeout", "| read: i/o timeout", "| exit status 1"],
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
        [
            "[ERR_FAILED: a.rs:2] no protoc",
            "Also printed: error: failed to run custom build command: process failed",
            "|   --- stderr",
        ],
    ),
    "tests that fail alike keep their names": (
        f"{' FAILURES ':=^80}\n{PYTEST.format('test_a[x]')}{PYTEST.format('test_a[y]')}",
        ["[ERR_TEST_FAILED: a.py:2] assert False (in test_a[x], test_a[y])"],
    ),
    "what a test's subprocess printed": (
        f"{' FAILURES ':=^80}\n{PYTEST.format('test_a')}{' Captured stderr call ':-^80}\n"
        "reading\nthe licence ran out\n",
        ["[ERR_TEST_FAILED: a.py:2] assert False (in test_a)", "  | the licence ran out"],
    ),
    "a plugin's verdict between two of pytest's reports": (
        f"{' FAILURES ':=^80}\n{PYTEST.format('test_a')}{' audit ':=^80}\n3 sockets leaked\n"
        + PYTEST.format("test_b"),
        [
            "[ERR_TEST_FAILED: a.py:2] assert False (in test_a, test_b)",
            "| === audit ===",
            "| 3 sockets leaked",
        ],
    ),
    "an error that another one hid": (
        f"{CRASH}\nDuring handling of the above exception, another exception occurred:\n\n"
        + CRASH.replace("KeyError: 1", "OSError: closed"),
        ["[ERR_FAILED: a.py:9] OSError: closed", "| KeyError: 1"],
    ),
    "a Go test's second error": (
        f"{GO_FAILURE.replace('is off', 'is wrong')}    a_test.go:5: two is off\n",
        ["[ERR_TEST_FAILED: a_test.go:4] one is wrong (in TestA)", "  | a_test.go:5: two is off"],
    ),
    "a cause at the end of a long message": (
        "Error: Command failed\n" + "step\n" * 13 + "cp: cannot stat x\n    at f (a.js:1:2)\n",
        [f"[ERR_FAILED: a.js:1] Error: Command failed{'; step' * 12} ...", "  | cp: cannot stat x"],
    ),
    "what a test wrote to the console": (
        "  ● Console\n\n    console.error\n      no berth\n\n      at f (a.js:9:1)\n\n"
        "  ● docks\n\n    too late\n\n      at a.js:2:1\n",
        ["[ERR_TEST_FAILED: a.js:2] too late (in docks)", "|       no berth"],
    ),
    "a Go test that exits the process": (
        f"{CRASH}=== RUN   TestA\n    a_test.go:4: leaving\nFAIL\tshop\t0.1s\n",
        [CRASH_TOKEN, "| FAIL  shop  0.1s"],
    ),
    "a hook named after a word of the token": (
        f"{CRASH}KeyError........Failed\n",
        [CRASH_TOKEN, "| KeyError...Failed"],
    ),
    "TAP from another program than Node": (
        "not ok 1 rope\n  ---\n    expected: 8\n    actual: 7\n    at: f (a.js:2:3)\n  ...\n",
        ["[ERR_TEST_FAILED: a.js:2] expected: 8; actual: 7 (in rope)"],
    ),
    "an error inside a C++ template": (
        "/usr/include/algo.h:9:1:   required from 'sort'\na.cpp:5:1:   required from here\n"
        "/usr/include/ops.h:4:2: error: no match\n    4 | a < b\n      |   ^\n",
        ["[ERR_LINT_SYNTAX: a.cpp:5] no match"],
    ),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("short") / "shop")
    repo.stage(dict.fromkeys(["a.py", "a.js", "a.go", "a_test.go", "a.rs", "a.cpp"], ""))
    return repo


@pytest.mark.parametrize(("log", "report"), CASES.values(), ids=CASES)
def test_the_whole_report(log, report, project):
    assert project.pawl("compact", stdin=log).out.splitlines()[:-2] == report


def test_a_flood_from_one_tool_leaves_room_for_the_next(project):
    flood = "".join(f"a.py:{line}: error: bad name{line}\n" for line in range(1, 1500))
    report = project.pawl("compact", stdin=flood + GO_FAILURE).out
    assert "one is off (in TestA)" in report
    assert "\n1,450 more errors left out, from log line 50.\n" in report


def test_a_linters_repeated_message_is_folded_when_tokens_would_outgrow_the_log(project):
    log = "".join(
        f"a.py:{line}:1: E501 Line too long, by more than a little\n" for line in range(1, 51)
    )
    report = project.pawl("compact", stdin=log).out
    assert "little (also at a.py:2, a.py:3, " in report and "a.py:50)" in report
    assert len(report) < len(log) / 2


def test_past_a_hundred_names_the_tests_are_counted(project):
    reports = "".join(PYTEST.format(f"test_a[{number}]") for number in range(130))
    report = project.pawl("compact", stdin=f"{' FAILURES ':=^80}\n{reports}").out
    assert "test_a[99] and 30 more)" in report


def test_two_tasks_that_run_into_one_error_share_its_token(project):
    session = f"{' FAILURES ':=^80}\n{PYTEST}"
    log = indent(session.format("test_a"), "[0] ") + indent(session.format("test_b"), "[1] ")
    report = project.pawl("compact", stdin=log).out
    assert report.startswith("[ERR_TEST_FAILED: a.py:2] assert False (in test_a, test_b)\n")
