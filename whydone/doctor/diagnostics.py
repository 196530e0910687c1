"""The input and the output of a check."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

from packaging.version import Version

from whydone import __version__
from whydone.errors import WhydoneError
from whydone.installer.file_reader import FileParseError, FileReader
from whydone.installer.options import InstallOptions
from whydone.installer.plan import Plan
from whydone.installer.state import InstallState
from whydone.installer.target import InstallTarget
from whydone.project.agents import AGENTS, Agent

_DEFAULT_FIX = "Fix that, and run `whydone doctor` again."


class Severity(StrEnum):
    OK = auto()
    WARNING = auto()  # the installation works, and the user may have chosen this
    FAILURE = auto()


@dataclass(frozen=True)
class Diagnostic:
    severity: Severity
    message: str
    fix: str = ""


def build_success(message: str) -> Diagnostic:
    return Diagnostic(Severity.OK, message)


def build_warning(message: str, fix: str) -> Diagnostic:
    return Diagnostic(Severity.WARNING, message, fix)


def build_failure(message: str, fix: str) -> Diagnostic:
    return Diagnostic(Severity.FAILURE, message, fix)


def run_check[**P](check: Callable[P, Iterable[Diagnostic]], *args: P.args, **kwargs: P.kwargs) -> Iterator[Diagnostic]:
    """Yield the diagnostics of `check`, converting an error that would abort another command to a failure."""
    try:
        yield from check(*args, **kwargs)
    except FileParseError as error:
        yield build_failure(error.message, "Correct that line.")
    except WhydoneError as error:
        yield build_failure(f"{error.message.removesuffix('.')}.", error.hint or _DEFAULT_FIX)
    except OSError as error:
        path_prefix = f"{error.filename}: " if error.filename else ""
        yield build_failure(f"{path_prefix}{error.strerror or error}.", _DEFAULT_FIX)


@dataclass(frozen=True)
class Installation:
    target: InstallTarget
    state: InstallState

    @property
    def reader(self) -> FileReader:
        return FileReader(self.target)

    @property
    def agents(self) -> list[Agent]:
        return [AGENTS[name] for name in self.state.answers.agents]

    @property
    def is_from_newer_version(self) -> bool:
        return bool(self.state.lock and self.state.lock.version > Version(__version__))

    def plan_update(self, plan_artifact: Callable[[Plan, InstallOptions], None]) -> Plan:
        """Return the changes that `update` would make to one artifact."""
        plan = Plan(self.target)
        plan.machine_lock.agents |= set(self.state.answers.agents)
        plan_artifact(plan, InstallOptions(self.state.answers))
        return plan

    def format_command(self, arguments: str = "update") -> str:
        return f"`whydone {arguments}{'' if self.target.project else ' --global'}`"

    def build_update_failure(self, message: str) -> Diagnostic:
        """Return a failure whose fix is to run `update`."""
        return build_failure(message, f"Run {self.format_command()}.")
