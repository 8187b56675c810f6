"""Odd, hostile and damaged files."""

import random
import time

import pytest

from checks.coverage_ratchet import (
    test_commands,
    test_home_made,
    test_javascript,
    test_jvm,
    test_other_tools,
    test_python,
    test_services_and_go,
    test_switched_off,
)
from checks.coverage_ratchet.cases import summary
from pawl.checks.coverage_ratchet import configuration, files, layers, prefilter
from pawl.checks.coverage_ratchet.configuration import whole_text
from pawl.checks.coverage_ratchet.files import SHELL, syntax_by_content
from pawl.checks.coverage_ratchet.layers import read_contents

MODULES = (
    test_commands,
    test_home_made,
    test_javascript,
    test_jvm,
    test_other_tools,
    test_python,
    test_services_and_go,
    test_switched_off,
)
CASES = [row.values for module in MODULES for row in module.cases.rows]
SAMPLES = sorted({item for base, _, _ in CASES for item in base.items() if item[1]})
BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def test_every_written_number_is_where_its_value_says():
    for path, text in SAMPLES:
        syntax = syntax_by_content(path, text.encode()) or SHELL
        contents = read_contents(path, syntax, whole_text(path, text), lambda *names: None)
        values = [setting for layer in contents.layers for setting in layer.settings]
        for value in values + [floor.value for floor in contents.home_made]:
            if value.is_written and value.digits:
                assert text[value.digits.start : value.digits.end] == value.digits.text, path


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_judged_alike(judge, encoding):
    def saved(texts):
        return {
            path: text.replace("\n", "\r\n").encode(encoding) if text and "#!" not in text else text
            for path, text in texts.items()
        }

    for base, change, findings in random.Random(encoding).sample(CASES, 30):
        assert sorted(map(summary, judge(saved(base), saved(change)).findings)) == findings


def test_moving_a_whole_project_loses_nothing(judge):
    for base, _, _ in random.Random(1).sample(CASES, 40):
        moved = {f"new/{path}": text for path, text in base.items()}
        old = {f"old/{path}": text for path, text in base.items()}
        assert judge(old, dict.fromkeys(old) | moved).findings == []


def test_the_prefilters_change_no_verdict(judge, monkeypatch):
    def everything(run):
        paths = files.candidates(run, {*run.base.paths(), *run.target.paths()})
        return prefilter.AffectedGates(paths, paths, sorted(run.changed))

    monkeypatch.setattr(prefilter, "affected", everything)
    monkeypatch.setattr(layers, "_MAY_GIVE_FLOOR", ".")
    monkeypatch.setattr(prefilter, "CALL_WORDS", ".")
    monkeypatch.setattr(configuration, "_projects_around", lambda projects, paths: {""})
    for base, change, findings in random.Random(3).sample(CASES, 150):
        assert sorted(map(summary, judge(base, change).findings)) == findings


@pytest.mark.parametrize(
    "filler", ["echo one && ls | wc -l\n", "N=7\n", " ", "\n", "cat <<EOF\n", "a-", "'\""]
)
def test_a_large_script_takes_linear_time(judge, filler):
    def seconds(size):
        text = "pytest --cov --cov-fail-under=@\n" + filler * (size // len(filler))
        started = time.process_time()
        assert judge({"t.sh": text.replace("@", "9")}, {"t.sh": text.replace("@", "8")}).findings
        return time.process_time() - started

    assert seconds(20_000) < 20 * seconds(2_000) + 0.1


def test_damaged_files_never_crash(judge):
    chance = random.Random(2)
    for path, text in chance.choices(SAMPLES, k=150):
        damaged = list(text)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            damaged[at : at + chance.randint(0, 4)] = chance.choice("{}[]()\"'\\$#=:,.\n\0é- ")
        assert judge({path: text}, {path: "".join(damaged)}).errors == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("codecov.yml", BOMB),
        ("codecov.yml", "[" * 500 + "]" * 500),
        (".nycrc", "[" * 5000 + "]" * 5000),
        ("pom.xml", "<a>" * 50_000),
        (".coveragerc.toml", "a = " + "[" * 5000 + "]" * 5000),
        ("jest.config.js", "a0;" + "".join(f"const a{n + 1} = [a{n}, a{n}];" for n in range(60))),
        ("t.sh", "pytest --cov\n" * 5001),
        ("t.sh", "pytest --cov" + " a" * 10_001),
        ("coverage.sh", "go test -cover\n" + "x=a<5\n" * 2002),
        ("build.gradle", "jacoco {" * 500 + "}" * 500),
    ],
    ids=lambda value: value[:20],
)
def test_past_a_limit_is_no_pass_and_can_be_repaired(judge, path, text):
    [error] = judge({}, {path: text}).errors
    assert f"{path} has more than the limit" in error
    assert judge({path: text}, {path: None}).exit_code == 0


def test_a_large_program_with_no_ending_is_passed_over(judge):
    assert judge({}, {"bin/tool": bytes(17 << 20)}).exit_code == 0
