"""The OpenCode plugin, under Node, with a stand-in for OpenCode's client."""

import json
import shutil

import pytest

from agent.players import CLEAR, OTHER, VAGUE, patch, paths_in

NODE = shutil.which("node")
# It calls the plugin's hooks in order, and prints what the plugin throws, shows and prompts.
DRIVER = """
import { Pawl } from "./plugin.mjs";
const say = (kind, text) => console.log(JSON.stringify([kind, text]));
const client = {
  tui: { showToast: async ({ body }) => say("toast", body.message) },
  session: { prompt: async ({ body }) => say("prompt", body.parts[0].text) },
};
const hooks = await Pawl({ client, directory: process.cwd() });
for (const [name, ...args] of JSON.parse(process.argv[2])) {
  await hooks[name](...args).catch((error) => say("thrown", error.message));
}
await hooks.dispose();
"""

pytestmark = pytest.mark.skipif(not NODE, reason="Node is not installed")


@pytest.fixture
def play(repo, tmp_path, path_without_pawl):
    repo.pawl("init", "--agent", "opencode")
    (tmp_path / "plugin.mjs").write_text(repo.read(".opencode/plugins/pawl.js"))
    (tmp_path / "driver.mjs").write_text(DRIVER)

    def play(*calls):
        result = repo.run(NODE, tmp_path / "driver.mjs", json.dumps(calls), env=path_without_pawl)
        assert result.code == 0, result.text
        return [json.loads(line) for line in result.out.splitlines()]

    return play


def tool(name, **arguments):
    return ["tool.execute.before", {"tool": name, "sessionID": "one"}, {"args": arguments}]


def event(kind, session="one", **more):
    return ["event", {"event": {"type": kind, "properties": {"sessionID": session, **more}}}]


def test_each_writing_tool_is_denied_by_throwing(play, repo):
    repo.commit({"tasks/edited.md": "x\n\nx\n"})
    repo.pawl("check", "--staged")
    said = play(
        tool("write", filePath="tasks/clean.md", content=CLEAR),
        tool("read", filePath="tasks/a.md", content=VAGUE),
        tool("write", filePath="tasks/new.md", content=VAGUE),
        tool("edit", filePath="tasks/edited.md", oldString="x", newString=VAGUE, replaceAll=True),
        tool("apply_patch", patchText=patch("*** Add File: tasks/patched.md", f"+{VAGUE}")),
    )
    assert [(kind, paths_in(text)[0]) for kind, text in said] == [
        ("thrown", f"tasks/{name}.md") for name in ("new", "edited", "patched")
    ]


def test_only_the_main_sessions_completed_turn_is_held(play, repo):
    repo.pawl("check", "--staged")
    assert play(["chat.message", {"sessionID": "one"}]) == []
    repo.write({"tasks/a.md": OTHER})
    child = event("session.created", "two", info={"id": "two", "parentID": "one"})
    idle = event("session.idle")
    assert play(child, event("session.idle", "two"), event("session.error"), idle) == []
    [(kind, text)] = play(idle)
    assert (kind, paths_in(text)) == ("prompt", ["tasks/a.md"])


def test_with_no_pawl_the_write_goes_on_and_the_person_is_told(play):
    [(kind, text)] = play(tool("write", filePath="tasks/a.md", content=VAGUE))
    assert kind == "toast"
    assert "pawl was not found" in text
