"""The real agent clients, each run with a scrubbed environment in a network namespace that has only loopback."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pytest

from tests.e2e.model import MockModel, Request, ToolCall

REPOSITORY = Path(__file__).resolve().parents[2]
PACKAGES_DIRECTORY = REPOSITORY / ".tools/clients/node_modules"
PORT = 8765  # Each run has its own network namespace, so the port is always free.
MODEL_URL = f"http://127.0.0.1:{PORT}"
TIMEOUT_SECONDS = 900  # Only a hang should reach it, even if the plugin is built on a loaded machine.
# The PID namespace terminates any process that a client leaves running.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


@dataclass
class Session:
    requests: list[Request]
    stdout: str

    @property
    def final_context(self):
        """The text of the last request to the model."""
        return self.requests[-1].text


class Client:
    name = ""
    executable_path = ""  # In node_modules; the default is the link in .bin.
    has_stop_hook = True
    patch_model_flags = ()  # Select a model that has apply_patch instead of the edit tool.

    def __init__(self, home, project, *, path=()):
        """`project` is the directory to mark as trusted; `path` lists directories to prepend to the client's PATH."""
        self.executable = PACKAGES_DIRECTORY / (self.executable_path or f".bin/{self.name}")
        if not self.executable.exists():
            pytest.fail(f"{self.name} is not installed: run `make e2e`")
        self.home, self.project = home, project
        (home / "tmp").mkdir(parents=True, exist_ok=True)
        tool_directories = [Path(shutil.which(tool)).parent for tool in ("node", "git")]
        self.env = {
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "PATH": ":".join(map(str, [*path, *tool_directories, "/usr/bin", "/bin"])),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
        }
        self.configure()

    def write_config(self, name, content):
        file = self.home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    @contextmanager
    def start_process(self, arguments, model, prefix=(), **options):
        """Start the client with `model` as its only reachable server, and kill it when the context exits."""
        parent_socket, child_socket = socket.socketpair()
        wrapper = [sys.executable, "-I", Path(__file__).with_name("loopback.py"), str(child_socket.fileno()), str(PORT)]
        command = [*UNSHARE, *wrapper, *prefix, self.executable, *arguments]
        with (
            parent_socket,
            subprocess.Popen(command, env=self.env, pass_fds=[child_socket.fileno()], **options) as process,
        ):
            child_socket.close()
            try:
                listeners = socket.recv_fds(parent_socket, 16, 1)[1]
                assert listeners, f"could not create a network namespace: {process.communicate()}"
                with model.serve(socket.socket(fileno=listeners[0])):
                    yield process
            finally:
                process.kill()

    def run_command(self, *arguments, script=(), cwd=None):
        model = MockModel(script)
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with self.start_process(arguments, model, cwd=cwd or self.project, text=True, **pipes) as process:
            stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
        for previous_request, request in pairwise(model.requests):  # Shown when a test fails.
            print(f"--- new lines in {self.name}'s request:", *request.get_new_lines(previous_request), sep="\n")
        if model.errors:
            raise model.errors[0]
        assert process.returncode == 0, stdout + stderr
        assert model.script == [], f"the session ended with script steps remaining:\n{stdout}{stderr}"
        return Session(model.requests, stdout)

    def run(self, prompt, *script, cwd=None, flags=()):
        """Run one headless session in which the model replies with the steps of `script`."""
        return self.run_command(*self.build_headless_arguments(prompt), *flags, script=script, cwd=cwd)


class Claude(Client):
    name = "claude"

    def configure(self):
        self.env |= {
            "ANTHROPIC_BASE_URL": MODEL_URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "MCP_TIMEOUT": f"{TIMEOUT_SECONDS}000",
            "BASH_DEFAULT_TIMEOUT_MS": f"{TIMEOUT_SECONDS}000",
        }
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        self.write_config(".claude.json", state)

    def build_headless_arguments(self, prompt):
        # Allow only Edit, as a user would. whydone's installer must grant every other required permission.
        return ["-p", prompt, "--output-format", "json", "--permission-mode", "default", "--allowedTools", "Edit"]

    def run(self, *arguments, **options):
        session = super().run(*arguments, **options)
        permission_denials = json.loads(session.stdout)["permission_denials"]
        assert not permission_denials, permission_denials
        return session

    def build_read_call(self, file):
        return ToolCall("Read", {"file_path": str(file)})

    def build_edit_call(self, file, old_text, new_text):
        return ToolCall("Edit", {"file_path": str(file), "old_string": old_text, "new_string": new_text})

    def build_shell_call(self, command):
        return ToolCall("Bash", {"command": command})

    def build_mcp_call(self, tool, **arguments):
        return ToolCall(f"mcp__whydone__{tool}", arguments)


class Codex(Client):
    name = "codex"

    def configure(self):
        self.env["MOCK_KEY"] = "dummy"
        config = f"""
            model = "gpt-5.5"
            model_provider = "mock"
            approval_policy = "never"
            sandbox_mode = "workspace-write"
            check_for_update_on_startup = false
            # By default Codex does not wait for the MCP server, and the mock model replies before it starts.
            mcp_optional_startup_grace_ms = {TIMEOUT_SECONDS}000
            [model_providers.mock]
            name = "mock"
            base_url = "{MODEL_URL}/v1"
            env_key = "MOCK_KEY"
            wire_api = "responses"
            [projects."{self.project}"]
            trust_level = "trusted"
        """
        self.write_config(".codex/config.toml", config)

    def build_headless_arguments(self, prompt):
        # The flag replaces the interactive hook trust prompt. Only the hooks under test are installed.
        return ["exec", "--dangerously-bypass-hook-trust", prompt]

    def build_read_call(self, file):
        return self.build_shell_call(f"sed -n '1,200p' '{file.relative_to(self.project)}'")

    def build_edit_call(self, file, old_text, new_text):
        patch = f"*** Update File: {file.relative_to(self.project)}\n@@\n-{old_text}\n+{new_text}\n"
        return self.build_patch_call(f"*** Begin Patch\n{patch}*** End Patch\n")

    def build_patch_call(self, text):
        return ToolCall("apply_patch", text)

    def build_shell_call(self, command):
        return ToolCall("exec_command", {"cmd": command, "login": False})

    def build_mcp_call(self, tool, **arguments):
        return ToolCall(tool, arguments, namespace="mcp__whydone")


class Gemini(Client):
    name = "gemini"

    def configure(self):
        self.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": MODEL_URL}
        self.write_config(".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
        self.write_config(".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})

    def build_headless_arguments(self, prompt):
        return ["-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", prompt]

    def build_read_call(self, file):
        return ToolCall("read_file", {"file_path": str(file.relative_to(self.project))})

    def build_edit_call(self, file, old_text, new_text):
        return ToolCall(
            "replace", {"file_path": str(file), "old_string": old_text, "new_string": new_text, "instruction": "Edit"}
        )

    def build_shell_call(self, command):
        return ToolCall("run_shell_command", {"command": command})

    def build_mcp_call(self, tool, **arguments):
        return ToolCall(f"mcp_whydone_{tool}", arguments)


class Copilot(Client):
    name = "copilot"
    patch_model_flags = ("--model", "gpt-5.5")

    def configure(self):
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{MODEL_URL}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "gpt-4.1",
        }
        self.write_config(".copilot/config.json", {"trustedFolders": [str(self.project)]})

    def build_headless_arguments(self, prompt):
        return ["-p", prompt, "--allow-all-tools"]

    def build_read_call(self, file):
        return ToolCall("view", {"path": str(file)})

    def build_edit_call(self, file, old_text, new_text):
        return ToolCall("edit", {"path": str(file), "old_str": old_text, "new_str": new_text})

    def build_patch_call(self, text):
        return ToolCall("apply_patch", {"input": text})

    def build_shell_call(self, command):
        return ToolCall("bash", {"command": command, "description": "Run a command"})

    def build_mcp_call(self, tool, **arguments):
        return ToolCall(f"whydone-{tool}", arguments)


class OpenCode(Client):
    name = "opencode"
    executable_path = "opencode-ai/bin/opencode.exe"  # Both versions claim .bin/opencode.
    has_stop_hook = False  # `run` exits when the session is idle, before the reminder.
    patch_model_flags = ("--model", "mock/gpt-5.5")
    server_script = """
        "$0" serve --port 4096 >"$HOME/server.log" &
        until grep -qs listening "$HOME/server.log"; do kill -0 $! || exit; sleep 0.1; done
        "$0" run --attach http://127.0.0.1:4096 "$1" && sleep 60
    """

    def configure(self):
        disabled_features = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS")
        self.env |= {f"OPENCODE_DISABLE_{feature}": "1" for feature in disabled_features} | {
            "npm_config_offline": "true"
        }
        options = {"baseURL": f"{MODEL_URL}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}, "gpt-5.5": {}}}
        self.write_config(".config/opencode/opencode.json", {"model": "mock/m", "provider": {"mock": provider}})

    def build_headless_arguments(self, prompt):
        return ["run", prompt]

    def build_read_call(self, file):
        return ToolCall("read", {"filePath": str(file)})

    def build_edit_call(self, file, old_text, new_text):
        return ToolCall("edit", {"filePath": str(file), "oldString": old_text, "newString": new_text})

    def build_patch_call(self, text):
        return ToolCall("apply_patch", {"patchText": text})

    def build_shell_call(self, command):
        return ToolCall("bash", {"command": command, "description": "Run a command"})

    def build_mcp_call(self, tool, **arguments):
        return ToolCall(f"whydone_{tool}", arguments)

    def run_with_server(self, prompt, *script):
        """Run a session on a server that outlives the turn, as the terminal UI's does, until `script` has ended."""
        model = MockModel(script)
        options = {"prefix": ["sh", "-c", self.server_script], "cwd": self.project, "stdin": subprocess.DEVNULL}
        with self.start_process([prompt], model, **options) as process:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while model.script and process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.05)
        if model.errors:
            raise model.errors[0]
        assert model.script == []
        return Session(model.requests, "")


class OpenCode2(OpenCode):
    executable_path = "@opencode/cli/bin/opencode.exe"
    server_script = '"$0" run "$1" && sleep 60'  # `run` starts the background service.

    def build_read_call(self, file):
        return ToolCall("read", {"path": str(file)})

    def build_edit_call(self, file, old_text, new_text):
        return ToolCall("edit", {"path": str(file), "oldString": old_text, "newString": new_text})

    def build_patch_call(self, text):
        return ToolCall("patch", {"patchText": text})

    def build_shell_call(self, command):
        return ToolCall("shell", {"command": command})
