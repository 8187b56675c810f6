"""Which pages a team keeps true, as against notes that were written once and left."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from functools import cached_property

from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import AGENT_FILES, GUIDES, current_pages
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.text.paths import folder_of, name_of

# A team's own instructions for agents. Packs that it installs have folders of their own.
_AGENT_RULES = (
    r"(?:^|/)\.\w+/(?:(?:agents|commands|instructions|prompts|rules|steering)/[^/]+"
    r"|skills/[^/]+/SKILL\.md|copilot-instructions\.md)$"
)
# A tool installs its own pages, which speak of any project.
TOOL_FOLDER = r"(?:^_|(?:^|/)\.)(?!(?:github|claude|agents|docs)/)[^/]*/"
_SITE_SETTINGS = (
    r"(?m)(?:^|/)(?:mkdocs\.ya?ml|conf\.py|(?:book|hugo|zensical)\.toml|(?:docs|mint)\.json"
    r"|(?:antora|_config|_toctree|hugo)\.ya?ml|(?:astro|docusaurus)\.config\.\w+|\.vitepress/.*)$"
)
_SITE_PAGE = r"(?i)(?:^|/)(?:docs?|documentation|content|website|site|www|book)/"
# A manual's page is named for its topic. A note is named for its occasion, and often in capitals.
_TOPIC = r"(?:docs?/(?:[\w-]+/)?(?:[a-z\d]+[-_](?=[a-z\d]))?)?[a-zA-Z\d]+\.\w+"
_PAGE_NAME = r"(?<![\w./-])[\w./-]+\.(?:mdx?|rst|adoc)\b"
# Records of one piece of work. What they name was there when they were written.
_RECORD = (
    r"(?i)(?:^|/)(?:done|completed?|legacy|old|\w*archive|"
    r"tasks|stories|issues|notes|brainstorms?|research|analysis"
    r"|audits?|reports|reviews?|investigations?|retros?|postmortems?|sessions?|handoffs?)/"
    r"|(?:^|[/_-])(?:task|phase|sprint|story|epic|issue|pr)[-_ ]?\d|[a-z]-\d{3}"
    r"|[_-](?:summary|analysis|audit|review|verification|investigation|findings|results|issue|fix"
    r"|fixes|progress|status|complete|handoff|proposal|report|notes|feedback|history)\.\w+$"
)
# A line near the top of a record, such as "**Date:** 2025-03-01" or "Status: implemented".
_RECORD_FIELD = (
    r"(?im)^[ >*_|-]*(?:(?:(?:\w+ )?date|created\w*|generated|completed)[*_ ]*:.*20\d\d"
    r"|status[*_ ]*:)"
)
_HEADER_LINES = 15
_CHECKBOX = r"(?m)^[ \t]*(?:[-*]|\d+\.) \[[ xX]\]"
_BOXES_IN_A_PLAN = 3


class Manual:
    """The pages that readers are sent to."""

    def __init__(self, run: Run[Options]) -> None:
        self._run = run
        #: Those that may belong to it, as far as their paths tell.
        self.candidates = current_pages(run)

    def includes(self, path: str, text: str) -> bool:
        if self._run.scope.selection.names(path) or _is_entry(path):
            return True
        if _is_record(path, text):
            return False
        if self._run.user_selected(path) or re.fullmatch(_TOPIC, path):
            return True
        return self._is_on_site(path) or path in self._linked

    def has_live_links(self, path: str, text: str) -> bool:
        """Whatever a note says, its reader expects its links to work."""
        return not (re.search(TOOL_FOLDER, path) or _is_record(path, text))

    def _is_on_site(self, path: str) -> bool:
        return bool(re.search(_SITE_PAGE, path)) and self._has_site

    @cached_property
    def _has_site(self) -> bool:
        return bool(re.search(_SITE_SETTINGS, "\n".join(self._run.target.paths())))

    @cached_property
    def _linked(self) -> set[str]:
        """The pages that an entry page leads to, in any number of steps."""
        pending = [path for path in self.candidates if _is_entry(path)]
        unseen = {path for path in self.candidates if not re.search(TOOL_FOLDER, path)}
        linked = set()
        while pending:
            found = unseen & self._pages_named_in(pending.pop())
            unseen -= found
            linked |= found
            pending += found
        return linked

    def _pages_named_in(self, path: str) -> set[str]:
        named = set()
        with suppress(CannotCheck):  # Too large to be a list of pages.
            for name in re.findall(_PAGE_NAME, self._run.target.text(path)):
                named.add(name.lstrip("/"))
                named.add(posixpath.normpath(posixpath.join(folder_of(path), name)))
        return named


def _is_entry(path: str) -> bool:
    """Whether people or agents read the page without being sent to it."""
    if name_of(path).lower() in AGENT_FILES or re.search(_AGENT_RULES, path):
        return True
    return bool(re.search(GUIDES, path)) and not re.search(TOOL_FOLDER, path)


def _is_record(path: str, text: str) -> bool:
    header = "\n".join(text.split("\n", _HEADER_LINES)[:_HEADER_LINES])
    is_dated = re.search(_RECORD_FIELD, header) and "content/" not in path  # Hugo dates every page.
    is_plan = len(re.findall(_CHECKBOX, text)) >= _BOXES_IN_A_PLAN
    return bool(is_dated or is_plan or re.search(_RECORD, path))
