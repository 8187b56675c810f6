"""What no reader claims is quoted or counted, whatever printed it and wherever it stands."""

import random
import re
import tomllib
from pathlib import Path

import pytest

from compact.samples import LOGS, sample, tokens
from pawl.compact import excerpt
from pawl.compact.classify import Rank, classify, prefilter
from pawl.compact.quotes import SHORT_LOG
from support import Repo

MIXED_FOLDER = Path(__file__).with_name("mixed_logs")
MIXED = tomllib.loads((MIXED_FOLDER / "expected.toml").read_text("utf-8"))
CRASH = 'Traceback (most recent call last):\n  File "a.py", line 9, in <module>\nKeyError: 1\n'
HOOK = "{0:.<73}Failed\n- hook id: {0}\n- exit code: 1\n\n"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("excerpt") / "shop")
    repo.stage({"a.py": "", "README.md": ""})
    return lambda log: "\n".join(repo.pawl("compact", stdin=log).out.splitlines()[:-2])


def progress(count):
    return "".join(f"wrote chunk {number} of the bundle\n" for number in range(count))


def prose(count, seed=1):
    """Lines that are all different, and say nothing."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("bdgkmpvz", k=5)) for _ in range(500)]
    return "".join(" ".join(chance.choices(words, k=6)) + "\n" for _ in range(count))


@pytest.mark.parametrize(
    ("line", "rank"),
    [
        ("cp: cannot stat 'x': No such file or directory", Rank.FAILURE),
        ("prettier.......Failed", Rank.FAILURE),
        ("java.io.IOException", Rank.FAILURE),
        ("3 passed, 1 failed", Rank.FAILURE),
        ("npm error code ERESOLVE", Rank.FAILURE),
        ("WARN retry failed", Rank.HINT),
        ("would reformat a.py", Rank.HINT),
        ("3 passed, 0 failed, errors: 0", Rank.PLAIN),
        ("gcc -c src/error.c --fail-fast", Rank.PLAIN),
        ("npm error   --dry-run", Rank.PLAIN),
        ("   Compiling thiserror-impl v1.0.0", Rank.ROUTINE),
        ("    3 | raise Error()", Rank.ASIDE),
        ("  ✓ reports an error", Rank.CHATTER),
        ("test fails_cleanly ... ok", Rank.CHATTER),
    ],
)
def test_ranks(line, rank):
    assert classify(line) is rank


@pytest.mark.parametrize("name", MIXED)
def test_every_fault_in_a_real_log_of_several_tools_is_shown(name, repo):
    repo.write(dict.fromkeys(MIXED[name]["files"], ""))
    log = (MIXED_FOLDER / f"{name}.log").read_text("utf-8").replace("@ROOT@", repo.root.as_posix())
    shown = repo.pawl("compact", stdin=log).out.rpartition("The full log:")[0]
    assert [pattern for pattern in MIXED[name]["shows"] if not re.search(pattern, shown)] == []
    assert len(log) <= SHORT_LOG or len(shown) < 0.6 * len(log)


def test_every_failing_hook_is_shown_beside_the_one_that_a_reader_knows(report):
    hooks = {
        "format": "Fixing README.md\n",
        "tests": CRASH,
        "spelling": "README.md:3: teh ==> the\n",
        "slow": progress(200) + "the bundle outgrew its budget\n",
        "silent": "",
    }
    shown = report("".join(HOOK.format(name) + output for name, output in hooks.items()))
    assert len(tokens(shown)) == 1
    for words in [*hooks, "Fixing README.md", "teh ==> the", "outgrew its budget"]:
        assert words in shown


@pytest.mark.parametrize(
    ("noise", "cause"),
    [
        (progress(300), "the schema is newer than this tool"),
        (prose(300), "tar: assets.tgz: Cannot open"),
        (prose(300), "README.md:3 MD001 heading levels"),
        (prose(9000), "ld: undefined reference to `g'"),
    ],
    ids=["by its rarity", "by its words", "by its place", "among more lines than are held"],
)
def test_a_cause_in_the_middle_is_found(noise, cause, report):
    log = f"{noise}{cause}\n{noise}"
    shown = report(log)
    assert cause in shown
    assert len(shown) < len(log) / 2


def test_the_lines_around_a_failure_come_with_it(report):
    files = "".join(f"f{number}.go\n" for number in range(10))
    step = "the quay is too shallow\nmake: *** [Makefile:2: dock] Error 1\n"
    shown = report(f"{prose(300)}{step}{prose(300, 2)}gofmt failed on:\n{files}{prose(300, 3)}")
    assert "\n301| the quay is too shallow\n" in shown
    assert "| f9.go\n" in shown


def test_the_message_of_sys_exit_survives_a_trace_before_it(report):
    assert "\n304| 3 ships lie at anchor\n" in report(f"{CRASH}{prose(300)}3 ships lie at anchor\n")


def test_a_token_takes_in_the_line_that_it_introduces(report):
    shown = report("npm error code EUSAGE\nnpm error\nnpm error the lock file is stale\n")
    assert tokens(shown)[0][2].endswith("EUSAGE npm error the lock file is stale")


def test_what_does_not_fit_is_counted_with_a_pointer(report):
    conflicts = "".join(f"CONFLICT in f{number}.txt\n" for number in range(1000))
    shown = report(progress(10) + conflicts)
    count, first = re.search(
        r"\n(\d+) more failure lines left out, from log line (\d+)", shown
    ).groups()
    assert shown.count("CONFLICT") + int(count) == 1000
    assert f"f{int(first) - 11}.txt" not in shown and f"f{int(first) - 12}.txt" in shown


def test_numbers_are_those_of_the_stored_log(report):
    assert "\n3| then this" in report("50%\r" * 900 + "\r\nerror: first this\r\nthen this\r\n")


@pytest.mark.parametrize("seed", range(10))
def test_a_short_log_loses_nothing_and_no_report_is_much_longer_than_its_log(seed, report):
    chance = random.Random(seed)
    pool = f"{prose(20)}{progress(20)}error: x\nok 1\n✓ fine\n  3 | a = b\n".splitlines()
    lines = chance.choices(pool, k=chance.randrange(1, 120))
    log = "\n".join(lines)
    shown = report(log)
    assert len(shown) < len(log) + 500
    if len(log.encode()) <= SHORT_LOG:
        assert all(line in shown for line in lines)
    else:
        assert len(shown) < 0.6 * len(log)


def test_no_reader_hides_an_error_that_lands_inside_its_report(report):
    chance = random.Random(3)
    for name in chance.sample(sorted(LOGS), 40):
        lines = sample(name).split("\n")
        lines.insert(chance.randrange(len(lines)), "error: the zeppelin is adrift")
        assert "zeppelin is adrift" in report("\n".join(lines)), name


def test_the_prefilter_passes_every_line_that_ranks_as_a_failure():
    words = "cannot open|can't go|exited with 2|core dumped|code EPERM|no space left|Segfault|✘ a"
    lines = "\n".join(map(sample, LOGS)).split("\n") + words.split("|")
    failures = {index for index, line in enumerate(lines) if classify(line) is Rank.FAILURE}
    assert len(failures) > 500
    assert failures <= set(prefilter("\n" + "\n".join(lines)))
    assert all(list(prefilter(f"\n{lines[index]}")) == [0] for index in failures)


def test_far_into_a_huge_log_failures_and_the_end_are_still_found(report, monkeypatch):
    monkeypatch.setattr(excerpt, "_RANKED_IN_FULL", 0)
    shown = report(f"{prose(500)}disk sda\nwrite failed\n{prose(500, 2)}gave up\n")
    assert all(words in shown for words in ["disk sda", "write failed", "gave up", "left out"])
