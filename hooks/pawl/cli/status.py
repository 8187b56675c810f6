"""`pawl status`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pawl.checks.finding import Fact
from pawl.cli.arguments import Parser
from pawl.cli.output import complain
from pawl.errors import COULD_NOT_CHECK, PASSED
from pawl.report.escape import as_json, coloured, counted, printable
from pawl.snapshots.git import Repository
from pawl.status.survey import Survey, survey


def main(arguments: Sequence[str]) -> int:
    parser = Parser("pawl status", "Show what is really enforced in this working tree.")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    options = parser.parse_args(arguments)
    found = survey(Repository())
    print(as_json(_as_record(found)) if options.format == "json" else "\n".join(_lines(found)))
    for error in found.errors:
        complain(error)
    return COULD_NOT_CHECK if found.errors else PASSED


def _as_record(found: Survey) -> dict[str, object]:
    def listed(facts: list[Fact]) -> list[dict[str, object]]:
        return [fact._asdict() for fact in facts]

    return {
        "setup": listed(found.setup),
        "checks": [check._asdict() | {"facts": listed(check.facts)} for check in found.checks],
        "waivers": listed(found.waivers),
        "errors": found.errors,
    }


def _lines(found: Survey) -> Iterator[str]:
    yield from map(_line, found.setup)
    for check in found.checks:
        counts = [] if check.files is None else [f"{counted(check.files, 'file')} in scope"]
        if check.findings is None:
            counts.append("not run here, because it runs commands")
        else:
            counts.append(counted(check.findings, "inherited finding"))
        yield f"\n{coloured(check.check, '1')}: {', '.join(counts)}"
        yield from map(_line, check.facts)
    yield f"\n{coloured('waivers', '1')}: {len(found.waivers) or 'none'}"
    yield from map(_line, found.waivers)
    facts = (*found.setup, *found.waivers, *(f for check in found.checks for f in check.facts))
    if any(fact.idle for fact in facts):
        yield f"\n{coloured('!', '1;33')} marks what enforces nothing."


def _line(fact: Fact) -> str:
    return f"{coloured('!', '1;33') if fact.idle else ' '} {printable(fact.text)}"
