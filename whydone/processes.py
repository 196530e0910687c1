"""Run CPU-bound work in forked processes.

`ProcessPoolExecutor` is unsuitable: it takes 20 ms to import, its forked workers outlive a killed hook and keep its
stdout open, and spawned ones put the working directory, which may be an untrusted clone, on their import path.
"""

import marshal
import os
import sys
lazy import threading
lazy from collections.abc import Callable, Generator, Iterable, Sequence
lazy from typing import Any

_MAX_PROCESS_COUNT = 4
_SIGKILL = 9  # `signal` imports `enum`


class Worker:
    """A forked process that computes `results`, a lazy iterable of values that `marshal` supports, except None."""

    def __init__(self, results: Iterable[Any]) -> None:
        read_fd, write_fd = os.pipe()
        self._pipe, self._pid = open(read_fd, "rb"), 0  # noqa: SIM115
        with open(write_fd, "wb") as output:
            try:
                self._pid = os.fork()
            except OSError:  # a limit on processes or memory
                return
            if not self._pid:
                try:
                    self._pipe.close()  # so that a write fails if the parent is killed
                    for result in results:
                        marshal.dump(marshal.dumps(result), output)  # nested, or `load` reads once for each object
                        output.flush()
                finally:
                    os._exit(0)

    def read_result(self) -> Any:
        """Wait for the next result. Return None if the process has failed."""
        try:
            return marshal.loads(marshal.load(self._pipe))
        except EOFError:
            return None

    def close(self) -> None:
        self._pipe.close()
        if self._pid:
            try:
                os.kill(self._pid, _SIGKILL)
                os.waitpid(self._pid, 0)
            except ChildProcessError, ProcessLookupError:  # SIGCHLD is ignored, so the system has reaped it
                pass


def get_max_process_count() -> int:
    """Return how many processes should share work. Forking is safe on Linux, with one thread."""
    if sys.platform != "linux" or ("threading" in sys.modules and threading.active_count() > 1):
        return 1
    return min(os.process_cpu_count() or 1, _MAX_PROCESS_COUNT)


def map_in_processes[T, R](
    function: Callable[[T], R],
    arguments: Sequence[T],
    process_count: int,
    after_fork: Callable[[], object] = lambda: None,
) -> Generator[R]:
    """Like `map`, with `arguments` assigned round-robin to `process_count` workers, unless that is 1.

    `function` must have no side effects. The caller takes over from a worker that fails, so it gets the same results
    and exceptions as without workers. `after_fork` may start threads.
    """
    indexes = range(process_count if process_count > 1 else 0)
    workers = [Worker(map(function, arguments[index::process_count])) for index in indexes]
    try:
        after_fork()
        for index, argument in enumerate(arguments):
            result = workers[index % process_count].read_result() if workers else None
            yield function(argument) if result is None else result
    finally:
        for worker in workers:
            worker.close()
