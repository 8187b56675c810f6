"""The waivers and the changes to the guard's rules that an agent made."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pawl.agent.agents import AGENTS
from pawl.agent.rules import Rules
from pawl.checks import CHECKS
from pawl.core.runners import CONFIG_FILES
from pawl.core.scope import Scope
from pawl.core.settings import SETTINGS_FILES, Settings, load_settings
from pawl.core.waivers import comment_waivers
from pawl.errors import CannotCheck

_HOOK_FILES = (
    *CONFIG_FILES,
    *(agent.settings for agent in AGENTS.values()),
    ".claude/settings.local.json",
)


def loosenings(scope: Scope, rules: Rules) -> Iterator[str]:
    changed = scope.changed or frozenset()
    yield from _waivers(scope, changed)
    if not changed.isdisjoint(SETTINGS_FILES):
        yield from _settings(scope, rules)
    for path in sorted(changed.intersection(_HOOK_FILES)):
        with suppress(CannotCheck):
            if all(base.text(path) != scope.target.text(path) for base in scope.bases):
                yield f"The agent changed {path}, which decides whether pawl runs"


def _waivers(scope: Scope, changed: frozenset[str]) -> Iterator[str]:
    waivers = [waiver for waiver in comment_waivers(scope.target, changed) if waiver.reason]
    # Those that stayed in their file are paired off first, then those that only moved.
    old = Counter[tuple[str, str, str]]()
    for base in scope.bases if waivers else ():
        old |= Counter((w.check, w.reason, w.path) for w in comment_waivers(base, changed))
    arrived = [w for w in waivers if not _take(old, (w.check, w.reason, w.path))]
    departed = Counter((check, reason) for check, reason, _ in old.elements())
    for check, _, reason, path, line, _ in arrived:
        if not _take(departed, (check, reason)):
            yield f"The agent waived {check} at {path}:{line}: {_shown(reason)}"


def _take(spare: Counter[Any], key: object) -> bool:
    """Uses one up, and says whether there was one."""
    spare[key] -= 1
    return spare[key] >= 0


def _settings(scope: Scope, rules: Rules) -> Iterator[str]:
    try:
        settings = load_settings(scope.target, CHECKS)
    except CannotCheck as error:
        yield f"The agent left pawl's settings unusable: {error}"
        return
    now = _entries(settings.written)
    before = [
        _entries(rules.written or {}),
        *(_entries(Settings(CHECKS).of_base(base).written) for base in scope.bases[1:]),
    ]
    for entry in now:
        if not any(entry in entries for entries in before):
            yield f"The agent changed the settings in {settings.path}: added {entry}"
    for entry in before[0]:
        if entry not in now and all(entry in entries for entries in before):
            yield f"The agent changed the settings in {rules.path}: removed {entry}"


def _entries(value: object, name: str = "") -> list[str]:
    """The settings as one line for each value, or for each item of a list."""
    if isinstance(value, dict) and (value or not name):
        prefix = f"{name}." if name else ""
        return [line for key, inner in value.items() for line in _entries(inner, prefix + key)]
    items = value if isinstance(value, list) and value else [value]
    return [f"{name} {_shown(item)}" for item in items]


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
