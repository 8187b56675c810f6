"""Which waiver, if any, covers a finding."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pawl.core.check import Finding
from pawl.core.run import Job
from pawl.core.settings import Settings
from pawl.git.snapshot import Snapshot, Sources

if TYPE_CHECKING:
    from pawl.core.waiver_comments import WaiverComment

#: A file with none of these holds no waiver, and is not parsed for one.
MARKS = [f"{name}{gap}:" for name in ("pawl", "Pawl", "PAWL") for gap in ("", " ")]


def _comments(path: str, text: str) -> list[WaiverComment]:
    if not (("awl" in text or "AWL" in text) and any(mark in text for mark in MARKS)):
        return []
    from pawl.core.waiver_comments import waiver_comments

    return waiver_comments(path, text)


class Waiver(NamedTuple):
    check: str
    reason: str
    #: The file that holds it, and its line. An [[allow]] entry has line 0 and a glob.
    path: str
    line: int = 0
    glob: str = ""


def settings_waivers(settings: Settings) -> list[Waiver]:
    return [
        Waiver(entry["check"], entry["reason"], settings.path or "", glob=entry["path"].globs[0])
        for entry in settings.allow
    ]


def comment_waivers(snapshot: Snapshot, paths: Iterable[str]) -> list[Waiver]:
    return [
        Waiver(comment.check, comment.reason, path, comment.line)
        for path in snapshot.existing(sorted(paths))
        for comment in _comments(path, Sources(snapshot).text(path))
    ]


class Waivers:
    """The waivers of one check in the target."""

    def __init__(self, job: Job, sources: Sources) -> None:
        self._job = job
        self._sources = sources
        self._by_line: dict[str, dict[int, list[WaiverComment]]] = {}
        self._entries = [
            (waiver, entry["path"])
            for waiver, entry in zip(
                settings_waivers(job.settings), job.settings.allow, strict=True
            )
            if waiver.check == job.check_id
        ]

    def _comments_by_line(self, path: str) -> dict[int, list[WaiverComment]]:
        if path not in self._by_line:
            self._by_line[path] = {}
            for comment in _comments(path, self._sources.text(path)):
                for line in comment.covers if comment.check == self._job.check_id else ():
                    self._by_line[path].setdefault(line, []).append(comment)
        return self._by_line[path]

    def may_cover(self, path: str) -> bool:
        return bool(self._entries or self._comments_by_line(path))

    def _candidates(self, finding: Finding) -> Iterator[Waiver]:
        path, by_line = finding.path, self._comments_by_line(finding.path)
        last = max(finding.line, finding.end_line)
        for line in by_line if finding.whole_file else range(finding.line, last + 1):
            for comment in by_line.get(line, ()):
                yield Waiver(comment.check, comment.reason, path, comment.line)
        yield from (waiver for waiver, matches in self._entries if matches(path))

    def covering(self, finding: Finding) -> Waiver | None:
        return next((w for w in self._candidates(finding) if w.reason and self._counts(w)), None)

    def objection(self, finding: Finding) -> str:
        """Why a waiver that stands at an unwaived finding does not cover it."""
        candidates = list(self._candidates(finding))
        if any(waiver.reason for waiver in candidates):
            return "its waiver is from an earlier change and covers only that one"
        return "its waiver gives no (reason), so it waives nothing" if candidates else ""

    def _counts(self, waiver: Waiver) -> bool:
        return not self._job.check.ratchet or _wording(waiver) in self._added

    @cached_property
    def _added(self) -> Counter[tuple[str, str]]:
        """The waivers that this change adds or rewords. Moving one adds nothing."""
        job = self._job
        paths = [path for path in job.changed or () if not job.silenced(path)]

        def wordings(snapshot: Snapshot, settings: Settings) -> Counter[tuple[str, str]]:
            waivers = comment_waivers(snapshot, paths) + settings_waivers(settings)
            return Counter(_wording(w) for w in waivers if w.check == job.check_id)

        added = wordings(job.target, job.settings)
        inherited = Counter[tuple[str, str]]()
        for base, settings in zip(job.bases, job.base_settings, strict=True):
            inherited |= wordings(base, settings)
        return added - inherited


def _wording(waiver: Waiver) -> tuple[str, str]:
    return " ".join(waiver.reason.split()), waiver.glob
