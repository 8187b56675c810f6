"""What a path says about a file: which documents speak of today's code, and which code is ours."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pawl.checks.doc_symbols.options import Options
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text import roles
from pawl.text.history import is_history
from pawl.text.languages import language_of
from pawl.text.lines import MARKDOWN_ENDINGS
from pawl.text.paths import folder_of, name_of
from pawl.text.roles import folder_roles, is_foreign, is_task_file

PYTHON = (".py", ".pyi")
GO = (".go", "go.mod")

_PAGE_ENDINGS = (*MARKDOWN_ENDINGS, ".rst", ".adoc", ".asciidoc")
# Instructions for agents that are Markdown without its ending.
_AGENT_FILES = (".cursorrules", ".windsurfrules", ".clinerules", ".goosehints", "llms.txt")
_PRODUCT_ROLES = {roles.GENERATED, roles.ARCHIVED}
_TEMPLATE = r"(?i)(?:^|/)_?template\.mdx?$"
# These are kept up to date wherever they stand.
_GUIDES = r"(?i)(?:^|/)(?:readme|agents|claude|gemini)\."
# Here a name such as code-review.md is a command's, and not a record's.
_AGENT_FOLDERS = r"(?:^|/)\.\w+/(?:agents|commands|instructions|prompts|rules|skills|steering)/"
# Folders of tools, scaffolds and test projects.
_SCAFFOLDS = r"(?i)(?:^|/)(?:\.[^/]*|_*templates?|integration/[^/]+)(?:/|$)"
# Records of one piece of work. What they name was there when they were written.
_RECORD = (
    r"(?i)(?:^|/)(?:done|completed?|legacy[^/]*|old|[^/]*tasks|issues|brainstorms?|research|audits?"
    r"|reports|reviews?|investigations?|retros?|postmortems?|sessions?|handoffs?|thoughts)/"
    r"|(?:^|[/_-])(?:task|phase|sprint|story|epic|issue|pr)[-_ ]?\d"
    r"|[_-](?:summary|analysis|audit|review|verification|investigation|findings|results|issue|fix"
    r"|fixes|progress|status|complete|handoff|proposal|report)\.\w+$"
)
# A line near the top of a record, such as "**Date:** 2025-03-01" or "Status: implemented".
_RECORD_FIELD = (
    r"(?im)^[ >*_|-]*(?:(?:(?:\w+ )?date|created\w*|generated|completed)[*_ ]*:.*20\d\d"
    r"|status[*_ ]*:)"
)
_HEADER_LINES = 15
_EDITION = r"((?:[^/]*/)*?docs?/)v?(\d{1,2}(?:\.\d{1,4})*)(?:\.x)?/"


def is_document(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_ENDINGS) or is_task_file(path)


def is_prose(path: str) -> bool:
    return _is_page(path) or path.lower().endswith((".txt", ".html", ".ipynb"))


def _is_page(path: str) -> bool:
    lowered = path.lower()
    return lowered.endswith(_PAGE_ENDINGS) or name_of(lowered) in _AGENT_FILES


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


def source_files(run: Run[Options]) -> list[str]:
    """The changed files of the repository's own code, in any language that pawl can parse."""
    paths = []
    for path in sorted(run.changed or ()):
        language = language_of(path)
        is_code = language and language.is_code and language.grammar
        is_own = not (is_foreign(path) or roles.has_role(path, roles.GENERATED))
        if is_code and is_own and not run.is_excluded(path):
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


def is_maintained(run: Run[Options], path: str) -> bool:
    """Whether a change must keep the document true. A task may rightly name what it removes."""
    if not (_is_page(path) and _is_selected(run, path)):
        return False
    if run.scope.selection.names(path):
        return True
    is_record = re.search(_RECORD, path) and not re.search(_AGENT_FOLDERS, path)
    return _is_current(path) and not (is_record or run.settings.task_globs(path))


def is_dated(path: str, text: str) -> bool:
    """Whether the document opens as the record of one piece of work, with a date or a status."""
    if re.search(_GUIDES, path) or "content/" in path:  # Hugo dates every page of a site.
        return False
    header = "\n".join(text.split("\n", _HEADER_LINES)[:_HEADER_LINES])
    return bool(re.search(_RECORD_FIELD, header))


def _is_selected(run: Run[Options], path: str) -> bool:
    """Whether the settings and the hook runner leave the file to this check."""
    if run.user_selected(path) is False or run.is_suppressed(path):
        return False
    return run.changed is not None or run.in_this_batch(path)


def _is_current(path: str) -> bool:
    """Whether a document at this path speaks of the repository as it is today."""
    if roles.TEST in folder_roles(folder_of(path)) and not re.search(_GUIDES, path):
        return False  # It is a test's input.
    return not (is_history(path) or is_foreign(path) or re.search(_TEMPLATE, path))


def without_old_editions(snapshot: Snapshot, paths: list[str]) -> list[str]:
    """Once docs/v3/ exists, docs/v2/ describes the past."""
    editions = _editions(paths)
    if not editions:
        return paths
    newest = dict(sorted(_editions(snapshot.paths()).values()))
    old = {path for path, (folder, version) in editions.items() if version != newest[folder]}
    return [path for path in paths if path not in old]


def _editions(paths: Iterable[str]) -> dict[str, tuple[str, list[int]]]:
    """The docs folder and the version of each path that has one."""
    editions = {}
    for path in paths:
        if edition := re.match(_EDITION, path):
            editions[path] = edition[1], [int(number) for number in edition[2].split(".")]
    return editions
