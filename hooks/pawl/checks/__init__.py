"""The table of checks. The check `some-id` is `CHECK` in the module `pawl.checks.some_id`."""

from pawl.core.check import ALWAYS, ONLY_BY_NAME, WHEN_CONFIGURED, Registry

_CHECKS = {
    "banned-phrases": (ALWAYS, "Refuse vague phrasings in task files"),
    "go-test-context": (ALWAYS, "Refuse empty contexts in Go tests"),
    "error-anchors": (ALWAYS, "Refuse troubleshooting rows that the source lacks"),
    "coverage-ratchet": (ALWAYS, "Refuse a lowered coverage floor"),
    "confine": (WHEN_CONFIGURED, "Refuse a shape outside its one package"),
    "layout": (WHEN_CONFIGURED, "Refuse forbidden paths, and files that break their rule"),
    "change": (WHEN_CONFIGURED, "Refuse forbidden edits, and changes that come alone"),
    "generated-fresh": (ONLY_BY_NAME, "Refuse stale generated files"),
    "doc-symbols": (WHEN_CONFIGURED, "Refuse docs that name symbols that do not exist"),
}
CHECKS = Registry(__name__, _CHECKS)
