"""List the history in pages, so that a caller that stops early does not pay for all of it."""

from collections.abc import Iterator

from whydone.git.context import GitContext
from whydone.git.runner import run_git

_FIRST_PAGE_COMMIT_COUNT = 2000
_PAGE_GROWTH_FACTOR = 4  # git walks the skipped commits again for each page, so the total stays linear


def iter_commit_shas(git: GitContext, head_sha: str) -> Iterator[str]:
    """Yield the SHAs of the non-merge ancestors of `head_sha`, newest first."""
    skip_count, page_size = 0, _FIRST_PAGE_COMMIT_COUNT
    while True:
        options = ("--no-merges", f"--skip={skip_count}", f"--max-count={page_size}")
        shas = run_git(git, "rev-list", *options, head_sha, "--").split()
        yield from shas
        if len(shas) < page_size:
            return
        skip_count, page_size = skip_count + page_size, page_size * _PAGE_GROWTH_FACTOR
