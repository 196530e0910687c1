import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whydone.installer.editors.json_editor import JsonDocument
from whydone.installer.editors.json_settings_editor import JsonSettingsEditor
from whydone.installer.editors.text_editor import ParseError

HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "whydone hook stop || true", "timeout": 10}]}]}}
PERMISSION_RULE = ("permissions", "allow", "Skill(log)")
USER_HOOK = {"hooks": [{"type": "command", "command": "make lint"}]}

json_values = st.recursive(
    st.none() | st.integers(0, 9) | st.text('a"\\/,]} é', max_size=4),
    lambda child: st.lists(child, max_size=3) | st.dictionaries(st.text('ab/"', max_size=2), child, max_size=3),
    max_leaves=6,
)
settings_objects = st.fixed_dictionaries(
    {},
    optional={
        "model": json_values,
        "hooks": st.sampled_from([{}, {"Stop": []}, {"Stop": [USER_HOOK]}, {"Other": [USER_HOOK]}]),
        "permissions": st.sampled_from([{}, {"allow": []}, {"allow": ["Read"]}, {"deny": ["Read"]}]),
        "zeta": json_values,
    },
)


@st.composite
def settings_texts(draw, allow_comments):
    """Generate a settings file with arbitrary whitespace, and with comments if `allow_comments` is true."""
    newline = draw(st.sampled_from(["\n", "\r\n"]))
    separators = [
        "",
        " ",
        "\n",
        "\n\t",
        "\n\n  ",
        *([' // a "note",\n', "/* ] */", "\n  // x\n  "] if allow_comments else []),
    ]

    def draw_separator():
        return draw(st.sampled_from(separators)).replace("\n", newline)

    def serialize_value(value):
        if not isinstance(value, dict | list):
            return json.dumps(value)
        is_object = isinstance(value, dict)
        members = (
            [f"{json.dumps(key)}:{draw_separator()}{serialize_value(value[key])}" for key in value]
            if is_object
            else map(serialize_value, value)
        )
        body = ",".join(draw_separator() + member + draw_separator() for member in members)
        body += "," if body and allow_comments and draw(st.booleans()) else ""
        return ("{%s}" if is_object else "[%s]") % (body + draw_separator())

    return draw_separator() + serialize_value(draw(settings_objects)) + draw_separator()


def edit_settings(text, preexisting_empty, apply_edit, allow_comments=False):
    document = JsonSettingsEditor(text, preexisting_empty, allow_comments=allow_comments)
    apply_edit(document)
    return document.serialize()


def add_managed_settings(document):
    document.set_hooks(json.dumps(HOOKS))
    document.add(PERMISSION_RULE, None)


def remove_managed_settings(document):
    document.remove_hooks()
    document.discard(PERMISSION_RULE)


@pytest.mark.parametrize("allow_comments", [False, True])
@given(examples=st.data())
def test_settings_edit_is_idempotent_and_reversible(allow_comments, examples):
    original_text, preexisting_empty = (
        examples.draw(settings_texts(allow_comments) | st.sampled_from(["", "\n", "\r\n", "  "])),
        set(),
    )

    installed_text = edit_settings(original_text, preexisting_empty, add_managed_settings, allow_comments)

    result = JsonDocument(installed_text, allow_comments=allow_comments).root
    assert result["hooks"]["Stop"][-1] == HOOKS["hooks"]["Stop"][0]
    assert PERMISSION_RULE[-1] in result["permissions"]["allow"]
    assert edit_settings(installed_text, preexisting_empty, add_managed_settings, allow_comments) == installed_text
    assert edit_settings(installed_text, preexisting_empty, remove_managed_settings, allow_comments) == original_text


@pytest.mark.parametrize(
    ("text", "expected_line"),
    [('{\n"a": 1,\n}', 3), ("{\n// note\n}", 2), ("[]", 1), ('{\n"hooks": []}', 2), ("[" * 10**5, 1)],
)
def test_settings_edit_reports_line_of_invalid_json(text, expected_line):
    with pytest.raises(ParseError) as error:
        edit_settings(text, set(), add_managed_settings)
    assert error.value.line_number in (
        expected_line,
        expected_line - 1,
    )  # json reports a trailing comma on its own line.


def test_set_preserves_indentation_and_trailing_comment():
    document = JsonDocument('{\r\n\t"a": 1 // why\r\n}', allow_comments=True)
    document.set(("b",), {"c": 2})
    assert document.text == '{\r\n\t"a": 1, // why\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}'


@given(text=settings_texts(allow_comments=True), examples=st.data())
def test_remove_preserves_other_members_in_commented_json(text, examples):
    document = JsonDocument(text, allow_comments=True)
    if document.root:
        key = examples.draw(st.sampled_from(sorted(document.root)))
        expected = {name: value for name, value in document.root.items() if name != key}
        document.remove((key,))
        assert document.root == expected
