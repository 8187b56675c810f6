"""The check through real git: messages, waivers, merges, audits and home-made floors."""

import re

import pytest

from checks.coverage_ratchet.cases import CI, CODECOV, JEST, PYPROJECT, steps

CHECK = "coverage-ratchet"


def rc(number):
    return {".coveragerc": f"[report]\nfail_under = {number}\n"}


def rule(**keys):
    lines = "".join(f"{key} = '{value}'\n" for key, value in keys.items())
    return {"pawl.toml": f"[[coverage-ratchet.floors]]\n{lines}"}


@pytest.mark.parametrize(
    ("base", "change", "code", "place", "message"),
    [
        (rc(90), rc(80), "LOWERED", (2, 14), "the coverage.py total floor fell from 90 to 80"),
        (rc(90), {".coveragerc": ""}, "REMOVED", (1, 1), "90 is gone (it was `fail_under = 90`)"),
        (rc(90), rc("high"), "UNREADABLE", (2, 14), "went from 90 to high"),
        (PYPROJECT, {".coveragerc": ""}, "OFF", (1, 1), "90 is now hidden by .coveragerc"),
        (
            {"codecov.yml": CODECOV},
            {"codecov.yml": f"{CODECOV}        threshold: 2%\n"},
            "LOOSENED",
            (7, 20),
            "has more slack: 2%, from 0",
        ),
        (
            {"codecov.yml": CODECOV},
            {"codecov.yml": "coverage: [\n"},
            "REMOVED",
            (1, 1),
            "can no longer be read: it is not valid YAML",
        ),
        (
            {"jest.config.js": f"/* é */ {JEST}".replace("\n", "")},
            {"jest.config.js": f"/* é */ {JEST}".replace("\n", "").replace("90", "9")},
            "LOWERED",
            (1, 70),
            "the Jest lines floor fell from 90 to 9",
        ),
    ],
)
def test_a_finding_names_the_tool_the_numbers_and_the_place(
    judge, base, change, code, place, message
):
    [found] = judge(base, change).findings
    assert (found.code, (found.line, found.column)) == (f"ERR_FLOOR_{code}", place)
    assert message in found.message
    assert found.needs_whole_change == (code != "LOWERED")


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (".coveragerc", "[report]\nfail_under = 90\n", "[report]\nfail_under = 80\n"),
        (".coveragerc", "[report]\nfail_under = 90\n", "[report]\n"),
        (".coveragerc", "[report]\nfail_under = 90\n", None),
        ("jest.config.js", JEST, JEST.replace("90", "80")),
        (".coverage-threshold", "90\n", "80\n"),
        ("[id]/.nycrc", '{"check-coverage": true}', '{"check-coverage": false}'),
        ("Makefile", "t:\n\tpest --coverage --min=9\n", "t:\n\tpest --coverage --min=8\n"),
        ("t.sh", "pest \\\n --coverage --min=9\n", "pest \\\n --coverage --min=8\n"),
        (
            "A.csproj",
            *(f"<P><PropertyGroup>\n<Threshold>{n}</Threshold></PropertyGroup></P>" for n in "98"),
        ),
    ],
)
def test_following_the_advice_waives_the_loss(judge, path, before, after):
    base = {path: before, "[id]/a.js": ""}
    [found] = judge(base, {path: after}).findings
    hint = found.waiver_hint.rpartition(": ")[2] if "[[" in found.waiver_hint else ""
    if hint:
        entry = hint.replace(", ", "\n").replace("...", "agreed")
        change = {path: after, "pawl.toml": f"[[allow]]\n{entry}"}
    else:
        comment = found.waiver_hint.partition("filled in: ")[2].replace("(reason)", "(agreed)")
        lines = after.split("\n")
        lines.insert(0 if found.whole_file else found.line - 1, comment)
        change = {path: "\n".join(lines)}
    outcome = judge(base, change)
    assert (outcome.findings, len(outcome.waived)) == ([], 1)


@pytest.mark.parametrize(
    ("ours", "theirs", "merged", "refused"),
    [
        *((90, 85, 85, True), (90, 85, 90, False), (90, 85, 95, False)),
        *((70, 60, 50, True), (70, 60, 60, False), (70, 60, 70, False)),
    ],
)
def test_a_merge_keeps_each_raise_and_adds_no_lowering(repo, ours, theirs, merged, refused):
    repo.commit(rc(80))
    repo.git("checkout", "-qb", "side")
    repo.commit(rc(theirs))
    repo.git("checkout", "-q", "main")
    repo.commit(rc(ours))
    repo.run("git", "merge", "side")
    repo.stage(rc(merged))
    assert repo.refused(CHECK) == [".coveragerc:2"] * refused


@pytest.mark.parametrize(
    ("link", "text"),
    [
        (".coveragerc", "[report]\nfail_under = @\n"),
        ("codecov.yml", "coverage:\n  status: {patch: {target: @}}\n"),
        ("jest.config.js", "\nmodule.exports = {coverageThreshold: {global: {lines: @}}}\n"),
    ],
)
def test_a_symbolic_link_is_followed(repo, link, text):
    ending = link.rpartition(".")[2].replace("coveragerc", "txt")
    high, low = f"conf/a.{ending}", f"conf/b.{ending}"
    (repo.root / link).symlink_to(high)
    repo.commit({high: text.replace("@", "85"), low: text.replace("@", "10")})
    repo.stage({high: text.replace("@", "84")})
    assert repo.refused(CHECK) == [f"{high}:2"]
    repo.git("reset", "-q", "--hard")
    (repo.root / link).unlink()
    (repo.root / link).symlink_to(low)
    repo.stage({})
    assert [place.partition(":")[0] for place in repo.refused(CHECK)] == [link]
    (repo.root / link).unlink()
    repo.stage({link: text.replace("@", "85")})
    assert repo.refused(CHECK) == []


def test_git_finds_the_gate_that_reads_a_changed_file(repo):
    gate = 'go tool cover -func=c.out\nleast=$(cat ci/bar)\n[ "$total" -ge "$least" ]\n'
    jest = "const n = require('./limits').n;" + JEST.replace("90", "n")
    repo.commit({"ci/gate.sh": gate, "ci/bar": "80\n", "jest.config.js": jest})
    repo.commit({"limits.js": "exports.n = 90;\n"})
    repo.stage({"ci/bar": "70\n", "limits.js": "exports.n = 80;\n"})
    assert repo.refused(CHECK) == ["ci/bar:1", "limits.js:1"]


def test_a_deleted_floor_is_not_mistaken_for_another_commands_zero(judge):
    base = PYPROJECT | {"Makefile": "xml:\n\tcoverage xml --fail-under=0\n"}
    [found] = judge(
        base, {"pyproject.toml": "[tool.coverage.report]\nskip_empty = true\n"}
    ).findings
    assert (found.code, found.path, found.line) == ("ERR_FLOOR_REMOVED", "pyproject.toml", 2)
    assert found.message.endswith("(it was `fail_under = 90`)")


def test_a_base_that_git_cannot_read_is_no_pass(repo):
    repo.commit(rc(90))
    blob = repo.git("rev-parse", "HEAD:.coveragerc")
    repo.stage(rc(80))
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert repo.pawl(CHECK, "--staged").code == 2


def test_an_oversized_file_blocks_only_if_it_may_hold_a_floor(repo):
    filler = "echo discover\n" * 1_300_000
    repo.stage({"big.sh": filler})
    assert repo.pawl(CHECK, "--staged").code == 0
    repo.stage({"big.sh": filler + "pytest --cov-fail-under=9\n"})
    assert repo.pawl(CHECK, "--staged").code == 2


def test_an_audit_catches_a_lowering_that_skipped_the_hook(repo):
    repo.commit(rc(90))
    repo.git("checkout", "-qb", "work")
    repo.commit(rc(80))
    repo.commit({"a.py": ""})
    assert repo.refused(CHECK, "--all") == [".coveragerc:2"]
    assert repo.refused(CHECK, "--all") == [".coveragerc:2"]  # Now from the cache.


def test_the_cache_follows_the_files_that_a_gate_opens(repo):
    repo.commit({"t.sh": ". ./limits.sh\npytest --cov --cov-fail-under=${MIN:-50}\n"})
    for number in (90, 80, 90, None, 70):
        repo.commit({"limits.sh": number and f"MIN={number}\n"})
        for _ in ("read", "cached"):
            assert re.search(rf"total floor +{number or 50}\b", repo.pawl("coverage", "show").out)


def test_status_calls_out_what_enforces_nothing(repo):
    repo.commit(PYPROJECT | rc(0) | rule(path="none.json", key="a"))
    out = repo.pawl("status").out
    assert ".coveragerc:2: coverage.py total floor is 0; enforces nothing: it is 0" in out
    assert "it is hidden by .coveragerc" in out
    assert "finds nothing in none.json" in out


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ({"path": "q.json", "key": "types.least"}, '{"types": {"least": @}}'),
        ({"path": "tests/fixtures/q.toml", "key": "a.b"}, "[a]\nb = @\n"),
        ({"path": "*.yml", "key": "a"}, "a: @%\n"),
        ({"path": "q.cfg", "key": "a.b"}, "[a]\nb = @\n"),
        ({"path": ".qrc", "key": "a"}, "a = @\n"),
        ({"path": "q.xml", "key": "a.b"}, "<a><b>@</b></a>"),
        ({"path": "q.go", "pattern": r"(const|var) least = ([\d.]+)"}, "const least = @\n"),
        ({"path": "q.txt", "pattern": r"\d+"}, "@\n"),
    ],
)
@pytest.mark.parametrize("direction", ["up", "down"])
def test_home_made_floors(judge, keys, text, direction):
    path = keys["path"].replace("*", "q")
    base = rule(**keys, direction=direction) | {path: text.replace("@", "5")}
    for number, refused in (("4", direction == "up"), ("6", direction == "down"), ("", True)):
        findings = judge(base, {path: text.replace("@", number)}).findings
        assert [found.path for found in findings] == [path] * refused


def test_a_home_made_floor_cannot_be_commented_out(judge):
    pattern = rule(path="q.py", pattern=r"LEAST = (\d+)")
    assert judge(pattern | {"q.py": "LEAST = 5"}, {"q.py": "# LEAST = 5"}).findings
    assert judge(pattern | {"q.py": "# LEAST = 5"}, {"q.py": "# LEAST = 4"}).findings
    assert not judge(pattern | {"q.py": "# LEAST = 5"}, {"q.py": "# LEAST = 6"}).findings


def test_a_change_cannot_drop_the_rule_that_it_breaks(judge):
    base = rule(path="q.json", key="a") | {"q.json": '{"a": 5}'}
    assert judge(base, {"pawl.toml": "", "q.json": '{"a": 4}'}).findings
    assert not judge(base, {"pawl.toml": ""}).findings
    moved = rule(path="r.json", key="b") | {"q.json": None, "r.json": '{"b": 5}'}
    assert not judge(base, moved).findings


def test_a_waiver_counts_in_a_home_made_file(judge):
    base = rule(path="q.go", pattern=r"least = (\d+)") | {"q.go": "const least = 5\n"}
    change = {"q.go": "const least = 4 // pawl: allow coverage-ratchet (a package left)\n"}
    assert len(judge(base, change).waived) == 1


def test_a_rule_that_finds_nothing_is_no_pass(judge):
    [error] = judge({"q.json": "{}"}, rule(path="q.json", key="a")).errors
    assert "'a' finds nothing in q.json" in error


def test_a_rule_needs_one_form(repo):
    repo.stage(rule(path="q.json"))
    result = repo.pawl(CHECK, "--staged")
    assert (result.code, "give `key` or `pattern`" in result.err) == (2, True)


def test_ordinary_changes_load_no_parser(repo):
    workflow = steps("run: cc @.c", "run: pytest --cov")
    repo.commit({CI: workflow.replace("@", "a")})
    manifest = '{\n "devDependencies": {\n  "jest": "^@.0.0"\n }\n}\n'
    repo.commit(
        PYPROJECT | {"Makefile": "all:\n\tcc a.c\n", "package.json": manifest.replace("@", "1")}
    )
    repo.stage({"a.py": "x = 1\n", "Makefile": "all:\n\tcc b.c\n", "LICENSE": "free\n"})
    repo.stage({"package.json": manifest.replace("@", "2"), CI: workflow.replace("@", "b")})
    result = repo.pawl_process(CHECK, "--staged", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.code == 0
    assert not re.search(r"\| +(?:tree_sitter|yaml|decimal|sqlite3)\b", result.err)


def test_a_home_made_budget_is_not_cured_with_tests(repo):
    rule = "[[coverage-ratchet.floors]]\npath = 'lint.toml'\nkey = 'warnings'\ndirection = 'down'\n"
    repo.commit({"pawl.toml": rule, "lint.toml": "warnings = 3\n"})
    repo.stage({"lint.toml": "warnings = 4\n"})
    assert "help: Restore it.\n" in repo.pawl("coverage-ratchet", "--staged").out
