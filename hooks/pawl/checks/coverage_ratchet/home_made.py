"""The floors that the settings describe: a number at a key, or one that a pattern finds."""

from __future__ import annotations

from collections.abc import Iterator

from pawl.checks.coverage_ratchet.floor import Floor, Gate
from pawl.checks.coverage_ratchet.options import FloorRule, Options
from pawl.checks.coverage_ratchet.tools.generic import HOME_MADE
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text import config
from pawl.text.config import TABLE, Value
from pawl.text.paths import ending_of

_SYNTAXES = {
    ending: syntax
    for syntax, endings in {
        "toml": "toml",
        "yaml": "yml yaml",
        "json": "json jsonc json5",
        "ini": "ini cfg conf properties env",
        "xml": "xml props csproj",
        "javascript": "js mjs cjs ts mts cts",
    }.items()
    for ending in endings.split()
}


def _name(rule: FloorRule) -> str:
    return rule.pattern.text if rule.pattern else rule.key or ""


def unmatched(rule: FloorRule) -> str:
    return f"the home-made floor '{_name(rule)}' finds nothing in {rule.path.globs[0]}"


def home_made_floors(run: Run[Options], snapshot: Snapshot, rule: FloorRule) -> Iterator[Floor]:
    metric = "budget" if rule.direction == "down" else "floor"
    for path in filter(rule.path, snapshot.paths()):
        if not run.is_excluded(path):
            gate = Gate(path, (_name(rule),))
            text = snapshot.text(path)
            for value in _values(run, snapshot, path, text, rule):
                on = None if _is_in_comment(text, value) else value
                yield Floor(HOME_MADE, "", "", metric, value, gate, is_own=True, on=on)


def _is_in_comment(text: str, value: Value) -> bool:
    """A pattern still finds a line that was commented out."""
    line = text[text.rfind("\n", 0, value.start) + 1 : value.start]
    return line.lstrip().startswith(("# ", "//", "<!--"))


def _values(
    run: Run[Options], snapshot: Snapshot, path: str, text: str, rule: FloorRule
) -> list[Value]:
    if rule.pattern:
        whole = Value((), text, path, 0, len(text))
        found = rule.pattern.matches(text, path)
        return [whole.part(*one.span(_number_group(one.groups()))) for one in found]
    syntax = _SYNTAXES.get(ending_of(path))
    # A name such as .budgetrc does not tell its syntax.
    for attempt in [syntax] if syntax else ("json", "toml", "yaml", "ini"):
        try:
            values = config.read(attempt, path, text)
        except config.Malformed:
            continue
        except CannotCheck as error:
            run.cannot_check(snapshot, str(error))
            break
        key = _name(rule).lower()
        at_key = {v.keys: v for v in values if ".".join(v.names).lower() == key}
        if numbers := [value for value in at_key.values() if value.text != TABLE]:
            return numbers
    return []


def _number_group(groups: tuple[str | None, ...]) -> int:
    """The first group that holds a digit, or else the whole match."""
    numbered = enumerate(groups, 1)
    return next((n for n, text in numbered if text and any(map(str.isdigit, text))), 0)
