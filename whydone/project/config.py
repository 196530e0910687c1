"""Read the project's settings from `.whydone/config.json`."""

import os
lazy import json

from whydone.filesystem import read_bytes
from whydone.records import Record
from whydone.text import parse_json
lazy from whydone.text import truncate_text

CONFIG_FILE_NAME = "config.json"
MODES = ("ask", "auto", "manual")
GUARD_MODES = ("deny", "warn", "off")
STORAGES = ("committed", "local")
_MAX_REPORTED_VALUE_LENGTH = 40


class Config(Record):
    """The defaults apply if the file is missing or invalid, and make the hooks emit no output."""

    mode: str = "manual"
    storage: str = "committed"
    language: str = ""
    auto_recall: bool = False
    guard: str = "off"
    catalog_bytes: int = 6000
    stale_after_days: int = 90
    error: str = ""  # why the file was rejected


def read_config(journal_directory: str) -> Config:
    try:
        data = read_bytes(os.path.join(journal_directory, CONFIG_FILE_NAME))
        if data is None:
            return Config(error="the file is missing")
        values = parse_json(data)
    except (OSError, ValueError, RecursionError) as error:
        return Config(error=f"it cannot be read as JSON ({error})")
    if not isinstance(values, dict):
        return Config(error="it is not a JSON object")
    config = Config(
        mode=values.get("mode", ""),
        storage=values.get("storage", Config.storage),
        language=values.get("language") or "",
        auto_recall=values.get("autoRecall", True),
        guard=values.get("guard", "deny" if values.get("autoRecall", True) else "off"),
        catalog_bytes=values.get("catalogBytes", Config.catalog_bytes),
        stale_after_days=values.get("staleAfterDays", Config.stale_after_days),
    )
    checks = (
        ("configVersion", "1", values.get("configVersion") == 1),
        ("mode", "ask, auto or manual", config.mode in MODES),
        ("storage", "committed or local", config.storage in STORAGES),
        ("language", "a string", isinstance(config.language, str)),
        ("autoRecall", "true or false", isinstance(config.auto_recall, bool)),
        ("guard", "deny, warn or off", config.guard in GUARD_MODES),
        ("catalogBytes", "a non-negative integer", _is_count(config.catalog_bytes)),
        ("staleAfterDays", "a non-negative integer", _is_count(config.stale_after_days)),
    )
    for key, expected, is_valid in checks:
        if not is_valid:
            actual = truncate_text(json.dumps(values[key]), _MAX_REPORTED_VALUE_LENGTH) if key in values else "missing"
            # An invalid value of another key must not turn a private journal into a committed one.
            storage = "local" if config.storage == "local" else Config.storage
            return Config(error=f"{key} must be {expected}, but is {actual}", storage=storage)
    return config


def _is_count(value: object) -> bool:
    return type(value) is int and value >= 0
