"""The build hook that adds the Copier template, and a record of its source commit, to the wheel."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class TemplateHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # an editable install reads the template from the checkout
            return
        # pip builds before it checks requires-python, and the import below is a SyntaxError on an older Python.
        python_version, constraint = "{}.{}".format(*sys.version_info), self.metadata.core.python_constraint
        if python_version not in constraint:
            sys.exit(
                f"whydone needs Python {constraint}, and this is {python_version}. Install it with a newer Python."
            )
        sys.path.insert(0, self.root)
        from whydone.installer.template_source import (
            ORIGIN_FILE_NAME,
            PACKAGED_TEMPLATE_PATH,
            TEMPLATE_PATHS,
            read_template_origin,
        )

        root = Path(self.root)
        self.temporary_directory = tempfile.TemporaryDirectory()
        origin_path = Path(self.temporary_directory.name, ORIGIN_FILE_NAME)
        origin_path.write_text(json.dumps(read_template_origin(root)))
        if self.target_name == "sdist":  # it has no git history, so it passes the origin file to the wheel
            build_data["force_include"][str(origin_path)] = ORIGIN_FILE_NAME
            return
        # Hatch includes each source file only once, so a file that is also in the package needs a copy.
        version_path = Path(self.temporary_directory.name, "version")
        version_path.write_bytes((root / "whydone/__init__.py").read_bytes())
        sources = {name: root / name for name in TEMPLATE_PATHS}
        sources |= {ORIGIN_FILE_NAME: origin_path, "whydone/__init__.py": version_path}
        build_data["force_include"] |= {str(path): f"{PACKAGED_TEMPLATE_PATH}/{name}" for name, path in sources.items()}
