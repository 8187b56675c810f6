"""What a path says about a file: which documents speak of today's code, and which code is ours."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from pawl.checks.doc_symbols.options import Options
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.lines import MARKDOWN_ENDINGS, plain_words
from pawl.text.roles import is_task_file

PYTHON = (".py", ".pyi")
GO = (".go", "go.mod")

_FIXTURES = (
    r"(?i)(?:^|/)_*(?:test[-_]?(?:data|files|cases)|(?:[^/]*[-_])?fixtures?|__snapshots__|goldens?"
    r"|_?vendor(?:ed)?|third[-_]?party|node_modules|site-packages)_*/|(?:^|/)_?template\.mdx?$"
)
_TESTS = r"(?i)(?:^|/)_*(?:tests?|e2e)_*/"
_GUIDES = r"(?i)/(?:readme|agents|claude)\."
_SAMPLES = (
    r"(?i)(?:^|/)(?:\.[^/]*|_*(?:examples?|samples?|demos?|docs?|docs_src|templates?)"
    r"|integration/[^/]+)/"
)
_EDITION = r"((?:[^/]*/)*?docs?/)v?(\d{1,2}(?:\.\d{1,4})*)(?:\.x)?/"
# A folder of designs holds proposals and the options that they rejected. One DESIGN.md is current.
_DESIGN_FOLDER = r"(?i)designs?(?:[-_ ]?(?:docs?|notes|proposals))?|enhancements|keps"
_VERSION = r"v?\d[\dx]*"
# These match a name's lower-case words: the first all of them, the second any run of them.
_PAST_NAME = (
    rf"(?:{_VERSION} )*(?:changes|history|news|releases?|(?:version|release|revision) history"
    r"|posts|decisions?|rfcs?|proposals?|archived?|versioned docs|newsfragments|changesets?"
    rf"|upgrades?|migrate|migrations|announcements?)(?: (?:{_VERSION}|d|old|zh|cn|ja|en))*"
)
_PAST_WORDS = (
    r"\b(?:change ?logs?|release ?notes?|relnotes|what ?s ?new|breaking changes|blogs?|adrs?"
    r"|decision (?:records?|log)|(?:architecture|design) decisions|deprecations"
    r"|(?:migration|upgrade) ?(?:guides?|notes)|(?:migrat|upgrad)(?:e|ing|ion) (?:from|to)"
    rf"|(?:migrat|upgrad)(?:e|ing|ion) {_VERSION}"
    rf"|{_VERSION} (?:migration|upgrade|announcement|notes))\b"
    r"|^(?:migration|migrating|upgrading)$"
)


def is_document(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_ENDINGS) or is_task_file(path)


def is_fixture(path: str) -> bool:
    """Whether the file is test data, or a copy of someone else's."""
    return bool(re.search(_FIXTURES, path))


def is_product(path: str) -> bool:
    """Whether a reader would take the code at this path for the repository's own."""
    return not any(re.search(pattern, path) for pattern in (_FIXTURES, _TESTS, _SAMPLES))


def is_about_the_past(title: str) -> bool:
    return bool(re.match(_PAST_WORDS, plain_words(title)))


def _is_historical(path: str) -> bool:
    *folders, file = path.split("/")
    if any(re.fullmatch(_DESIGN_FOLDER, folder) for folder in folders):
        return True
    return any(map(_names_the_past, (*folders, file.rpartition(".")[0])))


@cache
def _names_the_past(name: str) -> bool:
    return bool(re.search(f"^(?:{_PAST_NAME})$|{_PAST_WORDS}|^migrat|^upgrad", plain_words(name)))


def is_task(run: Run[Options], path: str) -> bool:
    return run.settings.task_globs(path)


def changed_code(run: Run[Options]) -> list[str]:
    """The changed files that may define what a document names."""
    return sorted(
        path
        for path in run.changed or ()
        if path.endswith(GO) or (path.endswith(PYTHON) and is_product(_first_folder(path)))
        if not (run.is_excluded(path) or is_fixture(path))
    )


def _first_folder(path: str) -> str:
    return path[: path.find("/") + 1]


def documents(run: Run[Options], snapshot: Snapshot, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that are documents about today's code."""
    endings = (*MARKDOWN_ENDINGS, ".txt")
    read = [path for path in paths if path.lower().endswith(endings) and _is_read(run, path)]
    return _without_old_editions(snapshot, snapshot.existing(read))


def _without_old_editions(snapshot: Snapshot, paths: list[str]) -> list[str]:
    """Once docs/v3/ exists, docs/v2/ describes the past."""

    def editions(paths: list[str]) -> dict[str, tuple[str, list[int]]]:
        found = filter(None, map(re.compile(_EDITION).match, paths))
        return {one.string: (one[1], list(map(int, one[2].split(".")))) for one in found}

    own = editions(paths)
    newest = dict(sorted(editions(snapshot.paths()).values())) if own else {}
    return [path for path in paths if path not in own or own[path][1] == newest[own[path][0]]]


def _is_read(run: Run[Options], path: str) -> bool:
    if run.user_selected(path) is False or run.is_suppressed(path):
        return False
    if run.changed is None and not run.in_this_batch(path):
        return False
    if run.scope.selection.names(path):
        return True
    if is_task(run, path):
        return path in (run.changed or ()) and not is_fixture(path)
    is_test_input = re.search(_TESTS, path) and not re.search(_GUIDES, path)
    return is_document(path) and not (_is_historical(path) or is_fixture(path) or is_test_input)
