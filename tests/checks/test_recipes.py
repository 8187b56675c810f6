"""The manual's walk-throughs run as written, and each recipe refuses what it says."""

import os
import re

import pytest

from support import PAWL, PROJECT

# A fence, and the file that the sentence above it names.
FENCE = r"(?ms)(?:`([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```$"
COMMAND = r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)"
RECIPES = (PROJECT / "docs/own-rules.md").read_text("utf-8").partition("\n## Recipes\n")[2]
SETTINGS = "\n".join(text for _, _, text in re.findall(FENCE, RECIPES))


@pytest.mark.parametrize("page", ["own-rules", "confine", "layout", "change"])
def test_walk_through(repo, page):
    env = {"PATH": os.path.dirname(PAWL) + os.pathsep + os.environ["PATH"]}
    outputs = []
    for path, _, text in re.findall(FENCE, (PROJECT / f"docs/{page}.md").read_text("utf-8")):
        if path:
            repo.write({path: text})
        for command, shown in re.findall(COMMAND, text):
            output = repo.run("sh", "-c", command, env=env).text
            expected = re.escape(shown).replace(re.escape("..."), r"\w+")
            assert re.match(expected, output) if shown else not output, output
            outputs.append(output)
    assert any(outputs)


GO_MOD = "module a\n\nrequire (\n\texample.com/fork v1.0.0\n)\n"
PACKAGE = (
    '{\n  "dependencies": {\n    "fork": "1"\n  },\n  "devDependencies": {\n    "a": "1"\n  }\n}'
)
SCHEMA = "model Jar {\n  id Int @id\n}\n"
MIGRATION = "db/migrations/01_jars.up.sql"
BASE = {
    "pawl.toml": SETTINGS,
    "AGENTS.md": "Be brief.\n",
    "go.mod": GO_MOD,
    "package.json": PACKAGE,
    "prisma/schema.prisma": SCHEMA,
    "long.py": "x = 1\n" * 2002,
    MIGRATION: "create table jars;\n",
}
# For each rule: a change that it refuses in every file, and a near miss that passes.
EXAMPLES = {
    "skipped test": (
        {
            "test_a.py": "@pytest.mark.skip(reason='flaky')\ndef test_a(): ...\n",
            "a.test.ts": "it.skip('adds', f)\n",
            "a_test.go": "package a\nfunc TestA(t *testing.T) {\n\tt.Skip()\n}\n",
        },
        {
            "test_a.py": "@pytest.mark.skipif(WINDOWS)\ndef test_a(): ...\n",
            "a.test.ts": "test.skip(isMobile, 'needs a mouse')\n",
            "a_test.go": "package a\nfunc TestA(t *testing.T) {\n\tif short {\n\t\tt.Skip()\n}}\n",
        },
    ),
    "blanket suppression": (
        {"a.py": "x = 1  # noqa\n", "a.go": "package a //nolint\n", "a.js": "/* eslint-disable */"},
        {"a.py": "x = '# noqa'  # type: ignore[misc]\n", "a.js": "// eslint-disable-line eqeqeq\n"},
    ),
    "sleep in a test": (
        {"test_a.py": "def test_a():\n    time.sleep(1)\n", "a.spec.ts": "page.waitForTimeout(9)"},
        {"test_a.py": "def test_a():\n    while busy():\n        time.sleep(1)\n"},
    ),
    "file size": ({"long.py": "x = 1\n" * 2003}, {"long.py": "y = 1\n" * 2001}),
    "leftovers": ({"a/b.py.bak": "", "FIX_SUMMARY.md": "", "debug_a.py": ""}, {"debugger.py": ""}),
    "migration number": (
        {"db/migrations/01_add_lids.up.sql": ""},
        {"db/migrations/02_add_lids.up.sql": "", "db/migrations/01_jars.down.sql": ""},
    ),
    "shipped migration": ({MIGRATION: ""}, {"db/migrations/README.md": ""}),
    "instruction file": ({"AGENTS.md": None}, {"AGENTS.md": "Be kind.\n"}),
    "new Go dependency": (
        {"go.mod": GO_MOD.replace("fork", "spoon")},
        {"go.mod": GO_MOD.replace(" v1.0.0", "/v2 v2.0.0\n\texample.com/a v1.0.0 // indirect")},
    ),
    "new npm dependency": (
        {"package.json": PACKAGE.replace("fork", "spoon")},
        {"package.json": PACKAGE.replace('"a"', '"b"').replace("1", "2")},
    ),
    "schema": (
        {"prisma/schema.prisma": SCHEMA.replace("}", "  size Int?\n}")},
        {"prisma/schema.prisma": SCHEMA.replace("id Int", "id   Int") + "// Holds jam.\n"},
    ),
    "Nix hash": ({"go.sum": "a"}, {"go.sum": "a", "flake.nix": "b"}),
}


@pytest.mark.parametrize("name", re.findall(r'(?m)^name = "(.*)"', SETTINGS))
def test_recipe(repo, name):
    refused, near_miss = EXAMPLES[name]
    repo.commit(BASE)
    repo.stage(near_miss)
    assert repo.refused("check") == []
    repo.git("reset", "-q", "--hard")
    repo.stage(refused)
    findings = repo.pawl("check", "--staged", "--format", "json").json["findings"]
    assert [found["path"] for found in findings] == sorted(refused)
    assert all(found["message"].startswith(f'"{name}"') for found in findings)
