"""The `files:` and `exclude:` that pre-commit or prek applies to pawl's hooks."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from pawl.core.scope import Scope, Selection
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.snapshot import Snapshot, changed_paths
from pawl.git.trees import WorkingTree
from pawl.text.globs import Globs
from pawl.text.lines import decode

if TYPE_CHECKING:
    from typing import Any

CONFIG_FILES = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
_TYPE_KEYS = ("types", "types_or", "exclude_types")
_CALL = r"\bpawl(?:\.exe)?['\"]?[ \t]+([a-z-]+)"


class HookEntry:
    """One of pawl's hooks in the runner's configuration. Its patterns start at `prefix`."""

    def __init__(self, hook: dict[str, Any], repository: Repository, prefix: str) -> None:
        self.hook_id: str = hook["id"]
        self.runs_at_commit = not {"commit", "pre-commit"}.isdisjoint(
            hook.get("stages") or ["commit"]
        )
        self.gets_paths = hook.get("pass_filenames") is not False
        self._hook = hook
        self._root = repository.root
        self._prefix = prefix
        self.files = self._matcher("files")
        self._exclude = self._matcher("exclude")
        self._all_files = self._matcher("all files")
        self._all_exclude = self._matcher("all exclude")

    def _matcher(self, key: str) -> Callable[[str], bool] | None:
        written = self._hook.get(key)
        if not written:
            return None
        matches: Callable[[str], object]
        try:
            if isinstance(written, dict):
                globs = written["glob"]
                matches = Globs([globs] if isinstance(globs, str) else globs)
            else:
                # The runner has just used this pattern on the same paths, so it is safe to run.
                matches = re.compile(written).search
        except (re.error, KeyError, TypeError) as error:
            raise CannotCheck(
                f"cannot use the hook runner's pattern '{written}' ({error}); simplify it"
            ) from error
        return lambda path: bool(matches(path.removeprefix(self._prefix)))

    def suppresses(self, path: str) -> bool:
        """Whether anything but the hook's own `files:` keeps the path from it."""
        return (
            not path.startswith(self._prefix)
            or any(exclude and exclude(path) for exclude in (self._exclude, self._all_exclude))
            or (self._all_files is not None and not self._all_files(path))
        )

    def accepts(self, path: str) -> bool:
        return (self.files is None or self.files(path)) and not self.suppresses(path)

    def is_passed(self, path: str) -> bool:
        """Whether the runner puts the path on the hook's command line."""
        on_disk = os.path.join(self._root, path)
        if not (self.accepts(path) and os.path.isfile(on_disk)):
            return False
        every, some, none = (set(self._hook.get(key) or ()) for key in _TYPE_KEYS)
        if not (every or some or none):
            return True
        from identify.identify import tags_from_path

        tags = tags_from_path(on_disk)
        return every <= tags and bool(not some or some & tags) and not none & tags


def read_config(repository: Repository, prefix: str) -> tuple[str, str]:
    """The name and text of the runner's configuration, which it reads from disk."""
    by_prek = any(name.startswith("PREK") for name in os.environ)
    for name in CONFIG_FILES if by_prek else (*CONFIG_FILES[1:], CONFIG_FILES[0]):
        path = os.path.join(repository.root, prefix, name)
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return name, decode(file.read())
    return CONFIG_FILES[1], ""


def has_filters(text: str) -> bool:
    """False when the configuration certainly narrows no hook, so it need not be parsed."""
    return any(key in text for key in ("files", "exclude", "types"))


def hook_entries(
    repository: Repository, prefix: str, name: str, text: str, check_ids: Collection[str]
) -> list[HookEntry]:
    """pawl's hooks in a configuration. Parsing YAML is slow, so the answer is cached."""
    from pawl.system.cache import Cache

    cache = Cache(repository.state_dir, f"runner {name}")
    hooks = cache.get([text]).get(text)
    if hooks is None:
        hooks = parse_hooks(name, text, check_ids)
        cache.put({text: hooks})
    return [HookEntry(hook, repository, prefix) for hook in hooks]


def parse_hooks(name: str, text: str, check_ids: Collection[str]) -> list[dict[str, Any]]:
    import json

    import tomli
    import yaml

    try:
        config = (tomli.loads(text) if name.endswith(".toml") else yaml.safe_load(text)) or {}
        shared = {f"all {key}": config.get(key) for key in ("files", "exclude")}
        hooks = [
            {"id": hook_id, **shared}
            | {key: hook.get(key) for key in ("files", "exclude", "pass_filenames")}
            | {key: list(map(str, hook.get(key) or ())) for key in ("stages", *_TYPE_KEYS)}
            for source in config.get("repos") or ()
            for hook in source.get("hooks") or ()
            if (hook_id := pawl_hook_id(hook, check_ids))
        ]
        return list(json.loads(json.dumps(hooks, default=str)))
    except (AttributeError, TypeError) as error:
        raise CannotCheck(f"{name} is not a list of repos with hooks; correct it") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise CannotCheck(f"cannot read {name}: {cause}; correct it") from error


def hooks_called(script: str, check_ids: Collection[str]) -> list[str]:
    """The ids of the hooks that a command or a shell script runs."""
    commands = re.findall(_CALL, script)
    return [
        "pawl" if name == "check" else name for name in commands if name in (*check_ids, "check")
    ]


def pawl_hook_id(hook: dict[str, Any], check_ids: Collection[str]) -> str | None:
    """A hook is pawl's by its `entry:` when it has one, as a local hook does, or by its id."""
    if "entry" in hook:
        command = " ".join(map(str, [hook["entry"], *(hook.get("args") or ())]))
        return next(iter(hooks_called(command, check_ids)), None)
    return hook["id"] if hook.get("id") in (*check_ids, "pawl") else None


# No runner starts a second batch before the first holds this many characters.
_SMALLEST_FULL_BATCH = 16_000


class ConfiguredHooks(Selection):
    """Gives each check the files that the runner's configuration would give it."""

    def __init__(
        self,
        repository: Repository,
        prefix: str,
        config: tuple[str, str],
        check_ids: Collection[str],
    ) -> None:
        self._repository = repository
        self._prefix = prefix
        self._config = config
        self._check_ids = check_ids
        self._in_base: dict[Snapshot, ConfiguredHooks] = {}

    @cached_property
    def entries(self) -> list[HookEntry]:
        return hook_entries(self._repository, self._prefix, *self._config, self._check_ids)

    @cached_property
    def _may_narrow(self) -> bool:
        return bool(self._prefix) or has_filters(self._config[1])

    def _entries(self, check_id: str) -> Sequence[HookEntry]:
        if not self._may_narrow:
            return []
        return [entry for entry in self.entries if entry.hook_id in (check_id, "pawl")]

    def files(self, check_id: str) -> Callable[[str], bool] | None:
        entries = self._entries(check_id)
        # On the hook that runs every check, `files:` can only narrow: they read different files.
        if not entries or any(e.files is None or e.hook_id == "pawl" for e in entries):
            return None
        return lambda path: any(entry.files and entry.files(path) for entry in entries)

    def suppresses(self, check_id: str, path: str) -> bool:
        entries = self._entries(check_id)
        # On a check's own hook, `files:` chooses what it reads, and not where it may report.
        return bool(entries) and all(
            not entry.accepts(path) if entry.hook_id == "pawl" else entry.suppresses(path)
            for entry in entries
        )

    def suppresses_ratchet(self, check_id: str, path: str, bases: Sequence[Snapshot]) -> bool:
        # A ratchet reads a floor's siblings whatever `files:` says, so there it narrows the report.
        files = self.files(check_id)
        if not (self.suppresses(check_id, path) or (files and not files(path))):
            return False
        return not bases or any(self._was_suppressed(check_id, path, base) for base in bases)

    def _was_suppressed(self, check_id: str, path: str, base: Snapshot) -> bool:
        if base not in self._in_base:
            name = self._config[0]
            config = name, base.text(self._prefix + name)
            self._in_base[base] = ConfiguredHooks(
                self._repository, self._prefix, config, self._check_ids
            )
        earlier = self._in_base[base]
        try:
            was_hooked = any(entry.hook_id in (check_id, "pawl") for entry in earlier.entries)
        except CannotCheck:
            was_hooked = False
        # The change that adopts the hook may set it up as it likes.
        return not was_hooked or earlier.suppresses_ratchet(check_id, path, ())


class RunnerBatch(ConfiguredHooks):
    """One call from a runner, which may be one of several that share a long list of files.

    A finding belongs to the batch that was given its file. One in a file that no batch gets,
    such as a deleted or an unchanged one, belongs to the first batch.
    """

    def __init__(
        self, scope: Scope, hook_id: str, paths: Sequence[str], check_ids: Collection[str]
    ) -> None:
        repository = scope.target.repository
        config = read_config(repository, repository.prefix)
        super().__init__(repository, repository.prefix, config, check_ids)
        self._scope = scope
        self._hook_id = hook_id
        self._given = set(paths)

    def _entries(self, check_id: str) -> Sequence[HookEntry]:
        return self._callers

    def files(self, check_id: str) -> Callable[[str], bool] | None:
        # This is asked about every path, and `exclude:` only about those in a check's scope.
        return super().files(check_id) if self._may_have_files else None

    @cached_property
    def _may_have_files(self) -> bool:
        return "files" in self._config[1]

    @cached_property
    def _callers(self) -> list[HookEntry]:
        """The entries that can have made this call. A hook may be listed more than once."""
        if not self._may_narrow:
            return []
        listed = [entry for entry in self.entries if entry.hook_id == self._hook_id]
        if len(listed) > 1 and not self._given:
            return [e for e in listed if not any(map(e.is_passed, self._candidates))] or listed
        return [entry for entry in listed if all(map(entry.accepts, self._given))]

    @cached_property
    def _candidates(self) -> list[str]:
        target = self._scope.target
        if isinstance(target, WorkingTree):
            return [path for path in target.paths() if path not in target.untracked]
        # In a merge, a runner is sure to pass only the files that differ from every parent.
        sides = [changed_paths(base, target) for base in self._scope.bases]
        return target.existing(sorted(set.intersection(*sides), key=os.fsencode))

    def _offered(self) -> Iterator[str]:
        """The files of all batches together, in the order that the runner passes them."""
        repository = self._scope.target.repository
        entries = self._callers or [HookEntry({"id": ""}, repository, repository.prefix)]
        for path in self._candidates:
            if path in self._given or any(entry.is_passed(path) for entry in entries):
                yield path

    @cached_property
    def _left_to_others(self) -> set[str]:
        return set(self._offered()) - self._given

    @cached_property
    def _is_first(self) -> bool:
        return not _fills_a_batch(self._offered()) or next(self._offered()) in self._given

    @cached_property
    def _is_for_all_files(self) -> bool:
        return _fills_a_batch(self._given) or not self._left_to_others

    def in_this_batch(self, check_id: str, path: str) -> bool:
        if not self._given or path in self._given:
            return True
        if not self._is_first or path in self._left_to_others:
            return False
        # With --files, nobody asked about the other files on disk.
        target = self._scope.target
        return not (isinstance(target, WorkingTree) and path in target) or self._is_for_all_files


def _fills_a_batch(paths: Iterable[str]) -> bool:
    return any(size >= _SMALLEST_FULL_BATCH for size in accumulate(len(p) + 1 for p in paths))
