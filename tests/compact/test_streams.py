"""Workspace runners: each task's lines are read apart, and its paths start in its own folder."""

from itertools import zip_longest

import pytest

from compact.samples import tokens
from pawl.compact import streams
from support import Repo

FILES = {
    "package.json": '{"name": "shop"}',
    "packages/web/package.json": '{"name": "@shop/web"}',
    "packages/api/package.json": '{"name": "backend"}',
    "packages/web/src/a.js": "",
    "packages/api/src/a.js": "",
    "src/a.js": "",
}
CRASH = "TypeError: {0} broke\n    at f (src/a.js:3:1)\n    at g (src/a.js:9:1)\n"
BOTH = [
    ("ERR_TYPE_MISMATCH", "packages/web/src/a.js:3", "TypeError: web broke"),
    ("ERR_TYPE_MISMATCH", "packages/api/src/a.js:3", "TypeError: api broke"),
]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("workspace") / "shop")
    repo.stage(FILES)
    return repo


def interleaved(web_label, api_label, text=CRASH):
    web = [web_label + line for line in text.format("web").splitlines(keepends=True)]
    api = [api_label + line for line in text.format("api").splitlines(keepends=True)]
    return "".join(one + other for one, other in zip_longest(web, api))


LOGS = {
    "pnpm": interleaved("packages/web test: ", "packages/api test: "),
    "turbo": interleaved("@shop/web:test:unit: ", "backend:test:unit: "),
    "lerna": interleaved("@shop/web: ", "backend: "),
    "bun": interleaved("@shop/web test: ", "backend test: "),
    "concurrently": interleaved("[web] ", "[api] "),
    "yarn": interleaved("[@shop/web]: ", "[backend]: "),
    "compose": interleaved("web-1  | ", "api-1  | ", CRASH.replace("(src", "(/app/src")),
    "compose logs, with container names": interleaved("web  | ", "api  | "),
    "compose, with names and times": "Attaching to web, api\n"
    + interleaved("web  | 2026-03-01T10:20:30.1Z ", "api  | 2026-03-01T10:20:30.1Z "),
    "npm": f"> @shop/web@1.0.0 test\n> jest\n{CRASH.format('web')}"
    f"> backend@1.0.0 test\n> jest\n{CRASH.format('api')}",
    "npm, with names that the manifests lack": f"> site@1.0.0 test\n{CRASH.format('web')}"
    "npm error workspace site@1.0.0\nnpm error location /ci/packages/web\n"
    f"> other@1.0.0 test /ci/packages/api\n{CRASH.format('api')}",
    "nx": f"> nx run web:test\n{CRASH.format('web')}> nx run api:test\n{CRASH.format('api')}",
    "make": f"make[1]: Entering directory '/ci/packages/web'\n{CRASH.format('web')}"
    "make[1]: Leaving directory '/ci/packages/web'\n"
    f"make[1]: Entering directory '/ci/packages/api'\n{CRASH.format('api')}",
}


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_each_task_fails_in_its_own_package(log, workspace):
    assert tokens(workspace.pawl("compact", stdin=log).out) == BOTH


def test_after_make_leaves_a_folder_paths_start_where_they_did(workspace):
    moves = "make: Entering directory '{0}'\nmake: Leaving directory '{0}'\n"
    log = moves.format(workspace.root / "packages/web") + CRASH
    assert tokens(workspace.pawl("compact", stdin=log).out)[0][1] == "src/a.js:3"


def test_a_quoted_line_keeps_its_number_and_label_and_gains_its_folder(workspace):
    log = interleaved("backend:lint: ", "[1] ", "src/a.js:1 {0} is misspelt\n") + "gave up\n"
    report = workspace.pawl("compact", stdin=log).out
    assert "\n| backend:lint: packages/api/src/a.js:1 web is misspelt\n" in report


@pytest.mark.parametrize(
    "line", ["[warn] a", "[1/2] a", "[tool]", "total | a", "note: a", '{"Time": a']
)
def test_what_only_looks_like_a_label_stays(line, workspace):
    assert f"\n| {line}\n" in workspace.pawl("compact", stdin=f'{line}\n"Action":"x"\n').out


def test_streams_too_large_to_hold_lose_nothing(workspace, monkeypatch):
    monkeypatch.setattr(streams, "_MAX_HELD_BYTES", 10_000)
    log = "[0] served a request\n" * 30_000 + LOGS["pnpm"]
    assert tokens(workspace.pawl("compact", stdin=log).out) == BOTH


def test_an_unknown_workspace_does_not_inherit_the_last_ones_folder(workspace):
    log = f"> web\nDone.\n> elsewhere\n{CRASH}"
    assert tokens(workspace.pawl("compact", stdin=log).out)[0][1] == "src/a.js:3"


def test_readers_see_through_preks_indentation(workspace):
    log = (
        "lint.....Failed\n- exit code: 1\n\n  oh\n\n  src/a.js:3:1: F401 unused\nnext.....Passed\n"
    )
    assert tokens(workspace.pawl("compact", stdin=log).out)[0][1:] == ("src/a.js:3", "F401 unused")
