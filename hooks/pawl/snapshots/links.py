"""The symbolic links and submodules of a tree, which snapshots leave out."""

from __future__ import annotations

import os

from pawl.snapshots.snapshot import Overlay, Snapshot
from pawl.snapshots.trees import Commit, WorkingTree

_MODES = ("120000", "160000")


def links(snapshot: Snapshot) -> list[str]:
    if isinstance(snapshot, Overlay):
        return [path for path in links(snapshot.under) if path not in snapshot.files]
    repository = snapshot.repository
    listing = ("ls-tree", "-r", snapshot.id) if isinstance(snapshot, Commit) else ("ls-files", "-s")
    records = repository.start(listing[0], "-z", *listing[1:]).records()
    found = [record.partition("\t")[2] for record in records if record.startswith(_MODES)]
    if not isinstance(snapshot, WorkingTree):
        return found
    untracked = repository.start("ls-files", "-z", "--others", "--exclude-standard").records()
    return [
        path
        for path in (*found, *untracked)
        if path not in snapshot and os.path.lexists(os.path.join(repository.root, path))
    ]
