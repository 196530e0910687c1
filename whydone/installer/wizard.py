"""The interactive questions of `init`. Their text is in `copier.yml`."""

import textwrap
from dataclasses import replace
from typing import Any

import questionary

from whydone.installer.options import Answers, read_questions
from whydone.installer.target import InstallTarget
from whydone.project.agents import AGENTS


def detect_agents(target: InstallTarget) -> set[str]:
    return {
        agent.name for agent in AGENTS.values() if any((target.root / path).exists() for path in agent.detection_paths)
    }


def ask_questions(answers: Answers, question_names: list[str]) -> Answers:
    """Ask each question with its value in `answers` preselected. Ctrl-C raises KeyboardInterrupt."""
    for name in question_names:
        question, current_value = read_questions()[name], getattr(answers, name)
        value: Any
        if question.get("multiselect"):
            choices = [
                questionary.Choice(label, key, checked=key in current_value)
                for label, key in question["choices"].items()
            ]
            prompt = questionary.checkbox(question["help"], choices, validate=lambda keys: bool(keys) or "Choose one.")
            value = tuple(sorted(prompt.unsafe_ask()))
        else:
            choices = [questionary.Choice(label, key) for label, key in question["choices"].items()]
            value = questionary.select(question["help"], choices, default=current_value).unsafe_ask()
        answers = replace(answers, **{name: value})
    return answers


def ask_hook_scope(*, default: str, can_share: bool) -> str:
    """Return "me", "no" or, only if `can_share`, "everyone"."""
    question = read_questions()["hooks"]
    title, _, explanation = question["help"].partition("? ")
    questionary.print(textwrap.fill(explanation, 78, initial_indent="\n  ", subsequent_indent="  "), style="italic")
    choices = [
        questionary.Choice(label if can_share else label.partition(":")[0], key)
        for label, key in question["choices"].items()
        if can_share or key != "everyone"
    ]
    return str(questionary.select(f"{title}?", choices, default=default).unsafe_ask())
