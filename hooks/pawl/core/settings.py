"""Finds the settings at the root of a snapshot, and validates them."""

from __future__ import annotations

import os
from typing import Any

from pawl.core.check import ALWAYS, WHEN_CONFIGURED, Registry
from pawl.core.options import (
    Choice,
    Glob,
    GlobList,
    ListOf,
    Option,
    Table,
    TableOf,
    Text,
    patterns_in,
)
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text import roles
from pawl.text.globs import Globs
from pawl.text.names import did_you_mean

_OWN_FILES = ("pawl.toml", ".pawl.toml")
SETTINGS_FILES = (*_OWN_FILES, "pyproject.toml")


class Allow(Table):
    """An [[allow]] entry."""

    check = Text("The hook id.")
    rule = Text("The name of one of its rules. Without it, all of them are waived.").optional()
    path = Glob("The files whose findings are waived.")
    reason = Text("Why the finding is acceptable.")


def common_options(registry: Registry) -> dict[str, Option[Any]]:
    """The top-level keys that belong to no check."""

    class AllowKnownCheck(Allow):
        check = Choice(registry, "The hook id.")

    about = "Waivers for files that cannot hold a comment."
    return {
        "exclude": GlobList("Files that no check reads.", default=[]),
        "allow": ListOf(TableOf(AllowKnownCheck), about, default=[]),
    }


class Settings:
    """Validated settings. `written` is the TOML as it stands in the file `path`."""

    def __init__(
        self, registry: Registry, written: dict[str, Any] | None = None, path: str | None = None
    ) -> None:
        self.registry = registry
        self.written = written or {}
        self.path = path
        self._common = common_options(registry)
        known = [*self._common, *registry]
        for key in self.written:
            if key not in known:
                advice = did_you_mean(key, known)
                raise CannotCheck(f"{path}: unknown key '{key}' in pawl's settings; {advice}")
        self._tables = {key: self._parse(key) for key in (*self.written, *self._common)}
        self.exclude: Globs = self._tables["exclude"]
        self.allow: list[Allow] = self._tables["allow"]
        self._of_base: dict[Snapshot, Settings] = {}

    def _parse(self, key: str) -> Any:
        option = self._common.get(key) or self.registry.load(key).options
        return option.parse(self.written.get(key, option.default), f"{self.path}: {key}")

    def options(self, check_id: str) -> Any:
        """One check's table, with defaults filled in and its patterns proven to compile."""
        if check_id not in self._tables:
            self._tables[check_id] = self._parse(check_id)
        for pattern in patterns_in(self._tables[check_id]):
            _ = pattern.compiled
        return self._tables[check_id]

    def suite(self) -> list[str]:
        """The checks that run when none is named."""
        return [
            check_id
            for check_id, (when, _) in self.registry.items()
            if when == ALWAYS or (when == WHEN_CONFIGURED and check_id in self.written)
        ]

    @property
    def task_globs(self) -> Globs:
        """Where the team keeps its task files. Other checks follow what banned-phrases reads."""
        paths = self.written.get("banned-phrases", {}).get("paths")
        return roles.TASK_GLOBS if paths is None else Globs(paths)

    def of_base(self, base: Snapshot) -> Settings:
        """The settings as they stood. A fault in them must not block the change that repairs it."""
        if base not in self._of_base:
            try:
                self._of_base[base] = load_settings(base, self.registry)
            except CannotCheck:
                self._of_base[base] = Settings(self.registry)
        return self._of_base[base]


def load_settings(snapshot: Snapshot, registry: Registry) -> Settings:
    _refuse_misnamed_files(snapshot)
    found = {}
    for name, path in snapshot.resolve_links(SETTINGS_FILES).items():
        if path is not None:
            found[name] = _read(name, snapshot.text(path))
        elif name in _OWN_FILES:
            raise CannotCheck(
                f"{name} is a symbolic link to no file that git tracks here; make it a file"
            )
    filled = [name for name, written in found.items() if written]
    if len(filled) > 1:
        raise CannotCheck(f"pawl has settings in {' and '.join(filled)}; move them into one file")
    present = filled or [name for name, written in found.items() if written is not None]
    if not present:
        return Settings(registry)
    return Settings(registry, found[present[0]], present[0])


def _refuse_misnamed_files(snapshot: Snapshot) -> None:
    """On macOS and Windows `Pawl.toml` looks like the real thing, and git tells them apart."""
    on_disk = os.listdir(snapshot.repository.root)
    misnamed = [name for name in on_disk if name.lower() in _OWN_FILES and not name.islower()]
    for name in snapshot.existing(misnamed):
        raise CannotCheck(f"pawl does not read {name}; rename it to {name.lower()}")


def _read(name: str, text: str) -> dict[str, Any] | None:
    """pawl's table in the file. None when it is a pyproject.toml that has none."""
    is_shared = name not in _OWN_FILES
    if is_shared and "pawl" not in text.lower():
        return None
    import tomli

    try:
        document = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        if is_shared and "tool.pawl" not in text.lower():
            return None
        raise CannotCheck(f"{name} is not valid TOML: {error}; correct it") from error
    if is_shared:
        return _tool_table(name, document)
    if "tool" in document:
        raise CannotCheck(f"{name}: tables here take no 'tool.pawl.' prefix; remove it")
    return document


def _tool_table(name: str, document: dict[str, Any]) -> dict[str, Any] | None:
    for outer, tools in document.items():
        if outer.lower() == "pawl":
            raise CannotCheck(f"{name}: pawl does not read [{outer}]; write [tool.pawl]")
        if outer.lower() not in ("tool", "tools") or not isinstance(tools, dict):
            continue
        for key, table in tools.items():
            if key.lower() not in ("pawl", "pawl-hooks", "pawl_hooks"):
                continue
            if (outer, key) != ("tool", "pawl"):
                raise CannotCheck(f"{name}: pawl does not read [{outer}.{key}]; write [tool.pawl]")
            if not isinstance(table, dict):
                raise CannotCheck(f"{name}: tool.pawl must be a table; write it as [tool.pawl]")
    tools = document.get("tool")
    return tools.get("pawl") if isinstance(tools, dict) else None
