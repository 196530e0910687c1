import os
import re

import pytest
import yaml

from tests.installer.support import CHECKOUT, run_shell
from whydone.installer.rendering import render_text
from whydone.project.agents import SKILL_PREFIXES, SKILLS

UPDATE_SKILLS = os.environ.get("UPDATE_SKILLS")
MAX_SKILL_LENGTHS = {"log": 7000, "recall": 2200}
PLUGIN_FILES = {
    **{f"skills/{skill}/SKILL.md": (f"skills/{skill}.md", {}) for skill in SKILLS},
    **{f"plugin/skills/{skill}/SKILL.md": (f"skills/{skill}.md", {"portable": True}) for skill in SKILLS},
    **{
        f"plugin/{agent}-hooks.json": (f"shared/{agent}/hooks.json", {"agent": agent})
        for agent in ("claude", "codex", "copilot")
    },
}


@pytest.mark.parametrize("relative_path", PLUGIN_FILES)
def test_plugin_file_matches_template(relative_path):
    path, (template_name, variables) = CHECKOUT / relative_path, PLUGIN_FILES[relative_path]
    rendered = render_text(template_name, skill_prefix="", plugin=True, **variables)
    if UPDATE_SKILLS:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(rendered.encode())
    assert path.read_text("utf-8") == rendered, (
        "run: UPDATE_SKILLS=1 pytest tests/installer/artifacts/test_skill_templates.py"
    )


@pytest.mark.parametrize("skill", SKILLS)
@pytest.mark.parametrize(("prefix", "is_plugin"), [*((prefix, False) for prefix in SKILL_PREFIXES), ("", True)])
def test_skill_has_bounded_length_and_valid_front_matter(skill, prefix, is_plugin):
    text = render_text(f"skills/{skill}.md", skill_prefix=prefix, plugin=is_plugin)
    front_matter = yaml.safe_load(text.split("---\n")[1])

    assert len(text) <= MAX_SKILL_LENGTHS[skill]
    assert front_matter["name"] == prefix + skill
    assert len(front_matter["description"]) <= 1024
    assert ("CLAUDE_PLUGIN_ROOT" in text) == is_plugin
    for rule in front_matter["allowed-tools"].split(", "):
        assert not any(f" {command}" in rule for command in ("delete", "uninstall", "publish", "export", "summarize"))
        assert " init " not in rule or "*" not in rule


def test_skill_examples_save_and_recall_entry(journal):
    log_script, recall_script = (
        re.search(r"```sh\n(.*?)```", render_text(f"skills/{skill}.md", skill_prefix=""), re.DOTALL)[1]
        for skill in SKILLS
    )
    save_result = run_shell(log_script, journal.root)
    assert save_result.returncode == 0, save_result.stderr
    assert "Retry payments only on 503" in run_shell(recall_script, journal.root).stdout


def test_log_skill_labels_create_sections_when_text_contains_json(journal):
    labels = re.findall(
        r"`([A-Z][\w -]+:)`", render_text("skills/log.md", skill_prefix="").partition("for headings use")[2]
    )
    text = "".join(f'{label} It sends {{"a": {index}}} to the server.\n' for index, label in enumerate(labels))

    save_result = journal.run_whydone("save", "--task", "Send JSON", "--text", text, "--json")

    assert len(re.findall(r"^## ", journal.read_entry(save_result.json["id"]), re.MULTILINE)) == len(labels) == 5
