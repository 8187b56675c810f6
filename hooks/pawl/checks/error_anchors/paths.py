"""Which files hold rows, and which hold the messages that ground them."""

from __future__ import annotations

import re

from pawl.checks.error_anchors.options import Options
from pawl.core.run import Run
from pawl.text.globs import Globs
from pawl.text.lines import MARKDOWN_ENDINGS
from pawl.text.paths import ending_of, name_of
from pawl.text.syntax import grammar_for

GUIDE_WORD = "troubleshoot"
GUIDE_ENDINGS = (*MARKDOWN_ENDINGS, ".json")
#: The grammars whose strings are read. Any other language is read line by line.
PARSED = ("go", "java", "javascript", "php", "python", "rust", "tsx", "typescript")
# The endings of those other languages, by how their comments start.
_COMMENT_STYLES = {
    "#": "awk bash cmake coffee cr ex exs fish gd jl ksh mk nim nix pl pm ps1 psm1 pyx r rake rb"
    " sh tcl tf zsh",
    "//": "astro c cc cpp cs cu cxx d dart fs fsx gleam gradle groovy h hh hpp hx hxx ino kt kts m"
    " mm scala sol svelte swift v vue zig",
    "--": "adb elm hs lua sql",
    ";": "asm clj cljc cljs el lisp rkt scm",
    "%": "erl hrl",
    "(*": "ml pas",
    "!": "f90 f95",
    "'": "vb vbs",
    "rem": "bat cmd",
}
COMMENT_STYLE = {end: style for style, ends in _COMMENT_STYLES.items() for end in ends.split()}
_FOREIGN_FOLDERS = {"vendor", "node_modules", "third_party", "testdata", "fixtures"}
_UNCHECKED_FOLDERS = {*_FOREIGN_FOLDERS, "versioned_docs"}
_UNSHIPPED_FOLDERS = {
    *_FOREIGN_FOLDERS,
    *("test", "tests", "__tests__", "__mocks__", "e2e", "dist", "examples", "docs", "docs_src"),
}
_TEST_ENDINGS = (
    *("_test.go", "_test.py", "_test.rb", "_spec.rb", "/conftest.py", "/tests.rs"),
    *("Test.java", "Tests.java", "Test.php"),
)


def names_a_guide(path: str) -> bool:
    """Whether the path alone makes the whole file a guide."""
    lowered = path.lower()
    return GUIDE_WORD in lowered and lowered.endswith(GUIDE_ENDINGS) and _is_current(lowered)


def _is_current(path: str) -> bool:
    return _UNCHECKED_FOLDERS.isdisjoint(path.split("/"))


def may_hold_rows(run: Run[Options], path: str) -> bool:
    """Whether the file is a guide, or Markdown that may have a troubleshooting section."""
    lowered = path.lower()
    if not lowered.endswith(GUIDE_ENDINGS) or path == run.options.index:
        return False
    chosen = run.user_selected(path)
    if chosen is None:
        chosen = _is_current(lowered) and (GUIDE_WORD in lowered or ending_of(path) != "json")
    return chosen and not run.is_suppressed(path)


def _is_shipped(path: str) -> bool:
    *folders, name = path.lower().split("/")
    return _UNSHIPPED_FOLDERS.isdisjoint(folders) and not (
        f"/{path}".endswith(_TEST_ENDINGS)
        or ".test." in name
        or ".spec." in name
        or (name.startswith("test_") and name.endswith(".py"))
    )


def _is_code(path: str) -> bool:
    """A file with no ending may be a script, which its first line will tell."""
    end = ending_of(path)
    return not end or end in COMMENT_STYLE or grammar_for(path) in PARSED


def is_guide_or_source(path: str) -> bool:
    """Under the default settings, and as far as the name tells."""
    if ending_of(path) and _is_code(path):
        return _is_shipped(path)
    lowered = path.lower()
    return names_a_guide(path) or (lowered.endswith(MARKDOWN_ENDINGS) and _is_current(lowered))


class SourceFilter:
    """Call it with a path to learn whether the file's messages count.

    What a hook runner filters is where findings are reported, so it has no say here.
    """

    def __init__(self, run: Run[Options]) -> None:
        self._run = run
        written: Globs | None = run.options.sources
        self._globs = None if written is None else [(one, Globs([one])) for one in written.globs]

    def __call__(self, path: str) -> bool:
        if self._globs is None:
            counts = _is_code(path) and _is_shipped(path)
        else:
            counts = any(self._asks_for(glob, path) for glob, fits in self._globs if fits(path))
        return counts and not self._run.is_excluded(path)

    def _asks_for(self, glob: str, path: str) -> bool:
        """A folder or an ending that a glob spells out is wanted, whatever the defaults say."""
        spelled = re.split(r"[*?[{]", f"{glob.removeprefix('./').strip('/')}/")[0].count("/")
        if not _is_shipped("/".join(path.split("/")[spelled:])):
            return False
        return _is_code(path) or (
            ending_of(path) in name_of(glob).lower()
            and path != self._run.options.index
            and not (names_a_guide(path) or path.lower().endswith(MARKDOWN_ENDINGS))
            and not (self._run.own_paths and self._run.own_paths(path))
        )
