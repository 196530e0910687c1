"""Edit an entry in $VISUAL or $EDITOR. The result is redacted and validated before it is written.

A rejected edit is kept as a draft, which the next `whydone edit` of that entry reopens.
To discard the draft, save it as an empty file."""

import argparse
import os
from pathlib import Path
from zlib import crc32

from whydone.cli import output
from whydone.cli.arguments import add_dry_run_option, add_id_argument
from whydone.cli.editor import read_user_file, run_editor
from whydone.cli.terminal import print_diff
from whydone.errors import EntryError, WhydoneError, format_error
from whydone.filesystem import read_bytes, write_atomically
from whydone.journal.backup import DRAFTS_DIRECTORY_NAME
from whydone.journal.parser import read_entry_text
from whydone.operations.modify_entry import (
    ConcurrentModificationError,
    EntrySnapshot,
    read_entry_snapshot,
    rewrite_entry,
)
from whydone.operations.transaction import WriteResult
from whydone.project.discovery import Project, find_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_id_argument(parser)
    add_dry_run_option(parser, "show the diff and keep the edit as a draft, without changing the entry")


def run_command(args: argparse.Namespace) -> int:
    project = find_project()
    snapshot = read_entry_snapshot(project, args.id)
    if not (output.is_interactive() or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise WhydoneError(
            "Cannot start the default editor without a terminal.",
            hint="Set $EDITOR, or edit the entry's file and run `whydone validate`.",
        )
    draft_path = _prepare_draft(project, snapshot)
    write_result = _edit_until_valid(project, snapshot, draft_path, dry_run=args.dry_run)
    if not (write_result and args.dry_run):
        os.unlink(draft_path)
    if not write_result:
        output.print_info("Nothing changed.")
        return 0
    if args.dry_run:
        print_diff(snapshot.text, write_result.text)
    output.print_result(("Would update " if args.dry_run else "Updated ", "green"), write_result.id)
    output.print_warnings(write_result.warnings)
    return 0


def _prepare_draft(project: Project, snapshot: EntrySnapshot) -> str:
    """Return the path of the draft for `snapshot`. If there is none, create one that only this user can read."""
    content = snapshot.text.encode()
    drafts_directory = Path(project.state_directory, DRAFTS_DIRECTORY_NAME)
    # The path includes the checksum of the original text, so that an old draft never reverts a pulled change.
    draft_path = drafts_directory / f"{crc32(content):08x}" / f"{snapshot.id}.md"
    for existing_path in drafts_directory.glob("*/*.md"):
        if existing_path.stem == snapshot.id and existing_path != draft_path:
            output.print_warning(f"The entry has changed since your previous draft, which is still in {existing_path}.")
    if read_bytes(str(draft_path)) in (None, content):
        draft_path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(str(draft_path), content, 0o600)
    else:
        output.print_info("Reopening your previous draft. To discard it, save it as an empty file.")
    return str(draft_path)


def _edit_until_valid(
    project: Project, snapshot: EntrySnapshot, draft_path: str, *, dry_run: bool
) -> WriteResult | None:
    """Run the editor on `draft_path` and rewrite the entry. Return None if the draft is unchanged or empty."""
    while True:
        run_editor(draft_path)
        try:
            text = _read_draft(draft_path)
            if text == snapshot.text or not text.strip():
                return None
            return rewrite_entry(project, snapshot, text, dry_run=dry_run)
        except ConcurrentModificationError as error:
            raise WhydoneError(str(error), hint=f"Your draft is in {draft_path}.") from None
        except (WhydoneError, OSError) as error:
            message = format_error(error)
            if output.is_interactive():
                output.print_error(message)
                if output.ask_confirmation("Edit it again?", flag="", default=True):
                    continue
                message = "The entry was not changed."
            raise WhydoneError(message, hint=f"Run `whydone edit {snapshot.id}` to reopen your draft.") from None


def _read_draft(path: str) -> str:
    """Read UTF-8 verbatim, to preserve line endings. Decode any other encoding as `save` does."""
    try:
        return read_entry_text(path)
    except EntryError:
        return read_user_file(path)
