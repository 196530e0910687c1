"""Check that an agent's client loads the installed hooks: that it is new enough, and that the user has trusted them."""

import json
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from whydone.doctor.diagnostics import Diagnostic, Installation, build_failure, build_warning
from whydone.doctor.probes import find_program, run_process
from whydone.installer.artifacts.agent_hooks import find_hooks_path, has_hooks, render_hooks
from whydone.installer.artifacts.agent_settings import open_settings
from whydone.installer.artifacts.effective_settings import find_effective_setting, list_settings_paths
from whydone.installer.editors.settings_editor import SettingsEditor
from whydone.installer.target import InstallTarget
from whydone.project.agents import Agent

_HASHED_HANDLER_FIELDS = ("type", "command", "timeout", "async", "statusMessage", "additionalContextLimit")
_HANDLER_DEFAULTS = {"timeout": 600, "async": False}
_EVENTS_WITHOUT_MATCHER = ("UserPromptSubmit", "Stop")


def check_client_version(installation: Installation, agent: Agent) -> Iterator[Diagnostic]:
    if not (agent.minimum_version and has_hooks(installation.reader, agent)):
        return
    stdout, _ = run_process([find_program(agent.name), "--version"], cwd=Path.home())
    match = re.search(r"(?<![\d.])([1-9]\d*)\.(\d+)\.(\d+)", stdout)  # a development build is 0.0.0
    if match and tuple(map(int, match.groups())) < agent.minimum_version:
        minimum_version = ".".join(map(str, agent.minimum_version))
        message = f"{agent.title} {match[0]} cannot load whydone's hooks."
        yield build_failure(message, f"Upgrade {agent.title} to {minimum_version} or later.")


def check_hook_trust(installation: Installation, agent: Agent) -> Iterator[Diagnostic]:
    """Warn about events whose handler was never approved, or has changed since its approval."""
    target, user_target = installation.target, InstallTarget.discover(user_level=True)
    path = find_hooks_path(target, agent)
    if not (agent.hook_trust_setting and path and list_settings_paths(user_target, agent)):
        return  # without user-level settings, the client has not been used on this machine
    approvals = find_effective_setting(user_target, agent, agent.hook_trust_setting)[1]
    trusted_hashes = {
        key: approval["trusted_hash"]
        for key, approval in (approvals.items() if isinstance(approvals, dict) else ())
        if isinstance(approval, dict) and "trusted_hash" in approval
    }
    if has_hooks(installation.reader, agent):
        if target.repository:  # in a worktree, the client loads the main checkout's hooks
            relative_root = target.root.relative_to(target.worktree_root)
            path = Path(target.repository.main_root, relative_root, agent.project_paths.hooks)
        name = target.format_path(path)
        with open_settings(installation.reader, agent, path) as settings:
            untrusted_events = [
                event
                for event, key, handler_hash in _hash_handlers(settings)
                if trusted_hashes.get(f"{path}:{key}") != handler_hash
            ]
    elif find_effective_setting(target, agent, agent.plugin_setting)[1] is True:
        # The plugin may be another version than this one, so its hashes are unknown.
        name, plugin_keys = "the plugin", [key for key in trusted_hashes if key.startswith("whydone@whydone:")]
        untrusted_events = [
            event
            for event in json.loads(render_hooks(target, installation.state.answers, agent, path))["hooks"]
            if not any(f":{_format_event_label(event)}:" in key for key in plugin_keys)
        ]
    else:
        return
    if untrusted_events:
        yield build_warning(
            f"{agent.title} skips the untrusted hooks in {name}: {', '.join(untrusted_events)}.",
            f"Start `{agent.name}` here, and trust them when it asks.",
        )


def _hash_handlers(settings: SettingsEditor) -> Iterator[tuple[str, str, str]]:
    """Yield (event, approval key without its source, hash) for each of whydone's handlers, as Codex computes them.

    The hash covers the canonical JSON of the event, the matcher and the handler with its defaults.
    """
    for keys in settings.list_handler_keys():
        if len(keys) != 5:
            continue  # Codex ignores a handler outside a group
        _, event, group_index, _, handler_index = keys
        handler, label = settings.get(keys), _format_event_label(str(event))
        assert isinstance(handler, dict)
        fields = {name: handler[name] for name in _HASHED_HANDLER_FIELDS if handler.get(name) is not None}
        identity = {"event_name": label, "hooks": [_HANDLER_DEFAULTS | fields]}
        if (matcher := settings.get((*keys[:3], "matcher"))) is not None and event not in _EVENTS_WITHOUT_MATCHER:
            identity["matcher"] = str(matcher)
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        digest = sha256(text.encode(errors="replace")).hexdigest()
        yield str(event), f"{label}:{group_index}:{handler_index}", f"sha256:{digest}"


def _format_event_label(event: str) -> str:
    """Return `event` in snake case."""
    return re.sub(r"\B(?=[A-Z])", "_", event).lower()
