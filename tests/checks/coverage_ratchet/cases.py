"""Tables of cases. A case is a base, a change, and each finding that the change must give.

A finding is written as its code, its place, and the numbers in its message:

    LOWERED pyproject.toml:2 90 80
"""

import re

import pytest

CI = ".github/workflows/ci.yml"
PYPROJECT = {"pyproject.toml": "[tool.coverage.report]\nfail_under = 90\n"}
JEST = "module.exports = {\n  coverageThreshold: {\n    global: { lines: 90 },\n  },\n};\n"
CODECOV = (
    "coverage:\n  range: 70..100\n  status:\n    project:\n      default:\n        target: 80%\n"
)


def steps(*lines):
    return "on: push\njobs:\n  test:\n    steps:\n" + "".join(f"      - {line}\n" for line in lines)


def summary(finding):
    said = re.sub(r"`[^`]*`|at line \d+.*", "", finding.message)
    numbers = re.findall(r"(?<![\w.$-])-?\d+(?:\.\d+)?", said)
    code = finding.code.removeprefix("ERR_FLOOR_")
    return " ".join([code, f"{finding.path}:{finding.line}", *numbers])


class Cases:
    def __init__(self):
        self.rows = []

    def add(self, name, base, change, *findings):
        self.rows.append(pytest.param(base, change, sorted(findings), id=name))

    def edit(self, name, path, text, old, new, *findings, beside=None):
        """A finding's place may be a line alone, as in `OFF :3 90`, when it is in `path`."""
        assert old in text, name
        findings = [finding.replace(" :", f" {path}:") for finding in findings]
        self.add(name, {path: text, **(beside or {})}, {path: text.replace(old, new)}, *findings)

    def floor(self, path, text, strict="90", lax="80", beside=None):
        """`@@` marks the number. Relaxing it refuses on that line, and the way back passes."""
        line = text.partition("@@")[0].count("\n") + 1
        lowered = f"LOWERED {path}:{line} {strict} {lax}"
        for before, after, findings in ((strict, lax, [lowered]), (lax, strict, [])):
            base = {path: text.replace("@@", before), **(beside or {})}
            change = {path: text.replace("@@", after)}
            self.add(f"{path} {before} to {after}", base, change, *findings)

    def ignored(self, path, text, beside=None):
        """`@@` marks a number that is no floor."""
        base = {path: text.replace("@@", "90"), **(beside or {})}
        self.add(f"{path} ignored", base, {path: text.replace("@@", "8")})

    def as_test(self):
        @pytest.mark.parametrize(("base", "change", "findings"), self.rows)
        def test(judge, base, change, findings):
            outcome = judge(base, change)
            assert outcome.errors == []
            assert sorted(map(summary, outcome.findings)) == findings, outcome.findings

        return test
