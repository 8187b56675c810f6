"""How a check declares itself.

A check's module is imported on every commit, even one that it has no interest in. So it holds
only this declaration, and imports its parsers inside `find`, once there is something to read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pawl.checks.finding import Fact, Finding
    from pawl.checks.job import Job
    from pawl.settings.schema import Option
    from pawl.snapshots.snapshot import Snapshot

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
