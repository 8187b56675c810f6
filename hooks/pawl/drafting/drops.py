"""The log of drafted rows that review dropped, which shows what models keep getting wrong."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from pawl.checks.error_anchors.guides import read_guides
from pawl.checks.error_anchors.json_rows import ANCHOR_KEY
from pawl.checks.working_job import working_job
from pawl.drafting.review import anchor_key
from pawl.snapshots.git import Repository
from pawl.support import journal


def _log_path(repository: Repository) -> str:
    return os.path.join(repository.state_dir, "dropped-rows.jsonl")


def keep_drops(repository: Repository, drops: Iterable[dict[str, Any]]) -> bool:
    """Whether the drops could be added to the log."""
    return journal.append(_log_path(repository), drops)


def recurring_drops(repository: Repository) -> list[dict[str, Any]]:
    """Each dropped anchor with its commonest reason, its count, and whether a guide now has it."""
    reasons = defaultdict[str, Counter[str]](Counter)
    as_drafted: dict[str, str] = {}
    for drop in journal.read(_log_path(repository)):
        row = drop.get("row")
        anchor = row.get(ANCHOR_KEY) if isinstance(row, dict) else None
        if isinstance(anchor, str) and (key := anchor_key(anchor)):
            as_drafted.setdefault(key, anchor)
            reasons[key][str(drop.get("reason"))] += 1
    if not reasons:
        return []
    job = working_job("error-anchors", repository)
    guides = read_guides(job, job.target, job.target.paths())
    shipped = {anchor_key(row.quote) for rows in guides.values() for row in rows}
    return [
        {
            "anchor": as_drafted[key],
            "reason": counts.most_common(1)[0][0],
            "count": counts.total(),
            "shipped": key in shipped,
        }
        for key, counts in sorted(reasons.items(), key=lambda item: (-item[1].total(), item[0]))
    ]
