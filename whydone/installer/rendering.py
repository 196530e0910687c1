"""Render templates. They always come from the installed package, never from the source in a project's answers.yml."""

import json
import os
import re
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
lazy from urllib.request import url2pathname

import jinja2
lazy import copier  # must stay lazy: see `_clear_git_environment`

from whydone.git.context import INHERITED_VARIABLES
from whydone.installer.options import Answers
from whydone.installer.template_source import TEMPLATE_PATHS, get_template_root, read_template_origin

_COPIER_URL_PREFIXES = ("git@", "git://", "git+", "https://github.com/", "https://gitlab.com/", "gh:", "gl:")
_REMOTE_PATTERN = re.compile(r"[^/\\:]{2,}:")  # a scheme or an scp-style host, but not a drive letter
_UV_CACHE_PATTERN = re.compile(r"/git-v\d+/db/\w+$")  # what earlier releases recorded when uv installed them


def render_project(answers: Answers) -> dict[str, str]:
    """Return the files that stock Copier would write for `answers`, by relative path."""
    template_root = get_template_root()
    variables = {
        "mode": answers.mode,
        "storage": answers.storage,
        "agents": list(answers.agents),
        "language": answers.language,
        "mcp": answers.mcp,
        "journal_only": answers.journal_only,
        "shared_hooks": answers.shared_hooks,
        "skill_prefix": answers.skill_prefix,
        "template_source": answers.template_source,
        "template_commit": read_template_origin(template_root)["commit"],
    }
    with tempfile.TemporaryDirectory() as directory, _clear_git_environment():
        template_copy, output_directory = Path(directory, "template"), Path(directory, "output")
        # Given a git checkout, Copier would render the latest tag instead of the working tree.
        for relative_path in TEMPLATE_PATHS:
            (template_copy / relative_path).parent.mkdir(parents=True, exist_ok=True)
            (template_root / relative_path).copy(template_copy / relative_path)
        copier.run_copy(
            str(template_copy), output_directory, data=variables, defaults=True, quiet=True, settings=copier.Settings()
        )
        paths = (path for path in sorted(output_directory.rglob("*")) if path.is_file())
        return {path.relative_to(output_directory).as_posix(): path.read_text("utf-8") for path in paths}


def select_template_source(recorded_source: str) -> str:
    """Return the source to record: `recorded_source`, or else this build's, unless that is an absolute local path."""
    source = recorded_source
    if not source or _is_personal_file_url(source) or _UV_CACHE_PATTERN.search(source):
        source = read_template_origin(get_template_root())["source"]
        path = Path(url2pathname(source, require_scheme=True) if _is_personal_file_url(source) else source)
        if path.is_relative_to(Path.home()):
            return Path("~", path.relative_to(Path.home())).as_posix()
        if path.is_absolute():
            return ""
    source = re.sub(r"^((?:git\+)?https?://)[^/]*@", r"\1", source)
    # Copier takes any URL that it does not recognize for a directory.
    is_recognized = source.startswith(_COPIER_URL_PREFIXES) or source.endswith(".git")
    return f"git+{source}" if _REMOTE_PATTERN.match(source) and not is_recognized else source


def _is_personal_file_url(source: str) -> bool:
    """Return True for a `file:` URL in a home directory, which would reveal a user name and work for no teammate."""
    is_in_any_home = re.match(r"file://(/\w:)?/(home|Users)/", source)
    return bool(is_in_any_home) or source.startswith((f"{Path.home().as_uri()}/", f"file://{Path.home()}/"))


def render_text(template_name: str, **variables: object) -> str:
    """Render a template that Copier does not: a fragment of a user's file, or a per-machine file."""
    return _create_environment(get_template_root()).get_template(f"templates/{template_name}.jinja").render(variables)


@cache
def _create_environment(template_root: Path) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(template_root)
    environment = jinja2.Environment(loader=loader, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    environment.filters["quote"] = shlex.quote
    environment.filters["tojson"] = partial(json.dumps, ensure_ascii=False)  # the built-in filter escapes for HTML
    return environment


@contextmanager
def _clear_git_environment() -> Iterator[None]:
    """Unset git's variables. Copier reads the environment on import, and crashes on a git hook's GIT_DIR."""
    saved_variables = {name: os.environ.pop(name) for name in INHERITED_VARIABLES if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(saved_variables)
