import shutil
from functools import cache

import pytest
from jinja2.sandbox import SandboxedEnvironment

from tests.installer.support import CHECKOUT, LOG_TEMPLATE, NEW_RULE, OLD_RULE
from whydone.installer import install, rendering
from whydone.installer.template_source import TEMPLATE_PATHS

_render_project = rendering.render_project
_read_cached_origin = cache(rendering.read_template_origin)
_compile_template = SandboxedEnvironment.compile
_compiled_templates = {}


@cache
def _render_cached_project(root, answers):
    return _render_project(answers)


def _compile_cached_template(environment, source, name=None, *args):
    """Cache compiled templates across Jinja environments, because Copier creates one for every render."""
    # Jinja evaluates the `expanduser` filter at compile time, and each test has its own home directory.
    if (source, name) not in _compiled_templates or "expanduser" in source:
        _compiled_templates[source, name] = _compile_template(environment, source, name, *args)
    environment.preprocess(source)  # Resets the state of Copier's `yield` extension.
    return _compiled_templates[source, name]


@pytest.fixture(autouse=True)
def cache_rendering(monkeypatch):
    """Cache Copier's output by template root and answers, because rendering dominates a command's run time."""
    monkeypatch.setattr(SandboxedEnvironment, "compile", _compile_cached_template)
    monkeypatch.setattr(rendering, "read_template_origin", _read_cached_origin)
    monkeypatch.setattr(
        install, "render_project", lambda answers: _render_cached_project(rendering.get_template_root(), answers)
    )


@pytest.fixture(scope="session")
def next_template(tmp_path_factory):
    root = tmp_path_factory.mktemp("next")
    for name in TEMPLATE_PATHS:
        (root / name).parent.mkdir(exist_ok=True)
        (shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy)(CHECKOUT / name, root / name)
    (root / "whydone/__init__.py").write_text('__version__ = "90.0"\n')
    for name, old_text, new_text in (
        (LOG_TEMPLATE, OLD_RULE, NEW_RULE),
        ("templates/shared/instructions.md.jinja", "## Decision journal", "## The decision journal"),
    ):
        text = (root / name).read_text("utf-8")
        assert old_text in text
        (root / name).write_text(text.replace(old_text, new_text), "utf-8")
    return root


@pytest.fixture
def upgrade(next_template, monkeypatch):
    """`upgrade()` simulates version 90.0, with a changed log skill and instruction block; `upgrade(False)` reverts."""
    original_template_root, original_version = rendering.get_template_root, install.__version__

    def switch_version(forward=True):
        monkeypatch.setattr(
            rendering, "get_template_root", (lambda: next_template) if forward else original_template_root
        )
        monkeypatch.setattr(install, "__version__", "90.0" if forward else original_version)

    return switch_version
