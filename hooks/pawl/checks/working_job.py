"""A check set on the working tree, for the commands that judge no change."""

from __future__ import annotations

from pawl.checks.job import Job
from pawl.scope.scope import Scope
from pawl.settings.load import load_settings
from pawl.snapshots.git import Repository
from pawl.snapshots.trees import WorkingTree


def working_job(check_id: str, repository: Repository) -> Job:
    tree = WorkingTree(repository).listed_ahead()
    return Job(check_id, Scope(tree), load_settings(tree))
