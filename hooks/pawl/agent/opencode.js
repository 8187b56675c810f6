// pawl's guard for OpenCode. `pawl init --agent opencode` writes this file, and overwrites edits.
// It hands OpenCode's events to `pawl agent` in the form that Claude Code sends.
import { exec } from "node:child_process";

const COMMAND = "@COMMAND@";
const SHELL = process.platform === "win32" ? "powershell.exe" : "/bin/sh";
const TOOLS = ["write", "edit", "multiedit", "patch", "apply_patch", "bash"];

export const Pawl = async ({ client, directory }) => {
  const parents = new Map(); // A subagent's work counts as that of the session that started it.
  const failed = new Set(); // Sessions whose turn was interrupted, or ended in an error.
  let finishing;

  const topSession = (id) => (parents.has(id) ? topSession(parents.get(id)) : id);

  async function ask(name, sessionID, fields = {}) {
    const event = { hook_event_name: name, session_id: topSession(sessionID), cwd: directory };
    const printed = await new Promise((resolve) => {
      const options = { cwd: directory, shell: SHELL, timeout: 60_000 };
      const { stdin } = exec(COMMAND, options, (_error, stdout) => resolve(stdout));
      stdin.on("error", () => {}); // Without pawl, nothing reads the event.
      stdin.end(JSON.stringify({ ...event, ...fields }));
    });
    const answer = printed.startsWith("{") ? JSON.parse(printed) : {};
    if (answer.systemMessage) {
      await client?.tui?.showToast({ body: { message: answer.systemMessage, variant: "warning" } });
    }
    return answer;
  }

  async function finish(id) {
    const { reason } = await ask("Stop", id);
    if (reason) {
      await client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text: reason }] } });
    }
  }

  return {
    "chat.message": async ({ sessionID }) => {
      failed.delete(sessionID);
      if (!parents.has(sessionID)) await ask("UserPromptSubmit", sessionID);
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!TOOLS.includes(tool)) return;
      const answer = await ask("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      const reason = answer.hookSpecificOutput?.permissionDecisionReason;
      if (reason) throw new Error(reason);
    },

    event: async ({ event: { type, properties } }) => {
      const { sessionID, info } = properties;
      if (type === "session.created" && info.parentID) parents.set(info.id, info.parentID);
      if (type === "session.error") failed.add(sessionID);
      if (type === "session.idle" && !parents.has(sessionID) && !failed.has(sessionID)) {
        finishing = finish(sessionID);
        await finishing;
      }
    },

    // `opencode run` exits as soon as its session is idle.
    dispose: async () => {
      for (let awaited; awaited !== finishing; ) await (awaited = finishing);
    },
  };
};
