"""The pre-commit hook, the action and the manual's examples, each installed and run as in CI."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.conftest import REAL_ENVIRONMENT
from tests.installer.support import CHECKOUT, create_release_repo

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
MANUAL_CODE_BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (CHECKOUT / "docs/review-and-ci.md").read_text(), re.DOTALL)
BODY = "## Why / decisions\nSessions can be revoked at once.\n## Alternatives rejected\n- JWT\n"
BASH = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]  # the arguments that GitHub's runner uses


@pytest.fixture
def source(tmp_path):
    source = create_release_repo(tmp_path / "source")
    source.commit("Add the hook", {".pre-commit-hooks.yaml": (CHECKOUT / ".pre-commit-hooks.yaml").read_text()})
    return source


@pytest.fixture
def pull_request(journal, tmp_path):
    """A detached checkout of a commit that reverses a decision and adds modules that shadow `venv` and `pip`."""
    journal.add_entry("20260101-sessions", BODY, files=["auth.py"])
    journal.commit("Sessions", {"auth.py": "kind = 'session'\n"})
    journal.run_git("switch", "-c", "work")
    shadowing_modules = dict.fromkeys(("venv.py", "pip.py"), "raise SystemExit('imported from the checkout')\n")
    head = journal.commit("Tokens", {"auth.py": "kind = 'token'\n"} | shadowing_modules)
    checkout = journal.clone(tmp_path / "work space")
    checkout.run_git("switch", "--detach", head)
    return checkout


def run_process(command, cwd, **variables):
    """Run `command` with `variables` added to the real environment, which has the package index settings."""
    environment = REAL_ENVIRONMENT | {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        command, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def test_pre_commit_hook_rejects_invalid_entry_and_accepts_valid_entry(journal, source, tmp_path):
    journal.add_entry("20260101-good")
    journal.add_entry("20260101-broken", status="nearly")
    journal.run_git("add", "--all")
    try_repo = [sys.executable, "-P", "-m", "pre_commit", "try-repo", source.root]

    result = run_process(try_repo, journal.root, PRE_COMMIT_HOME=tmp_path / "pre-commit")
    assert result.returncode == 1, result.stdout
    assert "20260101-broken.md:7: BAD_STATUS" in result.stdout, result.stdout

    journal.run_git("rm", "--force", ".whydone/20260101-broken.md")
    result = run_process(try_repo, journal.root, PRE_COMMIT_HOME=tmp_path / "pre-commit")
    assert result.returncode == 0, result.stdout
    assert re.search(r"whydone validate\.+Passed", result.stdout), result.stdout


def test_actionlint_accepts_workflow_action_and_documented_example(repo):
    actionlint = shutil.which("actionlint") or shutil.which("actionlint", path=CHECKOUT / ".tools/actionlint/bin")
    assert actionlint, "actionlint is missing. `make e2e` installs it."
    (example,) = (text for _, text in MANUAL_CODE_BLOCKS if "uses: OWNER/whydone@COMMIT" in text)
    workflow = ".github/workflows/example.yml"
    repo.write({name: (CHECKOUT / name).read_text() for name in ("action.yml", ".github/workflows/ci.yml")})

    repo.write({workflow: example.replace("OWNER/whydone@COMMIT", "./")})
    result = run_process([actionlint], repo.root)
    assert result.returncode == 0, result.stdout

    repo.write({workflow: repo.read(workflow).replace("require-entry", "no-such-input")})
    assert "no-such-input" in run_process([actionlint], repo.root).stdout  # proves that actionlint read action.yml


class ActionRunner:
    """Runs the action's shell steps, with `sys.executable` instead of the Python that `setup-python` installs."""

    def __init__(self, workspace, action_path, temp_directory):
        temp_directory.mkdir()
        self.workspace, self.output, self.summary = workspace, temp_directory / "output", temp_directory / "summary"
        self.context = {"github.base_ref": "main", "steps.python.outputs.python-path": sys.executable}
        self.variables = {"RUNNER_OS": "Linux", "RUNNER_TEMP": temp_directory, "GITHUB_ACTION_PATH": action_path}
        self.variables |= {"GITHUB_OUTPUT": self.output, "GITHUB_STEP_SUMMARY": self.summary}

    def run_step(self, step, inputs=None):
        defaults = {name: self.expand(input["default"]) for name, input in ACTION["inputs"].items()}
        self.context |= {f"inputs.{name}": value for name, value in (defaults | (inputs or {})).items()}
        variables = {name: self.expand(value) for name, value in step["env"].items()}
        self.output.write_text("")
        working_directory = self.workspace / self.expand(step.get("working-directory", "."))
        result = run_process([*BASH, self.expand(step["run"])], working_directory, **self.variables, **variables)
        for name, _, value in (line.partition("=") for line in self.output.read_text().splitlines()):
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
        return result

    def expand(self, text):
        def resolve_expression(match):
            return next(filter(None, (self.context[name.strip()] for name in match[1].split("||"))), "")

        return re.sub(r"\$\{\{(.*?)\}\}", resolve_expression, text)


def test_action_steps_install_whydone_and_check_pull_request(pull_request, source, tmp_path):
    shutil.rmtree(source.root / ".git")  # a runner downloads an action as an archive
    runner = ActionRunner(pull_request.root, source.root, tmp_path / "runner temp")
    _, install_step, check_step = ACTION["runs"]["steps"]

    result = runner.run_step(install_step)
    assert result.returncode == 0, result.stdout

    result = runner.run_step(check_step)
    assert result.returncode == 0, result.stdout
    assert result.stdout.startswith("::notice file=auth.py,line=1,"), result.stdout
    assert "revoked at once" in runner.summary.read_text()
    assert "JWT" in runner.summary.read_text()
    assert pull_request.run_git("status", "--porcelain") == ""

    runner.variables["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"  # as in a container job
    result = runner.run_step(check_step, {"working-directory": ".whydone"})
    assert result.returncode == 0, result.stdout
    assert result.stdout.startswith("::notice file=auth.py,line=1,"), result.stdout

    result = runner.run_step(check_step, {"require-entry": "true"})
    assert result.returncode == 1, result.stdout
    assert "::error title=No entry::" in result.stdout
    assert runner.run_step(check_step, {"require-entry": "yes"}).returncode == 2

    result = runner.run_step(check_step, {"base": "$(echo main)"})
    assert result.returncode == 1, result.stdout
    assert "$(echo main) is not in this clone" in result.stdout


def test_generic_ci_example_writes_decision_report(pull_request, source):
    (example,) = (text for language, text in MANUAL_CODE_BLOCKS if language == "bash")
    pinned_url = f"{source.root.as_uri()}@{source.run_git('rev-parse', 'HEAD')}"
    pull_request.run_git("update-ref", "-d", "refs/remotes/origin/main")

    script = example.replace("https://github.com/OWNER/whydone@COMMIT", pinned_url)
    result = run_process(
        [*BASH, script], pull_request.root, BASE="main", TMPDIR=os.environ["TMPDIR"], PATH=os.environ["PATH"]
    )

    assert result.returncode == 0, result.stdout
    assert "revoked at once" in pull_request.read("decisions.md")
