"""A test plugin: the real launcher with a stub package that builds quickly."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

MANIFEST_DIRECTORY = Path(__file__).resolve().parents[1] / ".claude-plugin"

# The launcher is the unit under test, so this stub builds offline and prints its version, arguments and stdin.
STUB_PACKAGE_FILES = {
    "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    "whydone/__main__.py": "import sys, whydone\nprint(whydone.__version__, sys.argv[1:], sys.stdin.read())\n",
    "backend.py": """
import zipfile

def build_wheel(wheel_directory, *_, **__):
    name, info = "whydone-1-py3-none-any.whl", "whydone-1.dist-info"
    with zipfile.ZipFile(f"{wheel_directory}/{name}", "w") as wheel:
        wheel.write("whydone/__init__.py")
        wheel.write("whydone/__main__.py")
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\\nName: whydone\\nVersion: 1\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(f"{info}/RECORD", "")
    return name
""",
}


class Plugin:
    def __init__(self, parent_directory):
        self.root = parent_directory / "the plugin"
        self.data_directory = parent_directory / "its data é"
        self.bin_directory = parent_directory / "bin"
        shutil.copytree(MANIFEST_DIRECTORY, self.root / ".claude-plugin")
        (self.root / "whydone").mkdir()
        for name, text in STUB_PACKAGE_FILES.items():
            (self.root / name).write_text(text)
        self.bin_directory.mkdir()
        (self.bin_directory / "python3").symlink_to(sys.executable)
        self.set_version("1.0")

    def set_version(self, version):
        (self.root / "whydone/__init__.py").write_text(f'"""A docstring."""\n\n__version__ = "{version}"\n')

    def create_stub_environment(self, version, *, is_ready):
        """Simulate an earlier build of `version`. With `is_ready=False`, the build is incomplete."""
        python = self.data_directory / f"env-{version}/bin/python"
        python.parent.mkdir(parents=True)
        python.write_text(f"#!/bin/sh\necho ran {version}\n")
        python.chmod(0o755)
        if is_ready:
            (self.data_directory / f"env-{version}/ready").touch()
            (self.data_directory / "last-built").write_text(f"{version}\n")

    def run_launcher(self, *arguments, stdin="", cwd=None, **variables):
        env = os.environ | {
            "PATH": str(self.bin_directory),
            "CLAUDE_PLUGIN_DATA": str(self.data_directory),
            "PIP_NO_INDEX": "1",
        }
        command = [self.root / ".claude-plugin/whydone", *arguments]
        return subprocess.run(command, input=stdin, cwd=cwd, env=env | variables, capture_output=True, text=True)


def get_exit_code_and_output(process):
    return process.returncode, process.stdout, process.stderr
