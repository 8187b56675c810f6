"""Starts each real agent against the mock model, with a scratch home and a made-up key."""

import hashlib
import json
import re
import subprocess
from pathlib import Path

from agent.mock_model import ToolCall
from agent.players import patch, prefixed

KEY = "made-up"


def continuing(resume):
    return ["--continue"] if resume else []


class RealCli:
    #: Its name for `pawl init --agent`, and its program under node_modules.
    name = program = ""

    def __init__(self, repo, home, model, modules, path):
        self.repo, self.home, self.model = repo, home, model
        self.executable = min(Path(modules).glob(self.program), key=lambda path: len(str(path)))
        self.environment = {"HOME": str(home), "PATH": path}
        home.mkdir()
        self.configure()

    def save(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def run(self, *script, resume=False):
        """Plays one turn, and returns what the agent printed."""
        self.model.script = list(script)
        self.model.requests = []
        done = subprocess.run(
            [self.executable, *self.arguments(resume), "Write the task."],
            cwd=self.repo.root,
            env=self.environment | {"PWD": str(self.repo.root)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=240,
        )
        assert done.returncode == 0, done.stdout
        assert not self.model.script, done.stdout
        return done.stdout

    @property
    def told(self):
        """What the model was sent during the last turn."""
        return "".join(self.model.requests)


class Claude(RealCli):
    name = "claude"
    program = "@anthropic-ai/claude-code-linux-*/claude"

    def configure(self):
        self.environment |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def arguments(self, resume):
        tools = ["--allowedTools", "Bash,Write,Edit,Read,EnterWorktree,Agent"]
        return [*tools, "--permission-mode", "acceptEdits", *continuing(resume), "-p"]

    def write(self, path, text):
        return ToolCall("Write", {"file_path": str(self.repo.root / path), "content": text})

    def shell(self, command):
        return ToolCall("Bash", {"command": command})


class Codex(RealCli):
    name = "codex"
    program = ".bin/codex"

    def configure(self):
        self.environment["MOCK_KEY"] = KEY
        self.save(
            ".codex/config.toml",
            f"""
            model = "gpt-5.5"
            model_provider = "mock"
            sandbox_mode = "danger-full-access"
            analytics.enabled = false
            check_for_update_on_startup = false
            features.plugins = false
            [model_providers.mock]
            name = "mock"
            base_url = "{self.model.url}/v1"
            wire_api = "responses"
            env_key = "MOCK_KEY"
            [projects."{self.repo.root}"]
            trust_level = "trusted"
            {self.approvals()}
            """,
        )

    def arguments(self, resume):
        return ["exec", "resume", "--last"] if resume else ["exec"]

    def approvals(self):
        """What /hooks records when the person approves the project's hooks."""
        path = self.repo.root / ".codex/hooks.json"
        tables = []
        for event, [entry] in json.loads(path.read_text())["hooks"].items():
            name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
            hook = {key: entry["hooks"][0][key] for key in ("type", "command", "timeout")}
            identity = entry | {"event_name": name, "hooks": [hook | {"async": False}]}
            text = json.dumps(identity, sort_keys=True, separators=(",", ":"))
            digest = hashlib.sha256(text.encode()).hexdigest()
            tables.append(f'[hooks.state."{path}:{name}:0:0"]\ntrusted_hash = "sha256:{digest}"')
        return "\n".join(tables)

    def write(self, path, text):
        return ToolCall("apply_patch", patch(f"*** Add File: {path}", *prefixed("+", text)))

    def shell(self, command):
        return ToolCall("exec_command", {"cmd": command})


class Copilot(RealCli):
    name = "copilot"
    program = ".bin/copilot"

    def configure(self):
        self.environment |= {
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",
            "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true",
        }

    def arguments(self, resume):
        return ["--allow-all-tools", "--no-auto-update", *continuing(resume), "-p"]

    def write(self, path, text):
        return ToolCall("create", {"path": str(self.repo.root / path), "file_text": text})

    def shell(self, command):
        return ToolCall("bash", {"command": command, "description": "Run it"})


class Gemini(RealCli):
    name = "gemini"
    program = ".bin/gemini"

    def configure(self):
        self.environment |= {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        # By default it reports usage, and looks for updates and for ripgrep.
        settings = {
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "tools": {"useRipgrep": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self.save(".gemini/settings.json", json.dumps(settings))

    def arguments(self, resume):
        session = ["--resume", "latest"] if resume else []
        return ["--yolo", "--model", "gemini-2.5-pro", *session, "--prompt"]

    def write(self, path, text):
        return ToolCall("write_file", {"file_path": path, "content": text})

    def shell(self, command):
        return ToolCall("run_shell_command", {"command": command})


class OpenCode(RealCli):
    name = "opencode"
    program = "opencode-linux-*/bin/opencode"

    def configure(self):
        for feature in ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"):
            self.environment[f"OPENCODE_DISABLE_{feature}"] = "true"
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": KEY},
            "models": {"mock": {}},
        }
        settings = {"provider": {"mock": provider}, "model": "mock/mock", "share": "disabled"}
        self.save(".config/opencode/opencode.json", json.dumps(settings))
        # It installs a package for plugin authors at start-up, which here has to fail at once.
        self.environment["npm_config_offline"] = "true"

    def arguments(self, resume):
        return ["run", *continuing(resume)]

    def write(self, path, text):
        return ToolCall("write", {"filePath": str(self.repo.root / path), "content": text})

    def shell(self, command):
        return ToolCall("bash", {"command": command, "description": "Run it"})
