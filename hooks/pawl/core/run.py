"""What the engine hands a check: its options, the snapshots, and the files in its scope."""

import codecs
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from pawl.core.check import Check, Finding, Registry
from pawl.core.scope import Scope
from pawl.core.settings import Settings, load_settings
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.snapshot import Snapshot, TooLarge, changed_paths
from pawl.git.trees import WorkingTree
from pawl.text.globs import Globs, fixed_start
from pawl.text.patterns import PatternTimeout

if TYPE_CHECKING:
    from pawl.system.cache import Cache

Options = TypeVar("Options")
Result = TypeVar("Result")


class Scan(NamedTuple, Generic[Result]):
    results: dict[str, Result]
    #: Why each of the other files has no result.
    failures: dict[str, str]


class Run(Generic[Options]):
    """One check at work on one scope."""

    def __init__(self, check_id: str, scope: Scope, settings: Settings) -> None:
        self.check_id = check_id
        self.check: Check[Options] = settings.registry.load(check_id)
        self.scope = scope
        self.settings = settings
        #: The check's own table of the settings. Both sides are judged by it.
        self.options: Options = settings.options(check_id)
        self.target = scope.target
        #: Empty in an audit, several in a merge.
        self.bases = scope.bases
        #: The paths that differ, deleted ones included. None in an audit.
        self.changed = scope.changed
        #: What could not be checked. Any entry makes pawl exit 2.
        self.errors: list[str] = []
        #: The findings that refuse, once the engine has classified them.
        self.refused: list[Finding] = []
        key = self.check.paths_option
        own = getattr(self.options, key) if key else None
        #: The paths that the settings give in place of the check's default ones.
        self.own_paths = _through_links(own, self.target.repository) if own is not None else None
        self._shared: dict[object, Any] = {}

    # The sides of the change

    @property
    def base(self) -> Snapshot:
        """The one base that `check_change` compares the target with."""
        return self.bases[0]

    @property
    def branch_base(self) -> Snapshot:
        """Where the branch left the trunk, for a check that judges a branch as a whole."""
        return self.scope.branch_base

    @cached_property
    def branch_changed(self) -> set[str]:
        """The paths that differ from `branch_base`, deleted ones included."""
        return changed_paths(self.branch_base, self.target)

    def settings_in(self, snapshot: Snapshot) -> Settings:
        return self.settings if snapshot is self.target else self.settings.of_base(snapshot)

    @cached_property
    def base_settings(self) -> list[Settings]:
        return [self.settings_in(base) for base in self.bases]

    def renames(self, paths: Iterable[str], snapshot: Snapshot) -> dict[str, str]:
        """The new path of each of the snapshot's `paths` that the change renamed."""
        paths = sorted(paths)
        gone = set(paths) - set(self.target.existing(paths))
        if not gone or self.changed is None:
            return {}
        from pawl.git.renames import renames

        changed = sorted(self.changed)
        added = set(self.target.existing(changed)) - set(snapshot.existing(changed))
        return renames(snapshot, sorted(gone), self.target, sorted(added))

    # Which files count

    def is_excluded(self, path: str) -> bool:
        """Whether the top-level `exclude` hides the file from every check, even as evidence."""
        if not self.settings.exclude(path):
            return False
        if self.check.ratchet and self.bases:  # An exclusion that this change adds does not count.
            return any(settings.exclude(path) for settings in self.base_settings)
        return True

    def user_selected(self, path: str) -> bool | None:
        """Whether the user put the file in scope, by name, by `files:` or in the settings.

        None leaves it to the check's default paths.
        """
        if self.scope.selection.names(path):
            return True
        files = self.scope.selection.files(self.check_id)
        filters = [matches for matches in (files, self.own_paths) if matches is not None]
        if not filters:
            return None
        return all(matches(path) for matches in filters)

    def in_scope(self, path: str) -> bool:
        """Whether the user or the default paths select the file, and nothing suppresses it."""
        selected = self.user_selected(path)
        if selected is None:
            selected = self.check.paths(path)
        return selected and not self.is_suppressed(path)

    def is_suppressed(self, path: str) -> bool:
        """Whether the settings or the hook runner rule out findings in the file."""
        if self.is_excluded(path):
            return True
        if self.check.ratchet:
            return self.scope.selection.suppresses_ratchet(self.check_id, path, self.bases)
        return self.scope.selection.suppresses(self.check_id, path)

    def in_this_batch(self, path: str) -> bool:
        """Whether findings in the file belong to this call, rather than to another."""
        return self.scope.selection.in_this_batch(self.check_id, path)

    def files(self, snapshot: Snapshot) -> list[str]:
        """The files in scope that changed, or in an audit all those that were asked about."""
        if self.changed is not None:
            return snapshot.existing(sorted(filter(self.in_scope, self.changed)))
        in_scope = filter(self.in_scope, snapshot.paths())
        return list(filter(self.in_this_batch, in_scope))

    # Reading files

    def cannot_check(self, snapshot: Snapshot, reason: str) -> None:
        """Records a fault and lets the check go on. A malformed base blocks nothing."""
        if snapshot is self.target and reason not in self.errors:
            self.errors.append(reason)

    def shared(self, make: Callable[["Run[Options]"], Result]) -> Result:
        """`make(run)`, computed once, for work that the calls for both sides and the fix share."""
        if make not in self._shared:
            self._shared[make] = make(self)
        result: Result = self._shared[make]
        return result

    def cache(self, name: str) -> "Cache":
        from pawl.system.cache import Cache

        return Cache(self.target.repository.state_dir, f"{self.check_id} {name}")

    def read_files(
        self,
        snapshot: Snapshot,
        paths: Sequence[str],
        read: Callable[[str, bytes], Result],
        **options: Any,
    ) -> dict[str, Result]:
        """The results of `scan`, for files that must be checked: each failure is an error."""
        results, failures = self.scan(snapshot, paths, read, **options)
        for reason in failures.values():
            self.cannot_check(snapshot, reason)
        return results

    def scan(
        self,
        snapshot: Snapshot,
        paths: Sequence[str],
        read: Callable[[str, bytes], Result],
        *,
        cache_as: str | None = None,
        variant: Callable[[str], str] = lambda path: "",
        prefilter: Collection[str] | None = None,
    ) -> Scan[Result]:
        """`read` applied to each file, on every core. Results must be what `pickle` can store.

        With `cache_as`, results are kept by content. So whatever else a result depends on, such
        as a setting or the file's language, must be in that name or in `variant(path)`.

        A file fails when it is too large or `read` raises CannotCheck. One that is too large and
        holds none of the words in `prefilter`, in any letter case, is left out instead.
        """
        from pawl.system.parallel import parallel_map

        def key_of(path: str) -> str | None:
            content_id = snapshot.content_id(path) if cache_as else None
            return content_id and content_id + variant(path)

        def attempt(path: str) -> tuple[Result, str | None] | CannotCheck:
            try:
                result = read(path, snapshot.read(path))
            except PatternTimeout:
                raise
            except CannotCheck as error:
                return error
            return result, key_of(path)  # Reading can show that the file changed on disk.

        keys = {path: key_of(path) for path in snapshot.existing(paths)}
        known_keys = [key for key in keys.values() if key]
        cache = self.cache(cache_as) if cache_as and known_keys else None
        stored = cache.get(known_keys) if cache else {}
        unread = [path for path, key in keys.items() if key not in stored]
        attempts = dict(zip(unread, parallel_map(attempt, unread, self.check_id), strict=True))

        results = {path: stored[key] for path, key in keys.items() if key and key in stored}
        failures = {}
        fresh = {}
        for path, outcome in attempts.items():
            if not isinstance(outcome, CannotCheck):
                results[path], key = outcome
                if key:
                    fresh[key] = results[path]
            elif _may_matter(snapshot, path, outcome, prefilter):
                failures[path] = _naming(path, outcome)
        if cache:
            cache.put(fresh)
        return Scan({path: results[path] for path in keys if path in results}, failures)


def _through_links(globs: Globs, repository: Repository) -> Callable[[str], bool]:
    """A glob that starts with a symbolic link also matches the files behind it."""
    links = {}
    for glob in globs.globs:
        start = fixed_start(glob)
        real = repository.relative(os.path.realpath(os.path.join(repository.root, start)))
        if real and real != start:
            links[start] = real

    def matches(path: str) -> bool:
        for link, real in links.items():
            if f"{path}/".startswith(f"{real}/") and globs(link + path.removeprefix(real)):
                return True
        return globs(path)

    return matches if links else globs


def _naming(path: str, error: CannotCheck) -> str:
    return str(error) if path in str(error) else f"{path}: {error}"


def _may_matter(
    snapshot: Snapshot, path: str, error: CannotCheck, words: Collection[str] | None
) -> bool:
    if words is None or not isinstance(error, TooLarge):
        return True
    if error.start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True  # Git searches bytes, so it would find no word.
    return snapshot.may_hold(path, words)


def working_run(check_id: str, repository: Repository, registry: Registry) -> Run[Any]:
    """A check set on the working tree, for the commands that judge no change."""
    tree = WorkingTree(repository).listed_ahead()
    return Run(check_id, Scope(tree), load_settings(tree, registry))
