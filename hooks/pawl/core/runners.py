"""The `files:` and `exclude:` that pre-commit or prek applies to pawl's hooks."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from pawl.core.scope import Scope, Selection
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.snapshot import Snapshot, changed_paths
from pawl.git.trees import WorkingTree
from pawl.text.globs import translate
from pawl.text.lines import decode

CONFIG_FILES = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
_TYPE_KEYS = ("types", "types_or", "exclude_types")
_CALL = r"\bpawl(?:\.exe)?['\"]?[ \t]+([a-z-]+)"
# No runner starts a second batch before the first holds this many characters.
_SMALLEST_FULL_BATCH = 16_000

Matcher = Callable[[str], bool]


# Reading the configuration


def read_config(repository: Repository, prefix: str) -> tuple[str, str]:
    """The name and text of the runner's configuration, which it reads from disk."""
    prek_file, *pre_commit_files = CONFIG_FILES
    is_under_prek = any(name.startswith("PREK") for name in os.environ)
    names = CONFIG_FILES if is_under_prek else (*pre_commit_files, prek_file)
    for name in names:
        path = os.path.join(repository.root, prefix, name)
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return name, decode(file.read())
    return pre_commit_files[0], ""


def has_filters(text: str) -> bool:
    """False when the configuration certainly narrows no hook, so it need not be parsed."""
    return any(key in text for key in ("files", "exclude", "types"))


def hook_entries(
    repository: Repository, prefix: str, name: str, text: str, check_ids: Collection[str]
) -> list[HookEntry]:
    """pawl's hooks in a configuration. Importing a YAML parser is slow, so they are cached."""
    from pawl.system.cache import Cache

    cache = Cache(repository.state_dir, f"runner {name}")
    hooks = cache.get([text]).get(text)
    if hooks is None:
        hooks = parse_hooks(name, text, check_ids)
        cache.put({text: hooks})
    return [HookEntry(hook, repository, prefix) for hook in hooks]


def parse_hooks(name: str, text: str, check_ids: Collection[str]) -> list[dict[str, Any]]:
    import tomli
    import yaml

    try:
        config = tomli.loads(text) if name.endswith(".toml") else yaml.safe_load(text)
        return list(_pawl_hooks(config or {}, check_ids))
    except (AttributeError, TypeError) as error:
        raise CannotCheck(f"{name} is not a list of repos with hooks; correct it") from error
    except (yaml.YAMLError, KeyError, ValueError, OverflowError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise CannotCheck(f"cannot read {name}: {cause}; correct it") from error


def _pawl_hooks(config: dict[str, Any], check_ids: Collection[str]) -> Iterator[dict[str, Any]]:
    for source in config.get("repos") or ():
        for hook in source.get("hooks") or ():
            hook_id = pawl_hook_id(hook, check_ids)
            if hook_id is None:
                continue
            kept = {"id": hook_id, "pass_filenames": hook.get("pass_filenames")}
            for key in ("files", "exclude"):
                kept[key] = hook.get(key)
                kept[f"top-level {key}"] = config.get(key)
            for key in ("stages", *_TYPE_KEYS):
                kept[key] = [str(item) for item in hook.get(key) or ()]
            if "entry" in hook and not kept["stages"]:  # pawl's manifest has stages of its own.
                kept["stages"] = [str(item) for item in config.get("default_stages") or ()]
            yield kept


def pawl_hook_id(hook: dict[str, Any], check_ids: Collection[str]) -> str | None:
    """A hook is pawl's by its `entry:` when it has one, as a local hook does, or by its id."""
    if "entry" not in hook:
        return hook["id"] if hook.get("id") in (*check_ids, "pawl") else None
    words = [hook["entry"], *(hook.get("args") or ())]
    called = hooks_called(" ".join(map(str, words)), check_ids)
    return called[0] if called else None


def hooks_called(script: str, check_ids: Collection[str]) -> list[str]:
    """The ids of the hooks that a command or a shell script runs."""
    hook_ids = []
    for command in re.findall(_CALL, script):
        if command == "check":
            hook_ids.append("pawl")
        elif command in check_ids:
            hook_ids.append(command)
    return hook_ids


class HookEntry:
    """One of pawl's hooks in the runner's configuration. Its patterns start at `prefix`."""

    def __init__(self, hook: dict[str, Any], repository: Repository, prefix: str) -> None:
        self.hook_id: str = hook["id"]
        stages = hook.get("stages") or ["pre-commit"]
        self.runs_at_commit = "pre-commit" in stages or "commit" in stages
        self.gets_paths = hook.get("pass_filenames") is not False
        self._hook = hook
        self._root = repository.root
        self._prefix = prefix
        self.files = self._matcher("files")
        self._top_level_files = self._matcher("top-level files")
        self._excludes = [self._matcher("exclude"), self._matcher("top-level exclude")]

    def _matcher(self, key: str) -> Matcher | None:
        written = self._hook.get(key)
        if not written:
            return None
        try:
            # The runner has just used this pattern on the same paths, so it is safe to run.
            pattern = _compile(_prek_globs(written) if isinstance(written, dict) else written)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise CannotCheck(
                f"cannot use the hook runner's pattern '{written}' ({error}); simplify it"
            ) from error
        return lambda path: bool(pattern.search(path.removeprefix(self._prefix)))

    def suppresses(self, path: str) -> bool:
        """Whether anything but the hook's own `files:` keeps the path from it."""
        if not path.startswith(self._prefix):
            return True
        if self._top_level_files and not self._top_level_files(path):
            return True
        return any(exclude(path) for exclude in self._excludes if exclude)

    def accepts(self, path: str) -> bool:
        return (self.files is None or self.files(path)) and not self.suppresses(path)

    def is_passed(self, path: str) -> bool:
        """Whether the runner puts the path on the hook's command line."""
        on_disk = os.path.join(self._root, path)
        if not (self.accepts(path) and os.path.isfile(on_disk)):
            return False
        all_of, any_of, none_of = (set(self._hook.get(key) or ()) for key in _TYPE_KEYS)
        if not (all_of or any_of or none_of):
            return True
        from identify.identify import tags_from_path

        tags = tags_from_path(on_disk)
        if any_of and tags.isdisjoint(any_of):
            return False
        return tags.issuperset(all_of) and tags.isdisjoint(none_of)


def _compile(pattern: str) -> Any:
    """prek also takes `[[:alpha:]]`, `\\p{L}` and the like. They need a slower import."""
    if "[:" not in pattern:
        with suppress(re.error):
            return re.compile(pattern)
    import regex

    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise ValueError(error) from error


def _prek_globs(written: dict[str, Any]) -> str:
    """A regular expression for prek's `{glob = ...}`, which is one glob or a list of them."""
    globs = [written["glob"]] if isinstance(written["glob"], str) else written["glob"]
    alternatives = "|".join(translate(glob, like_prek=True) for glob in globs)
    return rf"(?s)\A(?:{alternatives})\Z"


# Applying it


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
        self._name, self._text = config
        self._check_ids = check_ids
        self._may_narrow = bool(prefix) or has_filters(self._text)
        self._may_have_files = "files" in self._text
        self._in_base: dict[Snapshot, ConfiguredHooks] = {}

    @cached_property
    def entries(self) -> list[HookEntry]:
        return hook_entries(self._repository, self._prefix, self._name, self._text, self._check_ids)

    def _entries_for(self, check_id: str) -> Sequence[HookEntry]:
        return [entry for entry in self.entries if entry.hook_id in (check_id, "pawl")]

    def files(self, check_id: str) -> Matcher | None:
        if not self._may_have_files:
            return None
        matchers = []
        for entry in self._entries_for(check_id):
            # On the hook that runs every check, `files:` only narrows: they read different files.
            if entry.files is None or entry.hook_id == "pawl":
                return None
            matchers.append(entry.files)
        if not matchers:
            return None
        return lambda path: any(matches(path) for matches in matchers)

    def suppresses(self, check_id: str, path: str) -> bool:
        entries = self._entries_for(check_id) if self._may_narrow else ()
        for entry in entries:
            # On a check's own hook, `files:` chooses what it reads, and not where it may report.
            is_own_hook = entry.hook_id != "pawl"
            if entry.accepts(path) or (is_own_hook and not entry.suppresses(path)):
                return False
        return bool(entries)

    def suppresses_ratchet(self, check_id: str, path: str, bases: Sequence[Snapshot]) -> bool:
        # A ratchet reads a floor's siblings whatever `files:` says, so there it narrows the report.
        files = self.files(check_id)
        is_left_out = files is not None and not files(path)
        if not (is_left_out or self.suppresses(check_id, path)):
            return False
        return not bases or any(self._was_suppressed(check_id, path, base) for base in bases)

    def _was_suppressed(self, check_id: str, path: str, base: Snapshot) -> bool:
        if base not in self._in_base:
            name = self._prefix + self._name
            config = self._name, base.text(base.resolve_links([name]).get(name) or name)
            earlier = ConfiguredHooks(self._repository, self._prefix, config, self._check_ids)
            self._in_base[base] = earlier
        earlier = self._in_base[base]
        if earlier._text == self._text:
            return True
        try:
            was_hooked = bool(earlier._entries_for(check_id))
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
        self,
        scope: Scope,
        hook_id: str,
        paths: Sequence[str],
        check_ids: Collection[str],
        listed_since: Sequence[Snapshot],
    ) -> None:
        self._target = scope.target
        repository = self._target.repository
        config = read_config(repository, repository.prefix)
        super().__init__(repository, repository.prefix, config, check_ids)
        self._hook_id = hook_id
        self._given = set(paths)
        self._listed_since = listed_since

    def in_this_batch(self, check_id: str, path: str) -> bool:
        if not self._given or path in self._given:
            return True
        if not self._is_first or path in self._left_to_others:
            return False
        # With --files, nobody asked about the other files on disk.
        is_on_disk = isinstance(self._target, WorkingTree) and path in self._target
        return not is_on_disk or self._is_for_all_files

    def _entries_for(self, check_id: str) -> Sequence[HookEntry]:
        return self._callers

    @cached_property
    def _callers(self) -> list[HookEntry]:
        """The entries that can have made this call. A hook may be listed more than once."""
        if not self._may_narrow:
            return []
        listed = [entry for entry in self.entries if entry.hook_id == self._hook_id]
        if len(listed) > 1 and not self._given:
            idle = [entry for entry in listed if not any(map(entry.is_passed, self._candidates))]
            return idle or listed
        return [entry for entry in listed if all(map(entry.accepts, self._given))]

    @cached_property
    def _candidates(self) -> list[str]:
        """The runner's list of files, before any hook's filters."""
        target = self._target
        if isinstance(target, WorkingTree):
            return [path for path in target.paths() if path not in target.untracked]
        # In a merge, a runner is sure to pass only the files that differ from every parent.
        sides = [changed_paths(base, target) for base in self._listed_since]
        return target.existing(sorted(set.intersection(*sides), key=os.fsencode))

    def _offered(self) -> Iterator[str]:
        """The files of all batches together, in the order that the runner passes them."""
        entries = self._callers or [HookEntry({"id": ""}, self._repository, self._prefix)]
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


def _fills_a_batch(paths: Iterable[str]) -> bool:
    size = 0
    for path in paths:
        size += len(path) + 1
        if size >= _SMALLEST_FULL_BATCH:
            return True
    return False
