"""A range of lines in one version of a file."""

from whydone.records import Record


class LineRange(Record):
    """Line numbers start at 1, and both ends are included."""

    path: str
    first: int
    last: int
    commit: str = ""  # the version that the lines are numbered in; empty for the working tree

    @property
    def label(self) -> str:
        return f"{self.first}-{self.last}" if self.last > self.first else str(self.first)
