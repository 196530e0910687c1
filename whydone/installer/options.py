"""The options of an installer command, including the answers to the questions in `copier.yml`."""

import reprlib
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import yaml

from whydone.errors import WhydoneError
from whydone.installer.template_source import get_template_root
from whydone.project.agents import AGENTS, SKILL_PREFIXES
from whydone.project.config import MODES, STORAGES, Config

# The keys of answers.yml. Each is also the name of a field of `Answers`.
_BOOLEAN_KEYS = ("mcp", "journal_only", "shared_hooks")
_STORED_KEYS = ("mode", "storage", "agents", "language", "skill_prefix", "template_source", *_BOOLEAN_KEYS)
_CHOICES = {"mode": MODES, "storage": STORAGES, "skill_prefix": SKILL_PREFIXES}
_MAX_ANSWERS_CHARACTER_COUNT = 10_000  # a generated file has about 400


@dataclass(frozen=True)
class Answers:
    mode: str = "ask"
    storage: str = Config.storage
    agents: tuple[str, ...] = ("claude",)
    language: str = Config.language
    mcp: bool = False
    journal_only: bool = False
    shared_hooks: bool = False
    skill_prefix: str = ""
    template_source: str = ""  # never rendered from; only recorded for stock Copier and in the install command

    @property
    def is_private(self) -> bool:
        return self.storage == "local"


class HookPolicy(Enum):
    ADD = auto()  # the user consented in this run
    REFRESH = auto()  # update hooks only where they are installed
    DECLINE = auto()  # the user declined in this run: remove the per-machine hooks
    SKIP = auto()  # modify no settings file


@dataclass(frozen=True)
class InstallOptions:
    answers: Answers
    hook_policy: HookPolicy = HookPolicy.REFRESH
    trust_mcp: bool = False  # this user passed --mcp; a teammate's recorded answer does not approve the server
    add_git_hook: bool = False
    force: bool = False
    allow_downgrade: bool = False
    restore_skills: bool = False  # take a missing skill from the private backup instead of the template
    only_missing: bool = False  # `answers` equals the recorded ones, so existing shared content is not changed
    is_teammate: bool = False  # the recorded answers are also committed, so what the team omitted is not added


def read_questions() -> dict[str, Any]:
    questions: dict[str, Any] = yaml.safe_load((get_template_root() / "copier.yml").read_bytes())
    return questions


def validate_answer(name: str, value: object) -> str:
    """Return "" if `value` is valid for the answer `name`, else a description of the expected value."""
    if name in _CHOICES:
        is_valid, expected = value in _CHOICES[name], f"one of {list(_CHOICES[name])}"
    elif name == "agents":
        is_valid = isinstance(value, list | tuple) and bool(value) and all(agent in list(AGENTS) for agent in value)
        expected = f"one or more of {list(AGENTS)}"
    elif name in _BOOLEAN_KEYS:
        is_valid, expected = isinstance(value, bool), "true or false"
    else:  # Copier evaluates a recorded answer as a template
        is_valid = isinstance(value, str) and value.isprintable() and not {"{", "}"} & set(value)
        expected = "printable text without braces"
    return "" if is_valid else expected


def parse_answers(text: str, display_path: str) -> Answers:
    """Parse answers.yml. A clone's file is untrusted input, so every value is validated."""
    try:
        document = yaml.safe_load(text) if len(text) < _MAX_ANSWERS_CHARACTER_COUNT else None
    except yaml.YAMLError, RecursionError, ValueError:
        document = None
    if not isinstance(document, dict):
        raise WhydoneError(
            f"{display_path} is not a YAML mapping of fewer than {_MAX_ANSWERS_CHARACTER_COUNT:,} characters.",
            hint="Restore it from git, or run `whydone init --force`.",
        )
    document["template_source"] = document.get("_src_path", "")
    values = {key: document[key] for key in _STORED_KEYS if key in document}
    for name, value in values.items():
        if expected := validate_answer(name, value):
            key = "_src_path" if name == "template_source" else name
            value_text = reprlib.Repr(maxlevel=2).repr(value)  # YAML aliases can expand exponentially
            raise WhydoneError(
                f"{display_path}: invalid value {value_text} for `{key}`; expected {expected}.",
                hint="Fix it, or run `whydone init --force`.",
            )
    values["agents"] = tuple(sorted(set(values.get("agents", Answers.agents))))
    return Answers(**values)
