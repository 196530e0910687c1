"""What `export`, `index` and `show` must not overwrite or pass on."""

import pytest
from markdown_it import MarkdownIt

from tests.robustness.support import CODE, FILE
from tests.support import get_error_line, run_successfully


def test_export_overwrites_other_file_only_with_force(project):
    assert "--force" in get_error_line(project.run_whydone("export", "-o", FILE))
    assert project.read(FILE) == CODE
    run_successfully(project, "export", "-o", FILE, "--force")
    assert "memories" in project.read(FILE)


@pytest.mark.parametrize("name", ["out.json", "out.md", "out.html"])
def test_export_overwrites_empty_file_and_earlier_export(project, name):
    project.write({name: ""})
    run_successfully(project, "export", "--repo", "-o", name)
    project.add_entry("20240401-zebra")
    run_successfully(project, "export", "-o", name)
    assert "zebra" in project.read(name)


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x onerror=f()>",
        "[a](javascript:f())",
        "<javascript:f()>",
        "`a\nb` <img src=x> `c`",
        "[a]\n\n[a]: javascript:f()",
        "<div>\n[a](javascript:f())",
    ],
)
def test_markdown_export_and_index_have_no_html_or_script_link(project, text):
    project.add_entry("20240401-markup", f"## Why\n{text}\n", task=text)
    run_successfully(project, "index")
    renderer = MarkdownIt("commonmark").enable("table")
    renderer.validateLink = lambda url: True
    for markdown in (run_successfully(project, "export", "--format", "md").stdout, project.read(".whydone/INDEX.md")):
        html = renderer.render(markdown)
        assert [markup for markup in ("<img", "<div", 'href="javascript') if markup in html] == []


def test_markdown_export_keeps_code_and_ordinary_links(project):
    text = "Use `List<T>` if a < b: [docs](https://example.com).\n\n```html\n<div>\n::before {}\n```"
    project.add_entry("20240401-markup", f"## Why\n<b>Bold</b>\n\n{text}\n")
    assert text in run_successfully(project, "export", "--format", "md").stdout


@pytest.mark.parametrize("command", [("show", "commands"), ("export", "--format", "md")])
def test_output_has_no_workflow_command(project, command):
    project.add_entry("20240401-commands", "## Why\n  ::error file=a::one\nSee ##[error]two\n", task="::warning::three")
    output = run_successfully(project, *command).stdout
    assert "\\::error file=a::one\nSee ##\\[error]two" in output
    assert not any(line.lstrip().startswith("::") for line in output.splitlines())
