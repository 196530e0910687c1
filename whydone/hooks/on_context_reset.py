"""The compact and reset hooks, for agents that lose or switch their context without a session-start event."""

from whydone.hooks.protocol import HookEvent
from whydone.hooks.session import MarkerKind, Session
from whydone.project.config import Config
from whydone.project.discovery import Project
lazy from whydone.hooks.on_session_start import format_start_context


def handle_event(project: Project, config: Config, event: HookEvent) -> str:
    """Make every entry unseen again."""
    Session(project, event.session_id).delete_markers(MarkerKind.SHOWN)
    return ""


def handle_compaction(project: Project, config: Config, event: HookEvent) -> str:
    """Also leave the session-start context for the next hook that can inject it."""
    handle_event(project, config, event)
    session = Session(project, event.session_id)
    session.pop_deferred_text()  # two compactions in a row need one catalog
    session.defer_text(format_start_context(project, event))
    return ""
