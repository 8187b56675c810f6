"""What the command line asks a check to judge."""

from collections.abc import Sequence
from typing import NamedTuple


class Request(NamedTuple):
    #: A check's id, or "pawl" for all of them.
    hook_id: str
    #: As they were given, from the current folder.
    paths: Sequence[str] = ()
    staged: bool = False
    base: str | None = None
    audit: bool = False
    fix: bool = False

    @property
    def has_flag(self) -> bool:
        return self.staged or self.audit or self.base is not None
