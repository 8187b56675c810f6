"""Which names a change may have removed, told without a parser. For most changes, none."""

from __future__ import annotations

import re

from pawl.checks.doc_symbols.options import Options
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot, TooLarge
from pawl.text import roles
from pawl.text.languages import language_of

# The comments and strings of most languages.
_NOT_CODE = (
    r'''"""(?s:.*?)"""|'''
    r"'''(?s:.*?)'''|/(?<!\S/)\*(?s:.*?)(?:\*/|\Z)|//.*|#.*|"
    r"""'[^'\n]*'|"[^"\n]*"|`[^`\n]*`"""
)


def lost_words(run: Run[Options]) -> dict[str, set[str]]:
    """For each changed source file, the words of its code that the changed code has no more."""
    paths = [path for path in sorted(run.changed or ()) if _is_own_code(run, path)]
    before = {path: _words(run.base, path) for path in run.base.existing(paths)}
    after = {path: _words(run.target, path) for path in paths if before}
    kept: set[str] = set()
    for path, words in after.items():
        if not roles.has_role(path, roles.TEST):  # A test can be as stale as a document.
            kept |= words
    lost = {path: words - after[path] - kept for path, words in before.items()}
    return {path: words for path, words in lost.items() if words}


def _is_own_code(run: Run[Options], path: str) -> bool:
    language = language_of(path)
    if not (language and language.is_code and language.grammar) or run.is_excluded(path):
        return False
    return not (roles.is_foreign(path) or roles.has_role(path, roles.GENERATED))


def _words(tree: Snapshot, path: str) -> set[str]:
    try:
        code = re.sub(_NOT_CODE, " ", tree.text(path))
    except TooLarge:  # It defines nothing, and `absent_from_code` still searches it.
        return set()
    return set(re.findall(r"\w{3,}", code))
