"""What checks produce."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple


class Finding(NamedTuple):
    code: str
    path: str
    message: str
    #: What to do. Reports say each distinct text once, so keep particulars in the message.
    help: str
    #: What makes it the same finding after a change: content, never a position. Later entries
    #: are further ways to recognise it, tried in order when the earlier ones match nothing.
    identity: tuple[str, ...]
    #: From 1, in characters. The end is exclusive; with no end, one character is marked.
    line: int = 1
    column: int = 1
    end_line: int = 0
    end_column: int = 0
    #: The phrase or named rule that fired, for counting.
    rule: str = ""
    #: It is about the file and not one line, so a waiver anywhere in the file covers it.
    whole_file: bool = False
    #: An edit to another file could cure it, so it cannot be held against a single write.
    curable_elsewhere: bool = False
    #: Lines shown under the message, such as a short diff.
    detail: str = ""
    #: Filled in by the engine: the hook id, and the text of the line.
    check: str = ""
    source: str = ""


class Fact(NamedTuple):
    """A line of `pawl status`."""

    text: str
    #: It describes something that looks like a guard and enforces nothing.
    idle: bool = False


if TYPE_CHECKING:
    from pawl.core.options import Option
    from pawl.core.run import Job
    from pawl.git.snapshot import Snapshot

    #: An edit to a file's text (empty when the file is new), or the file's exact new bytes.
    Fix = Callable[[str], str] | bytes


def every_path(path: str) -> bool:
    return True


class Check:
    def __init__(
        self,
        *,
        options: Option,
        find: Callable[[Job, Snapshot], Iterable[Finding]],
        paths: Callable[[str], bool] = every_path,
        paths_option: str | None = None,
        fix: Callable[[Job, Sequence[Finding]], Mapping[str, Fix]] | None = None,
        status: Callable[[Job, Sequence[Finding]], Iterable[Fact]] | None = None,
        ratchet: Callable[[Job], bool] | None = None,
        before_write: bool = True,
    ) -> None:
        #: The schema of its settings.
        self.options = options
        #: The findings in one snapshot. The engine calls it for the target, then for each base
        #: if the target had any, and subtracts. It may skip what `job.changed` cannot affect.
        self.find = find
        #: Its default paths, and the key of its settings that replaces them.
        self.paths = paths
        self.paths_option = paths_option
        #: How `--fix` mends findings: a fix for each path.
        self.fix = fix
        #: Its lines in `pawl status`, given the findings of an audit.
        self.status = status
        #: Set for a check that compares the target with `job.bases` itself, and answers whether
        #: the repository has anything for it to guard. It gets a base even in an audit, nothing
        #: is subtracted, and only a waiver that the change adds counts.
        self.ratchet = ratchet
        #: False when every finding is `curable_elsewhere`, so no single write can be denied.
        self.before_write = before_write
