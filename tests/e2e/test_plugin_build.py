"""Tests of the plugin's launcher that build real virtual environments."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.small_plugin import Plugin, get_exit_code_and_output


@pytest.fixture
def plugin(tmp_path):
    return Plugin(tmp_path)


def test_launcher_builds_once_for_concurrent_first_runs(plugin, repo):
    plugin.create_stub_environment("0.8", is_ready=True)
    plugin.create_stub_environment("0.9", is_ready=True)
    plugin.create_stub_environment("1.0", is_ready=False)
    repo.write({"whydone.py": "print('the project has a module of this name')", "venv.py": "1 / 0"})

    with ThreadPoolExecutor() as pool:
        processes = list(pool.map(lambda text: plugin.run_launcher("save", "a b", stdin=text, cwd=repo.root), "xyz"))

    assert [process.stdout for process in processes] == [f"1.0 ['save', 'a b'] {text}\n" for text in "xyz"]
    assert sum("setting up version 1.0" in process.stderr for process in processes) == 1
    assert sorted(path.name for path in plugin.data_directory.glob("env-*")) == ["env-0.9", "env-1.0"]
    assert get_exit_code_and_output(plugin.run_launcher("hook", "stop", stdin="{}")) == (
        0,
        "1.0 ['hook', 'stop'] {}\n",
        "",
    )


def test_launcher_reports_failed_build_and_runs_hooks_on_previous_version(plugin):
    plugin.create_stub_environment("0.9", is_ready=True)
    (plugin.root / "pyproject.toml").write_text('[build-system]\nrequires = ["hatchling"]\n')

    process = plugin.run_launcher("status")

    assert (process.returncode, process.stdout) == (1, "")
    assert "Check the network" in process.stderr.splitlines()[-1]
    assert "hatchling" in (plugin.data_directory / "build.log").read_text()
    assert get_exit_code_and_output(plugin.run_launcher("hook", "file")) == (0, "ran 0.9\n", "")
