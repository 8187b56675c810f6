import pytest

from pawl.compact.codes import code_for
from pawl.compact.failure import Kind
from pawl.compact.summary import MAX_SUMMARY, summarise


@pytest.mark.parametrize(
    ("summary", "code"),
    [
        ("TypeError: 'NoneType' object is not iterable", "NULL_POINTER"),
        ("TypeError: unsupported operand type(s) for +: 'int' and 'str'", "TYPE_MISMATCH"),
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
    assert code_for(summary, Kind.TEST) == f"ERR_{code}"


def test_a_summary_has_a_limit():
    assert len(summarise("word " * 1000)) == MAX_SUMMARY


def test_a_list_is_not_taken_for_a_diff():
    assert summarise("Invalid:\nin settings\n- port") == "Invalid: in settings; - port"
