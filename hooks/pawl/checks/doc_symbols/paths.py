"""What a path says about a file: which documents speak of today's code, and which code is ours."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pawl.checks.doc_symbols.options import Options
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text import roles
from pawl.text.history import is_history
from pawl.text.lines import MARKDOWN_ENDINGS
from pawl.text.paths import folder_of, name_of
from pawl.text.roles import folder_roles, is_foreign, is_task_file

PYTHON = (".py", ".pyi")
GO = (".go", "go.mod")

_PAGE_ENDINGS = (*MARKDOWN_ENDINGS, ".rst", ".adoc", ".asciidoc")
# Instructions for agents that are Markdown without its ending.
AGENT_FILES = (".cursorrules", ".windsurfrules", ".clinerules", ".goosehints", "llms.txt")
_PRODUCT_ROLES = {roles.GENERATED, roles.ARCHIVED}
_TEMPLATE = r"(?i)(?:^|/)_?template\.mdx?$"
GUIDES = r"(?i)(?:^|/)(?:readme|contributing|agents|claude|gemini)\."
# Folders of tools, scaffolds and test projects.
_SCAFFOLDS = r"(?i)(?:^|/)(?:\.[^/]*|_*templates?|integration/[^/]+)(?:/|$)"
_EDITION = r"((?:[^/]*/)*?docs?/)v?(\d{1,2}(?:\.\d{1,4})*)(?:\.x)?/"


def is_document(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_ENDINGS) or is_task_file(path)


def is_prose(path: str) -> bool:
    return _is_page(path) or path.lower().endswith((".txt", ".html", ".ipynb"))


def _is_page(path: str) -> bool:
    lowered = path.lower()
    return lowered.endswith(_PAGE_ENDINGS) or name_of(lowered) in AGENT_FILES


def is_product_folder(folder: str) -> bool:
    """Whether a reader would take the code in the folder for the repository's own."""
    return folder_roles(folder) <= _PRODUCT_ROLES and not re.search(_SCAFFOLDS, folder)


def changed_code(run: Run[Options]) -> list[str]:
    """The changed files that may define a package which a document names."""
    paths = []
    for path in sorted(run.changed or ()):
        top_folder = folder_of(path).partition("/")[0]
        is_code = path.endswith(GO) or (path.endswith(PYTHON) and is_product_folder(top_folder))
        if is_code and not (run.is_excluded(path) or is_foreign(path)):
            paths.append(path)
    return paths


def documents(run: Run[Options], snapshot: Snapshot, paths: Iterable[str]) -> list[str]:
    """Those of `paths` whose references are checked."""
    read = []
    for path in paths:
        if not (path.lower().endswith((*MARKDOWN_ENDINGS, ".txt")) and _is_selected(run, path)):
            continue
        if run.scope.selection.names(path):
            is_read = True
        elif run.settings.task_globs(path):
            is_read = path in (run.changed or ()) and not is_foreign(path)
        else:
            is_read = is_document(path) and _is_current(path)
        if is_read:
            read.append(path)
    return without_old_editions(snapshot, snapshot.existing(read))


def current_pages(run: Run[Options]) -> list[str]:
    """The documents that speak of today's code. A task may rightly name what it removes."""
    pages = []
    for path in run.target.paths():
        if not (_is_page(path) and _is_selected(run, path)):
            continue
        is_current = _is_current(path) and not run.settings.task_globs(path)
        if is_current or run.scope.selection.names(path):
            pages.append(path)
    return without_old_editions(run.target, pages)


def _is_selected(run: Run[Options], path: str) -> bool:
    """Whether the settings and the hook runner leave the file to this check."""
    if run.user_selected(path) is False or run.is_suppressed(path):
        return False
    return run.changed is not None or run.in_this_batch(path)


def _is_current(path: str) -> bool:
    """Whether a document at this path speaks of the repository as it is today."""
    if roles.TEST in folder_roles(folder_of(path)) and not re.search(GUIDES, path):
        return False  # It is a test's input.
    return not (is_history(path) or is_foreign(path) or re.search(_TEMPLATE, path))


def without_old_editions(snapshot: Snapshot, paths: list[str]) -> list[str]:
    """docs/v2/ describes the past once docs/v3/ exists, or docs/ itself has the same pages."""
    editions = _editions(paths)
    if not editions:
        return paths
    every_edition = _editions(snapshot.paths())
    newest = dict(sorted(every_edition.values()))
    for path, (folder, _) in every_edition.items():
        is_index = name_of(path).lower().startswith(("index.", "_index.", "readme."))
        if _is_page(path) and not is_index and re.sub(_EDITION, r"\1", path) in snapshot:
            newest[folder] = []  # The newest has no number.
    old = {path for path, (folder, version) in editions.items() if version != newest[folder]}
    return [path for path in paths if path not in old]


def _editions(paths: Iterable[str]) -> dict[str, tuple[str, list[int]]]:
    """The docs folder and the version of each path that has one."""
    editions = {}
    for path in paths:
        if edition := re.match(_EDITION, path):
            editions[path] = edition[1], [int(number) for number in edition[2].split(".")]
    return editions
