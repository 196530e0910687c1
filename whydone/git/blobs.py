"""Identify file contents by their blob ids, and read them."""

import os
from zlib import adler32, crc32
lazy from collections.abc import Iterable

from whydone.git.commits import try_resolve_commit
from whydone.git.context import GitContext
from whydone.git.runner import join_lines, run_git

BLOB_DIGITS = 12
_MAX_READ_BYTES = 1 << 20


def build_placeholder_id(text: str) -> str:
    """Return an id in the format of a blob id, for a state that has no blob. A deleted file's `text` is its path."""
    return f"{crc32(os.fsencode(text)):08x}{adler32(os.fsencode(text)):08x}"[:BLOB_DIGITS]


def hash_files(git: GitContext, paths: Iterable[str]) -> dict[str, str]:
    """Map each of `paths` to the abbreviated id that a commit of the working tree would give it."""
    blob_ids, file_paths = {}, []
    for path in paths:
        absolute_path = os.path.join(git.root, path)
        if os.path.islink(absolute_path):
            blob_ids[path] = run_git(git, "hash-object", "--stdin", stdin=os.readlink(absolute_path))
        elif os.path.isfile(absolute_path) and os.access(absolute_path, os.R_OK):
            file_paths.append(path)
        elif os.path.exists(os.path.join(absolute_path, ".git")):  # a submodule
            blob_ids[path] = try_resolve_commit(GitContext(absolute_path, git.deadline), "HEAD")
        else:
            blob_ids[path] = build_placeholder_id(path)
    if file_paths:
        output = run_git(git, "hash-object", "--stdin-paths", stdin=join_lines(map(_quote_path, file_paths)))
        blob_ids |= zip(file_paths, output.split(), strict=True)
    return {path: blob_id[:BLOB_DIGITS] for path, blob_id in blob_ids.items()}


def resolve_blob_ids(git: GitContext, names: list[str]) -> dict[str, str]:
    """Map each of `names`, as COMMIT:PATH, to its abbreviated id, or to "" if it does not exist."""
    names = [name for name in names if "\n" not in name]
    rows = run_git(git, "cat-file", "--batch-check=%(objectname)", stdin=join_lines(names)).split("\n") if names else []
    return {name: "" if row.endswith(" missing") else row[:BLOB_DIGITS] for name, row in zip(names, rows, strict=False)}


def read_blobs(git: GitContext, names: Iterable[str]) -> dict[str, bytes]:
    """Map each of `names`, a blob id or COMMIT:PATH, to its content. Missing and large blobs are omitted."""
    names = [name for name in dict.fromkeys(names) if "\n" not in name]
    rows = run_git(git, "cat-file", "--batch-check", stdin=join_lines(names)).split("\n")[:-1] if names else []
    blob_ids = {
        name: fields[0]
        for name, row in zip(names, rows, strict=True)
        if (fields := row.split(" "))[1] == "blob" and fields[-1].isdecimal() and int(fields[-1]) <= _MAX_READ_BYTES
    }
    if not (unique_ids := list(dict.fromkeys(blob_ids.values()))):
        return {}
    output = run_git(git, "cat-file", "--batch", stdin=join_lines(unique_ids)).encode("utf-8", "surrogateescape")
    contents, offset = {}, 0
    for blob_id in unique_ids:
        start = output.index(b"\n", offset) + 1
        end = start + int(output[offset:start].split()[2])
        contents[blob_id], offset = output[start:end], end + 1
    return {name: contents[blob_id] for name, blob_id in blob_ids.items()}


def _quote_path(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
