"""The journal's config.json and .gitignore. Both hold user data, so they are edited rather than replaced."""

from typing import Any

from whydone.errors import WhydoneError
from whydone.installer.editors.block_editor import SHELL, remove_block, set_block
from whydone.installer.editors.json_editor import JsonDocument
from whydone.installer.editors.text_editor import ParseError, append_lines
from whydone.installer.options import InstallOptions, validate_answer
from whydone.installer.plan import Plan, Stage
from whydone.project.config import CONFIG_FILE_NAME, Config
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME


def parse_config_answers(text: str, display_path: str) -> dict[str, Any]:
    """Return the valid values in config.json that override fields of `Answers`."""
    try:
        values = _get_effective_values(JsonDocument(text))
    except ParseError as error:
        raise WhydoneError(
            f"{display_path}:{error.line_number}: {error}.", hint="Fix it, or run `whydone init --force`."
        ) from None
    return {key: values[key] for key in ("mode", "storage", "language") if not validate_answer(key, values.get(key))}


def plan_config(plan: Plan, options: InstallOptions, rendered_files: dict[str, str]) -> None:
    path, answers = plan.target.get_metadata_path(CONFIG_FILE_NAME), options.answers
    try:
        document = JsonDocument(plan.read_text(path) or "")
    except ParseError:  # the file is missing, or it is invalid and the user passed --force
        if path.exists():
            display_path = plan.target.format_path(path)
            plan.notices.append(f"{display_path} was invalid. It is backed up to {plan.back_up(path)}.")
        plan.write(path, rendered_files[f"{JOURNAL_DIRECTORY_NAME}/{CONFIG_FILE_NAME}"], Stage.METADATA)
        return
    current_values = _get_effective_values(document)
    desired_values = {
        "configVersion": current_values.get("configVersion", 1),
        "mode": answers.mode,
        "storage": answers.storage,
        "language": answers.language,
    }
    for key, value in desired_values.items():
        if current_values.get(key) != value and (value or isinstance(current_values.get(key), str)):
            document.set((key,), value)
    plan.write(path, document.text, Stage.METADATA)


def plan_gitignore(plan: Plan, options: InstallOptions, rendered_files: dict[str, str]) -> None:
    relative_path = f"{JOURNAL_DIRECTORY_NAME}/.gitignore"
    with plan.edit(plan.target.resolve_path(relative_path), Stage.PREPARE) as buffer:
        current_lines = buffer.text.splitlines()
        missing_lines = [line for line in rendered_files[relative_path].splitlines() if line not in current_lines]
        if not current_lines or (not options.only_missing and any(not line.startswith("#") for line in missing_lines)):
            buffer.text = append_lines(buffer.text, "\n".join(missing_lines))
        if not options.answers.is_private:
            buffer.text = remove_block(buffer.text, SHELL)
        else:
            # The exclude file is not enough: the user can edit it, and before `git init` there is none.
            buffer.text = set_block(buffer.text, SHELL, "*")


def _get_effective_values(document: JsonDocument) -> dict[str, Any]:
    return {"storage": Config.storage, "language": Config.language, **document.root}
