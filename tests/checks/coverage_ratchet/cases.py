"""Tables of cases. A case is a base, a change, and the files in which it is refused."""

import pytest

CI = ".github/workflows/ci.yml"
PYPROJECT = {"pyproject.toml": "[tool.coverage.report]\nfail_under = 90\n"}
JEST = "module.exports = {\n  coverageThreshold: {\n    global: { lines: 90 },\n  },\n};\n"
CODECOV = (
    "coverage:\n  range: 70..100\n  status:\n    project:\n      default:\n        target: 80%\n"
)


def steps(*lines):
    return "on: push\njobs:\n  test:\n    steps:\n" + "".join(f"      - {line}\n" for line in lines)


class Cases:
    def __init__(self):
        self.rows = []

    def add(self, name, base, change, *refused):
        self.rows.append(pytest.param(base, change, set(refused), id=name))

    def edit(self, name, path, text, old, new, *, passes=False, beside=None):
        assert old in text, name
        base = {path: text, **(beside or {})}
        self.add(name, base, {path: text.replace(old, new)}, *([] if passes else [path]))

    def floor(self, path, text, strict="90", lax="80", beside=None):
        """`@@` marks the number. Relaxing it refuses, and the way back passes."""
        for before, after, refused in ((strict, lax, [path]), (lax, strict, [])):
            base = {path: text.replace("@@", before), **(beside or {})}
            change = {path: text.replace("@@", after)}
            self.add(f"{path} {before} to {after}", base, change, *refused)

    def ignored(self, path, text):
        self.add(f"{path} ignored", *({path: text.replace("@@", n)} for n in ("90", "8")))

    def as_test(self):
        @pytest.mark.parametrize(("base", "change", "refused"), self.rows)
        def test(judge, base, change, refused):
            outcome = judge(base, change)
            assert outcome.errors == []
            assert {found.path for found in outcome.findings} == refused, outcome.findings

        return test
