"""The hook lines and skill commands that Windows gets, run by PowerShell 7 on this platform."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

import pytest

from tests.doctor.support import list_diagnostics, verify_fix
from tests.e2e.clients import REPOSITORY
from tests.e2e.scenario import SCRIPTS_DIRECTORY
from tests.installer.support import ALL_AGENTS, LOG, RECALL, SETTINGS, create_fake_program, run_shell
from tests.small_plugin import Plugin
from tests.support import Repo, run_successfully
from whydone.installer.artifacts import agent_hooks
from whydone.installer.editors.json_settings_editor import JsonSettingsEditor
from whydone.project.agents import AGENTS

POWERSHELL = shutil.which("pwsh") or str(REPOSITORY / ".tools/powershell/bin/pwsh")
SYSTEM_PATH = "/usr/bin:/bin"
PAYLOAD = '{"session_id": "1"}'
ECHO_SCRIPT = 'echo "$@" "$(cat)"; echo Traceback >&2; exit 2'
# Cursor runs a hook in this pipeline, so only the first statement gets the payload.
CURSOR_PIPELINE = "'%s' | & { $input | %s }"
# Prints each token of the scripts on stdin that PowerShell 5.1 lacks, and each syntax error.
SYNTAX_CHECK = """
$newKinds = 'AndAnd', 'OrOr', 'QuestionMark', 'QuestionQuestion', 'QuestionQuestionEquals', 'QuestionDot',
    'QuestionLBracket', 'Clean'
foreach ($script in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $tokens = $errors = $null
    $ast = [Management.Automation.Language.Parser]::ParseInput($script, [ref]$tokens, [ref]$errors)
    $errors.Message
    ($tokens | Where-Object { "$($_.Kind)" -in $newKinds }).Text
    $ast.FindAll({ $args[0].Background }, $true).Extent.Text
}
"""


@pytest.fixture(autouse=True)
def simulate_windows(monkeypatch):
    monkeypatch.setattr(agent_hooks, "IS_WINDOWS", True)
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("POWERSHELL_UPDATECHECK", "Off")


def run_powershell(command, stdin=PAYLOAD, cwd=None, **variables):
    arguments = [POWERSHELL, "-NoProfile", "-NonInteractive", "-Command", command]
    # Each process rewrites its startup profile in the cache directory, so concurrent ones must not share that.
    with TemporaryDirectory() as cache_directory:
        environment = os.environ | {"XDG_CACHE_HOME": cache_directory} | variables
        return subprocess.run(arguments, input=stdin, cwd=cwd, env=environment, capture_output=True, text=True)


def find_unsupported_syntax(scripts):
    process = run_powershell(SYNTAX_CHECK, json.dumps(scripts))
    assert process.stderr == ""
    return process.stdout.split()


def list_windows_commands(settings_text):
    """Return the command that Windows runs for each handler in a hooks file."""
    groups = [group for groups in json.loads(settings_text)["hooks"].values() for group in groups]
    handlers = [handler for group in groups for handler in group.get("hooks", [group])]
    return [handler.get("commandWindows") or handler.get("powershell") or handler["command"] for handler in handlers]


def verify_commands(commands, present_variables, missing_variables, output_prefix=""):
    """Assert that each command passes on its arguments and the payload, and exits with 0 even without whydone."""
    assert commands
    assert find_unsupported_syntax(commands) == []

    def verify_command(command):
        arguments = re.search(r"hook [\w-]+ --agent \w+", command)[0]
        script = CURSOR_PIPELINE % (PAYLOAD, command) if "--agent cursor" in command else command
        stdin = "" if "--agent cursor" in command else PAYLOAD
        process = run_powershell(script, stdin, **present_variables)
        expected_stdout = f"{output_prefix}{arguments} {PAYLOAD}\n"
        assert (process.returncode, process.stdout, process.stderr) == (0, expected_stdout, ""), command
        process = run_powershell(script, stdin, **missing_variables)
        assert (process.returncode, process.stdout) == (0, ""), command
        assert process.stderr == "" or command.startswith("whydone ")  # Claude Code and Cursor ignore it

    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        list(pool.map(verify_command, commands))


def test_syntax_check_reports_what_powershell_5_lacks():
    assert find_unsupported_syntax(["a || b", "$a ?? 1", "a; b"]) == ["||", "??"]
    assert find_unsupported_syntax(["a <<'END'"])


@pytest.mark.parametrize("agent", [name for name in AGENTS if name != "opencode"])
def test_installed_hooks_run_with_and_without_whydone(repo, tmp_path, monkeypatch, agent):
    monkeypatch.setattr(agent_hooks, "find_executable_path", lambda: "")
    run_successfully(repo, "init", "--yes", "--agent", agent)
    program = create_fake_program(tmp_path / "bin/whydone", ECHO_SCRIPT)
    commands = list_windows_commands(repo.read(AGENTS[agent].project_paths.hooks))
    verify_commands(commands, {"PATH": f"{program.parent}:{SYSTEM_PATH}"}, {"PATH": SYSTEM_PATH})


def test_per_machine_hooks_run_executable_that_is_not_on_path(repo, tmp_path, monkeypatch):
    program = create_fake_program(tmp_path / "Zoë's $env \u2019s/whydone", f'[ "$IS_BROKEN" ] && exit 1; {ECHO_SCRIPT}')
    monkeypatch.setattr(agent_hooks, "find_executable_path", lambda: str(program))
    run_successfully(repo, "init", "--yes")
    commands = list_windows_commands(repo.read(SETTINGS))
    assert JsonSettingsEditor(repo.read(SETTINGS), set()).list_hook_commands() == commands

    verify_commands(commands, {"PATH": SYSTEM_PATH}, {"PATH": SYSTEM_PATH, "IS_BROKEN": "1"})
    program.unlink()
    process = run_powershell(commands[0], PATH=SYSTEM_PATH)
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "")
    process = run_shell(commands[0], repo.root, PATH=SYSTEM_PATH)  # Git Bash runs the same line
    assert (process.returncode, "decision journal" in process.stdout, process.stderr) == (0, True, "")


@pytest.mark.parametrize("agent", ["claude", "codex", "copilot"])
def test_plugin_hooks_run_with_and_without_python(tmp_path, agent):
    plugin = Plugin(tmp_path)
    if agent != "claude":
        plugin.data_directory = plugin.root / ".data"
    plugin.create_stub_environment("1.0", is_ready=True)
    create_fake_program(plugin.data_directory / "env-1.0/bin/python", ECHO_SCRIPT)
    (plugin.bin_directory / "python").symlink_to(sys.executable)
    (tmp_path / "empty").mkdir()
    for directory in (plugin.bin_directory, tmp_path / "empty"):
        for name in ("cat", "dirname"):  # conda-forge's pwsh is a script that runs dirname
            (directory / name).symlink_to(shutil.which(name))
    variables = {"CLAUDE_PLUGIN_ROOT": str(plugin.root), "CLAUDE_PLUGIN_DATA": str(tmp_path / "its data é")}
    verify_commands(
        list_windows_commands((REPOSITORY / f"plugin/{agent}-hooks.json").read_text()),
        variables | {"PATH": str(plugin.bin_directory)},
        variables | {"PATH": str(tmp_path / "empty")},
        output_prefix="-I -m whydone ",
    )


@pytest.mark.parametrize("skills_directory", [None, "skills", "plugin/skills"], ids=["project", "claude", "portable"])
def test_skill_commands_save_and_recall_entry(repo, tmp_path, skills_directory):
    run_successfully(repo, "init")
    text = repo.read(LOG) + repo.read(RECALL)
    if skills_directory:
        plugin = Plugin(tmp_path)
        plugin.data_directory = plugin.root / ".data"
        plugin.create_stub_environment("1.0", is_ready=True)
        create_fake_program(plugin.data_directory / "env-1.0/bin/python", f'exec "{sys.executable}" "$@"')
        text = "".join(path.read_text() for path in sorted((REPOSITORY / skills_directory).glob("*/SKILL.md")))
        launcher = re.search(r"In PowerShell, write `(.+?)`", text)[1]
        text = re.sub(r'(sh )?"[^"\n]*/\.claude-plugin/whydone"', launcher, text)
        text = re.sub(r"\$\{CLAUDE_PLUGIN_ROOT}|PLUGIN(?=/)", str(plugin.root), text)
        text = text.replace("${CLAUDE_PLUGIN_DATA}", str(plugin.data_directory))
    body = 'Zoë\'s gateway sends {"retry": false} and `$RETRY`.'
    save_script = re.search(r"```powershell\n(.*?)```", text, re.DOTALL)[1].replace("The same sections.", body)
    status_script = re.search(r"Run `(.* status --json)`", text)[1]
    recall_script = re.search(r"```sh\n(.* recall .*)\n```", text)[1]
    scripts = [status_script, save_script, recall_script]
    assert find_unsupported_syntax(scripts) == []

    processes = [run_powershell(script, "", repo.root) for script in scripts]

    assert [process.returncode for process in processes] == [0, 0, 0], processes
    assert "conflicts" in json.loads(processes[0].stdout)
    [entry_path] = repo.root.glob(".whydone/2*.md")
    assert f"\n## Why / decisions\n{body}" in entry_path.read_text().replace("\n\n", "\n")
    assert "Retry payments only on 503" in processes[2].stdout
    if not skills_directory:
        process = run_powershell(save_script, "", repo.root, PATH=SYSTEM_PATH)
        assert (process.returncode, "not recognized" in process.stderr) == (1, True)


@pytest.fixture
def path_without_sh(tmp_path, monkeypatch):
    bin_directory = tmp_path / "bin"
    create_fake_program(bin_directory / "pwsh", f'exec "{POWERSHELL}" "$@"')
    for name in ("git", "dirname"):
        (bin_directory / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(bin_directory))


def test_doctor_probes_hooks_with_powershell(repo, path_without_sh, monkeypatch):
    run_successfully(repo, "init", "--yes", *ALL_AGENTS)
    failures = list_diagnostics(repo)
    assert [str(SCRIPTS_DIRECTORY) in row["fix"] for row in failures] == [True] * (len(AGENTS) - 1), failures
    monkeypatch.setenv("PATH", str(SCRIPTS_DIRECTORY), prepend=os.pathsep)
    assert list_diagnostics(repo) == []


def test_doctor_fails_in_worktree_until_hooks_are_global(repo, path_without_sh, tmp_path):
    run_successfully(repo, "init", "--yes")
    repo.commit("Set up whydone")
    repo.run_git("worktree", "add", "-q", str(tmp_path / "worktree"))
    verify_fix(Repo((tmp_path / "worktree").resolve()), "hooks", "in a worktree")
