"""Holds an agent's finish while it has introduced findings, but never for ever.

It also tells the person what the agent waived, and what it changed in the guard's own rules.
"""

from __future__ import annotations

import json
from binascii import crc32
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pawl.agent import messages
from pawl.agent.agents import AGENTS
from pawl.agent.protocols import Answer
from pawl.agent.workspace import Checker, Rules, Workspace
from pawl.checks import CHECKS
from pawl.core.check import Finding
from pawl.core.runners import CONFIG_FILES
from pawl.core.scope import Scope
from pawl.core.settings import SETTINGS_FILES, Settings, load_settings
from pawl.core.waivers import Waiver, comment_waivers
from pawl.errors import PawlError

MAX_HOLDS = 3


class _Tally(NamedTuple):
    #: How many finishes in a row have been held.
    holds: int = 0
    #: The findings that the last release left to the person. They hold no later finish.
    released: Sequence[int] = ()


def judge_finish(workspace: Workspace, *, is_retry: bool, is_here: bool) -> Answer:
    """`is_here` says whether the agent is in this checkout. If not, the answer names it."""
    scope = workspace.baseline.scope(workspace.working, workspace.selection)
    checker = Checker(workspace, scope.target)
    findings = checker.findings(checker.settings.suite(), scope) if scope.changed else []
    news = _untold_news(workspace, checker, scope)
    elsewhere = "" if is_here else workspace.checkout.root

    tallies = workspace.recall("tally")
    tally = _Tally(*tallies[-1]) if tallies else _Tally()
    released = set(tally.released)
    fresh = [finding for finding in findings if _key(finding) not in released]
    # Another hook can keep the agent going after a release. That starts no new round.
    was_just_released = is_retry and released and not tally.holds
    if fresh and tally.holds < MAX_HOLDS and not was_just_released:
        holds = tally.holds + 1
        if workspace.remember("tally", _Tally(holds, tally.released)):  # Or it might never end.
            checker.log("finish", scope, fresh, "held")
            reason = messages.hold(fresh, holds, MAX_HOLDS, elsewhere)
            return Answer(reason, messages.notice([], news, elsewhere))

    remaining = {_key(finding) for finding in findings}
    if tally.holds or remaining != released:
        workspace.remember("tally", _Tally(released=sorted(remaining)))
    if fresh:
        checker.log("finish", scope, fresh, "released")
    if news:
        workspace.remember("told", news)
    return Answer(notice=messages.notice(findings, news, elsewhere))


def _key(finding: Finding) -> int:
    """A checksum, so that the session's notes hold no text from the repository."""
    return crc32(ascii((finding.code, finding.path, finding.identity[0])).encode())


# What the person should know, whether or not the finish is held


def _untold_news(workspace: Workspace, checker: Checker, scope: Scope) -> list[str]:
    changed = scope.changed or frozenset()
    news = []
    for waiver in _added_waivers(scope, changed):
        place = f"{waiver.path}:{waiver.line}"
        news.append(f"The agent waived {waiver.check} at {place}: {_quoted(waiver.reason)}")
    if not changed.isdisjoint(SETTINGS_FILES):
        news += _changes_to_settings(scope, workspace.rules)
    news += _changes_to_hooks(scope, changed)
    news += _findings_on_other_branches(workspace, checker)
    news += [f"Not checked: {error}" for error in checker.errors]
    for path in workspace.baseline.unsaved_and_edited(workspace.repository.root):
        if workspace.is_checked(path):
            news.append(f"Not checked: {path}, as no copy was kept at the start")
    told = set().union(*workspace.recall("told"))
    return [line for line in news if line not in told]


def _added_waivers(scope: Scope, changed: frozenset[str]) -> list[Waiver]:
    waivers = [waiver for waiver in comment_waivers(scope.target, changed) if waiver.reason]
    if not waivers:
        return []
    old = Counter[Waiver]()
    for base in scope.bases:
        old |= Counter(waiver._replace(line=0) for waiver in comment_waivers(base, changed))
    # Those that stayed in their file are paired off first, then those that only moved.
    arrived = _unpaired(waivers, old, line=0)
    departed = Counter(waiver._replace(path="") for waiver in old.elements())
    return _unpaired(arrived, departed, line=0, path="")


def _unpaired(waivers: list[Waiver], spare: Counter[Waiver], **blanks: Any) -> list[Waiver]:
    """The waivers with no equal in `spare` once `blanks` are applied. Each match uses one up."""
    unpaired = []
    for waiver in waivers:
        key = waiver._replace(**blanks)
        if spare[key]:
            spare[key] -= 1
        else:
            unpaired.append(waiver)
    return unpaired


def _changes_to_settings(scope: Scope, rules: Rules) -> Iterator[str]:
    try:
        settings = load_settings(scope.target, CHECKS)
    except PawlError as error:
        yield f"The agent left pawl's settings unusable: {error}"
        return
    now = _entries(settings.written)
    at_start = _entries(rules.written or {})
    # What arrived with other people's commits is not the agent's doing.
    pulled = [_entries(Settings(CHECKS).of_base(base).written) for base in scope.bases[1:]]
    for entry in now:
        if not any(entry in entries for entries in (at_start, *pulled)):
            yield f"The agent changed the settings in {settings.path}: added {entry}"
    for entry in at_start:
        if entry not in now and all(entry in entries for entries in pulled):
            yield f"The agent changed the settings in {rules.path}: removed {entry}"


def _entries(table: dict[str, Any], prefix: str = "") -> list[str]:
    """The settings as one line for each value, or for each item of a list."""
    lines = []
    for key, value in table.items():
        if value and isinstance(value, dict):
            lines += _entries(value, f"{prefix}{key}.")
        elif value and isinstance(value, list):
            lines += [f"{prefix}{key} {_quoted(item)}" for item in value]
        else:
            lines.append(f"{prefix}{key} {_quoted(value)}")
    return lines


def _changes_to_hooks(scope: Scope, changed: frozenset[str]) -> Iterator[str]:
    hook_files = {*CONFIG_FILES, ".claude/settings.local.json"}
    hook_files.update(agent.settings for agent in AGENTS.values())
    for path in sorted(changed & hook_files):
        with suppress(PawlError):
            if all(base.text(path) != scope.target.text(path) for base in scope.bases):
                yield f"The agent changed {path}, which decides whether pawl runs"


def _findings_on_other_branches(workspace: Workspace, checker: Checker) -> Iterator[str]:
    """One command line can write a file, commit it past the hooks and leave the branch."""
    scopes = workspace.baseline.scopes_of_other_branches(workspace.repository, workspace.selection)
    for branch, scope in scopes.items():
        for finding in checker.findings(checker.settings.suite(), scope):
            place = f"{finding.path}:{finding.line}"
            yield f"{finding.code} was committed on the branch {branch}, at {place}"


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
