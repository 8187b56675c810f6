import pytest

from pawl.compact.codes import code_for
from pawl.compact.errors import MAX_SUMMARY, summarise
from pawl.compact.failure import FailureKind


@pytest.mark.parametrize(
    ("summary", "code"),
    [
        ("TypeError: 'NoneType' object is not iterable", "NULL_POINTER"),
        ("TypeError: unsupported operand type(s) for +: 'int' and 'str'", "TYPE_MISMATCH"),
        ("TypeError: unsupported operand type(s) for +: 'NoneType' and 'int'", "NULL_POINTER"),
        ('Unsupported operand types for + ("None" and "int") [operator]', "NULL_POINTER"),
        ('Unsupported operand types for + ("str" and "int") [operator]', "TYPE_MISMATCH"),
        ("TS18050: The value 'undefined' cannot be used here.", "NULL_POINTER"),
        ("Error: Value of type null is not callable", "NULL_POINTER"),
        ("TS2353: Object literal may only specify known properties", "TYPE_MISMATCH"),
        ("bad operand types for binary operator '+'", "TYPE_MISMATCH"),
        ("Failed to save: FOREIGN KEY constraint failed", "DB_FOREIGN_KEY"),
        ("Failed asserting that 'Read timed out' is empty.", "TEST_FAILED"),
        ("called `Result::unwrap()` on an `Err` value: Kind(TimedOut)", "NETWORK_TIMEOUT"),
        ("panic: interface conversion: interface {} is string, not int", "TYPE_MISMATCH"),
        ("java.lang.ClassNotFoundException: com.example.Driver", "MODULE_NOT_FOUND"),
        ('Error: Class "Shop\\Cart" not found', "MODULE_NOT_FOUND"),
        ("Cannot add or update a child row: a foreign key constraint fails", "DB_FOREIGN_KEY"),
        ("java.net.SocketTimeoutException: Read timed out", "NETWORK_TIMEOUT"),
        ("Error: connect ETIMEDOUT", "NETWORK_TIMEOUT"),
        ("subprocess.TimeoutExpired: Command 'sleep' timed out after 1 seconds", "TEST_FAILED"),
        ("Error: Test timed out in 5000ms.", "TEST_FAILED"),
        ("SyntaxError: Unexpected end of JSON input", "TEST_FAILED"),
        ("TypeError: fetch failed", "TEST_FAILED"),
        ("AssertionError: assert 'connection timed out' == 'ok'", "TEST_FAILED"),
        ("Failed: DID NOT RAISE <class 'ModuleNotFoundError'>", "TEST_FAILED"),
    ],
)
def test_a_specific_code_wins_only_where_it_fits(summary, code):
    assert code_for(summary, FailureKind.TEST) == f"ERR_{code}"


def test_a_summary_has_a_limit():
    assert len(summarise("word " * 1000)) == MAX_SUMMARY


def test_a_list_is_not_taken_for_a_diff():
    assert summarise("Invalid:\nin settings\n- port") == "Invalid: in settings; - port"
