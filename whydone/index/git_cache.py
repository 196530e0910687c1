"""Cached results of git commands. A key names immutable objects, or its value holds the state that it is valid for."""

import marshal
lazy import sqlite3
lazy from collections.abc import Callable, Iterable
lazy from typing import Any

from whydone.index.database import encode_text, open_cache

_SCHEMA = "CREATE TABLE results (key BLOB PRIMARY KEY, value BLOB)"
_LOCK_TIMEOUT_SECONDS = 0.1  # running git again is faster than waiting for another process


class GitCache:
    """A key-value store that is opened on first use, and written once, when closed. None is not a value."""

    def __init__(self, journal_directory: str) -> None:
        self._journal_directory = journal_directory
        self._connection: sqlite3.Connection | None = None
        self._new_values: dict[str, bytes] = {}

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        if self._new_values:
            self._open_database(is_writing=True).close()

    def get(self, key: str) -> Any:
        if key in self._new_values:
            return marshal.loads(self._new_values[key])
        self._connection = self._connection or self._open_database(is_writing=False)
        row = self._connection.execute("SELECT value FROM results WHERE key = ?", (encode_text(key),)).fetchone()
        return marshal.loads(row[0]) if row else None

    def put(self, key: str, value: Any) -> None:
        self._new_values[key] = marshal.dumps(value)

    def get_or_compute[T](self, key: str, compute: Callable[[], T]) -> T:
        value: T | None = self.get(key)
        if value is None:
            self.put(key, value := compute())
        return value

    def get_many[T](
        self, kind: str, names: Iterable[str], compute: Callable[[list[str]], Iterable[tuple[str, T]]]
    ) -> dict[str, T]:
        """Map `names` to their values of `kind`. `compute` yields (name, value) for the uncached names."""
        cached_values = {name: self.get(f"{kind} {name}") for name in names}
        values = {name: value for name, value in cached_values.items() if value is not None}
        if missing_names := [name for name in cached_values if name not in values]:
            for name, value in compute(missing_names):
                self.put(f"{kind} {name}", value)
                values[name] = value
        return values

    def _open_database(self, *, is_writing: bool) -> sqlite3.Connection:
        def insert_values(connection: sqlite3.Connection) -> None:
            rows = ((encode_text(key), value) for key, value in sorted(self._new_values.items()))
            connection.executemany("REPLACE INTO results VALUES (?, ?)", rows)

        return open_cache(
            self._journal_directory,
            "lines",
            schema=_SCHEMA,
            is_current=lambda _connection: not is_writing,
            update=insert_values,
            timeout=_LOCK_TIMEOUT_SECONDS,
        )
