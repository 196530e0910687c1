"""The command-line entry point: route the arguments, and map exceptions to messages and exit codes."""

import errno
import gc
import os
import sys

lazy from whydone.cli import dispatch, output
lazy from whydone.errors import WhydoneError, format_error
lazy from whydone.hooks.entry_point import run_hook
lazy from whydone.index.scanner import call_with_prefetched_scan
lazy from whydone.project.discovery import discover_project

_GLOBAL_FLAGS = ("--quiet", "-q", "--no-color")  # accepted before the command name too
_QUERY_COMMANDS = ("recall", "why", "search", "show", "list")
_HELP_FLAGS = {"--help", "-h"}
_GC_ALLOCATION_THRESHOLD = 200_000


def start() -> int:
    """Set up the process, run `main` and return its exit code."""
    # With the default settings, cycle collection costs 10% of the indexing time, and 3 ms at every exit.
    gc.set_threshold(_GC_ALLOCATION_THRESHOLD)
    _replace_closed_streams()
    try:
        exit_code = main()
    finally:
        _flush_or_discard_stdout()
        gc.freeze()
    if "atexit" not in sys.modules:  # no library needs the interpreter's shutdown, which takes a millisecond or two
        sys.stderr.flush()
        os._exit(exit_code)
    return exit_code


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # Windows would use its code page for pipes.
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    global_flags, argv = _split_global_flags(sys.argv[1:] if argv is None else argv)
    if argv[:1] == ["hook"] and _HELP_FLAGS.isdisjoint(argv):
        # Bypass argparse, which is slow to import and exits 2 on invalid arguments.
        return run_hook([argument for argument in argv[1:] if argument not in _GLOBAL_FLAGS])
    return _run_command(argv, global_flags)


def _split_global_flags(argv: list[str]) -> tuple[list[str], list[str]]:
    """Return the global flags at the start of `argv`, and the remaining arguments."""
    flag_count = next((index for index, argument in enumerate(argv) if argument not in _GLOBAL_FLAGS), len(argv))
    return argv[:flag_count], argv[flag_count:]


def _run_command(argv: list[str], global_flags: list[str]) -> int:
    try:
        if argv and argv[0] in _QUERY_COMMANDS and _HELP_FLAGS.isdisjoint(argv):
            exit_code = call_with_prefetched_scan(
                discover_project().journal_directory, lambda: dispatch.dispatch_command(argv, global_flags)
            )
        else:
            exit_code = dispatch.dispatch_command(argv, global_flags)
        sys.stdout.flush()
    except KeyboardInterrupt, EOFError:  # Ctrl-C, or Ctrl-D at a prompt
        return 130
    except (WhydoneError, OSError) as error:
        if _is_closed_pipe_error(error):
            return 0
        output.print_error(format_error(error))
        return error.exit_code if isinstance(error, WhydoneError) else 1
    except Exception as error:
        if os.environ.get("WHYDONE_DEBUG"):
            raise
        output.print_error(
            f"Unexpected {error!r}. This is a bug: run again with WHYDONE_DEBUG=1 and report the traceback."
        )
        return 1
    return exit_code


def _is_closed_pipe_error(error: Exception) -> bool:
    """On Windows a write to a closed pipe fails with EINVAL. Unlike for an invalid path, it names no file."""
    is_invalid_write = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (is_invalid_write and sys.platform == "win32")


def _replace_closed_streams() -> None:
    """Open the null device for each standard stream that is None because the parent process closed it."""
    for stream_name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, stream_name) is None:
            setattr(sys, stream_name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115


def _flush_or_discard_stdout() -> None:
    """After a closed pipe or a full disk, Python would retry the flush at exit, print an error and exit 120."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
