"""The table of checks. The check `some-id` is `CHECK` in the module `pawl.checks.some_id`.

Each is declared as a `check`, is handed a `job` and yields each `finding`. Inside them, a name has
one meaning: `paths` picks files, `sieve` spares a parse, `reach` is what a change can affect,
`identity` knows a finding again after an edit, and `wording` is what the user reads.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pawl.core.check import Check

# When `pawl check`, `pawl status` and the agent guard include a check.
ALWAYS = "always"
WHEN_CONFIGURED = "when the settings have its table"
ONLY_BY_NAME = "never, because it runs commands"

CHECKS = {
    "banned-phrases": (ALWAYS, "Refuse vague phrasings in task files"),
    "go-test-context": (ALWAYS, "Refuse empty contexts in Go tests"),
    "error-anchors": (ALWAYS, "Refuse troubleshooting rows that the source lacks"),
    "coverage-ratchet": (ALWAYS, "Refuse a lowered coverage floor"),
    "confine": (WHEN_CONFIGURED, "Refuse a shape outside its one package"),
    "layout": (WHEN_CONFIGURED, "Refuse missing companions and forbidden paths"),
    "generated-fresh": (ONLY_BY_NAME, "Refuse stale generated files"),
    "doc-symbols": (WHEN_CONFIGURED, "Refuse docs that name symbols that do not exist"),
}


def load_check(check_id: str) -> Check:
    check: Check = import_module(f"{__name__}.{check_id.replace('-', '_')}").CHECK
    return check
