import pytest

from pawl.text.names import did_you_mean, nearest, ranked

KEYS = ["paths", "exclude", "extend-phrases", "check", "status", "stats"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Paths", "paths"),
        ("exlude", "exclude"),
        ("extend_phrases", "extend-phrases"),
        ("chekc", "check"),
        ("staus", "status"),
        ("oven", None),
    ],
)
def test_nearest(typed, meant):
    assert nearest(typed, KEYS) == meant


def test_ranked_gives_the_best_first_however_far_off():
    assert ranked("boook", ["sail", "booking", "book"], 3) == ["book", "booking", "sail"]


def test_with_nothing_close_the_advice_lists_the_choices():
    assert did_you_mean("oven", ["a", "b"]) == "use one of: a, b"
