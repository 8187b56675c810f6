"""Codecov's statuses. The metric is the kind of status, and the scope its name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.tools.tool import ENABLED, OFF, ONLY, SLACK, ConfigFile, Tool
from pawl.text.config import TABLE, Keys, Value, fields, groups

_KINDS = ("project", "patch")
_OPTIONS = {"threshold": SLACK, "informational": OFF, "enabled": ENABLED}
_FILTERS = ("paths", "branches")
_ATTRIBUTES = (
    *("target", *_OPTIONS, *_FILTERS, "base", "flags", "only_pulls", "removed_code_behavior"),
    *("if_ci_failed", "if_no_uploads", "if_not_found", "flag_coverage_not_uploaded_behavior"),
)
_NAMES = "codecov.yml .codecov.yml codecov.yaml .codecov.yaml"


def _statuses(values: Sequence[Value]) -> Iterator[Value]:
    under = _under(values, ("coverage", "status"))
    for kind in _KINDS:
        statuses = _under(under, (kind,))
        # `status: off` and `project: off` both stand for the default status.
        for head in (*under[:1], *statuses[:1]):
            if _is_switch(head):
                yield from _status("default", kind, [head])
        names = [value.keys[0] for value in statuses if len(value.keys) == 1]
        if any(name in _ATTRIBUTES for name in names):
            yield from _status("default", kind, statuses)
        for name in names:
            if name not in _ATTRIBUTES:
                yield from _status(name, kind, _under(statuses, (name,)))
    for noun, name_key in (("flag", "name"), ("component", "component_id")):
        yield from _managed(_under(values, (f"{noun}_management",)), noun, name_key)


def _under(values: Sequence[Value], keys: Keys) -> list[Value]:
    """The value at the keys and all below it, keyed from there."""
    found = [value for value in values if value.keys[: len(keys)] == keys]
    return [value.at(*value.keys[len(keys) :]) for value in found]


def _managed(values: Sequence[Value], noun: str, name_key: str) -> Iterator[Value]:
    """The `statuses` lists of flag or component management."""
    for owner in (_under(values, ("default_rules",)), *groups(values, f"individual_{noun}s")):
        name = fields(owner).get(name_key)
        for status in groups(owner, "statuses"):
            kind, prefix = map(fields(status).get, ("type", "name_prefix"))
            words = [noun, name.plain if name else "defaults", prefix.plain if prefix else ""]
            if kind and kind.plain in _KINDS:
                yield from _status(" ".join(words).strip(), kind.plain, status)


def _status(scope: str, kind: str, values: Sequence[Value]) -> Iterator[Value]:
    """`values` are the status itself, and then its attributes."""
    head = values[0]
    given = {value.keys[0]: value for value in values if len(value.keys) == 1}
    yield given.get("target", head.implying("auto")).at(scope, kind)
    if _is_switch(head):
        yield head.at(scope, ENABLED, kind)
    for key, option in _OPTIONS.items():
        if key in given:
            yield given[key].at(scope, option, kind)
    for value in values:
        # An entry with `!` only leaves something out, as an omit pattern does.
        is_entry = value.is_true and value.text != TABLE and not value.text.startswith("!")
        if is_entry and value.keys[:1] and value.keys[0] in _FILTERS:
            yield value.at(scope, ONLY, kind, value.keys[0])


def _is_switch(value: Value) -> bool:
    """Whether `off` or `true` stands where a table could."""
    return not value.keys and value.plain not in (TABLE, "")


CODECOV = Tool(
    "Codecov",
    dict.fromkeys(_KINDS, ""),
    search_lists=(
        (ConfigFile(_NAMES, _statuses), ConfigFile(_NAMES, _statuses, folders=(".github", "dev"))),
    ),
    names_scopes=True,
    only_at_root=True,
    # Of two files in one folder, which is read depends on the order of a listing.
    lowest_wins=True,
)
