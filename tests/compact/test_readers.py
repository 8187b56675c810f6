import random
import re

import pytest

from compact.samples import LOGS, PROJECTS, VARIANTS, sample, tokens, unreported
from pawl.compact import log as log_module
from pawl.compact.clean import MAX_LINE, clean
from pawl.compact.codes import code_for
from pawl.compact.excerpt import Excerpt
from pawl.compact.log import Log
from pawl.compact.project import ProjectFiles
from pawl.compact.report import read
from pawl.compact.streams import Task, TaskOutput
from pawl.git.repository import Repository
from support import PROJECT, Repo


@pytest.fixture(scope="module")
def repos(tmp_path_factory):
    made = {name: Repo(tmp_path_factory.mktemp(name) / "shop") for name in PROJECTS}
    for name, repo in made.items():
        repo.stage(dict.fromkeys(PROJECTS[name], ""))
    return made


@pytest.fixture(scope="module")
def projects(repos):
    return {name: ProjectFiles(Repository(str(repo.root))) for name, repo in repos.items()}


def errors_in(data, project, chunk_size=1 << 20):
    chunks = (data[at : at + chunk_size] for at in range(0, len(data), chunk_size))
    errors, _ = read(chunks, project, 1000)
    return sorted(errors.split()[0].first, key=lambda error: error.number)


def places(errors):
    return [
        (code_for(error.summary, error.kind), error.place, len(error.tests)) for error in errors
    ]


def missed(name):
    return [error for error in LOGS[name]["errors"] if error.get("missed")]


@pytest.mark.parametrize("name", LOGS)
def test_each_planted_fault_gets_one_token(name, repos):
    repo = repos[LOGS[name]["project"]]
    found = tokens(repo.pawl("compact", stdin=sample(name, repo.root)).out)
    assert unreported(LOGS[name]["errors"], found) == missed(name)
    assert len(found) <= len(LOGS[name]["errors"])


@pytest.mark.parametrize(
    ("listed", "test", "summary"),
    [
        ("FAILED a.py::test_p[c - d] - assert [1] - 2", "a.py::test_p[c - d]", "assert [1] - 2"),
        ("FAILED a.py::test_p[c - d]", "a.py::test_p[c - d]", "failed"),
        ("FAILED a.py::test_p - assert [1] - 2", "a.py::test_p", "assert [1] - 2"),
        ("SUBFAILED(i=4) a.py::test_p - assert 0", "a.py::test_p (i=4)", "assert 0"),
    ],
)
def test_pytests_closing_list_keeps_a_tests_whole_name(listed, test, summary):
    log = f"{' short test summary info ':=^80}\n{listed}\n"
    (error,) = errors_in(log.encode(), ProjectFiles(None))
    assert (error.tests, error.summary) == ([test], summary)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_log_from_another_machine_gives_the_same_places(variant, projects):
    for name, case in LOGS.items():
        project = projects[case["project"]]
        here = errors_in(sample(name, project.root).encode(), project)
        there = errors_in(VARIANTS[variant](sample(name)), project)
        assert places(there) == places(here), name


def test_where_the_chunks_end_makes_no_difference(projects, monkeypatch):
    monkeypatch.setattr(log_module, "_LOOKAHEAD", 3000)
    for name, case in LOGS.items():
        data, project = VARIANTS["windows"](sample(name)), projects[case["project"]]
        assert errors_in(data, project, chunk_size=97) == errors_in(data, project), name


def test_no_reader_swallows_the_output_of_the_next_tool(projects):
    after = "shop/cart.py:99: error: The next tool ran  [misc]\n"
    for name, case in LOGS.items():
        found = errors_in(f"{sample(name)}{after}".encode(), projects[case["project"]])
        assert any(error.summary.startswith("The next tool ran") for error in found), name


def test_shuffled_and_torn_logs_do_not_break_a_reader(projects):
    chance = random.Random(7)
    logs = [sample(name).split("\n") for name in LOGS]
    for _ in range(600):
        lines = []
        for log in chance.sample(logs, 3):
            start = chance.randrange(len(log))
            lines += log[start : start + chance.randrange(1, 50)]
        torn = [line[: chance.randrange(99)] if chance.random() < 0.1 else line for line in lines]
        data = "\n".join(line for line in torn if chance.random() < 0.9).encode()
        assert all(error.summary for error in errors_in(data, projects["python"]))


def test_no_pattern_has_what_early_python_3_11_matches_wrongly():
    sources = list((PROJECT / "hooks/pawl/compact").rglob("*.py"))
    possessive_group = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,{}]+\})\+")
    assert sources and not [p for p in sources if possessive_group.search(p.read_text("utf-8"))]


def test_a_line_of_any_length_keeps_its_two_ends():
    ((text, _),) = clean([b"start ", *[b"x" * 1000] * 100, b" end\n"])
    assert text.startswith("\nstart x") and text.endswith("x end")
    assert len(text) == 1 + MAX_LINE


def test_a_block_of_any_length_keeps_its_two_ends(projects):
    lines = ["first", *["x" * 999] * 5000, "last", "stop"]
    log = Log([TaskOutput(f"\n{line}", [1], Task()) for line in lines], Excerpt(projects["go"]))
    block = log.until("stop")
    assert block.startswith("\nfirst\n") and block.endswith("\nlast")
    assert len(block) < 1_000_000
    assert log.line() == "stop"


def test_pytest_with_no_tracebacks_names_the_tests(repos):
    found = tokens(repos["python"].pawl("compact", stdin=sample("pytest_no")).out)
    summary = "OSError: database is locked (in tests/test_cart.py::test_setup)"
    assert ("ERR_TEST_FAILED", "", summary) in found
    for test in re.findall(r"^(?:FAILED|ERROR) (\S+)", sample("pytest_no"), re.MULTILINE):
        assert any(test in summary for _, _, summary in found)


@pytest.mark.parametrize(
    ("name", "test"),
    [
        ("cargo_test", "tests::first"),
        ("go_test_json", "TestOf/nil"),
        ("jest", "cart \u203a equal"),
        ("junit4", "sum(com.example.shop.ConfigTest)"),
        ("junit5_console", "JUnit Jupiter:CartTest:sum()"),
        ("maven_surefire", "bare(com.example.shop.ConfigTest)"),
        ("mocha", "cart sum"),
        ("node_test_spec", "equal"),
        ("node_test_tap", "equal"),
        ("phpunit", "UsersTest::testLoad"),
        ("pytest_auto", "test_owner[1], test_owner[2]"),
        ("unittest", "checks.test_unit.Cart.test_cause"),
        ("vitest", "vite/cart.test.js > cart > equal"),
    ],
)
def test_every_runners_tests_keep_their_names(name, test, repos):
    repo = repos[LOGS[name]["project"]]
    assert f" (in {test})" in repo.pawl("compact", stdin=sample(name, repo.root)).out


@pytest.mark.parametrize(
    ("project", "log", "token"),
    [
        (
            "rust",
            "thread 'main' panicked at 'no stock', src/lib.rs:2:5\n",
            "[ERR_FAILED: src/lib.rs:2] no stock",
        ),
        (
            "java",
            "ConfigTest > sum() FAILED\n    java.lang.AssertionError at ConfigTest.java:8\n",
            "[ERR_TEST_FAILED: src/test/java/com/example/shop/ConfigTest.java:8] java.lang.Assert",
        ),
        (
            "java",
            "[ERROR] /C:/shop/broken/com/example/shop/Page.java:[5,25] ';' expected\n",
            "[ERR_LINT_SYNTAX: broken/com/example/shop/Page.java:5] ';' expected",
        ),
        (
            "go",
            "--- FAIL: TestTotal (0.00s)\n    user_test.go:8: no package line follows\n",
            "[ERR_TEST_FAILED: _testify/user_test.go:8] no package line follows",
        ),
        (
            "python",
            "build/stub.py:3: error: Not ours  [misc]\n",
            "[ERR_LINT_SYNTAX] Not ours [misc]; at build/stub.py:3",
        ),
    ],
)
def test_other_forms(project, log, token, repos):
    assert repos[project].pawl("compact", stdin=log).out.startswith(token)


def test_the_shown_output_of_a_passing_rust_test_is_no_error(repo):
    repo.stage({"src/lib.rs": "\n" * 20})
    panic = "---- {0} stdout ----\nthread '{0}' panicked at src/lib.rs:{1}:5:\nboom\n\n"
    log = f"successes:\n\n{panic.format('expected', 3)}failures:\n\n{panic.format('real', 9)}"
    printed = repo.pawl("compact", stdin=log).out
    assert ("src/lib.rs:3" in printed, "src/lib.rs:9" in printed) == (False, True)
