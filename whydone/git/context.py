"""The first argument of every git operation."""

import os
lazy from collections.abc import Callable, Iterator
lazy from concurrent.futures import ThreadPoolExecutor

# Inside a git hook these point at the caller's repository, or change how arguments are parsed.
INHERITED_VARIABLES = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY",
    "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
)  # fmt: skip
# Page faults otherwise take a third of git's time, and a tenth of a hook's. The user's own value takes precedence.
GLIBC_TUNABLES = f"glibc.malloc.hugetlb=1:glibc.malloc.top_pad={16 << 20}"
_MAX_PROCESS_COUNT = 8


class GitContext:
    """The directory that git runs in, and the `time.monotonic()` value after which it is killed."""

    def __init__(self, root: str | os.PathLike[str], deadline: float | None = None) -> None:
        self.root, self.deadline = os.fspath(root), deadline


def map_concurrently[T, R](function: Callable[[T], R], arguments: list[T]) -> Iterator[R]:
    """Like `map`, on a thread pool, for a `function` that spends its time waiting for git."""
    if len(arguments) < 2:  # not worth the import
        yield from map(function, arguments)
        return
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_PROCESS_COUNT)) as pool:
        yield from pool.map(function, arguments)
