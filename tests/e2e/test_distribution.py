"""whydone as users install it: outside the checkout, with its dependencies from the package index."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from tests.conftest import REAL_ENVIRONMENT
from tests.installer.support import ANSWERS, LOG, create_release_repo
from tests.support import build_hook_payload

UNSHARE_NETWORK = ["unshare", "--map-root-user", "--net"]
ENTRY_BODY = "## Why / decisions\nSessions can be revoked at once, which a token can't.\n"


def run_process(*command, **options):
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def test_build_reports_required_version_on_older_python(tmp_path):
    source = create_release_repo(tmp_path / "source")
    code = "import sys, hatchling.build as build; sys.version_info = (3, 14, 0); build.build_wheel('dist')"
    process = subprocess.run([sys.executable, "-P", "-c", code], cwd=source.root, capture_output=True, text=True)
    assert process.returncode == 1
    assert process.stderr.startswith("whydone needs Python >=3.15, and this is 3.14.")


@pytest.mark.parametrize("origin", ["wheel", "sdist", "git URL"])
def test_installed_package_works_offline_without_source(repo, tmp_path, origin):
    source = create_release_repo(tmp_path / "source")
    commit, requirement = source.run_git("rev-parse", "HEAD"), f"git+{source.root.as_uri()}"
    source_url = source.root.as_uri()
    if origin != "git URL":
        source_url = "https://git.example.com/whydone.git"  # a local path would not be recorded
        source.run_git("remote", "add", "origin", source_url)
        run_process(
            sys.executable, "-P", "-m", "hatchling", "build", "-t", origin, "-d", tmp_path / "dist", cwd=source.root
        )
        (requirement,) = (tmp_path / "dist").iterdir()
    scripts_directory = tmp_path / "my env/bin"
    venv.create(scripts_directory.parent)
    pip = [sys.executable, "-m", "pip", "--python", scripts_directory / "python"]
    run_process(*pip, "install", "--no-compile", requirement, env=REAL_ENVIRONMENT)
    source.root.rename(tmp_path / "moved source")

    def run_installed_whydone(*args):
        return run_process(
            *UNSHARE_NETWORK,
            scripts_directory / "whydone",
            *args,
            cwd=repo.root,
            env=os.environ | {"PATH": "/usr/bin:/bin"},
        )

    run_installed_whydone("init", "--yes")
    run_installed_whydone("save", "--task", "Use cookie sessions", "--text", ENTRY_BODY)

    assert "revoked at once" in run_installed_whydone("recall", "cookie")
    assert "generator: whydone" in repo.read(LOG)
    assert f'_commit: "{commit}"' in repo.read(ANSWERS)
    assert source_url in repo.read(ANSWERS)
    assert f"{scripts_directory}/python' -PS " in repo.read(".git/whydone/whydone.sh")
    # Without `site`, a hook still finds the packages that indexing needs.
    shutil.rmtree(repo.root / ".whydone/.cache")
    payload = build_hook_payload(repo.root, prompt="Why do we use cookie sessions?")
    assert "revoked at once" in run_process(
        "sh", ".git/whydone/whydone.sh", "hook", "prompt", cwd=repo.root, input=payload
    )
