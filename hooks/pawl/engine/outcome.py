"""What a run of checks comes to."""

from __future__ import annotations

from pawl.errors import COULD_NOT_CHECK, PASSED, REFUSED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pawl.checks.finding import Finding
    from pawl.checks.job import Job
    from pawl.waivers.lookup import Waiver


class Outcome:
    def __init__(self) -> None:
        #: What refuses: introduced and not waived.
        self.findings: list[Finding] = []
        self.inherited = 0
        self.waived: list[tuple[Finding, Waiver]] = []
        #: What could not be checked, one line each.
        self.errors: list[str] = []
        #: What a reader should know of how the verdict was reached.
        self.notes: list[str] = []
        #: Whether some findings were reported with no base to inherit them from.
        self.audited = False
        self.jobs: list[Job] = []

    @property
    def exit_code(self) -> int:
        return COULD_NOT_CHECK if self.errors else REFUSED if self.findings else PASSED
