"""A typed record with no import cost, for code that the hooks, `recall` and `search` load.

Importing `dataclasses` and `typing` would take a third of a hook's run time. To mypy a `Record` is a keyword-only
dataclass; at run time it is a `SimpleNamespace`. Defaults are class attributes, so they must be immutable.
"""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import dataclass_transform

    @dataclass_transform(kw_only_default=True)
    class Record: ...

else:
    from types import SimpleNamespace as Record

__all__ = ["Record"]
