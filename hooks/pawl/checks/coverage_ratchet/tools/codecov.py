"""Codecov's statuses. The metric is the kind of status, and the scope its name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.tools.tool import ENABLED, OFF, SLACK, Source, Tool
from pawl.text.config import TABLE, Keys, Value, fields, groups

_KINDS = ("project", "patch")
_OPTIONS = {"threshold": SLACK, "informational": OFF, "enabled": ENABLED}
_NAMES = "codecov.yml .codecov.yml codecov.yaml .codecov.yaml"


def _statuses(values: Sequence[Value]) -> Iterator[Value]:
    under = [v.at(*v.keys[2:]) for v in values if v.keys[:2] == ("coverage", "status")]
    options = defaultdict[Keys, dict[str, Value]](dict)
    for value in under:
        if len(value.keys) == 3:
            options[value.keys[:2]][value.keys[2]] = value
    for head in under:
        kinds = [kind for kind in _KINDS if head.keys[:1] in ((), (kind,))]
        for kind in kinds:
            if len(head.keys) < 2 and _is_switch(head):
                yield from _status("default", kind, head, {})
            elif len(head.keys) == 2 and head.keys[1] not in ("target", *_OPTIONS):
                yield from _status(head.keys[1], kind, head, options[head.keys])
    yield from _managed(values)


def _managed(values: Sequence[Value]) -> Iterator[Value]:
    """The `statuses` lists of flag and component management."""
    for noun, name_key in (("flag", "name"), ("component", "component_id")):
        managed = [value for value in values if value.keys[:1] == (f"{noun}_management",)]
        defaults = [value for value in managed if "default_rules" in value.keys]
        for owner in (defaults, *groups(managed, f"individual_{noun}s")):
            name = fields(owner).get(name_key)
            for status in groups(owner, "statuses"):
                given = fields(status)
                kind, prefix = (given.get(key) for key in ("type", "name_prefix"))
                scope = (
                    f"{noun} {name.plain if name else 'defaults'} {prefix.plain if prefix else ''}"
                )
                if kind and kind.plain in _KINDS:
                    yield from _status(scope.strip(), kind.plain, status[0], given)


def _status(scope: str, kind: str, head: Value, given: dict[str, Value]) -> Iterator[Value]:
    yield given.get("target", head.implying("auto")).at(scope, kind)
    if _is_switch(head):
        yield head.at(scope, ENABLED, kind)
    yield from (given[key].at(scope, name, kind) for key, name in _OPTIONS.items() if key in given)


def _is_switch(value: Value) -> bool:
    """Whether `off` or `true` stands where a table could."""
    return value.plain not in (TABLE, "")


CODECOV = Tool(
    "Codecov",
    dict.fromkeys(_KINDS, ""),
    ladders=((Source(_NAMES, _statuses), Source(_NAMES, _statuses, folders=(".github", "dev"))),),
    names_scopes=True,
    only_at_root=True,
    # Of two files in one folder, which is read depends on the order of a listing.
    lowest_wins=True,
)
