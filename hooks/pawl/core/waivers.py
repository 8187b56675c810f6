"""Which waiver, if any, covers a finding, and how to write one that would."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.core.settings import Settings
from pawl.git.snapshot import Snapshot, Sources
from pawl.text.languages import language_of
from pawl.text.lines import plain_words

if TYPE_CHECKING:
    from pawl.core.waiver_comments import WaiverComment

#: A file with none of these holds no waiver, and is not parsed for one.
MARKS = [f"{name}{gap}:" for name in ("pawl", "Pawl", "PAWL") for gap in ("", " ")]
# The words of the placeholders in pawl's advice and manual, and those that people put there.
_PLACEHOLDER_WORDS = {"reason", "why", "the", "a", "your", "here", "todo", "tbd"}


class Waiver(NamedTuple):
    check: str
    #: Empty when it waives every rule of the check.
    rule: str
    #: Empty when it gives none or only a placeholder, and then it waives nothing.
    reason: str
    #: The file that holds it, and its line. An [[allow]] entry has line 0 and a glob.
    path: str
    line: int = 0
    glob: str = ""


def waiver_hint(run: Run[Any], finding: Finding) -> str:
    """How to waive the finding, in the comment syntax of its file."""
    has_named_rules = isinstance(run.options, list)
    rule = finding.rule if has_named_rules else ""
    language = language_of(finding.path)
    holds_comments = bool(language.comment) if language else not finding.whole_file
    if not holds_comments or finding.path not in run.target:
        return _allow_hint(run, rule, finding.path)
    name = run.check_id
    if re.fullmatch(r"\w[\w ./-]*", rule):  # Other marks could end the name, or the comment.
        name += f"/{rule}"
    start, end = (language.comment, language.comment_end) if language else ("#", "")
    comment = f"{start} pawl: allow {name} (reason) {end}".strip()
    place = "in its file" if finding.whole_file else "on its line"
    return f"To keep one, put this {place}, with the reason filled in: {comment}"


def _allow_hint(run: Run[Any], rule: str, path: str) -> str:
    glob = re.sub(r"[][{}?]", r"\\\g<0>", path)
    keys = {"check": run.check_id, "rule": rule, "path": glob, "reason": "..."}
    pairs = []
    for key, value in keys.items():
        if value:
            pairs.append(f"{key} = {json.dumps(value, ensure_ascii=False)}")
    settings = run.settings.path or "pawl.toml"
    table = "tool.pawl.allow" if settings == "pyproject.toml" else "allow"
    return f"To keep one, add an [[{table}]] table to {settings}: {', '.join(pairs)}"


def settings_waivers(settings: Settings) -> list[Waiver]:
    waivers = []
    for entry in settings.allow:
        reason = _real_reason(entry.reason)
        glob = entry.path.globs[0]
        waivers.append(Waiver(entry.check, entry.rule or "", reason, settings.path or "", 0, glob))
    return waivers


def comment_waivers(snapshot: Snapshot, paths: Iterable[str]) -> list[Waiver]:
    waivers = []
    for path in snapshot.existing(sorted(paths)):
        for comment in _comments(path, Sources(snapshot).text(path)):
            waivers.append(_comment_waiver(comment, path))
    return waivers


def _comments(path: str, text: str) -> list[WaiverComment]:
    has_name = "awl" in text or "AWL" in text  # Two searches rule out most files, in place of six.
    if not (has_name and any(mark in text for mark in MARKS)):
        return []
    from pawl.core.waiver_comments import waiver_comments

    return waiver_comments(path, text)


def _comment_waiver(comment: WaiverComment, path: str) -> Waiver:
    return Waiver(comment.check, comment.rule, _real_reason(comment.reason), path, comment.line)


def _real_reason(reason: str) -> str:
    is_placeholder = _PLACEHOLDER_WORDS.issuperset(plain_words(reason).split())
    return "" if is_placeholder else reason


class Waivers:
    """The waivers of one check in the target."""

    def __init__(self, run: Run[Any], sources: Sources) -> None:
        self._run = run
        self._sources = sources
        self._by_line: dict[str, dict[int, list[Waiver]]] = {}
        self._entries = []
        for waiver, entry in zip(settings_waivers(run.settings), run.settings.allow, strict=True):
            if waiver.check == run.check_id:
                self._entries.append((waiver, entry.path))

    def may_cover(self, path: str) -> bool:
        return bool(self._entries or self._comments_by_line(path))

    def covering(self, finding: Finding) -> Waiver | None:
        for waiver in self._candidates(finding):
            if not (waiver.reason and _applies_to(waiver, finding.rule)):
                continue
            if not self._run.check.ratchet or _wording(waiver) in self._added:
                return waiver
        return None

    def objection(self, finding: Finding) -> str:
        """Why a waiver that stands at an unwaived finding does not cover it."""
        candidates = self._candidates(finding)
        own = [waiver for waiver in candidates if _applies_to(waiver, finding.rule)]
        if any(waiver.reason for waiver in own):
            return "its waiver is from an earlier change and covers only that one"
        if own:
            return "its waiver gives no real reason, so it waives nothing"
        rules = self._run.options if isinstance(self._run.options, list) else []
        for waiver in candidates:
            if not any(_applies_to(waiver, rule.name) for rule in rules):
                return f'its waiver is for a rule named "{waiver.rule}"'
        return ""

    def _comments_by_line(self, path: str) -> dict[int, list[Waiver]]:
        if path not in self._by_line:
            by_line = self._by_line[path] = {}
            for comment in _comments(path, self._sources.text(path)):
                if comment.check != self._run.check_id:
                    continue
                for line in comment.covers:
                    by_line.setdefault(line, []).append(_comment_waiver(comment, path))
        return self._by_line[path]

    def _candidates(self, finding: Finding) -> list[Waiver]:
        """The waivers that stand at the finding, whichever rule they name."""
        by_line = self._comments_by_line(finding.path)
        last = max(finding.line, finding.end_line)
        lines = by_line if finding.whole_file else range(finding.line, last + 1)
        waivers = [waiver for line in lines for waiver in by_line.get(line, ())]
        return waivers + [waiver for waiver, matches in self._entries if matches(finding.path)]

    @cached_property
    def _added(self) -> Counter[tuple[str, str, str]]:
        """The waivers that this change adds or rewords. Moving one adds nothing."""
        run = self._run
        bases = [run.branch_base] if run.check.whole_branch else run.bases
        changed = run.branch_changed if run.check.whole_branch else run.changed
        paths = [path for path in changed or () if not run.is_suppressed(path)]

        def wordings(snapshot: Snapshot) -> Counter[tuple[str, str, str]]:
            waivers = comment_waivers(snapshot, paths) + settings_waivers(run.settings_in(snapshot))
            return Counter(_wording(one) for one in waivers if one.check == run.check_id)

        inherited = Counter[tuple[str, str, str]]()
        for base in bases:
            inherited |= wordings(base)
        return wordings(run.target) - inherited


def _applies_to(waiver: Waiver, rule: str) -> bool:
    """Whether it names the rule, in any letter case and spacing, or names none."""
    return not waiver.rule or waiver.rule.casefold().split() == rule.casefold().split()


def _wording(waiver: Waiver) -> tuple[str, str, str]:
    return " ".join(waiver.reason.split()), waiver.rule, waiver.glob
