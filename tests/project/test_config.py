import json

import pytest

from whydone.project.config import read_config

VALID_CONFIG = {"configVersion": 1, "mode": "auto", "storage": "committed"}


def write_and_read_config(directory, content):
    (directory / "config.json").write_bytes(content)
    return read_config(str(directory))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_read_config_applies_defaults_and_ignores_unknown_keys(tmp_path, encoding):
    config = write_and_read_config(
        tmp_path, json.dumps(VALID_CONFIG | {"custom": [1]}, indent="\t").replace("\n", "\r\n").encode(encoding)
    )
    assert config.error == ""
    assert (config.mode, config.auto_recall, config.stale_after_days) == ("auto", True, 90)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("configVersion", 2),
        ("mode", "always"),
        ("mode", ["auto"]),
        ("storage", "cloud"),
        ("language", 7),
        ("autoRecall", "false"),
        ("staleAfterDays", "90"),
        ("staleAfterDays", -1),
    ],
)
def test_read_config_reports_key_and_disables_automation_when_value_is_invalid(tmp_path, key, value):
    config = write_and_read_config(tmp_path, json.dumps(VALID_CONFIG | {key: value}).encode())
    assert config.error.split()[0] == key
    assert (config.mode, config.auto_recall) == ("manual", False)


def test_read_config_keeps_local_storage_when_mode_is_invalid(tmp_path):
    config = write_and_read_config(tmp_path, json.dumps(VALID_CONFIG | {"mode": "atuo", "storage": "local"}).encode())
    assert config.storage == "local"
