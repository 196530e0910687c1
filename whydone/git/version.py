"""The oldest supported version of git."""

from whydone.errors import GitError

MINIMUM_VERSION = (2, 31)  # `--diff-merges=`


def ensure_supported_version(version_text: str) -> None:
    """Raise GitError if `version_text`, the output of `git --version`, is older than `MINIMUM_VERSION`."""
    version = version_text.removeprefix("git version ").strip()
    numbers = version.split(".")[:2]
    if all(map(str.isdecimal, numbers)) and tuple(map(int, numbers)) < MINIMUM_VERSION:
        minimum_version = ".".join(map(str, MINIMUM_VERSION))
        raise GitError(f"whydone needs git {minimum_version} or later, and this is {version}.", hint="Upgrade git.")
