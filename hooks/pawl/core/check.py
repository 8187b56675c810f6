"""The check API: how a check declares itself, what it returns, and the table that lists it.

A check's module is imported on every commit, even one that it has no interest in. So it holds
only its declaration, and imports its parsers once there is something to read.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    from pawl.core.options import Option
    from pawl.core.run import Run
    from pawl.git.snapshot import Snapshot

Options = TypeVar("Options")

#: An edit to a file's text (empty when the file is new), or its whole new content.
#: Either way a text file keeps its encoding and line ends.
Fix = Callable[[str], str] | bytes


class Finding(NamedTuple):
    code: str
    path: str
    message: str
    #: What to do. Reports say each distinct text once, so keep particulars in the message.
    help: str
    #: What makes it the same finding after a change: content, never a position. Later entries
    #: are further ways to recognise it, tried in order when the earlier ones match nothing.
    identity: tuple[str, ...]
    #: From 1, in characters. The end is exclusive; with no end, one character is marked.
    line: int = 1
    column: int = 1
    end_line: int = 0
    end_column: int = 0
    #: The phrase or named rule that fired. Waivers can name it, and `pawl stats` counts by it.
    rule: str = ""
    #: It is about the file and not one line, so a waiver anywhere in the file covers it.
    whole_file: bool = False
    #: An edit to another file could cure it, so it cannot be held against a single write.
    needs_whole_change: bool = False
    #: Lines shown under the message, such as a short diff.
    detail: str = ""
    #: Whether `--fix` mends it. If not, the note may say why, as in "a cleanup uses it".
    fixable: bool = False
    fix_note: str = ""
    #: Filled in by the engine: the hook id, the text of the line, and how to waive it.
    check: str = ""
    source: str = ""
    waiver_hint: str = ""


class Fact(NamedTuple):
    """A line of `pawl status`."""

    text: str
    #: It describes something that looks like a guard and enforces nothing.
    idle: bool = False


def every_path(path: str) -> bool:
    return True


class Check(Generic[Options]):
    """A check gives one or more of `check_file`, `check_tree` and `check_change`."""

    def __init__(
        self,
        *,
        options: "Option[Options]",
        check_file: Callable[[str, str, Options], Iterable[Finding]] | None = None,
        check_tree: Callable[["Run[Options]", "Snapshot"], Iterable[Finding]] | None = None,
        check_change: Callable[["Run[Options]"], Iterable[Finding]] | None = None,
        paths: Callable[[str], bool] = every_path,
        paths_option: str | None = None,
        needs_base: Callable[["Run[Options]"], bool] | None = None,
        ratchet: bool = False,
        whole_branch: bool = False,
        fix: Callable[["Run[Options]", Sequence[Finding]], Mapping[str, Fix]] | None = None,
        mark_fixable: Callable[["Run[Options]", Sequence[Finding]], Iterable[Finding]]
        | None = None,
        status: Callable[["Run[Options]", Sequence[Finding]], Iterable[Fact]] | None = None,
        before_write: bool = True,
    ) -> None:
        #: The type of its settings.
        self.options = options
        #: The findings in one file, from its path and text. The engine picks the files, caches
        #: the results and subtracts the base's.
        self.check_file = check_file
        #: The findings in one snapshot. The engine calls it for the target, then for the base if
        #: the target had any, and subtracts. It may skip what `run.changed` cannot affect.
        self.check_tree = check_tree
        #: The findings of a comparison of `run.base` with `run.target`. The engine picks a base
        #: in an audit, and in a merge calls it once for each parent.
        self.check_change = check_change
        #: Its default paths, and the attribute of its options that replaces them.
        self.paths = paths
        self.paths_option = paths_option
        #: Whether the repository holds anything for `check_change` to guard. If it does, an
        #: audit that has no usable base is exit 2. Without this function, it always does.
        self.needs_base = needs_base
        #: A change cannot exclude its way past it, and only a waiver that the change adds counts.
        self.ratchet = ratchet
        #: It compares with `run.branch_base`, so a waiver that the branch added counts.
        self.whole_branch = whole_branch
        #: How `--fix` mends findings: a fix for each path.
        self.fix = fix
        #: Returns the findings that refuse with `fixable` and `fix_note` set. It is for a check
        #: where that takes work which inherited and waived findings should be spared.
        self.mark_fixable = mark_fixable
        #: Its lines in `pawl status`, given the findings of an audit.
        self.status = status
        #: False when every finding `needs_whole_change`, so no single write can be denied.
        self.before_write = before_write


# When `pawl check`, `pawl status` and the agent guard include a check.
ALWAYS = "always"
WHEN_CONFIGURED = "when the settings have its table"
ONLY_BY_NAME = "never, because it runs commands"


class Registry(dict[str, tuple[str, str]]):
    """For each hook id, when it runs and a summary. `some-id` is `CHECK` in `package.some_id`."""

    def __init__(self, package: str, entries: Mapping[str, tuple[str, str]]) -> None:
        super().__init__(entries)
        self._package = package

    def when(self, check_id: str) -> str:
        return self[check_id][0]

    def summary(self, check_id: str) -> str:
        return self[check_id][1]

    def load(self, check_id: str) -> Check[Any]:
        module = import_module(f"{self._package}.{check_id.replace('-', '_')}")
        check: Check[Any] = module.CHECK
        return check
