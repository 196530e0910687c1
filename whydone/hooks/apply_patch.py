"""Parse the argument of the `apply_patch` tool, whose hunks have no line numbers."""

from whydone.records import Record

type PatchHunk = list[str]  # diff lines, each with its "+", "-" or " " prefix


class FilePatch(Record):
    path: str
    old_path: str  # empty for an added file
    hunks: list[PatchHunk]  # none for a deleted file
    is_deletion: bool


def is_patch(text: str) -> bool:
    return text.lstrip().startswith("*** Begin Patch")


def parse_patch(patch: str) -> list[FilePatch]:
    file_patches: list[FilePatch] = []
    for line in patch.replace("\r\n", "\n").partition("\n*** End Patch")[0].split("\n"):
        action, _, path = line.partition(": ")
        if action in ("*** Add File", "*** Update File", "*** Delete File"):
            old_path = "" if "Add" in action else path.strip()
            file_patches.append(
                FilePatch(path=path.strip(), old_path=old_path, hunks=[[]], is_deletion="Delete" in action)
            )
        elif not file_patches:
            continue
        elif action == "*** Move to":
            file_patches[-1].path = path.strip()
        elif line.startswith(("@@", "***")):
            file_patches[-1].hunks.append([])
        else:
            file_patches[-1].hunks[-1].append(line or " ")
    for file_patch in file_patches:
        file_patch.hunks = list(filter(None, file_patch.hunks))
    return [file_patch for file_patch in file_patches if file_patch.path]
