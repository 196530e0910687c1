import os

from tests.doctor.support import expect_diagnostic, list_diagnostics, verify_fix
from tests.installer.support import create_fake_program, edit_json
from tests.support import run_successfully

CODEX_HOOKS = ".codex/hooks.json"
# From `hooks/list` in Codex 0.182.0. If a handler's hash changes, CHANGELOG.md must tell users to trust it again.
CODEX_HASHES = {
    "session_start": "f6545d2fb4d87387dde3b178af1a85cf41fc782effe109f67d4a039b3fd542c6",
    "subagent_start": "dc8787766d1eb08f2046a766b1b3b2caaa2566776d4cce3e02055bf00887a6ca",
    "user_prompt_submit": "5554a5f8cfaf0dc89a5a8daf01b1dede2923c6a482b218df3d0823a398e78415",
    "pre_tool_use": "96b5b74ebb97d43545ad833dec5875811cb548ef1aa99669ffafc82a29323de7",
    "post_tool_use": "df31be5d5a70d2354db6dc682dc9f9043c377b35d6c2a198c285c0c991e3e483",
    "stop": "06f5f570f7ccb01c9914792f98ea95295ab99f96688f80cf160af3ee760c226f",
}
CODEX_PLUGIN_SETTING = '[plugins."whydone@whydone"]\nenabled = true\n'


def format_approvals(source, events):
    return "".join(
        f'[hooks.state."{source}:{event}:0:0"]\ntrusted_hash = "sha256:{CODEX_HASHES[event]}"\n' for event in events
    )


def test_version_check_fails_only_for_opencode_that_cannot_load_plugin(repo, tmp_path, monkeypatch):
    run_successfully(repo, "init", "--yes", "--agent", "opencode")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    create_fake_program(tmp_path / "bin/opencode", "echo 1.9.40")
    assert "1.18.29" in expect_diagnostic(repo, "hooks", "OpenCode 1.9.40 cannot load")
    for version in ("1.18.29", "opencode v2.2.5", "0.0.0-dev"):
        create_fake_program(tmp_path / "bin/opencode", f"echo {version}")
        assert list_diagnostics(repo) == []


def test_hook_check_fails_for_plugin_file_that_opencode_2_ignores(repo):
    path = ".opencode/plugins/whydone.js"
    run_successfully(repo, "init", "--yes", "--agent", "opencode")
    first_line, *_, last_line = repo.read(path).splitlines(keepends=True)
    repo.write({path: f"{first_line}export const Whydone = async () => ({{}})\n{last_line}"})
    verify_fix(repo, "hooks", path)


def test_trust_check_names_plugin_events_without_approval(repo, home):
    run_successfully(repo, "init", "--journal-only", "--agent", "codex")
    source, events = "whydone@whydone:plugin/codex-hooks.json", list(CODEX_HASHES)
    other_settings = format_approvals("/other/.codex/hooks.json", events) + CODEX_PLUGIN_SETTING
    repo.write({home / ".codex/config.toml": other_settings + format_approvals(source, events[:-2])})
    assert "`codex`" in expect_diagnostic(repo, "hooks", ": PostToolUse, Stop.", "warning")
    repo.write({home / ".codex/config.toml": other_settings + format_approvals(source, events)})
    assert list_diagnostics(repo) == []


def test_trust_check_names_codex_handlers_that_changed_after_approval(repo, home):
    run_successfully(repo, "init", "--yes", "--agent", "codex")
    repo.write({home / ".codex/config.toml": format_approvals("/other/.codex/hooks.json", CODEX_HASHES)})
    expect_diagnostic(repo, "hooks", "untrusted hooks in .codex/hooks.json: SessionStart, SubagentStart", "warning")
    repo.write({home / ".codex/config.toml": format_approvals(repo.root / CODEX_HOOKS, CODEX_HASHES)})
    assert list_diagnostics(repo) == []

    edit_json(repo, CODEX_HOOKS, lambda settings: settings["hooks"]["Stop"][0]["hooks"][0].update(timeout=30))
    expect_diagnostic(repo, "hooks", "hooks.json: Stop.", "warning")
    edit_json(repo, CODEX_HOOKS, lambda settings: settings["hooks"]["PreToolUse"].insert(0, {"hooks": []}))
    expect_diagnostic(repo, "hooks", "hooks.json: PreToolUse, Stop.", "warning")


def test_hook_check_recognizes_copilot_plugin(repo, home):
    run_successfully(repo, "init", "--journal-only", "--agent", "copilot")
    assert "has no hooks" in run_successfully(repo, "doctor").stdout
    repo.write({home / ".copilot/settings.json": '{"enabledPlugins": {"whydone@whydone": true}}'})
    assert "Copilot CLI gets them from the plugin" in run_successfully(repo, "doctor").stdout
