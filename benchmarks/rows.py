"""What is timed, and what a right answer looks like."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import peers
from workshop import (
    TASKS_WITH_A_PHRASE,
    aws,
    clone,
    django,
    empty,
    files_17k,
    files_170k,
    gcloud,
    small,
    tasks,
)

GUIDE = "# Troubleshooting\n\n| Error | Fix |\n| --- | --- |\n"
ROW = "| `{}` | Ask. |\n"
GO_TEST = 'package a\n\nimport (\n\t"context"\n\t"testing"\n)\n\nvar _ context.Context\n'
GO_CASE = "\nfunc Test{}(t *testing.T) {{\n\tuse({})\n}}\n"
HOOK = "  - {{id: {0}, name: {0}, entry: pawl {1}, language: system, require_serial: true}}\n"
MAIN = ("banned-phrases", "go-test-context", "error-anchors", "coverage-ratchet")
FINDING = r"(?m)^\S+:\d+:\d+: "
# What a team that uses all four hooks has beside its code.
TEAM = {
    "tasks/one.md": "# Retries\n\n- [ ] Add the counter.\n",
    "a/a_test.go": GO_TEST,
    "docs/troubleshooting.md": GUIDE
    + ROW.format("failed to refresh cached credentials")
    + ROW.format("retry quota exceeded, <n> available, <m> requested"),
    ".testcoverage.yml": "threshold:\n  total: 80\n",
    ".pre-commit-config.yaml": "exclude: ^vendor/\nrepos:\n- repo: local\n  hooks:\n"
    + "".join(HOOK.format(hook, hook) for hook in MAIN),
}
RULES = """
[[confine]]
name = "sleep"
patterns = ['time\\.Sleep\\(']
paths = ["**/*.go"]
only-in = ["internal/sdk/**"]
[[layout]]
name = "services have a module"
each = "service/{name}/doc.go"
requires = ["service/{name}/go.mod"]
[[change]]
name = "shipped"
paths = ["names.txt"]
refuse = ["edit"]
[[generated-fresh]]
output = "sorted.txt"
command = ["sort", "names.txt"]
inputs = ["names.txt"]
"""
SOURCE_EDIT = {"aws/config.go": '\nvar note = "a new message"\n'}
GOOD = {
    "banned-phrases": {"tasks/one.md": "- [ ] Stop after three tries.\n"},
    "go-test-context": {"a/a_test.go": GO_CASE.format("A", "t.Context()")},
    "error-anchors": SOURCE_EDIT,
    "coverage-ratchet": {".testcoverage.yml": lambda text: text.replace("80", "81")},
}
BAD = {
    "banned-phrases": {"tasks/one.md": "- [ ] Retry if needed.\n"},
    "go-test-context": {"a/a_test.go": GO_CASE.format("A", "context.Background()")},
    "error-anchors": {"docs/troubleshooting.md": ROW.format("credentials cache has melted")},
    "coverage-ratchet": {".testcoverage.yml": lambda text: text.replace("80", "70")},
}
GO_PROJECTS = {
    "jackc/pgx": 2,
    "steveyegge/beads": 2,
    "kubernetes-sigs/cluster-api": 2,
    "jaegertracing/jaeger": 2,
    "helm/helm": 2,
    "F5Networks/terraform-provider-f5os": 1,  # Few tests, and a vendor folder.
}
REFUSES = {"code": 1, "prints": FINDING, "times": 1}


@dataclass
class Row:
    name: str
    command: str
    corpus: Callable = aws
    committed: dict = field(default_factory=lambda: TEAM)
    #: Text to append to each file, or a function of its text.
    staged: dict = field(default_factory=dict)
    peer: Callable | None = None
    #: The least speed-up over the peer that meets the goal.
    goal: float = 0
    cold: bool = False
    env: dict = field(default_factory=dict)
    stdin: str = ""
    #: The right exit code, and a pattern that the output matches `times` times, or at all.
    code: int = 0
    prints: str = r"\A\Z"
    times: int = 0


def _event(name, **fields):
    return json.dumps({"session_id": "s", "cwd": "@ROOT@", "hook_event_name": name, **fields})


def _write(path, content):
    given = {"file_path": f"@ROOT@/{path}", "content": content}
    return _event("PreToolUse", tool_name="Write", tool_input=given)


def _commits():
    idle = {"staged": {"logo.svg": "<svg/>\n"}, "peer": peers.pygrep, "goal": 2}
    one = {"peer": peers.pygrep, "goal": 1}
    four = {"peer": peers.four_pygreps, "goal": 2}
    for hook in MAIN:
        yield Row(f"`{hook}`, nothing for it staged", f"pawl {hook} --staged", **idle)
    for hook in MAIN:
        command = f"pawl {hook} --staged"
        yield Row(f"`{hook}`, one file, passes", command, staged=GOOD[hook], **one)
        yield Row(f"`{hook}`, one file, refused", command, staged=BAD[hook], **one, **REFUSES)
    new_row = {"docs/troubleshooting.md": ROW.format("exceeded maximum number of attempts")}
    anchors = "pawl error-anchors --staged"
    yield Row("`error-anchors`, one new row, passes", anchors, staged=new_row, **one)
    first = {"peer": peers.git_grep, "goal": 0.5, "cold": True}
    yield Row("`error-anchors`, first run, no cache", anchors, staged=new_row, **first)
    invented = {"staged": BAD["error-anchors"], **first, **REFUSES}
    yield Row("`error-anchors`, first run, an invented quote", anchors, **invented)
    invented["staged"] = {"docs/troubleshooting.md": ROW.format("request value must be input")}
    yield Row("`error-anchors`, first run, only common words", anchors, **invented)
    for hook in ("go-test-context", "coverage-ratchet"):
        name, command = f"`{hook}`, one file, refused, no cache", f"pawl {hook} --staged"
        yield Row(name, command, staged=BAD[hook], peer=peers.pygrep, cold=True, **REFUSES)
    test, bad_test = GOOD["go-test-context"], BAD["go-test-context"]
    yield Row("`check`, one file, passes", "pawl check --staged", staged=test, **four)
    yield Row(
        "`check`, one file, refused", "pawl check --staged", staged=bad_test, **four, **REFUSES
    )
    for verdict, change, prints in (("passes", test, r"\A\Z"), ("denied", bad_test, '"deny"')):
        event = _write("a/a_test.go", GO_TEST + change["a/a_test.go"])
        yield Row(
            f"`agent`, one write, {verdict}", "pawl agent", stdin=event, prints=prints, **four
        )


def _audits():
    phrases = Row(
        "`banned-phrases --all`, 14 MB in 1,715 files",
        "pawl banned-phrases --all",
        tasks,
        {},
        cold=True,
        code=1,
        prints=f"refused {len(TASKS_WITH_A_PHRASE)} findings",
    )
    yield replace(phrases, peer=peers.pygrep_on_tasks, goal=2)
    yield replace(phrases, peer=peers.vale, goal=15)
    go = Row("", "pawl go-test-context --all", gcloud, {}, peer=peers.ast_grep, code=1)
    go.prints = r"refused [\d,]+ findings"
    yield replace(go, name="`go-test-context --all`, Google Cloud, no cache", cold=True, goal=2)
    yield replace(go, name="`go-test-context --all`, Google Cloud, warm", goal=4)
    for name, goal in GO_PROJECTS.items():
        title = f"`go-test-context --all`, {name}, no cache"
        yield replace(go, name=title, corpus=partial(clone, name), cold=True, goal=goal)
    index = {"peer": peers.ast_parse, "goal": 2, "cold": True, "prints": "settings are not conf"}
    yield Row("`anchors index`, Django, no cache", "pawl anchors index", django, {}, **index)
    everything = Row("`check --all`, AWS, no cache", "pawl check --all", code=1, prints=FINDING)
    yield replace(everything, cold=True)
    yield replace(everything, name="`check --all`, AWS, warm")


def _runners():
    as_called = {"env": {"PRE_COMMIT": "1"}, "peer": peers.pygrep}
    idle = {"logo.svg": "<svg/>\n"}
    yield Row(
        "An idle hook, as pre-commit calls it", f"pawl {MAIN[0]} logo.svg", staged=idle, **as_called
    )
    through = {"staged": GOOD["go-test-context"], "peer": peers.pygrep_hooks, "prints": "Passed"}
    yield Row("`pre-commit run`, four hooks", "pre-commit run", times=4, **through)
    one_hook = "repos:\n- repo: local\n  hooks:\n" + HOOK.format("pawl", "check")
    team = TEAM | {".pre-commit-config.yaml": one_hook}
    yield Row("`pre-commit run`, the hook `pawl`", "pre-commit run", committed=team, **through)
    audit = {"committed": team, "code": 1, "prints": FINDING}
    yield Row(
        "`pre-commit run --all-files`, the hook `pawl`", "pre-commit run --all-files", **audit
    )


def _small_and_large():
    team = TEAM | {"pawl.toml": RULES, "names.txt": "b\n", "sorted.txt": "b\n"}
    team["a/go.mod"] = "module a\n\ngo 1.24\n"
    changes = {
        "confine": {"aws/config.go": "\nfunc wait() { time.Sleep(1) }\n"},
        "layout": {"service/new/doc.go": "package new\n"},
        "change": {"names.txt": "a\n"},
        "generated-fresh": {"names.txt": "a\n"},
        "doc-symbols": {"README.md": "\nCall `imds.NewFromNothing`.\n"},
    }
    for corpus, size in ((small, "small"), (aws, "AWS")):
        row = partial(Row, corpus=corpus, committed=team)
        for hook, change in changes.items():
            yield row(
                f"`{hook}`, refused, {size}", f"pawl {hook} --staged", staged=change, **REFUSES
            )
        fix = "pawl go-test-context --staged --fix"
        yield row(f"`--fix`, one file, {size}", fix, staged=BAD["go-test-context"], **REFUSES)
        yield row(f"`agent`, the finish, {size}", "pawl agent", stdin=_event("Stop"))
        yield row(f"`replay -n 1`, {size}", "pawl replay -n 1", prints="of 1 commit")
        yield row(f"`status`, {size}", "pawl status", prints="inherited finding")


def _other_commands():
    yield Row("`lookup`", "pawl lookup imds.NewFromConfig", prints="func NewFromConfig")
    yield Row("`init`", "pawl init", prints="already")
    yield Row("`stats`", "pawl stats", prints=".")
    profile = TEAM | {
        "a/a.go": "package a\n",
        "cover.out": "mode: set\n" + "".join(f"a/a.go:{n}.1,{n}.9 1 1\n" for n in range(20_000)),
    }
    yield Row("`coverage show`", "pawl coverage show", prints="80")
    tighten = "pawl coverage tighten cover.out --dry-run"
    yield Row("`coverage tighten`, 20,000 blocks", tighten, committed=profile, prints="99")
    row = {"symptom": "It stops.", "likely_causes": [], "verify_command": "true", "remedy": None}
    draft = {"draft.json": json.dumps([row | {"error_anchor": "no such message"}])}
    review = "pawl anchors review draft.json"
    yield Row("`anchors review`, Django", review, django, draft, prints="anchor-not-found")
    yield Row("`anchors prompt`, Django", "pawl anchors prompt", django, {}, prints="error_anchor")
    failure = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 1\n'
    log = {"corpus": empty, "committed": {"a.py": "\n"}, "code": 1, "prints": r"a\.py:1\] KeyError"}
    yield Row("`compact`, a traceback", "pawl compact", stdin=failure, **log)
    noise = "2027-01-01 12:00:00 INFO served /orders/17 in 12 ms\n" * 1_000_000
    yield Row("`compact`, a 52 MB log", "pawl compact", stdin=noise + failure, **log)


def _growth():
    for corpus, size in ((files_17k, "17,000"), (files_170k, "170,000")):
        team = TEAM | {"docs/troubleshooting.md": GUIDE + ROW.format("shelf s7 has no room left")}
        change = GOOD["go-test-context"]
        yield Row(f"`check`, one of {size} files", "pawl check --staged", corpus, team, change)
        audit = {"cold": True, "prints": "compared with"}
        yield Row(f"`check --all`, {size} files", "pawl check --all", corpus, team, **audit)
    for count in (500, 5000):
        steps = "".join(f"- Step {n} if needed.\n" for n in range(count))
        cases = "".join(GO_CASE.format(n, "context.TODO()") for n in range(count))
        for hook, path, text in (
            (MAIN[0], "tasks/a.md", steps),
            (MAIN[1], "a_test.go", GO_TEST + cases),
        ):
            name, more = (
                f"`{hook}`, {count:,} old findings and a new one",
                {path: next(iter(BAD[hook].values()))},
            )
            yield Row(
                name, f"pawl {hook} --staged", empty, {path: text}, more, cold=True, **REFUSES
            )
    for count in (200, 2000):
        source = {f"m{n}.py": f"raise OSError('valve v{n} is stuck open')\n" for n in range(count)}
        rows = (ROW.format(f"valve v{n} is stuck open") for n in range(count + 1))
        guide = {"docs/troubleshooting.md": GUIDE + "".join(rows)}
        name = f"`error-anchors`, {count:,} rows"
        yield Row(name, "pawl error-anchors --staged", empty, source, guide, cold=True, **REFUSES)


def all_rows():
    sections = {
        "Commits": _commits,
        "Audits": _audits,
        "Through a runner": _runners,
        "Small and large": _small_and_large,
        "Other commands": _other_commands,
        "Growth": _growth,
    }
    return {title: list(rows()) for title, rows in sections.items()}
