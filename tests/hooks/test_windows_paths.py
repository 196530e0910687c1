"""Windows path forms in payloads, resolved with `ntpath` on every platform."""

import ntpath
from types import SimpleNamespace

import pytest

from whydone.hooks import payload, protocol, shell_parser, tool_calls

FILE = r"C:\Users\dev\shop\src\payments.py"


@pytest.fixture(autouse=True)
def simulate_windows(monkeypatch):
    path_module = SimpleNamespace(**vars(ntpath) | {"isfile": lambda path: ntpath.normpath(path) == FILE})
    for module in (protocol, shell_parser, tool_calls):
        monkeypatch.setattr(module, "os", SimpleNamespace(path=path_module, environ={}))
    for module in (payload, shell_parser):
        monkeypatch.setattr(module, "IS_WINDOWS", True)


def list_accesses(tool, arguments, root=r"C:\Users\dev\shop"):
    event = protocol.parse_event({"workspace_roots": [root], "tool_name": tool, "tool_input": arguments}, "cursor")
    return [(access.path, access.is_edit) for access in tool_calls.parse_file_accesses(event.tool_call)]


@pytest.mark.parametrize(
    "root", ["/c:/Users/dev/shop", "/c%3A/Users/dev/shop", "/c/Users/dev/shop", "C:/Users/dev/shop"]
)
def test_payload_resolves_each_drive_form(root):
    for path in (r"src\payments.py", "src/payments.py", f"{root}/src/payments.py", FILE):
        assert list_accesses("Read", {"file_path": path}, root) == [(FILE, False)]


@pytest.mark.parametrize("path", ["//server/share/a.py", "/src/a.py", "c/a.py"])
def test_normalize_drive_keeps_path_without_drive(path):
    assert payload.normalize_drive(path) == path


@pytest.mark.parametrize(
    ("command", "is_edit"),
    [
        (r"cat src\payments.py", False),
        (r"Get-Content -Path .\src\payments.py -TotalCount 20 2>$null", False),
        (rf"Get-Content -LiteralPath '{FILE}' | Select-Object -First 5", False),
        (r"Set-Location -Path src; type payments.py", False),
        (r'& "C:\Program Files\rg.exe" RETRY src\payments.py', False),
        ("cd /c/Users/dev && cat shop/src/payments.py", False),
        ("cat /c/Users/dev/shop/src/payments.py", False),
        (r"'x' | Set-Content src\payments.py", True),
        (r"echo x >> src\payments.py", True),
    ],
)
def test_shell_parser_finds_file_in_windows_command(command, is_edit):
    assert list_accesses("PowerShell", {"command": command}) == [(FILE, is_edit)]
