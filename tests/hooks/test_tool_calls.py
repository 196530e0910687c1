import pytest

from tests.hooks.support import SOURCE, list_file_accesses


def build_patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


@pytest.mark.parametrize(
    ("tool", "arguments", "expected_bounds"),
    [
        ("Read", {"file_path": "src/auth.py"}, None),
        ("Read", {"file_path": "src/auth.py", "offset": 3, "limit": 2}, (3, 4)),
        ("Read", {"file_path": "src/auth.py", "offset": 3}, None),
        ("read", {"filePath": "src/auth.py", "limit": 5}, (1, 5)),
        ("read_file", {"file_path": "./src/../src/auth.py", "start_line": 2, "end_line": 6}, (2, 6)),
        ("view", {"path": "src/auth.py", "view_range": [2, 6]}, (2, 6)),
        ("view", {"path": "src/auth.py", "view_range": [2, -1]}, None),
    ],
)
def test_read_call_yields_line_range(workspace, tool, arguments, expected_bounds):
    assert list_file_accesses(workspace, tool, arguments) == [("src/auth.py", False, expected_bounds)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("tool", "arguments", "expected_bounds"),
    [
        ("replace", {"old_string": "60", "new_string": "3600"}, (3, 3)),
        ("edit", {"oldString": "", "newString": "TTL = 3600\nRETRIES = 3\n"}, (3, 4)),
        ("edit", {"old_str": "os\n\nTTL = 60\nRETRIES", "new_str": "os\n\nTTL = 3600\nRETRIES"}, (3, 3)),
        ("edit", {"old_str": "TTL = 3600\nX = 1\nRETRIES", "new_str": "TTL = 3600\nRETRIES"}, (4, 4)),
        ("edit", {"old_str": "return", "new_str": "pass"}, None),
        ("edit", {"old_str": "X = 1", "new_str": ""}, None),
        ("write_file", {"content": SOURCE}, None),
    ],
)
def test_edit_call_locates_new_text_in_file(workspace, tool, arguments, expected_bounds, newline):
    (workspace / "src/auth.py").write_text(SOURCE, newline=newline)
    assert list_file_accesses(workspace, tool, {"file_path": "src/auth.py", **arguments}) == [
        ("src/auth.py", True, expected_bounds)
    ]


def test_edit_call_uses_claude_structured_patch(workspace):
    hunks = [
        {"newStart": 6, "lines": [" def load():", "-    return", "+    pass", " "]},
        {"newStart": 9, "lines": [" def store():", "-    return", "\\ No newline at end of file", "+    pass"]},
    ]
    arguments = {"file_path": str(workspace / "src/auth.py"), "old_string": "return", "new_string": "pass"}
    assert list_file_accesses(workspace, "Edit", arguments, tool_response={"structuredPatch": hunks}) == [
        ("src/auth.py", True, (7, 7)),
        ("src/auth.py", True, (10, 10)),
    ]


@pytest.mark.parametrize("build_arguments", [lambda text: {"command": text}, lambda text: {"patchText": text}, str])
def test_patch_call_yields_paths_and_line_ranges(workspace, build_arguments):
    text = build_patch(
        *("*** Add File: new.py", "+TTL = 3600"),
        *("*** Update File: src/auth.py", "@@", "", "-TTL = 60", "+TTL = 3600", "+RETRIES = 3"),
        *("@@ def store():", " def store():", "-    return", "+    pass", "*** End of File"),
        "*** Delete File: old.py",
    )
    assert list_file_accesses(workspace, "apply_patch", build_arguments(text)) == [
        ("new.py", True, None),
        ("src/auth.py", True, (3, 4)),
        ("src/auth.py", True, (10, 10)),
        ("old.py", True, None),
    ]


def test_patch_call_yields_both_paths_for_moved_file(workspace):
    text = build_patch("*** Update File: auth.py", "*** Move to: src/auth.py", "@@", "-import sys", "+import os")
    assert list_file_accesses(workspace, "apply_patch", {"command": text}) == [
        ("auth.py", True, None),
        ("src/auth.py", True, (1, 1)),
    ]


@pytest.mark.parametrize("hunk", [("-    return", "+    pass"), ("-X = 1",), ("-X = 1", "+TTL")])
def test_patch_call_omits_line_range_for_unlocatable_hunk(workspace, hunk):
    text = build_patch("*** Update File: src/auth.py", "@@", *hunk)
    assert list_file_accesses(workspace, "apply_patch", {"command": text}) == [("src/auth.py", True, None)]


def test_unrelated_tool_call_yields_no_file_access(workspace):
    assert list_file_accesses(workspace, "Grep", {"pattern": "TTL", "path": "src/auth.py"}) == []
