"""Reads the settings from the root of a snapshot."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pawl.checks import CHECKS, load_check
from pawl.core.options import Choice, Glob, GlobList, ListOf, Table, Text, nearest
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text.patterns import UserPattern

if TYPE_CHECKING:
    from typing import Any

    from pawl.core.options import Options
    from pawl.text.globs import Globs

SETTINGS_FILES = ("pawl.toml", ".pawl.toml", "pyproject.toml")
COMMON = {
    "exclude": GlobList("Files that no check reads.", default=[]),
    "allow": ListOf(
        Table(
            {
                "check": Choice(CHECKS, "The hook id.", required=True),
                "path": Glob("The files whose findings are waived.", required=True),
                "reason": Text("Why the finding is acceptable.", required=True),
            }
        ),
        "Waivers for files that cannot hold a comment.",
        default=[],
    ),
}


class Settings:
    """Validated settings. `written` is the TOML as it stands in the file `path`."""

    def __init__(self, written: Options | None = None, path: str | None = None) -> None:
        self.written = written or {}
        self.path = path
        for key in self.written:
            if key not in COMMON and key not in CHECKS:
                advice = nearest(key, [*COMMON, *CHECKS])
                raise CannotCheck(f"{path}: unknown key '{key}' in pawl's settings; {advice}")
        self._tables = {key: self._parse(key) for key in (*self.written, *COMMON)}
        self.exclude: Globs = self._tables["exclude"]
        self.allow: list[Options] = self._tables["allow"]

    def _parse(self, key: str) -> Any:
        option = COMMON[key] if key in COMMON else load_check(key).options
        return option.parse(self.written.get(key, option.default), f"{self.path}: {key}")

    def options(self, check_id: str) -> Any:
        """One check's table, with defaults filled in and its patterns proven to compile."""
        if check_id not in self._tables:
            self._tables[check_id] = self._parse(check_id)
        for pattern in _patterns(self._tables[check_id]):
            _ = pattern.compiled
        return self._tables[check_id]


def _patterns(value: object) -> Iterator[UserPattern]:
    if isinstance(value, UserPattern):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _patterns(inner)


def load_settings(snapshot: Snapshot) -> Settings:
    for name in SETTINGS_FILES[:2]:
        if os.path.islink(os.path.join(snapshot.repository.root, name)):
            raise CannotCheck(
                f"{name} is a symbolic link, which pawl never follows; make it a file"
            )
    found = {path: _read(snapshot, path) for path in snapshot.existing(SETTINGS_FILES)}
    paths = [path for path, written in found.items() if written is not None]
    in_use = [path for path in paths if found[path]] or paths
    if len([path for path in in_use if found[path]]) > 1:
        raise CannotCheck(f"pawl has settings in {' and '.join(in_use)}; move them into one file")
    return Settings(found[in_use[0]], in_use[0]) if in_use else Settings()


def load_base_settings(snapshot: Snapshot) -> Settings:
    """A fault in the base's settings must not block the change that repairs it."""
    try:
        return load_settings(snapshot)
    except CannotCheck:
        return Settings()


def _read(snapshot: Snapshot, path: str) -> Options | None:
    text, shared = snapshot.text(path), path == "pyproject.toml"
    if shared and "pawl" not in text:
        return None
    import tomli

    try:
        written: Any = tomli.loads(text)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        if shared and "tool.pawl" not in text:
            return None
        raise CannotCheck(f"{path} is not valid TOML: {error}; correct it") from error
    if shared:
        tools = written.get("tool")
        written = tools.get("pawl") if isinstance(tools, dict) else None
        if not isinstance(written, dict | None):
            raise CannotCheck(f"{path}: tool.pawl must be a table; write it as [tool.pawl]")
    elif "tool" in written:
        raise CannotCheck(f"{path}: tables here take no 'tool.pawl.' prefix; remove it")
    return written  # type: ignore[no-any-return]
