"""The floors that pawl's settings declare: a number at a key, or one that a pattern finds."""

from __future__ import annotations

from pawl.checks.coverage_ratchet import files
from pawl.checks.coverage_ratchet.configuration import whole_text
from pawl.checks.coverage_ratchet.floor import Floor, Gate
from pawl.checks.coverage_ratchet.options import FloorRule, Options
from pawl.checks.coverage_ratchet.tools.tool import Tool
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text import config
from pawl.text.config import TABLE, Value
from pawl.text.patterns import UserPattern

DECLARED = Tool("home-made", {}, names_gates=True)


def _name(rule: FloorRule) -> str:
    return rule.pattern.text if rule.pattern else rule.key or ""


def unmatched(rule: FloorRule) -> str:
    return f"the home-made floor '{_name(rule)}' finds nothing in {rule.path.globs[0]}"


def declared_floors(run: Run[Options], snapshot: Snapshot, rule: FloorRule) -> list[Floor]:
    metric = "budget" if rule.direction == "down" else "floor"
    named = [path for path in snapshot.paths() + snapshot.symlinks() if rule.path(path)]
    floors = []
    for path, target in snapshot.resolve_links(named).items():
        if target is None or run.is_excluded(path):
            continue
        try:
            source = whole_text(target, snapshot.text(target))
            values = (
                _matched(source, rule.pattern) if rule.pattern else _at_key(source, _name(rule))
            )
        except CannotCheck as error:
            run.cannot_check(snapshot, str(error))
            continue
        gate = Gate(path, (_name(rule),))
        for value in values:
            on = None if _is_in_comment(source.text, value) else value
            floors.append(Floor(DECLARED, "", "", metric, value, gate, is_own=True, on=on))
    return floors


def _is_in_comment(text: str, value: Value) -> bool:
    """A pattern still finds a line that was commented out."""
    line = text[text.rfind("\n", 0, value.start) + 1 : value.start]
    return line.lstrip().startswith(("# ", "//", "<!--"))


def _matched(source: Value, pattern: UserPattern) -> list[Value]:
    """Of each match, the first group that holds a digit, or else the whole."""
    values = []
    for found in pattern.matches(source.text, source.path):
        numbered = enumerate(found.groups(""), 1)
        group = next((number for number, text in numbered if any(map(str.isdigit, text))), 0)
        values.append(source.part(*found.span(group)))
    return values


def _at_key(source: Value, key: str) -> list[Value]:
    syntax = files.data_syntax_of(source.path)
    # A name such as .budgetrc does not tell its syntax.
    for attempt in ("json", "toml", "yaml", "ini") if syntax == files.NUMBERS else (syntax,):
        try:
            values = config.read(attempt, source.path, source.text)
        except config.Malformed:
            continue
        at_key = {one.keys: one for one in values if ".".join(one.names).lower() == key.lower()}
        if numbers := [value for value in at_key.values() if value.text != TABLE]:
            return numbers
    return []
