"""Where this copy of pawl was installed from, as the installer recorded it."""

from __future__ import annotations

import json
from importlib import metadata
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pawl.errors import CannotCheck
from pawl.snapshots.git import Repository


class Origin(NamedTuple):
    url: str | None = None
    revision: str | None = None


def installed_from() -> Origin:
    """Empty for a wheel, which records no repository."""
    try:
        record = json.loads(
            metadata.distribution("pawl-hooks").read_text("direct_url.json") or "{}"
        )
        if "vcs_info" in record:
            return Origin(record["url"], record["vcs_info"]["commit_id"])
        if "dir_info" in record:
            checkout = Repository(url2pathname(urlsplit(record["url"]).path))
            return Origin() if checkout.prefix else Origin(checkout.root, checkout.head)
    except (metadata.PackageNotFoundError, CannotCheck):
        pass
    return Origin()
